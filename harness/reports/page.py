"""The HTML page."""

import html
from pathlib import Path

from harness.reports.summary import Summary
from harness.reports.tables import as_text
from harness.reports.verdict import verdict
from harness.store.folder import REPORT_NAME
from harness.store.reader import Reader


def write_report(store: Reader, summary: Summary) -> Path:
    path = store.folder / REPORT_NAME
    text = html.escape(f"{verdict(summary)}\n\n{as_text(summary)}")
    path.write_text(f'<!doctype html><meta charset="utf-8"><pre>{text}</pre>', encoding="utf-8")
    return path
