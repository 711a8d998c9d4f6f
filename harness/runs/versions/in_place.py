"""Builds a submission only when it has changed, and then from scratch.

`make` would go by dates, and a resubmission that is unpacked keeps dates from before the last build.
"""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from harness.config.declarations import Declaration
from harness.entrants.build import file_state
from harness.entrants.copies import copies_folder
from harness.processes.file_watch import FileUse
from harness.runs.versions.keeping import digest, read_outside, stamps_under


class SubmissionBuild:
    def __init__(self, declaration: Declaration) -> None:
        assert declaration.recipe is not None
        launch = declaration.entrant.launch
        self._top, self._directory = os.path.realpath(declaration.submission), launch.directory
        self._path = os.path.join(copies_folder(), "submissions", f"{digest(self._top)}.json")
        self._making = digest([launch.directory, declaration.recipe.build, launch.env, launch.sandbox])
        self._last: dict[str, Any] = {"making": "", "stamps": {}, "made": [], "outside": {}}
        with suppress(OSError, ValueError), open(self._path, encoding="utf-8") as file:
            self._last = json.load(file)
        self._before = self._stamps()

    @property
    def is_current(self) -> bool:
        last = self._last
        return (last["making"], last["stamps"]) == (self._making, self._before) and all(
            file_state(path) == state for path, state in last["outside"].items()
        )

    def clean(self) -> None:
        """Deletes what the last build made, where nobody has touched it since."""
        for path in self._last["made"]:
            if path in self._before and self._before[path] == self._last["stamps"].get(path):
                with suppress(OSError):
                    os.unlink(os.path.join(self._top, path))
        self._before = self._stamps()

    def read_any_of_its_files(self, uses: Sequence[FileUse]) -> bool:
        read = (
            os.path.realpath(os.path.join(self._directory, label)) for use in uses for label, _ in use.read
        )
        return any(os.path.relpath(path, self._top) in self._before for path in read)

    def record(self, uses: Sequence[FileUse] | None) -> None:
        """With None, as after a failure, it is built again next time."""
        stamps = self._stamps()
        record = {
            "making": "" if uses is None else self._making,
            "stamps": stamps,
            "made": sorted(stamps.keys() - self._before.keys()),
            "outside": read_outside(self._directory, uses or (), self._top),
        }
        with suppress(OSError):  # which costs only another build
            os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(draft := f"{self._path}.{os.getpid()}", "w", encoding="utf-8") as file:
                json.dump(record, file)
            os.replace(draft, self._path)

    def _stamps(self) -> dict[str, list[int]]:
        stamps = stamps_under(self._top).items()
        return {path: list(stamp) for path, stamp in stamps if stamp and "__pycache__" not in path}
