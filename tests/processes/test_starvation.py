"""Which timeouts are put down to a busy machine, from made-up kernel figures."""

import pytest

from harness.processes.supervisor import waited


@pytest.mark.parametrize(
    ("seconds", "early", "late", "blamed"),
    [(0.5, 0.2, 0.0, 0.2), (60, 0.5, 0.0, 0.0), (60, 0.5, 0.3, 0.3), (60, 20, 0.0, 20)],
    ids=["short-think", "long-ago", "at-the-deadline", "throughout"],
)
def test_only_waits_that_could_have_made_it_late_count(seconds, early, late, blamed):
    marks = [(0.0, {1: 7.0}), (max(0.1, seconds - 1.5), {1: 7 + early}), (seconds, {1: 7 + early + late})]
    assert waited(marks) == pytest.approx(blamed)
