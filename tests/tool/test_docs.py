"""The manual's links lead somewhere, and its commands are the tool's."""

import re

import pytest

from harness import SOURCE, tool

pytestmark = pytest.mark.once

PAGES = [SOURCE / "README.md", SOURCE / "tests/README.md", *sorted(SOURCE.glob("docs/*.md"))]


def anchors(page):
    """As GitHub makes them from the headings."""
    text = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", text, re.MULTILINE)}


def exists(folder, link):
    name, _, anchor = link.partition("#")
    return (folder / name).exists() and (not anchor or anchor in anchors(folder / name))


def test_every_link_has_its_page_and_heading():
    links = [(page, link) for page in PAGES
             for link in re.findall(r"\]\(([^\s:)]+)\)", page.read_text())]
    assert len(links) > 100
    assert [(page.name, link) for page, link in links
            if not exists(page.parent, page.name * link.startswith("#") + link)] == []


def test_every_page_that_the_code_names_exists():
    files = [path for folder in ("cli", "common", "layer", "include", "examples", "packaging")
             for path in (SOURCE / folder).rglob("*") if path.is_file()]
    links = {link.decode() for path in files
             for link in re.findall(rb"docs/[\w-]+\.md(?:#[\w-]+)?", path.read_bytes())}
    assert "docs/recipes.md" in links
    assert [link for link in links if not exists(SOURCE, link)] == []


def test_the_index_has_every_page():
    index = (SOURCE / "docs/README.md").read_text()
    assert [page.name for page in SOURCE.glob("docs/*.md")
            if page.name != "README.md" and f"]({page.name})" not in index] == []


def test_every_option_in_an_example_is_one_of_its_command():
    commands = re.findall(r"^  (\w+)  ", tool("--help").stdout, re.MULTILINE)
    text = "\n".join(page.read_text() for page in PAGES).replace("\\\n", "")
    for command in commands:
        examples = re.findall(rf"vktally {command}\b([^`\n]*)", text)
        used = {option for example in examples
                for option in re.findall(r" (--[a-z-]+)", example.split(" -- ")[0])}
        assert examples, command
        assert used <= set(re.findall(r"--[a-z-]+", tool(command, "--help").stdout)), command
