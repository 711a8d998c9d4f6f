"""Runs `harness` in a fork of an interpreter that has imported it, which halves the time of the suite.

Each command is still a process of its own, with real workers and engines. Tests of start-up, of signals and of
Python's own settings start a new interpreter instead.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

ENVIRONMENT = dict(os.environ)
_READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ")
_server = None


def can_run(environment):
    differing = {key for key, _ in environment.items() ^ ENVIRONMENT.items()}
    return not any(key.startswith(_READ_AT_START) for key in differing)


def run(arguments, folder, environment, stdin=b""):
    global _server
    server, _server = _server, None  # one that is interrupted is not used again
    server = server or subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=ENVIRONMENT,
    )
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("stdin", "stdout", "stderr")]
        for stream in streams:
            stream.write_bytes(stdin * (stream is streams[0]))
        print(
            json.dumps([arguments, str(folder), environment, list(map(str, streams))]),
            file=server.stdin,
            flush=True,
        )
        pid = int(server.stdout.readline())
        try:
            status = int(server.stdout.readline())
        except BaseException:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
            server.kill()
            raise
        _server = server
        return subprocess.CompletedProcess(
            arguments, status, *(each.read_bytes().decode() for each in streams[1:])
        )


def _serve():
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # threads do not survive a fork
    import gc

    import harness.api
    import harness.cli.app
    import harness.cli.competing
    import harness.cli.summaries
    from harness.competitions.formats import config_model
    from harness.config.bundled import describe
    from harness.reports.page.document import _environment

    config_model()
    for template in _environment().list_templates(["html"]):
        _environment().get_template(template)
    for engine in ("random", "minimax"):
        describe(engine, "tictactoe")
    gc.freeze()
    while request := sys.stdin.readline():
        if (pid := os.fork()) == 0:
            _become(*json.loads(request))
            harness.cli.main()
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


def _become(arguments, folder, environment, streams):
    os.setpgid(0, 0)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["harness", *arguments]
    for number, path in enumerate(streams):
        descriptor = os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY)
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115


if __name__ == "__main__":
    _serve()
