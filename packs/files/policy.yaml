# yaml-language-server: $schema=../../schemas/policy.schema.json
#
# For @modelcontextprotocol/server-filesystem, behind interlock mcp. A rule sees only
# the text of a path, so a link in the folder is followed to wherever the server will go.
format: 1
name: files
description: Read the files in one folder. A change waits for a person's approval. Give every path in full.

mcp:
  needs_folder: true # Rules read it as module.

limits:
  idle: 720h # An agent may stay connected for weeks, and its connection is one run.

actions:
  read_text_file:
    description: Read a text file, or only its first or last lines.
    parameters: &lines
      properties:
        path: &path {type: string, description: An absolute path in the folder.}
        head: {type: integer, description: Read only this many lines from the start.}
        tail: {type: integer, description: Read only this many lines from the end.}
      required: [path]
    rules: &guarded
      - id: in-folder
        require: args.path.inFolder(module)
        hint: &outside give an absolute path inside the folder
      # Some file systems ignore letter case, so the pattern does too. To change it, do
      # so under read_multiple_files and move_file as well.
      - id: no-secrets
        require: >-
          !args.path.pathParts().exists(name, name.matches(
            r"(?i)^(.*\.(env|pem|key|p12|pfx)|\.env([._-].*|rc)|\.(git|ssh|aws|gnupg|kube|docker|netrc|npmrc|pypirc|pgpass)"
            + r"|\.?(git-)?credentials(\.json)?|id_(rsa|dsa|ecdsa|ed25519)|operator\.token|ledger\.db.*)[. ]*$"))
        hint: &secret files that hold keys or passwords are off limits; do without them

  read_file:
    description: The older name of read_text_file.
    parameters: *lines
    rules: *guarded

  read_media_file:
    description: Read an image.
    parameters: &place
      properties: {path: *path}
      required: [path]
    rules: *guarded
    mcp: {unscreened: [image]}

  read_multiple_files:
    description: Read several text files at once.
    parameters:
      properties:
        paths: {type: array, items: *path}
      required: [paths]
    rules:
      - id: in-folder
        require: args.paths.all(path, path.inFolder(module))
        hint: *outside
      - id: no-secrets
        require: >-
          args.paths.all(path, !path.pathParts().exists(name, name.matches(
            r"(?i)^(.*\.(env|pem|key|p12|pfx)|\.env([._-].*|rc)|\.(git|ssh|aws|gnupg|kube|docker|netrc|npmrc|pypirc|pgpass)"
            + r"|\.?(git-)?credentials(\.json)?|id_(rsa|dsa|ecdsa|ed25519)|operator\.token|ledger\.db.*)[. ]*$")))
        hint: *secret

  list_allowed_directories:
    description: List the folders that the file server was started with.

  list_directory:
    description: List the files and folders in a folder.
    parameters: *place
    rules: *guarded

  list_directory_with_sizes:
    description: List the files and folders in a folder, with their sizes.
    parameters:
      properties:
        path: *path
        sortBy: {type: string, enum: [name, size]}
      required: [path]
    rules: *guarded

  directory_tree:
    description: List all that is under a folder, as a tree in JSON.
    parameters:
      properties:
        path: *path
        excludePatterns: &globs {type: array, items: {type: string}, description: Globs for what to leave out.}
      required: [path]
    rules: *guarded

  search_files:
    description: Find the paths under a folder that match a glob, such as **/*.md.
    parameters:
      properties:
        path: *path
        pattern: {type: string}
        excludePatterns: *globs
      required: [path, pattern]
    rules: *guarded

  get_file_info:
    description: Give the size, times and permissions of a file or folder.
    parameters: *place
    rules: *guarded

  write_file:
    description: Create a file, or replace all of its text. It waits for a person's approval.
    needs: [approval]
    parameters:
      properties:
        path: *path
        content: {type: string}
      required: [path, content]
    rules: *guarded

  edit_file:
    description: Replace passages of a text file, and show the difference. It waits for a person's approval.
    needs: [approval]
    parameters:
      properties:
        path: *path
        edits:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              oldText: {type: string, description: The passage as it stands.}
              newText: {type: string}
            required: [oldText, newText]
        dryRun: {type: boolean, description: Only show the difference.}
      required: [path, edits]
    rules: *guarded

  create_directory:
    description: Create a folder, and any that lead to it. It waits for a person's approval.
    needs: [approval]
    parameters: *place
    rules: *guarded

  move_file:
    description: Move or rename a file or folder. It waits for a person's approval.
    needs: [approval]
    parameters:
      properties: {source: *path, destination: *path}
      required: [source, destination]
    rules:
      - id: in-folder
        require: args.source.inFolder(module) && args.destination.inFolder(module)
        hint: *outside
      - id: no-secrets
        require: >-
          !(args.source.pathParts() + args.destination.pathParts()).exists(name, name.matches(
            r"(?i)^(.*\.(env|pem|key|p12|pfx)|\.env([._-].*|rc)|\.(git|ssh|aws|gnupg|kube|docker|netrc|npmrc|pypirc|pgpass)"
            + r"|\.?(git-)?credentials(\.json)?|id_(rsa|dsa|ecdsa|ed25519)|operator\.token|ledger\.db.*)[. ]*$"))
        hint: *secret
