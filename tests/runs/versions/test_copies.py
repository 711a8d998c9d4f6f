"""`git`: revisions and the working tree play from kept copies."""

import shutil

import pytest

from project import builtin, wait_until
from repository import BOT, commit, fingerprint, git, marks

QUICK = {"games": 2, "compare": {"max_games": 2}}


@pytest.fixture
def built(project, tmp_path_factory):
    """An entry whose build is not reproducible, and a function that counts its builds."""
    log = tmp_path_factory.mktemp("log") / "builds"
    log.touch()
    project.write("bot.sh", BOT)
    project.write("mark.sh", "mark=1\n")
    project.write(".gitignore", "/bot\n*.bin\n")
    build = f'echo >> "{log}"; (cat mark.sh bot.sh; echo "# $$ $(date +%N)") > bot'
    return {"name": "mine", "build": build, "command": "sh bot"}, lambda: len(log.read_text())


def script(**settings):
    return {"name": "mine", "command": "sh bot.sh", **settings}


def test_revisions_are_built_once_and_the_checkout_is_never_touched(project, built):
    entry, builds = built
    project.configure(entry | {"git": ["worktree", "v1", "HEAD"]}, **QUICK)
    commit(project.folder, "one")
    git(project.folder, "tag", "-a", "v1", "-m", "one")
    project.write("mark.sh", "mark=2\n")
    commit(project.folder, "two")
    project.write("mark.sh", "mark=staged\n")
    git(project.folder, "add", "mark.sh")
    project.write("mark.sh", "mark=3\n")
    status, before = git(project.folder, "status", "--short"), fingerprint(project.folder)
    stderr = project.run().stderr
    assert "Kept copies now take" in stderr and "one version" not in stderr
    assert marks(project) == {"mine": "3", "mine@v1": "1", "mine@HEAD": "2"}
    assert fingerprint(project.folder) == before and git(project.folder, "status", "--short") == status

    project.configure(entry | {"git": ["worktree", "v1", "HEAD"]}, **QUICK, name="t")
    assert "Nothing to play" in project.run().stderr and builds() == 3
    assert "3 copies" in project.harness("copies").stdout
    assert "Dropped 3 copies" in project.harness("copies", "--drop").stdout
    assert not list(project.copies.iterdir())
    assert "Nothing to play" in project.run().stderr and builds() == 6

    project.write("notes.txt", "it reads no such file")
    assert "Nothing to play" in project.run().stderr
    commit(project.folder, "three")
    count = builds()
    assert "the build of mine@HEAD has changed (mark.sh)" in project.run().stderr
    assert builds() == count, "the commit has its working tree's copy"


def test_the_user_can_edit_and_drop_copies_during_a_run(project, tmp_path_factory):
    signals = tmp_path_factory.mktemp("signals")
    wait = f'touch "{signals}/waiting"; until [ -e "{signals}/go" ]; do sleep 0.02; done'
    project.write("bot.sh", f". ./mark.sh; {wait}{BOT}")
    project.write("mark.sh", "mark=1")
    project.configure(script(git="worktree"), builtin("r"), **QUICK)
    commit(project.folder, "one")
    running = project.start("run", "t.yaml")
    wait_until((signals / "waiting").exists)
    project.write("mark.sh", "mark=2")
    (project.folder / "bot.sh").unlink()
    assert "A run is using 1 copy" in project.harness("copies", "--drop").stdout
    (signals / "go").touch()
    project.finish(running)
    assert marks(project) == {"mine": "1"}


def test_a_subfolder_a_submodule_and_ignored_files(project, tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    (library / "mark.sh").write_text("mark=old")
    commit(library, "old")
    project.write(".gitignore", "*.bin\n")
    project.write(".gitattributes", "bots export-ignore\n")
    project.write("bots/a b/bot.sh", f". ../../lib/mark.sh; mark=$mark-$(cat net.bin){BOT}")
    project.write("bots/a b/net.bin", "net")
    project.configure(script(cwd="bots/a b"), **QUICK)
    commit(project.folder, "first")
    git(project.folder, "submodule", "add", library, "lib")
    commit(project.folder, "with the library")
    project.write("lib/mark.sh", "mark=new")

    warnings = project.json("compare", "t.yaml", "--base", "HEAD", "--json")["warnings"]
    assert any("mine looked for net.bin, which its copy lacks" in text for text in warnings)
    project.configure(script(cwd="bots/a b", files="net.bin"), **QUICK)
    before = fingerprint(project.folder)
    assert "lacks" not in project.harness("compare", "t.yaml", "--base", "HEAD").stderr
    assert marks(project) == {"mine": "new-net", "mine@HEAD": "old-net"}
    assert fingerprint(project.folder) == before
    project.write("bots/a b/net.bin", "retrained")
    assert "(net.bin)" in project.harness("compare", "t.yaml", "--base", "HEAD").stderr
    assert marks(project) == {"mine": "new-retrained", "mine@HEAD": "old-retrained"}

    commit(project.folder / "lib", "new")
    newest = commit(project.folder, "a newer library")
    assert project.json("history", project.out, "--format", "json")["versions"][-1]["commit"] == newest


@pytest.mark.skipif(not shutil.which("make"), reason="there is no make")
def test_a_stale_binary_in_the_checkout_is_built_anew(project):
    project.write("Makefile", "bot: mark.sh bot.sh\n\tcat $^ > $@\n")
    project.write("bot.sh", BOT)
    project.write("mark.sh", "mark=1")
    project.configure({"name": "mine", "build": "make", "command": "sh bot"}, **QUICK)
    commit(project.folder, "one")
    project.write("mark.sh", "mark=2")
    project.write("bot", f"mark=stale{BOT}")
    project.harness("compare", "t.yaml", "--base", "HEAD")
    assert marks(project) == {"mine": "2", "mine@HEAD": "1"}
    (project.folder / "bot").chmod(0o755)
    commit(project.folder, "with the stale binary")
    project.write("mark.sh", "mark=3")
    project.harness("compare", "t.yaml", "--base", "HEAD")
    assert marks(project) == {"mine": "3", "mine@HEAD": "2"}


def test_what_a_build_links_or_reads_elsewhere_is_part_of_the_version(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "header.sh"
    outside.write_text("far=1\n")
    project.write("bot.sh", f". ./linked.sh; . ./moved.sh; mark=$far$near$moved{BOT}")
    project.write("near.sh", "near=1")
    project.write("source.sh", "moved=1")
    build = f'ln -s near.sh linked.sh; mv source.sh moved.sh; cat "{outside}" bot.sh > bot'
    project.configure(
        {"name": "mine", "git": "worktree", "build": build, "command": "sh bot"}, builtin("r"), **QUICK
    )
    commit(project.folder, "one")
    project.run()
    edits = [
        (outside, "far=2\n", "211"),
        (project.folder / "near.sh", "near=2", "221"),
        (project.folder / "source.sh", "moved=2", "222"),
    ]
    for path, text, mark in edits:
        path.write_text(text)
        project.run()
        assert marks(project) == {"mine": mark}


def test_an_engine_that_reads_the_checkout_is_stopped(project):
    project.write("bot.sh", f'. "{project.folder}/mark.sh"{BOT}')
    project.write("mark.sh", "mark=1")
    project.configure(script(), **QUICK)
    commit(project.folder, "one")
    project.write("mark.sh", "mark=2")
    stderr = project.harness("compare", "t.yaml", "--base", "HEAD", status=2).stderr
    assert f"mine@HEAD reads {project.folder}/mark.sh in your checkout" in stderr


def test_one_program_on_both_sides_and_a_file_that_the_build_missed_are_pointed_out(project):
    project.write(".gitignore", "bot\nlocal.sh\n")
    project.write("bot", f"mark=$${BOT}")
    project.write("local.sh", "")
    project.write("source.sh", "one")
    project.configure(script(command="sh bot", files="bot", build="cat local.sh; true"), **QUICK)
    commit(project.folder, "one")
    project.write("source.sh", "two")
    for _ in ("played", "stored"):
        warnings = " ".join(project.json("compare", "t.yaml", "--base", "HEAD", "--json")["warnings"])
        assert "mine and mine@HEAD are one version" in warnings and "mine looked for local.sh" in warnings


def test_options_that_changed_in_the_config_are_pointed_out(project):
    project.write("bot.sh", f"mark=$2; shift 2{BOT}")
    project.configure(script(options={"x": 1}), builtin("other"), **QUICK)
    commit(project.folder, "one")
    project.configure(script(options={"x": 2}), builtin("other"), **QUICK)
    result = project.json("compare", "t.yaml", "--base", "HEAD", "--json")
    assert "mine@HEAD plays with the `options` that t.yaml has now" in result["warnings"][0]
    assert marks(project) == {"mine": "2", "mine@HEAD": "2"}


def test_what_is_wrong_is_named(project):
    def complaint(entry, *flags):
        project.configure(entry, builtin("r"))
        return project.harness("compare", "t.yaml", *flags, status=2).stderr

    project.write("bot", BOT, executable=True)
    project.write(".gitignore", "bot")
    assert "is not in a git repository" in complaint(script(git="HEAD"))
    git(project.folder, "init")
    assert "has no commit yet" in complaint(script(git="HEAD"))
    commit(project.folder, "one")
    for revision in ("v9", "--all", "HEAD:.gitignore", "HEAD..HEAD"):
        assert f"has no revision {revision!r}" in complaint(script(git=revision))
    assert "say how with `build`" in complaint(script(command="./bot"), "--base", "HEAD")
    assert "needs a `command`" in complaint(builtin("mine"), "--base", "HEAD")
    assert "makes several" in complaint(script(sweep={"x": [1, 2]}), "--base", "HEAD")
    assert "It ran in a copy" in complaint(script(git="HEAD", build="false"))
    assert all((copy / "manifest.json").exists() for copy in project.copies.iterdir())


@pytest.mark.skipif(not shutil.which("bwrap"), reason="there is no bubblewrap")
def test_a_copy_plays_in_the_sandbox(project):
    project.write("bots/bot.sh", f". ../mark.sh{BOT}")
    project.write("mark.sh", "mark=1")
    project.configure(script(cwd="bots"), **QUICK, sandbox=True)
    commit(project.folder, "one")
    project.write("mark.sh", "mark=2")
    project.harness("compare", "t.yaml", "--base", "HEAD")
    assert marks(project) == {"mine": "2", "mine@HEAD": "1"}
