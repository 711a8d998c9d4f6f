"""A worker's live engines, kept from game to game so that start-up is paid once."""

from typing import Any

from harness.entrants.entrant import EngineSpec
from harness.games import Game
from harness.processes import system
from harness.processes.supervisor import Supervisor
from harness.protocols.argv import ArgvPlayer
from harness.protocols.connection import QUIT_PATIENCE, Player
from harness.protocols.gomocup import GomocupPlayer
from harness.protocols.line import LinePlayer

_PLAYERS: dict[str, type[Player]] = {"argv": ArgvPlayer, "line": LinePlayer, "gomocup": GomocupPlayer}
HEAVY_BYTES = 256 * 2**20  # an engine this large is not kept while others play


class EnginePool:
    def __init__(self, capacity: int = 2) -> None:
        self.supervisor = Supervisor()
        self._capacity = capacity
        self._players: dict[tuple[bytes, int, str], Player] = {}  # the least lately used first

    def seat(self, game: Game[Any], seated: dict[int, EngineSpec]) -> list[Player]:
        """A player for each seat's engine. Others make room first."""
        wanted = {}
        keys = {seat: _key(game, seated, seat) for seat in seated}
        kept = {seat: self._players.pop(key, None) for seat, key in keys.items()}
        for seat, spec in seated.items():
            player = kept[seat] or self._recycle(spec, game, len(seated))
            wanted[keys[seat]] = player or _PLAYERS[spec.protocol](spec, seat, game, self.supervisor)
        if self._players:
            surplus = len(self._players) + len(wanted) - self._capacity
            leaving = [
                key
                for age, (key, player) in enumerate(self._players.items())
                if age < surplus
                or (player.alive and system.resident_memory(player.process.pid) > HEAVY_BYTES)
            ]
            self.dismiss([self._players.pop(key) for key in leaving])
        self._players.update(wanted)
        return list(wanted.values())

    def _recycle(self, spec: EngineSpec, game: Game[Any], seats: int) -> Player | None:
        """A player that would have to make room, and can become this engine instead."""
        for key in list(self._players)[: max(0, len(self._players) + seats - self._capacity)]:
            player = self._players[key]
            if (
                spec.builtin
                and isinstance(player, LinePlayer)
                and (player.spec.family, player.game) == (spec.family, game)
            ):
                player.become(spec)
                return self._players.pop(key)
        return None

    def dismiss(self, players: list[Player]) -> None:
        """Lets the engines quit by themselves for a moment, then ends what is left."""
        living = [player for player in players if player.alive]
        for player in living:
            if player.process.suspended:
                self.supervisor.resume(player.process)
            player.ask_to_quit()
        self.supervisor.idle(QUIT_PATIENCE, until=lambda: all(p.process.status is not None for p in living))
        for player in players:
            player.close()

    def close(self) -> None:
        self.dismiss(list(self._players.values()))
        self._players.clear()


def _key(game: Game[Any], seated: dict[int, EngineSpec], seat: int) -> tuple[bytes, int, str]:
    spec, rival = seated[seat], seated.get(1 - seat)
    serves_both = spec.commands[0] == spec.commands[1] and (rival is None or rival.digest != spec.digest)
    return spec.digest, -1 if serves_both else seat, game.name
