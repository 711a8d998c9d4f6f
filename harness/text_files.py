"""Reads a text file however an editor saved it."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.errors import ConfigError
from harness.text import size

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ARCHIVES = {
    b"\x1f\x8b": "gzip",
    b"PK\x03\x04": "zip",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"BZh9": "bzip2",
}
_UNDECODED = re.compile("[\udc80-\udcff]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_COMMENT = re.compile(r"(?:^|\s)#")


def read_text(path: Path, most_bytes: int) -> str:
    return decode(read_bytes(path, most_bytes), str(path))


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        raise ConfigError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(data) > most_bytes:
        raise ConfigError(f"{path}: the file is larger than the limit of {size(most_bytes)}")
    return data


def decode(data: bytes, name: str) -> str:
    """The text with plain line ends, no byte order mark and no trailing blanks."""
    return "\n".join(lines_of(data, name))


def as_saved(data: bytes, name: str) -> tuple[str, str]:
    """The text with nothing changed, and an encoding that gives the same bytes again with `surrogateescape`."""
    encoding = _encoding(data)
    if encoding in ("utf-16", "utf-32"):  # with an order named, the mark stays in the text
        encoding += "-le" if data[0] == codecs.BOM_LE[0] else "-be"
    with suppress(UnicodeError):
        if "\0" not in (text := data.decode(encoding, "surrogateescape")):
            return text, encoding
    raise ConfigError(f"{name}, line 1: the file is not text; save it as UTF-8")


def lines_of(data: bytes, name: str) -> Iterator[str]:
    """The lines of `decode`, each decoded only when it is asked for."""
    for magic, kind in _ARCHIVES.items():
        if data.startswith(magic):
            raise ConfigError(f"{name}, line 1: the file is compressed with {kind}; unpack it first")
    encoding = _encoding(data)
    errors = "surrogateescape" if encoding == "utf-8" else "strict"
    try:
        for number, line in enumerate(_split(io.TextIOWrapper(io.BytesIO(data), encoding, errors, "\n")), 1):
            yield _cleaned(line, name, number)
    except UnicodeError:
        raise ConfigError(f"{name}, line 1: the file is not text; save it as UTF-8") from None


def _split(stream: io.TextIOWrapper) -> Iterator[str]:
    while (piece := stream.readline()).endswith("\n"):
        yield from piece.rstrip("\r\n").split("\r")
    yield from piece.rstrip("\x1a\0").split("\r")


def _encoding(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    if len(data) > 1 and data[:2].count(0) == 1:
        return "utf-16-le" if data[0] else "utf-16-be"
    return "utf-8"


def _cleaned(line: str, name: str, number: int) -> str:
    if line.startswith("```"):  # pasted from Markdown with its fence
        return ""
    if line.isascii() and line.isprintable():
        return line.rstrip()
    line = line.replace("\ufeff", "").replace("\u200b", "").rstrip()
    if undecoded := _UNDECODED.search(line):
        # Any legacy encoding may be meant, which only a comment can afford.
        if not _COMMENT.search(line, 0, undecoded.start()):
            raise ConfigError(f"{name}, line {number}: the text is not UTF-8; save the file as UTF-8")
        line = _UNDECODED.sub("?", line)
    if control := _CONTROL.search(line):
        raise ConfigError(
            f"{name}, line {number}: the control character {control[0]!r} is not text; remove it"
        )
    return line
