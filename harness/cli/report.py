"""`harness report`."""

from harness.cli.arguments import Folder, Run
from harness.text import printable


def report(folder: Folder, run: Run = None) -> None:
    """Write DIR/report.html, one page that needs no network."""
    from harness.reports.page import write_report
    from harness.reports.summary import summarise
    from harness.store.reader import Reader

    with Reader(folder, run) as store:
        print(printable(str(write_report(store, summarise(store)))))
