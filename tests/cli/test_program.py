import harness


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
