"""One browser of each sort for all tests, and the fixtures that open a report in them."""

import itertools

import pytest

import harness
from browser import Browser, Firefox
from view_scenes import write_game


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    firefox = Firefox(tmp_path_factory.mktemp("profile"))
    yield firefox
    firefox.close()


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    return write_game(tmp_path_factory.mktemp("game") / "game.tally")


def open_reports(page, folder):
    """Yields a function that opens a capture's report, at an address such as "view=run". No page
    may raise an error, or request another URL."""
    numbers = itertools.count()
    page.report = None

    def check():
        if page.report:
            page.settle()
            assert page.problems == []
            loaded = {url.split("#")[0] for url in getattr(page, "requests", [])}
            assert {url for url in loaded if not url.startswith("data:")} <= {page.report.as_uri()}

    def open_report(capture, *options, at="", **view):
        check()
        page.report = folder / f"report-{next(numbers)}.html"
        harness.tool("report", "--format", "html", "-o", page.report, *options, capture)
        page.open(page.report, address=at and f"#{at}", **view)
        return page

    yield open_report
    check()


@pytest.fixture
def show(browser, tmp_path):
    yield from open_reports(browser, tmp_path)


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.once)])
def show_in_both(request, browser, tmp_path):
    page = browser if request.param == "chromium" else request.getfixturevalue("firefox")
    yield from open_reports(page, tmp_path)
