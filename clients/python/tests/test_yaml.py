"""The YAML that we ship, document and draft means to PyYAML what it means to Interlock."""

from __future__ import annotations

import json
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Annotated, Literal

import sample_tools
import yaml
from harness import ROOT
from pydantic import Field

import interlock

RELEASED = "cmd/testdata/formats/"  # what releases wrote, which cannot change
FENCE = re.compile(r"^ *```ya?ml\n(.*?)^ *```", re.MULTILINE | re.DOTALL)

# An MCP server with one tool, whose schema is its argument.
SERVER = """
import json, sys
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "mock", "version": "1"}},
    "tools/list": {"tools": [{"name": "on", "inputSchema": json.loads(sys.argv[1])}]},
}
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = results.get(request["method"])
        body = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **body}), flush=True)
"""


def differences(texts: dict[str, str]) -> list[str]:
    command = ["go", "run", "./internal/document/testdata/tojson"]
    output = subprocess.run(
        command, cwd=ROOT, input=json.dumps(texts).encode(), stdout=subprocess.PIPE, check=True
    )
    ours = json.loads(output.stdout)
    found = []
    for name, text in texts.items():
        try:
            if typed(yaml.safe_load(text)) != typed(ours[name]):
                found.append(f"{name} means something else")
        except yaml.YAMLError as error:
            found.append(f"{name}: {error}")
    return found


def typed(value: object) -> object:
    """Return a value that compares as JSON does, in which true is not 1."""
    match value:
        case dict():
            return {key: typed(item) for key, item in value.items()}
        case list():
            return [typed(item) for item in value]
        case bool():
            return ("boolean", value)
    return value


def tracked(*patterns: str) -> dict[str, str]:
    names = subprocess.check_output(["git", "ls-files", *patterns], cwd=ROOT, text=True).splitlines()
    return {name: (ROOT / name).read_text("utf-8") for name in names if not name.startswith(RELEASED)}


def test_the_comparison_sees_what_yaml_versions_disagree_on() -> None:
    texts = ["{a: text?}", "on: 1", "a: no", "a: 1e3", "a: 2030-01-31", "a: 12:30", "a: 010"]
    assert len(differences({text: text for text in texts})) == len(texts)


def test_every_yaml_file() -> None:
    files = tracked("*.yaml", "*.yml")
    assert "packs/mars/policy.yaml" in files
    assert differences(files) == []


def test_every_yaml_block_in_the_docs() -> None:
    blocks = {
        f"{name}, block {i}": textwrap.dedent(block)
        for name, text in tracked("*.md").items()
        for i, block in enumerate(FENCE.findall(text), 1)
    }
    assert "docs/packs.md, block 1" in blocks
    assert differences(blocks) == []


def test_what_python_drafts() -> None:
    def off(
        yes: Literal["No", "ON", "~", "text?", "2030-01-31", "1_000", "a\x85b\u2028\x7f\U000e0041 é"],
        n: Annotated[float, Field(gt=1e-7, lt=1e16)],
    ) -> None: ...

    text = interlock.draft_pack("no", [off, sample_tools.null, sample_tools.charge], exclude=["db"])
    assert differences({"draft": text}) == []
    assert (
        "a\x85b\u2028\x7f\U000e0041 é"
        in yaml.safe_load(text)["actions"]["off"]["parameters"]["properties"]["yes"]["enum"]
    )


def test_what_pack_init_writes(binary: Path, tmp_path: Path) -> None:
    properties = {
        "No": {"enum": ["off", "text?", "2030-01-31", 'a "1e3" \\', "é\u00a0😀"]},
        "yes": {"type": "number", "minimum": 1e-7, "maximum": 1e21},
    }
    schema = json.dumps({"type": "object", "properties": properties, "required": ["No", "yes"]})
    server = [sys.executable, "-c", SERVER, schema]
    subprocess.run([binary, "pack", "init", tmp_path / "off", "--from-mcp", "--", *server], check=True)
    subprocess.run([binary, "pack", "init", tmp_path / "on"], check=True)
    assert differences({str(path): path.read_text("utf-8") for path in tmp_path.rglob("*.yaml")}) == []
    policy = yaml.safe_load((tmp_path / "off" / "policy.yaml").read_text("utf-8"))
    assert policy["actions"]["on"]["parameters"]["properties"] == properties
