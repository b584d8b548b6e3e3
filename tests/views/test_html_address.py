"""The HTML report's address: it holds the view, and reload, Back and Forward restore that."""

import pytest

from report_page import (address, chosen_frame, chosen_rows, click_row, details, drawn_texts,
                         heading, names, type_frame, type_into)

pytestmark = pytest.mark.once


def seen(page):
    """The controls and the content of the view of a frame."""
    return {
        "frame": chosen_frame(page), "rows": names(page), "chosen": chosen_rows(page),
        "details": details(page), "timeline": drawn_texts(page, "#timeline"),
        "controls": page.each("#order, #search", "value"),
        "pressed": page.texts("main [aria-pressed=true], [aria-current=true], [aria-sort]"),
    }


def test_reload_back_and_forward_restore_each_step(show_in_both, game):
    page = show_in_both(game, at="view=frame&frame=0")
    steps = [
        lambda: type_frame(page, 12),
        lambda: click_row(page, "lamps"),
        lambda: page.click("#rows-commands"),
        lambda: page.click(heading(page, "ia_vertices")),
        lambda: page.click(heading(page, "ia_vertices")),
        lambda: type_into(page, "#search", *"light"),
        lambda: [page.click("#zoom-in") for _ in range(2)],
    ]
    views = [seen(page)]
    for step in steps:
        step()
        views.append(seen(page))
        assert views[-1] != views[-2]
    assert views[-1]["rows"] == ["lamps", "sun"]
    fields = address(page)
    begin, end = map(int, fields.pop("zoom").split("-"))
    assert begin < 3_500_000 < end and end - begin == pytest.approx(5_000_000 / 4, abs=20)
    assert fields == {"view": "frame", "frame": "12", "rows": "commands", "order": "ia_vertices",
                      "reverse": "1", "search": "light", "scope": "frame/lighting/lamps"}

    page.reload()
    assert seen(page) == views[-1]
    for view in reversed(views[:-1]):
        page.travel(-1)
        assert seen(page) == view
    for view in views[1:]:
        page.travel(1)
        assert seen(page) == view


def test_the_controls_agree_after_a_return_from_another_page(show, game):
    page = show(game)
    type_frame(page, 12)
    type_into(page, "#search", *"sun")
    before = seen(page)
    assert address(page)["search"] == "sun"
    page.load("Page.navigate", url="data:text/html,elsewhere")
    entries = page.call("Page.getNavigationHistory")
    page.call("Page.navigateToHistoryEntry",
              entryId=entries["entries"][entries["currentIndex"] - 1]["id"])
    while page.evaluate("location.protocol + document.readyState") != "file:complete":
        page.settle()
    assert seen(page) == before


def test_an_edited_address_is_followed(show, game):
    page = show(game)
    page.evaluate("new Promise((done) => {addEventListener('hashchange', () => done());"
                  "location.hash = 'view=frame&frame=13&scope=frame/shadows'})")
    assert chosen_frame(page) == 13 and details(page)["GPU time"] == "9.00 ms"


@pytest.mark.parametrize("at, frame, notice", [
    ("view=frame&frame=500", 19, "This report has frames 0 to 19, and no frame 500."),
    ("view=frame&frame=-3&nth=x&zoom=9-1&rows=__proto__&order=gone&reverse=maybe", 0, ""),
    ("view=frame&frame=5&zoom=900000000000-900000000001&nth=77&line=%&%ff=%e0", 5, ""),
    ("view=frame&frame=5&shader=<img src=x>", 5, "This report has no shader <img src=x>."),
])
def test_a_bad_address_gives_a_sensible_page(show, game, at, frame, notice):
    page = show(game, at=at)
    assert chosen_frame(page) == frame and page.text("#notice") == notice
    assert names(page) == [f"frame {frame}", "lighting", "sun", "lamps", "shadows", "depth"]
    assert page.on("#order", "value") == "time" and address(page)["frame"] == str(frame)
    assert page.texts("img") == []


def test_an_unknown_view_or_scope_gives_a_sensible_page(show, game):
    page = show(game, at="view=nowhere&scope=frame/<b>gone")
    assert page.texts("[aria-current=true]") == ["Overview"]
    page.click("#view-run")
    assert details(page)["title"] == "<b>gone" and "no such row" in page.text("#details")
    page.click("#details .close")
    assert details(page)["title"] == "frame" and "scope" not in address(page)
