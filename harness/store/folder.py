"""The files of a results folder, other than the store itself."""

import fcntl
import os
import shlex
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from harness.entrants.build import RESULT_FILES
from harness.entrants.entrant import Entrant
from harness.entrants.launch import Pairs
from harness.errors import ConfigError, HarnessError
from harness.store.connections import explained
from harness.store.schema import FILE_NAME, FINDINGS_NAME, LOCK_NAME

REPORT_NAME = "report.html"
_STORE = (f"{FILE_NAME}-wal", f"{FILE_NAME}-shm", FILE_NAME)
_RESULTS = (*_STORE, FINDINGS_NAME, REPORT_NAME, "logs", "env")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder and keeps other runs out of it. The lock ends with the process, however that ends."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder / LOCK_NAME, os.O_RDWR | os.O_CREAT, 0o666)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise ConfigError(
            f"cannot keep results in {folder}: {error.strerror}; choose another --out"
        ) from None
    except OSError as error:
        raise HarnessError(f"cannot keep results in {folder}: {error.strerror}") from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise HarnessError(
                f"another run is already using {folder}. Wait for it, or choose another folder with --out;"
                f" `harness standings {shlex.quote(str(folder))}` works meanwhile."
            ) from None
        except OSError as error:
            raise HarnessError(
                f"cannot keep results in {folder}: its disk has no file locks ({error.strerror}), as some network"
                " disks do not, and the store needs them. Choose a local folder with --out."
            ) from None
        with explained(folder):  # for readers on other hosts
            name = f"{socket.gethostname()}\n".encode()
            made = os.fstat(descriptor).st_mtime_ns
            os.ftruncate(descriptor, os.pwrite(descriptor, name, 0))
            with suppress(PermissionError):  # its date is that of the folder's first run
                os.utime(descriptor, ns=(made, made))
        yield
    finally:
        os.close(descriptor)


def set_aside(folder: Path) -> Path | None:
    """Moves the results into a subfolder, where every command can still read them."""
    if not (folder / FILE_NAME).exists():
        return None
    stem = time.strftime("aside-%Y%m%d-%H%M%S")
    aside = next(path for n in count() if not (path := folder / (f"{stem}-{n}" if n else stem)).exists())
    with explained(folder):
        aside.mkdir()
        for name in _RESULTS:
            if (folder / name).exists():
                (folder / name).rename(aside / name)
    return aside


def put_back(aside: Path) -> None:
    """In place of a store that holds nothing. The files of `env` that it wrote serve a failed probe's command."""
    folder = aside.parent
    with explained(folder):
        for name in _STORE:
            (folder / name).unlink(missing_ok=True)
        for path in [*aside.glob("env/*"), *aside.iterdir()]:
            place = folder / path.relative_to(aside)
            if path.is_dir() and place.is_dir():
                path.rmdir()
            elif place.parent.is_dir():
                path.replace(place)
        aside.rmdir()


def hide_from_git(folder: Path) -> None:
    """So that results inside an engine's repository leave `git status` as it was."""
    with explained(folder), suppress(FileExistsError), open(folder / ".gitignore", "x") as file:
        file.writelines(f"/{name}\n" for name in (".gitignore", *RESULT_FILES))


def log_path(folder: Path, game_id: str) -> Path:
    return folder / "logs" / f"{game_id}.log"


def env_path(folder: Path, digest: bytes) -> Path:
    return folder / "env" / f"{digest.hex()}.sh"


def write_env(folder: Path, entrant: Entrant) -> None:
    """`env` may hold secrets, so only its owner's file has the values, for commands that repeat a move."""
    path = env_path(folder, entrant.digest)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.writelines(f"export {shlex.quote(f'{key}={value}')}\n" for key, value in entrant.launch.env)


def read_env(folder: Path, digest: bytes) -> Pairs:
    """What `write_env` wrote. Raises OSError or ValueError."""
    words = shlex.split(env_path(folder, digest).read_bytes().decode())
    return tuple((key, value) for word in words[1::2] for key, value in [word.split("=", 1)])
