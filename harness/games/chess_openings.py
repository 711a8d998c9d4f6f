"""Openings in EPD, FEN and PGN, or as lists of moves.

PGN is cut into games here, as python-chess passes over a word that it cannot read and tells no line.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from harness.games.chess import Chess
from harness.games.conventions import SavedGameError, SavedOpening

_POSITION = re.compile(
    r"""(?:position\s+)?(?:fen:?\s+)?["']?(?P<fields>\w+(?:/\w+){2,}(?:\s+[^\s;,"']+){0,3})"""
    r"(?:\s+(?P<clock>\d+)(?:\s+(?P<number>\d+))?(?![\w./-]))?(?P<rest>.*)",
    re.IGNORECASE,
)
_TAG = re.compile(r"""\[\s*(\w+)\s*["\u201c](.*?)["\u201d]\s*\]""")
_MOVE_NUMBER = r"\d+\s*(?:\.[. ]*|\u2026)|\.\.+|\u2026|\d+(?=\s|$)"
_RESULT = r"1[-\u2013]0|0[-\u2013]1|1/2[-\u2013]1/2|\u00bd[-\u2013]\u00bd|\*"
_ANNOTATION = r"\$\d+|e\.p\.|[!?+=/\u00b1\u2213\u2a71\u2a72\u221e-]+(?=[\s)]|$)"
_TOKEN = re.compile(
    rf"(?P<tag>{_TAG.pattern})|(?P<result>{_RESULT})|(?P<number>{_MOVE_NUMBER})"
    rf"|(?P<skipped>{_ANNOTATION}|\{{[^}}]*\}}|;.*|(?<!\S)#.*)|(?P<mark>[({{)])|(?P<move>[^\s,(){{;$]+)"
)
_VARIANTS_OF_960 = ("960", "fischer", "frc")
_PLAIN_VARIANTS = ("", "standard", "chess", "normal", "classical", "from position")


def saved_openings(game: Chess, lines: Callable[[], Iterable[str]]) -> Iterator[SavedOpening]:
    first = list(islice((line for _, line in _content(lines()) if line), 20))
    if any(_TAG.match(line) or re.match(r"1\s*\.|\{", line) for line in first):
        return _games(game, _content(lines()))
    return (_one_line(number, line) for number, line in _content(lines()) if line)


def _content(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        if not line.lstrip().startswith(("#", "%", ";", "//")) or "}" in line:
            yield number, line.strip()


def _one_line(number: int, line: str) -> SavedOpening:
    found = _POSITION.match(line)
    if found is None:
        words = re.findall(r'[^\s,;"]+', re.sub(r"^(position\s+)?startpos(\s+moves)?|\s#.*", "", line))
        return SavedOpening(number, None, words)
    if len(found["fields"].split()) < 2:
        raise SavedGameError(number, "the position does not say who is to move; give a whole EPD or FEN")
    fields = [*found["fields"].split(), "-", "-"][:4]
    operations = dict(re.findall(r"\b(hmvc|fmvn)\s+(\d+)", re.sub(r'"[^"]*"', "", found["rest"])))
    counters = [found["clock"] or operations.get("hmvc", "0"), found["number"] or operations.get("fmvn", "1")]
    keyword, *moves = found["rest"].partition("#")[0].split() or [""]
    return SavedOpening(number, " ".join(fields + counters), moves if keyword == "moves" else [])


class _SavedGame:
    def __init__(self) -> None:
        self.line = 0
        self.tags: dict[str, str] = {}
        self.moves: list[str] = []
        self.depth = 0  # in variations


def _games(game: Chess, lines: Iterable[tuple[int, str]]) -> Iterator[SavedOpening]:
    """The main lines. A game ends at its result, or else where the next one's tags or first move begin."""
    saved = _SavedGame()
    for number, token in _tokens(lines):
        kind, text = token.lastgroup, token[0]
        tag = _TAG.match(text) if kind == "tag" else None
        is_first_move = kind == "number" and re.fullmatch(r"1\s*\.?\s*", text) and not saved.depth
        if (saved.moves and (tag or is_first_move)) or (tag and tag[1].lower() in saved.tags):
            yield _opening(game, saved)
            saved = _SavedGame()
        saved.line = saved.line or number
        if tag:
            saved.tags[tag[1].lower()] = tag[2].strip()
        elif kind == "mark":
            saved.depth += 1 if text == "(" else -1
            if saved.depth < 0:
                raise SavedGameError(number, "this ) closes no variation")
        elif kind == "move" and not saved.depth:
            saved.moves.append(text)
        elif kind == "result" and not saved.depth:
            if saved.tags or saved.moves:
                yield _opening(game, saved)
            saved = _SavedGame()
    if saved.tags or saved.moves:
        yield _opening(game, saved)


def _tokens(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, re.Match[str]]]:
    """Without comments, which may run over several lines, and annotations."""
    comment_line = 0
    for number, line in lines:
        if comment_line:
            _, brace, line = line.partition("}")
            comment_line = 0 if brace else comment_line
        for token in _TOKEN.finditer(line):
            if token[0] == "{":
                comment_line = number
                break
            if token.lastgroup != "skipped":
                yield number, token
    if comment_line:
        raise SavedGameError(comment_line, "this comment's { is never closed")


def _opening(game: Chess, saved: _SavedGame) -> SavedOpening:
    if saved.depth:
        raise SavedGameError(saved.line, "a variation's ( in this game is never closed")
    variant = saved.tags.get("variant", "").lower()
    if any(word in variant for word in _VARIANTS_OF_960):
        if not game.is_960:
            raise SavedGameError(saved.line, "this is a game of Chess960, which is chess:variant=960")
    elif variant not in _PLAIN_VARIANTS:
        raise SavedGameError(saved.line, f"this is a game of {variant[:40]!r}, not of chess")
    return SavedOpening(saved.line, saved.tags.get("fen") or None, saved.moves)
