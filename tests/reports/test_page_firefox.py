"""The report in real Firefox: what browsers are known to do differently."""

import pytest

import harness
from browser import write
from firefox import firefox
from made_up import engine, store_round_robin
from project import wait_until
from served import GatedComparison, Served

pytestmark = pytest.mark.slow
NAMES = "[...document.querySelector('[name=engine]').options].map((option) => option.value)"
TOP_OF_GAMES = "Math.round(document.getElementById('games').getBoundingClientRect().top)"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as page:
        yield page


def test_the_file_keeps_its_state_and_fits_a_phone(page, tmp_path):
    def state():
        return page.texts("#filters option:checked, #ending, #move, #matches, #theme")

    names = [f"my-experimental-engine[weights.mixed=-1,weights.four={n}]" for n in range(10)]
    store_round_robin(tmp_path, list(map(engine, names)), 2, crashes={3})
    games = list(harness.load(tmp_path).games())
    page.driver.navigate(f"{write(tmp_path).as_uri()}#game-{games[5].id[:8]}")
    page.wait_for("#ending", games[5].id)
    assert len(page.texts("#board .piece")) == len(games[5].moves)

    page.click("#theme")
    other = next(name for name in page.evaluate(NAMES)[2:] if name not in games[3].players)
    page.click(f"[name=engine] [value='{other}']")
    page.click("#game-list tr:nth-child(4) button")
    before = state()
    page.evaluate("document.querySelector('[name=engine]').focus()")
    page.press("ARROW_LEFT")
    seen = state()
    assert [old == new for old, new in zip(before, seen, strict=True)].count(False) == 1
    assert page.texts("#move")[0] not in before
    wait_until(lambda: "move=" in page.driver.get_url())
    page.driver.refresh()
    wait_until(lambda: state() == seen)
    page.click("#forfeits a")
    page.wait_for("#ending", games[3].id)
    assert page.texts("[name=engine] option:checked") == ["any"]
    page.driver.go_back()
    wait_until(lambda: state() == seen)
    page.driver.navigate("about:blank")
    page.driver.go_back()
    wait_until(lambda: state() == seen)

    page.driver.set_window_rect(width=500, height=800)  # as narrow as its window gets
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && innerWidth <= 500")
    assert page.evaluate("(document.querySelector('#standings .scroll').scrollLeft = 999)")
    assert 0 < page.evaluate("document.querySelector('#standings td.name').getBoundingClientRect().left") < 40
    assert len(set(page.texts(".heat thead th"))) == 10


def test_the_live_page_keeps_the_readers_place(page, project):
    def games():
        return int(page.texts(".facts li")[3].split()[0])

    comparison = GatedComparison(project)
    comparison.play_until(10)
    page.driver.navigate(Served(project, project.out).address)
    page.wait_for("#ending", "Game")
    page.click("#standings th:nth-child(9) button")
    page.evaluate("document.getElementById('games').scrollIntoView()")
    top, plot = page.evaluate(TOP_OF_GAMES), page.texts("#llr .chart")
    enough = (project.folder / "gate").stat().st_size + 50
    comparison.play_until(enough)
    wait_until(lambda: games() >= enough)
    assert page.texts("#llr .chart") != plot
    assert page.texts("#standings [aria-sort]") == page.texts(":focus") == ["Losses"]
    assert page.evaluate(TOP_OF_GAMES) == top
