"""Guard an agent's tools with an Interlock server.

Open a run and wrap each tool function. The package holds no policy: every
decision is the server's, and without one no tool runs.
"""

from interlock._asyncio import AsyncClient, AsyncRun
from interlock._connection import TLS
from interlock._draft import draft_pack
from interlock._errors import (
    ArgumentError,
    InterlockError,
    OutcomeUnknown,
    Paused,
    Refusal,
    Refused,
    ServerError,
    ToolError,
    Unrecorded,
    Withheld,
)
from interlock._outcomes import Result
from interlock._permits import Grounds
from interlock._run import Fallback
from interlock._sync import Client, Run

__all__ = [
    "TLS",
    "ArgumentError",
    "AsyncClient",
    "AsyncRun",
    "Client",
    "Fallback",
    "Grounds",
    "InterlockError",
    "OutcomeUnknown",
    "Paused",
    "Refusal",
    "Refused",
    "Result",
    "Run",
    "ServerError",
    "ToolError",
    "Unrecorded",
    "Withheld",
    "draft_pack",
]
