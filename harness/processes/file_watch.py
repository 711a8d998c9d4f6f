"""A worker's record of the user's files that one engine has used, and of their content at the time."""

import os
import socket
from typing import NamedTuple

from harness.entrants.build import (
    ABSENT,
    SQLITE_LOG,
    Stamp,
    changed_build_message,
    declared_paths,
    file_state,
    is_left_out,
    program_labels,
    read_build,
    stamp_of,
)
from harness.entrants.entrant import Entrant
from harness.entrants.user_files import Access, label_of, user_file
from harness.errors import HarnessError

UNKNOWN = "?"  # the state of a file that changed before we could hash it
HASHED_AT_ONCE_BYTES = 2**19  # a larger file waits until the engine is off the clock
MOST_WRITTEN = 10_000  # remembered at a time; an engine may name a new log for every move


class FileUse(NamedTuple):
    """What is new about one engine's files since the worker last told. Files go by their labels."""

    origin: str
    host: str
    read: list[tuple[str, str]]  # each with its state; told again whenever that changes
    changed: list[str]  # the declared files that are not as the entrant says
    made: list[str]  # created, or written before they were read
    updated: list[str]  # read, and also opened for writing
    unseen: str  # why it may have read more


class FileWatch:
    """Raises HarnessError if this machine would start another program than the run's."""

    def __init__(self, entrant: Entrant) -> None:
        self.entrant = entrant
        self._has_news = True
        self._directory = entrant.launch.directory
        self._declared = declared_paths(entrant)
        self._declared_stamps: list[Stamp | None] | None = None
        self._read: dict[str, tuple[str, Stamp | None]] = {}  # by label: the path, and its last stamp
        self._unhashed: set[str] = set()
        self._made: set[str] = set()
        self._seen: set[tuple[str, Access]] = set()
        self._unseen = ""
        self._news = self._no_news()
        if programs := sorted(set(self._changed_declared_files()).intersection(program_labels(entrant))):
            raise HarnessError(changed_build_message(entrant, programs[0], socket.gethostname()))
        if not entrant.launch.builtin and user_file(os.path.join(self._directory, "file")) is None:
            self.cannot_see("it runs in a folder of the system's")

    def is_new(self, path: str, access: Access) -> bool:
        return (path, access) not in self._seen

    def note(self, path: str, access: Access) -> None:
        """Just before the engine uses one of the user's files."""
        if len(self._made) > MOST_WRITTEN:
            self._made.clear()
            self._seen.clear()
        self._seen.add((path, access))
        label, stamp = label_of(path, self._directory), stamp_of(path)
        if is_left_out(self.entrant, label, path) or os.path.isdir(path):
            return
        self._has_news = True
        if stamp is not None and not os.path.isfile(path):
            self.cannot_see(f"it talks to another program, through {label}")
        elif access in (Access.READ, Access.EXECUTE):
            if stamp is not None or os.path.isdir(os.path.dirname(path)):
                self._note_read(label, path, stamp)
        elif not path.endswith(SQLITE_LOG) and (
            stamp is None or (access is Access.WRITE and label not in self._read)
        ):
            if label not in self._made:
                self._made.add(label)
                self._read.pop(label, None)
                self._news.made.append(label)
        else:
            self._note_read(label, path, stamp)
            self._news.updated.append(label)

    def cannot_see(self, why: str) -> None:
        if not self._unseen:
            self._unseen, self._has_news = why, True
            self._news = self._news._replace(unseen=why)

    def news(self) -> FileUse | None:
        """Costs one `stat` a file while there is none."""
        news = self._news
        for label, (path, stamp) in self._read.items():
            if (now := stamp_of(path)) != stamp or label in self._unhashed:
                is_lost = now != stamp and label in self._unhashed
                news.read.append((label, UNKNOWN if is_lost else file_state(path)))
                self._read[label] = path, now
        self._unhashed.clear()
        if (stamps := [stamp_of(path) for path in self._declared]) != self._declared_stamps:
            news.changed.extend(self._changed_declared_files())
            self._declared_stamps = stamps
        if not (self._has_news or news.read or news.changed):
            return None
        self._news, self._has_news = self._no_news(), False
        return news

    def _changed_declared_files(self) -> list[str]:
        then, now = dict(self.entrant.build), dict(read_build(self.entrant))
        return [label for label in sorted(then | now) if then.get(label, ABSENT) != now.get(label, ABSENT)]

    def _note_read(self, label: str, path: str, stamp: Stamp | None) -> None:
        if label in self._made:
            self._news.read.append((label, UNKNOWN))
        elif label not in self._read:
            self._read[label] = path, stamp
            if stamp is None or stamp.size <= HASHED_AT_ONCE_BYTES:
                self._news.read.append((label, file_state(path)))
            else:
                self._unhashed.add(label)

    def _no_news(self) -> FileUse:
        return FileUse(self.entrant.origin, socket.gethostname(), [], [], [], [], "")
