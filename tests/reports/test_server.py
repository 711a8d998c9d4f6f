"""`harness serve`, asked over HTTP."""

import signal
import socket
import threading
from dataclasses import replace

import psutil
import pytest

from harness.reports.server import watch
from harness.reports.server.hosts import AllowedHosts
from made_up import engine, store_round_robin
from project import builtin, rogue, wait_until
from served import Served


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_answers_for_every_run_and_game_and_for_nothing_else(project):
    project.configure(rogue("die", env={"TOKEN": "hunter2"}), builtin("old"), games=2, probe=False)
    project.run("-j", 1)
    crashed = project.games()[0]
    project.configure(builtin("a"), builtin("b", "alphabeta", depth=1), game="order-chaos", games=104)
    project.run("-j", 1)
    games, before = project.games(), contents(project.out)
    server = Served(project, project.out)
    listening = [each.laddr for each in psutil.Process(server.process.pid).net_connections()]
    assert listening == [("127.0.0.1", server.place.port)]

    status, page = server.request("/")
    assert status == 200 and "b is best" in page and "104 games" in page
    first, rest = server.json("/games"), server.json("/games?after=100")
    assert [game["id"] for game in first["games"] + rest["games"]] == [game.id for game in games]
    assert (first["matches"], first["hasMore"], rest["hasMore"]) == (104, True, False)
    assert server.json("/games?scope=all")["matches"] == 106
    assert server.json("/games?run=1&engine=die&reason=forfeit&order=newest")["games"][1]["id"] == crashed.id
    replay = server.json(f"/games/{crashed.id[:8]}")
    assert (replay["seats"], replay["board"]["size"]) == (["x", "o"], 3)
    assert dict(replay["game"]["texts"])["The end of its stderr"] == "the last words"
    assert [(run["number"], run["engines"]) for run in server.json("/runs")] == [
        (2, ["a", "b"]),
        (1, ["die", "old"]),
    ]
    earlier = wait_until(lambda: server.json("/news?run=1").get("body"))
    assert "the last words" in earlier and "hunter2" not in earlier
    seen = server.json("/news")
    assert "body" not in server.json(f"/news?version={seen['version']}")

    secret = next(project.out.glob("env/*")).name
    files = [
        "/games.sqlite",
        "/report.html",
        f"/env/{secret}",
        "/static/app.py",
        "/../t.yaml",
        "/games/..%2ft.yaml",
    ]
    assert {server.request(path)[0] for path in [*files, "/games/ffffffffffff", "/?run=3"]} == {404}
    nonsense = ["/?run=x", "/games?after=-1", "/games?result=best", f"/games?after={'9' * 30}"]
    assert {server.request(path)[0] for path in nonsense} == {400}
    assert {server.request("/games", method)[0] for method in ("POST", "PUT", "DELETE")} == {405}
    for path in ("/", "/news", "/games", f"/games/{crashed.id}", "/runs"):
        assert server.request(path, Host=f"rebound.example:{server.place.port}")[0] == 403
        assert server.request(path, Host="localhost:1234")[0] == 200
    assert contents(project.out) == before

    taken = project.harness("serve", project.out, "--port", server.place.port, status=2)
    assert "choose another --port" in taken.stderr
    assert "holds no results" in project.harness("serve", "typo", "--port", 0, status=2).stderr

    # As after --fresh, whose first run has the number of one that was shown.
    project.out.rename(project.folder / "aside")
    wait_until(lambda: "holds no results" in server.request("/")[1])
    store_round_robin(project.out, [engine("new"), engine("newer")], 2)
    wait_until(lambda: "newer" in server.request("/?run=1")[1])
    assert "the last words" not in server.request("/?run=1")[1]
    server.process.send_signal(signal.SIGINT)
    assert project.finish(server.process).stdout == ""


@pytest.mark.parametrize(
    ("header", "on_loopback", "on_any"),
    [
        ("LocalHost.:80", True, True),
        ("[::1]:8642", True, True),
        ("192.0.2.7:8642", False, True),
        ("named.example", True, True),
        ("this-machine:8642", False, True),
        ("this-machine.local", False, True),
        ("localhost.rebound.example", False, False),
        ("127.0.0.1.rebound.example", False, False),
        ("rebound.example@localhost", False, False),
        ("localhost:80,rebound.example", False, False),
        ("", False, False),
    ],
)
def test_which_hosts_are_answered(monkeypatch, header, on_loopback, on_any):
    monkeypatch.setattr(socket, "gethostname", lambda: "This-Machine")
    assert (header in AllowedHosts("named.example", "127.0.0.1")) == on_loopback
    assert (header in AllowedHosts("named.example", "0.0.0.0")) == on_any


def test_tables_are_made_in_a_bounded_share_of_the_time_and_nobody_waits_for_them(tmp_path, monkeypatch):
    """On a clock by which each takes 3 s."""
    clock, made, may_end = [0.0], [], threading.Event()
    summarise = watch.summarise

    def slowly(store):
        may_end.wait()
        clock[0] += 3
        made.append(clock[0])
        return summarise(store)

    monkeypatch.setattr(watch, "summarise", slowly)
    monkeypatch.setattr(watch, "monotonic", lambda: clock[0])
    monkeypatch.setattr(watch, "usable_cores", lambda: 2)
    store_round_robin(tmp_path, [engine("a"), engine("b")], 10, played=4)
    watched = watch.WatchedFolder(tmp_path)
    glance = watched.glance(None)
    assert watched.tables(glance, patience=0) is None
    may_end.set()
    wait_until(lambda: watched.tables(glance, patience=None))
    while clock[0] < 600:
        clock[0] += 1
        assert watched.tables(glance._replace(change=str(clock[0])), patience=None)
    assert 0.01 < 3 * len(made[1:]) / (2 * clock[0]) <= 0.015

    count = len(made)
    finished = glance._replace(run=replace(glance.run, finished=True))
    watched.tables(finished, patience=None)
    assert len(made) == count + 1
