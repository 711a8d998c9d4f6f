"""`harness copies`."""

from typing import Annotated

from typer import Option


def copies(
    drop: Annotated[bool, Option("--drop", help="Delete all that no run is using.")] = False,
) -> None:
    """List the kept copies of git revisions, or drop them."""
    from harness.reports.copies import copies_text, drop_all

    print(drop_all() if drop else copies_text())
