"""The error for an adapter whose framework is not installed."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Surround the imports of an adapter. They also fail with a release that is too old."""
    try:
        yield
    except ImportError as error:
        hint = f"hint: pip install 'interlock-client[{extra}]'"
        raise type(error)(f"{error}\n{hint}", name=error.name) from error
