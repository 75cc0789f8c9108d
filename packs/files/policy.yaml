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

  read_file:
    description: The older name of read_text_file.
    parameters: *lines

  read_media_file:
    description: Read an image.
    parameters: &place
      properties: {path: *path}
      required: [path]
    mcp: {unscreened: [image]}

  read_multiple_files:
    description: Read several text files at once.
    parameters:
      properties:
        paths: {type: array, items: *path}
      required: [paths]

  list_allowed_directories:
    description: List the folders that the file server was started with.

  list_directory:
    description: List the files and folders in a folder.
    parameters: *place

  list_directory_with_sizes:
    description: List the files and folders in a folder, with their sizes.
    parameters:
      properties:
        path: *path
        sortBy: {type: string, enum: [name, size]}
      required: [path]

  directory_tree:
    description: List all that is under a folder, as a tree in JSON.
    parameters:
      properties:
        path: *path
        excludePatterns: &globs {type: array, items: {type: string}, description: Globs for what to leave out.}
      required: [path]

  search_files:
    description: Find the paths under a folder that match a glob, such as **/*.md.
    parameters:
      properties:
        path: *path
        pattern: {type: string}
        excludePatterns: *globs
      required: [path, pattern]

  get_file_info:
    description: Give the size, times and permissions of a file or folder.
    parameters: *place

  write_file:
    description: Create a file, or replace all of its text. It waits for a person's approval.
    needs: [approval]
    parameters:
      properties:
        path: *path
        content: {type: string}
      required: [path, content]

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

  create_directory:
    description: Create a folder, and any that lead to it. It waits for a person's approval.
    needs: [approval]
    parameters: *place

  move_file:
    description: Move or rename a file or folder. It waits for a person's approval.
    needs: [approval]
    parameters:
      properties: {source: *path, destination: *path}
      required: [source, destination]

let:
  # The paths in a call. A tool that you add must use these names for its own, or be listed here.
  paths: >-
    (has(args.path) ? [args.path] : []) + (has(args.paths) ? args.paths : [])
    + (has(args.source) ? [args.source] : []) + (has(args.destination) ? [args.destination] : [])
  # Some file systems ignore letter case, so the pattern does too.
  secret_name: >-
    r"(?i)^(.*\.(env|pem|key|p12|pfx)|\.env([._-].*|rc)|\.(git|ssh|aws|gnupg|kube|docker|netrc|npmrc|pypirc|pgpass)"
    + r"|\.?(git-)?credentials(\.json)?|id_(rsa|dsa|ecdsa|ed25519)|operator\.token|ledger\.db.*)[. ]*$"

rules:
  - id: in-folder
    require: paths.all(path, path.inFolder(module))
    hint: give an absolute path inside the folder
  - id: no-secrets
    require: paths.all(path, !path.pathParts().exists(name, name.matches(secret_name)))
    hint: files that hold keys or passwords are off limits; do without them
