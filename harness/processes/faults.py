"""Who is to blame when a game cannot be played to its end."""

from enum import StrEnum

FLOOD_BYTES = 1_000_000  # on stdout, for one move


class Reason(StrEnum):
    """Why a game ended."""

    RULES = "rules"
    RESIGN = "resign"
    TIMEOUT = "timeout"
    CRASH = "crash"
    MALFORMED = "malformed"
    ILLEGAL = "illegal"
    FLOOD = "flood"
    MEMORY = "memory"


FORFEITS = frozenset(Reason) - {Reason.RULES, Reason.RESIGN}


class Forfeit(Exception):
    """The engine loses the game. `starved` marks a timeout that a busy machine may have caused."""

    def __init__(self, reason: Reason, detail: str, output: bytes = b"", starved: bool = False) -> None:
        super().__init__(detail)
        self.reason = reason
        self.detail = detail
        self.output = output
        self.starved = starved


class Void(Exception):
    """The harness or the machine is to blame. The game is no result, and is played again."""
