import re

import pytest

import harness
from project import builtin
from shared_files import ROOT


def test_version_and_completion(project):
    assert project.harness("--version").stdout == f"harness {harness.__version__}\n"
    project.environment |= {
        "_HARNESS_COMPLETE": "complete_bash",
        "COMP_WORDS": "harness com",
        "COMP_CWORD": "1",
    }
    assert project.harness().stdout.split() == ["compare"]


def test_bad_usage_is_status_2(project):
    assert "No such option" in project.harness("run", "t.yaml", "--frsh", status=2).stderr
    assert "cannot read t.yaml" in project.run(status=2).stderr


@pytest.mark.parametrize("openings", ["auto", "none"])
def test_a_bug_in_a_users_game_names_its_line(project, openings):
    source = (ROOT / "examples" / "connect_four.py").read_text()
    project.write("game.py", source.replace("        cell = state[", "        cell = stat["))
    project.configure(builtin("a"), builtin("b"), game="./game.py", openings=openings)
    assert re.search(r"NameError.*game\.py, line \d+", project.run(status=1).stderr)
