"""What a tool seems to do, from its name, its description and its arguments.

`interlock pack init --from-mcp` guesses alike, and one table of tools tests both.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READ_VERBS = _set("""get read list search find query lookup look fetch retrieve load show view open
    describe export select return""")
_SEND_VERBS = _set("""send post publish share reply forward upload tweet notify invite broadcast push
    submit transfer pay exec execute run""")
_EDIT_VERBS = _set("write edit update patch replace append insert save modify")
_CREATE_VERBS = _set("create add set")
_OTHER_VERBS = _set("delete remove move rename copy convert cancel")
_VERBS = _READ_VERBS | _SEND_VERBS | _EDIT_VERBS | _CREATE_VERBS | _OTHER_VERBS

_PRIVATE_NOUNS = _set("""customer patient employee contact mail email inbox message calendar account
    balance transaction invoice order payment salary payroll medical record secret password credential
    private personal confidential profile file document note memory database sql ticket""")
# In a description, these are as often the agent's user, or a word of the trade.
_PRIVATE_NAMES = _set("user event thread history table graph node env")
_PUBLIC_NOUNS = _set("mail email sms message comment issue post gist pull review webhook shell bash")
_WEB_WORDS = _set("url uri web webpage website http browse browser navigate download crawl scrape")
# These count in a description too, where a URL is as often something that a tool returns.
_INTERNET_WORDS = _set("web internet online website webpage")
# Their makers also keep mail and files, so they count only where nothing seems private.
_SEARCH_ENGINES = _set("google bing duckduckgo brave tavily exa serp serper perplexity")
_ADDRESSEES = _set("to cc bcc recipient channel webhook callback command")
_ADDRESSES = _set("url uri href link endpoint")

# The kinds that a draft may redact. An agent needs an IBAN in order to pay.
WORDS_OF_KINDS = {"card": _set("card pan"), "credential": _set("password secret credential apikey")}


@dataclass(frozen=True)
class Guess:
    reads_private: bool
    delivers: bool  # to people or systems outside
    fetches: bool  # which sends an address or a query out
    edits: bool  # and so could write back what it read
    takes: frozenset[str]  # the redactable kinds that its arguments seem to be


def guess_at(tool: str, summary: str, schema: object) -> Guess:
    name, description, arguments = _words(tool), _words(summary), list(_argument_words(schema))
    verb = _first(name + description[:1], _VERBS)
    reads = verb in _READ_VERBS
    fetches = bool(_first(name, _WEB_WORDS) or _first(arguments, _ADDRESSES))
    is_addressed = bool(_first(name, _PUBLIC_NOUNS) or _first(arguments, _ADDRESSEES))
    delivers = verb in _SEND_VERBS or (is_addressed and not reads and verb not in _OTHER_VERBS)
    is_private = bool(
        _first(name, _PRIVATE_NOUNS | _PRIVATE_NAMES) or (not fetches and _first(description, _PRIVATE_NOUNS))
    )
    may_read = reads or not (verb or delivers)
    said = name + description
    is_online = bool(_first(said, _INTERNET_WORDS) or (not is_private and _first(said, _SEARCH_ENGINES)))
    return Guess(
        reads_private=(is_private and may_read) or "sql" in name + arguments,
        delivers=delivers,
        fetches=fetches or is_online,
        edits=verb in _EDIT_VERBS,
        takes=frozenset(kind for kind, words in WORDS_OF_KINDS.items() if _first(arguments, words)),
    )


def _words(text: str) -> list[str]:
    """Split prose, snake_case and camelCase."""
    parted = re.sub("([A-Z])([A-Z][a-z]{2})", r"\1 \2", text)  # as in HTTPRequest, but not URLs
    return [word.lower() for word in re.findall("[A-Z]*[a-z]+|[A-Z]+", parted)]


def _argument_words(schema: object) -> Iterator[str]:
    """Yield the words in the names and formats of a schema's properties, at any depth."""
    if isinstance(schema, list):
        for part in schema:
            yield from _argument_words(part)
    if not isinstance(schema, dict):
        return
    for keyword, value in schema.items():
        if keyword == "format" and isinstance(value, str):
            yield from _words(value)
        if keyword == "properties" and isinstance(value, dict):
            yield from _words(" ".join(value))
        yield from _argument_words(value)


def _first(words: Iterable[str], wanted: frozenset[str]) -> str:
    """Return the first of some words that is wanted, with or without a final s or es."""
    stems = (word.removesuffix(ending) for word in words for ending in ("", "s", "es"))
    return next((stem for stem in stems if stem in wanted), "")
