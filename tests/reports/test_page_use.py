"""Finding one's way in the report, as a file and live, in real Chromium."""

import re
import signal

import pytest

import harness
from browser import PHONE, chromium, fits_the_window, opened, settle, texts, visited, write
from made_up import engine, store_round_robin
from project import builtin
from served import GatedComparison, Served

expect = pytest.importorskip("playwright.sync_api").expect
LONG = "my-experimental-engine[weights.open_three_of_the_mover=100,weights.broken_four_of_the_mover=200,depth={}]"
HAS_GAMES = """([selector, least]) => {
  const node = document.querySelector(selector);
  return /([\\d,]+) games/.exec(node.ariaLabel ?? node.textContent)[1].replace(",", "") >= least;
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """Twenty with long names, and more games than a page lists."""
    folder = tmp_path_factory.mktemp("field")
    store_round_robin(folder, [engine(LONG.format(n)) for n in range(20)], 6, crashes={3})
    write(folder)
    return harness.load(folder)


def chosen(page):
    return [page.input_value(f"[name={name}]") for name in ("engine", "opponent", "reason")]


def test_the_address_is_the_state(browser, field):
    games, name = list(field.games()), LONG.format(7)
    with opened(browser, field.folder, f"#game-{games[3].id[:8]}") as page:
        assert games[3].id in page.inner_text("#ending")
        page.select_option("[name=engine]", name)
        page.locator("#game-list button").nth(2).click()
        page.keyboard.press("ArrowDown")
        page.focus("[name=engine]")
        page.keyboard.press("ArrowLeft")
        page.wait_for_url("**move=*")
        seen = [page.inner_text(part) for part in ("#ending", "#move", "#game-list", "#matches")]
        assert chosen(page) == [name, "", ""] and "Move" in seen[1]

        def is_as_it_was():
            expect(page.locator("#ending")).to_have_text(seen[0])
            now = [page.inner_text(part) for part in ("#ending", "#move", "#game-list", "#matches")]
            return now == seen and chosen(page) == [name, "", ""]

        page.click("#theme")
        page.click("nav [href='#standings']")
        page.reload()
        assert is_as_it_was() and page.inner_text("#theme") == "Light"
        page.click("#forfeits a")
        assert games[3].id in page.inner_text("#ending") and chosen(page) == ["", "", ""]
        page.go_back()
        assert is_as_it_was()
        page.goto("about:blank")
        page.go_back()
        assert is_as_it_was()

        listed = set(page.evaluate("JSON.parse(document.getElementById('data').text).games.map((g) => g.id)"))
        unlisted = next(game.id for game in games if game.id not in listed)
        page.goto(f"{page.url.partition('#')[0]}#game-{unlisted}")
        expect(page.locator("#missing")).to_contain_text(f"harness replay {field.folder} {unlisted}")
        assert not page.is_visible("#viewer") and not page.locator("#game-list [aria-current]").count()
        number, game = next((n, game) for n, game in enumerate(games, 1) if n > 900 and game.id in listed)
        page.fill("#filters input", str(number))
        page.keyboard.press("Enter")
        assert texts(page, "#game-list [aria-current] button") == [f"{number:,}"]
        assert page.url.endswith(f"#game-{game.id}")


def test_on_a_phone_names_differ_and_stay_in_view_and_each_pairing_has_its_record(browser, field):
    with opened(browser, field.folder, viewport=PHONE) as page:
        assert fits_the_window(page)
        labels = [f"my-exper…depth={standing.engine.split('=')[-1]}" for standing in field.standings]
        assert texts(page, "#ratings .who") == labels
        numbered = [f"{number}{label}" for number, label in enumerate(labels, 1)]
        assert texts(page, ".heat tbody th") == texts(page, ".heat thead th") == numbered
        shown = "(cell) => getComputedStyle(cell, '::before').content"
        assert page.locator("#standings td.name").first.evaluate(shown) == f'"{labels[0]}"'
        for section, name in (("#standings", "td.name"), ("#cross-table", "tbody th")):
            assert (
                page.locator(f"{section} .scroll").evaluate(
                    "(box) => (box.scrollLeft = 9999, box.scrollLeft)"
                )
                > 100
            )
            box = page.locator(f"{section} {name}").first.bounding_box()
            assert 0 < box["x"] < box["x"] + box["width"] < 0.6 * PHONE["width"]

        pairing = field.pairings[-1]
        row, column = ([s.engine for s in field.standings].index(name) + 1 for name in (pairing.a, pairing.b))
        cell = page.locator(f".heat tbody tr:nth-child({row}) td:nth-of-type({column}) small")
        record = f"{pairing.wins}-{pairing.draws}-{pairing.losses}"
        assert cell.inner_text() == record
        cell.click()
        assert chosen(page) == [pairing.a, pairing.b, ""] and page.inner_text("#matches").endswith(record)
        assert pairing.a in page.inner_text("#players")


def test_a_bracket_leads_to_its_games_on_an_entrants_page(browser, project):
    middling = [builtin(f"ab{four}", "alphabeta", depth=1, **{"weights.four": four}) for four in (0, 3, 9)]
    perfect = builtin("deep", "alphabeta", depth=2)
    stages = [{"swiss": 3}, {"knockout": 3}]
    project.configure(*middling, perfect, builtin("chance"), game="order-chaos", games=2, stages=stages)
    project.run("-j", 1)
    project.harness("report", project.out, "--per-engine", "pages")
    results = harness.load(project.out)
    with opened(browser, project.folder / "pages", name="deep.html") as page:
        assert texts(page, "#stages h4") == ["Round 1", "Round 2", "Round 3", "Semi-finals", "Final"]
        assert texts(page, "tr.own .name")[0] == "deep"
        assert (
            texts(page, ".knockout .who").count("bye") == 1 and texts(page, ".swiss .who").count("bye") == 3
        )
        finalists = texts(page, ".knockout .round:last-child .who")
        assert texts(page, ".knockout .round:last-child .winner .who") == [results.standings[0].engine]
        page.click(".knockout .round:last-child button")
        assert chosen(page)[:2] == finalists and set(texts(page, "#game-list td[title]")) == set(finalists)


def test_an_undefeated_engine_sorts_first(browser, project):
    store_round_robin(
        project.out, [engine(name) for name in "abcd"], 12, beats={"d": "abc", "b": "a", "c": "a"}
    )
    write(project.out)
    with opened(browser, project.out) as page:
        for title in ("Elo", "95% interval"):
            for first, last in ("da", "ad"):
                page.locator("#standings").get_by_role("button", name=title).click()
                names = texts(page, "#standings td.name")
                assert (names[0], names[-1]) == (first, last)


@pytest.mark.slow
def test_a_live_page_follows_the_runs_and_keeps_the_readers_place(browser, project):
    def place():
        settle(page)
        return (
            round(page.locator("#games").bounding_box()["y"]),
            page.evaluate("document.activeElement.textContent"),
            page.locator("#standings [aria-sort]").text_content(),
            page.locator("#engines details").get_attribute("open"),
            page.locator("#finder .scroll").evaluate("(box) => box.scrollTop"),
            *texts(page, "#ending, #move"),
        )

    project.configure(builtin("one"), builtin("two"), games=2)
    project.run("-j", 1)
    server = Served(project, project.out)
    with visited(browser, server.address, expected=["ERR_CONNECTION", "404"]) as page:
        comparison = GatedComparison(project)
        comparison.play_until(30)
        expect(page.locator("#game-list td[title]").first).to_have_text("gated")
        expect(page.locator("#llr .chart")).to_be_visible()
        page.click("#engines summary")
        page.locator("#game-list button").nth(25).click()
        expect(page.locator("#game-list [aria-current] button")).to_have_text("26")
        page.keyboard.press("ArrowLeft")
        page.locator("#standings").get_by_role("button", name="Losses").click()
        page.evaluate("document.getElementById('games').scrollIntoView()")
        before = place()

        enough = (project.folder / "gate").stat().st_size + 100
        comparison.play_until(enough)
        for part in ("#llr .chart", ".facts li:nth-child(4)", "#matches"):
            page.wait_for_function(HAS_GAMES, arg=[part, enough], polling=200)
        assert place() == before

        comparison.process.send_signal(signal.SIGINT)
        project.finish(comparison.process, 130)
        report = (project.out / "report.html").read_text()
        assert re.search(r"<li>run 2, 20.*<li>unfinished.*<li>written 20\d\d-", report)

        tiny = {"games": 20, "options": {"weights.mixed": [-0.0000312, 0.0000005]}}
        tuned = builtin("deep", "alphabeta", depth=1, **{"weights.mixed": -0.00001})
        project.configure(tuned, builtin("chance"), game="order-chaos", tune=tiny)
        project.harness("tune", "t.yaml", "-j", 1)
        expect(page.locator("#tuning .chart text").first).to_have_text("-3e-5")
        assert not page.locator("#llr").count() and "Tuned values" in page.inner_text("nav")
        chart, *labels = page.evaluate(  # in one step, as the page may redraw them
            "[...document.querySelectorAll('#tuning .chart, #tuning .chart text')]"
            ".map((part) => part.getBoundingClientRect().x)"
        )
        assert min(labels) >= chart

        expect(page.locator("#runs tbody a")).to_have_count(3)
        page.fill("#runs input", "GATED unfinished")
        page.click("#runs tbody a")
        expect(page.locator("#llr .chart")).to_be_visible()
        page.click("#more")
        expect(page.locator("#game-list button").nth(199)).to_have_text("200")
        page.fill("#filters input", "f" * 12)
        page.keyboard.press("Enter")
        expect(page.locator("#missing")).to_contain_text("has no game")
        server.process.send_signal(signal.SIGINT)
        expect(page.locator("#live")).to_contain_text("The server does not answer")
