"""A folder keeps the shipped book that it was played from, so that its games still count after an upgrade."""

from dataclasses import replace

from harness.config.setup import Setup
from harness.openings.sources import EARLIER_BOOKS, SHIPPED, shipped_book
from harness.runs.runner import Observer
from harness.store.reader import Reader
from harness.store.schema import FILE_NAME


def with_its_book(setup: Setup, observer: Observer) -> Setup:
    if setup.openings.description != SHIPPED or not (setup.out / FILE_NAME).exists():
        return setup
    earlier = shipped_book(setup.game, setup.config.seed, EARLIER_BOOKS)
    if earlier is None or not _has_used_earlier_book(setup):
        return setup
    observer.note(f"{setup.out} keeps the earlier book that it was played from; --fresh takes today's.")
    return replace(setup, openings=earlier)


def _has_used_earlier_book(setup: Setup) -> bool:
    with Reader(setup.out) as store:
        if store.format_1_dates:  # which remembers only the last of its runs
            return True
        runs = [run for run in store.runs() if (run.game, run.openings) == (setup.game.name, SHIPPED)]
    book = shipped_book(setup.game, runs[0].seed, EARLIER_BOOKS) if runs else None
    return book is not None and book.digest == runs[0].openings_digest
