"""The game of an entrant that could not be built or set up, which it loses without a move."""

from harness.processes.faults import Cause, Phase, Reason
from harness.referee.game import HOST
from harness.referee.records import Fault, GameJob, GameRecord, fingerprint_of, pack_thinking


def walkover(job: GameJob) -> GameRecord | None:
    """None if both can play. Of two that cannot, the first seat loses, as it would have to start first."""
    for seat, entrant in enumerate(job.entrants):
        if breakage := entrant.launch.broken:
            deed, output = breakage
            fault = Fault(deed, "", output, False, Cause.CANNOT_START, Phase.START_UP)
            thinking = pack_thinking([[], []])
            fingerprint = fingerprint_of(job.opening, 1 - seat, Reason.CRASH)
            return GameRecord(
                job.key, 1 - seat, Reason.CRASH, "", b"", thinking, None, fault, fingerprint, HOST, None
            )
    return None
