import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness
from engines.interpreted import PACKAGE
from engines.positions import engine, random_position, winner
from engines.processes import argv_move, line_engine, line_moves, run
from harness.games import load_game
from shared_files import ROOT

GAME = load_game("order-chaos")
LANGUAGES = ("py", "c", "js")
STATES = [GAME.state_text(random_position(GAME, plies, plies)) for plies in range(30)]


def command_for(source, folder):
    if source.suffix == ".py":
        return [sys.executable, str(source)]
    tool = shutil.which("cc" if source.suffix == ".c" else "node")
    if tool is None:
        pytest.skip(f"nothing here runs {source.name}")
    if source.suffix == ".js":
        return [tool, str(source)]
    subprocess.run([tool, "-Wall", "-Wextra", "-Werror", "-o", folder / "bot", source], check=True)
    return [str(folder / "bot")]


@pytest.fixture(scope="module", params=LANGUAGES)
def starter(request, tmp_path_factory):
    return command_for(PACKAGE / "starters" / f"bot.{request.param}", tmp_path_factory.mktemp("starter"))


@pytest.mark.parametrize("seat", [0, 1])
def test_a_starter_beats_random(starter, seat):
    random = engine("random", GAME)
    with line_engine(starter, GAME) as bot:
        players = (random, bot) if seat else (bot, random)
        winners = [winner(GAME, GAME.start(), *players, seed) for seed in range(20)]
    assert winners.count(seat) >= 18


def test_each_option_of_a_starter_changes_its_play(starter):
    requests = [(state, 1) for state in STATES]
    usual = line_moves(starter, requests)
    for flag in ("--attack", "--defence", "--centre"):
        assert line_moves([*starter, flag, "8.5"], requests) != usual


def test_a_starter_breaks_ties_by_seed_alike_under_both_protocols(starter):
    seeds = [*range(8), 2**63 + 5]
    moves = line_moves(starter, [(STATES[0], seed) for seed in seeds])
    assert len(set(moves)) > 2
    assert [argv_move([*starter, "--centre", "1"], STATES[0], seed) for seed in seeds[-2:]] == moves[-2:]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["--atack", "2"], "atack"), (["--attack", "high"], "number"), (["XO"], "state")],
)
def test_a_starter_refuses_bad_arguments(starter, arguments, complaint):
    finished = run(starter, *arguments)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert complaint in finished.stderr


def test_the_python_starter_finds_the_helper_from_a_python_that_lacks_it(tmp_path):
    bare_python = [sys.executable, "-I", "-S", shutil.copy(PACKAGE / "starters" / "bot.py", tmp_path)]
    assert "No module named 'harness_engines'" in run(bare_python, STATES[0]).stderr
    folders = os.pathsep.join([str(PACKAGE.parent), str(Path(harness.__file__).parent.parent)])
    assert argv_move(bare_python, STATES[0], HARNESS_PYTHONPATH=folders) in GAME.legal_moves(GAME.start())


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_example_plays_from_the_centre_outwards(language, tmp_path):
    command = command_for(ROOT / "engines" / "examples" / f"bot.{language}", tmp_path)
    expected = {
        f"{' ' * 36}o": "X14",
        f"{' ' * 14}X{' ' * 21}c": "O15",
        " XXXXOOOXOOXXXOXXOOOXOOXXXOXXOOOXOOXo": "X00",
    }
    assert {state: argv_move(command, state) for state in expected} == expected
