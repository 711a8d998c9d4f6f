import random

import pytest

from harness.games import GameError, load_game
from harness.games.conformance import check_game
from shared_files import ROOT

EXAMPLE = ROOT / "examples" / "connect_four.py"


def test_the_example_is_short_and_conforms():
    assert len(EXAMPLE.read_text().splitlines()) < 60
    check_game(load_game(str(EXAMPLE)), games=20)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_plies = WIDTH * HEIGHT", "max_plies = 5", "outlasts max_plies"),
        ("[] if self.outcome(state) else ", "", "must have no legal moves"),
        ("        return state\n", "        return state + '\\t'\n", "no tab"),
        ("[str(n) for", "[n for", "one word of text"),
        ('.rindex(".")', '.rindex("?")', r"ValueError.*broken.py, line \d+"),
        ("def start(", "def begin(", "must define start"),
        ("WIDTH, HEIGHT = 7, 6", "WIDTH, HEIGHT = 7, 6 +", "SyntaxError.*line 5"),
    ],
)
def test_a_broken_game_is_told_what_is_wrong(tmp_path, old, new, message):
    (tmp_path / "broken.py").write_text(EXAMPLE.read_text().replace(old, new))
    with pytest.raises(GameError, match=message):
        check_game(load_game(str(tmp_path / "broken.py")))


def test_an_entry_point_names_a_game(tmp_path, monkeypatch):
    info = tmp_path / "four-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: four\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[harness.games]\nfour = connect_four:ConnectFour\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLE.parent)
    game = load_game("four")
    assert (game.name, game.max_plies) == ("four", 42)


@pytest.mark.parametrize(("ours", "theirs"), [("tictactoe", "tic_tac_toe"), (str(EXAMPLE), "connect_four")])
def test_our_rules_agree_with_openspiel(ours, theirs):
    pytest.importorskip("pyspiel")
    game, peer, chance = load_game(ours), load_game(f"openspiel:{theirs}"), random.Random(1)
    for _ in range(300):
        state, peer_state = game.start(), peer.start()
        while not peer.outcome(peer_state):
            actions = peer.legal_moves(peer_state)
            assert [game.parse_move(state, action) for action in actions] == game.legal_moves(state)
            assert game.turn(state) == peer.turn(peer_state)
            action = chance.choice(actions)
            state, peer_state = (
                game.play(state, game.parse_move(state, action)),
                peer.play(peer_state, action),
            )
        assert game.outcome(state) == peer.outcome(peer_state)


@pytest.mark.parametrize("name", ["dots_and_boxes", "chess", "hex(board_size=4)"])
def test_openspiel_games_conform(name):
    pytest.importorskip("pyspiel")
    check_game(load_game(f"openspiel:{name}"), games=1)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("backgammon", "chance"),
        ("kuhn_poker", "hidden"),
        ("matrix_rps", "take turns"),
        ("chesss", "did you mean"),
    ],
)
def test_other_openspiel_games_are_refused_with_the_reason(name, reason):
    pytest.importorskip("pyspiel")
    with pytest.raises(GameError, match=reason):
        load_game(f"openspiel:{name}")
