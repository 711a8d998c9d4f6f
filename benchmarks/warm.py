"""How many more games a second does `warm: true` play?

    python benchmarks/warm.py

Method. The README's bot plays itself at Order and Chaos, as it is and with `import numpy` added, under the Python
that runs this. The whole `harness run` is timed, with the parents' start. The warm run plays more games, so that
both last some seconds, and the games that they share must be the same, move for move.
"""

import argparse
import re
import sys
from functools import partial
from pathlib import Path

import harness
from measuring import project, run, side_by_side

README = Path(__file__).parent.parent / "README.md"
# The first line of each, its target, and its games when cold.
BOTS = {"the README's bot": ("", 5, 20), "the same, importing numpy": ("import numpy\n", 40, 4)}


def readme_bot() -> str:
    found = re.search(r"cat > bot\.py <<'END'\n(.*?)^END$", README.read_text(), re.DOTALL | re.MULTILINE)
    assert found is not None
    return found[1]


def games_a_second(source: str, games: int, warm: bool, jobs: int, played: dict[str, object]) -> float:
    engines = [{"name": name, "command": [sys.executable, "bot.py"], "warm": warm} for name in "ab"]
    with project(
        {"game": "order-chaos", "games": games, "time": {"move": "10s"}, "engines": engines}
    ) as folder:
        (folder / "bot.py").write_text(source)
        usage = run(folder, "-j", str(jobs))
        if "has `warm: true` but" in (output := (folder / "output.txt").read_text()):
            sys.exit(f"it did not start warm:\n{output[-2000:]}")
        for game in harness.load(folder / "results" / "t").games():
            if played.setdefault(game.id, game.moves) != game.moves:
                sys.exit(f"game {game.id} differs between a cold and a warm start")
    return games / usage.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("-j", "--jobs", type=int, default=1)
    flags = parser.parse_args()
    for title, (first_line, target, games) in BOTS.items():
        measure = partial(games_a_second, first_line + readme_bot(), jobs=flags.jobs, played={})
        contenders = {
            f"cold, {games} games": partial(measure, games, False),
            f"warm, {games * target} games": partial(measure, games * target, True),
        }
        side_by_side(f"{title} (target {target}x)", "games/s", flags.repeats, contenders)


if __name__ == "__main__":
    main()
