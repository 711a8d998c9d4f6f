"""A file of an engine's options, into which other values can be put with nothing else changed."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

PLACEHOLDER = "options_file"
FOLDER_PREFIX = "harness-options-"  # of the temporary folders that hold entrants' own files
JSON, YAML, TOML, PLAIN = "JSON", "YAML", "TOML", "key = value"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_YAML_WORD = re.compile(r"[\w./][\w./+-]*")


class Slot(NamedTuple):
    """Where a value stands in the text."""

    start: int
    end: int
    value: str


class OptionsFile(NamedTuple):
    syntax: str
    encoding: str
    text: str  # with its byte order mark and line ends
    slots: dict[str, Slot]

    def rendered(self, options: Iterable[tuple[str, str]]) -> bytes:
        """Options for which it has no key are passed over."""
        pieces, position = [], 0
        for slot, value in sorted((self.slots[key], value) for key, value in options if key in self.slots):
            old = self.text[slot.start : slot.end]
            pieces += [
                self.text[position : slot.start],
                old if _is_same(slot.value, value) else spelt(value, old, self.syntax),
            ]
            position = slot.end
        return "".join([*pieces, self.text[position:]]).encode(self.encoding, "surrogateescape")


def spelt(value: str, old: str, syntax: str) -> str:
    """Of the same type as the old value where it can be, since a typed reader may insist."""
    if old.startswith("'") and "'" not in value:
        return f"'{value}'"
    if old.startswith(("'", '"')):
        return json.dumps(value, ensure_ascii=False)
    if _NUMBER.fullmatch(value):
        digits = f"{Decimal(value):f}"  # YAML 1.1 takes 1e-05 for text
        return f"{digits}.0" if "." in old and "." not in digits else digits
    if value.lower() in ("true", "false") and syntax in (JSON, TOML):
        return value.lower()
    is_bare = syntax == PLAIN or (syntax == YAML and _YAML_WORD.fullmatch(value))
    return value if is_bare else json.dumps(value, ensure_ascii=False)


def _is_same(old: str, new: str) -> bool:
    return old == new or bool(
        _NUMBER.fullmatch(old) and _NUMBER.fullmatch(new) and Decimal(old) == Decimal(new)
    )
