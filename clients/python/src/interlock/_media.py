"""Images, sound and files in a result. The server is sent their digests in place of their bytes."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

NOT_KEPT = "[An image or file was here, and was not kept.]"
"""What a model gets for one whose call is answered from the ledger."""

_DIGEST = "data:;sha256,"
# A data URL, or bare base64 that is too long to be a word.
_ENCODED = re.compile(r"(data:[\w/.+;=-]*;base64,|[A-Za-z0-9+/]{60}(?=[\s\S]{196}))[A-Za-z0-9+/\r\n]*=*\s*")


@dataclass
class Media:
    kept: dict[str, Any] = field(default_factory=dict)
    """What was taken out of one result, by digest."""

    def keep(self, original: object, content: bytes) -> str:
        digest = _DIGEST + hashlib.sha256(content).hexdigest()
        self.kept[digest] = original
        return digest

    def take_out(self, part: Any) -> Any:
        """Return a part that a model gets as an image or a file, with digests for its base64."""
        return _map_text(part, lambda s: self.keep(s, s.encode()) if _ENCODED.fullmatch(s) else s)

    def put_back(self, part: Any) -> Any:
        """Return such a part with its base64 again, or a text part that says that it is gone."""
        try:
            return _map_text(part, lambda s: self.kept[s] if is_digest(s) else s)
        except KeyError:
            return {"type": "text", "text": NOT_KEPT}


def is_digest(value: object) -> bool:
    return isinstance(value, str) and value.startswith(_DIGEST)


def _map_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _map_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
