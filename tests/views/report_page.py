"""Reads and works the parts of the HTML report, through a tab of browser.py."""

import json
from urllib.parse import parse_qsl

# In pixels: the left edges of the chart's bars and of the timeline's axis.
CHART_LEFT, TIMELINE_LEFT = 54, 150

CELLS = """[...document.querySelectorAll({})].map((row) => [...row.cells].map(
    (cell) => (cell.querySelector(".name") ?? cell).textContent.replace("\\u00b5", "u")))"""


def cells(page, selector):
    """The texts of some rows' cells, with "us" as the text report spells it."""
    return page.evaluate(CELLS.format(json.dumps(selector)))


def rows(page, *headings):
    """The table's rows: each one's name, and its cells under these headings."""
    head, *body = cells(page, "#table tr")
    places = [0, *map(head.index, headings)]
    return [tuple(row[place] for place in places) for row in body]


def names(page):
    return page.texts("#table .name")


def column(page, heading):
    return [cell for _, cell in rows(page, heading)]


def heading(page, label):
    return f"#table th:nth-child({page.texts('#table th').index(label) + 1})"


def click_row(page, name, nth=0):
    place = [at for at, other in enumerate(names(page)) if other == name][nth]
    page.click(f"#table tbody tr:nth-child({place + 1}) .name")


def click_text(page, selector, text):
    """Clicks the one element of these that has this text."""
    assert page.texts(selector).count(text) == 1
    page.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].forEach((e) => "
                  f"e.toggleAttribute('data-wanted', e.textContent === {json.dumps(text)}))")
    page.click(f"{selector}[data-wanted]")


def chosen_rows(page):
    return page.texts("#table [aria-selected=true] .name")


def terms(page, selector):
    return dict(zip(page.texts(f"{selector} dt"), page.texts(f"{selector} dd:first-of-type")))


def details(page):
    """The panel's figures by name, with its `title`, its `path` and its `basis`."""
    title = page.text("#details h2")
    return {**terms(page, "#details"), "title": title, "basis": page.text("#details .basis"),
            "path": (page.texts("#details .path") or [title])[0]}


def chosen_frame(page):
    """The frame's number, on which all controls and headings must agree."""
    number = page.on("#frame-number", "value")
    assert page.text("#view-frame") == f"Frame {number}"
    assert page.on("#chart", "getAttribute('aria-valuenow')") == number
    assert page.text("#timeline-title").split()[:2] == ["Frame", number]
    assert page.text("#table-caption") == f"Frame {number} only."
    return int(number)


def type_into(page, selector, *keys):
    page.on(selector, "focus()")
    page.on(selector, "select()")
    page.press(*keys)


def type_frame(page, number):
    type_into(page, "#frame-number", *str(number), "Enter")


def choose_order(page, key):
    page.evaluate(f"Object.assign(document.getElementById('order'), {{value: {key!r}}})"
                  ".dispatchEvent(new Event('change'))")


def address(page):
    """The address's fields, once the page has written its latest change."""
    # Timers of one delay fire in their order, and this is ADDRESS_DELAY_MS of state.js.
    page.evaluate("new Promise((done) => setTimeout(done, 100))")
    return dict(parse_qsl(page.evaluate("location.hash")[1:]))


def bar_x(page, frame, frames):
    """The middle of a frame's bar, in a chart whose bars fill its width."""
    return CHART_LEFT + (frame + 0.5) * (page.on("#chart", "clientWidth") - CHART_LEFT - 4) / frames


def colour_at(page, canvas, x, y):
    """The name of the style sheet's colour that a pixel has, or None."""
    pixel = page.on(canvas, f"getContext('2d').getImageData({x}, {y}, 1, 1).data.join()")
    code = "#{:02x}{:02x}{:02x}".format(*map(int, pixel.split(",")))
    return page.evaluate(f"""["gpu", "gpu-range", "late", "startup", "text"].find((name) =>
        getComputedStyle(document.body).getPropertyValue("--" + name).trim() === {code!r})""")


def drawn_texts(page, canvas):
    """The texts that a canvas has, after the page has been drawn again."""
    return page.evaluate(f"""(() => {{
        const texts = [], context = document.querySelector({canvas!r}).getContext("2d");
        context.fillText = (text) => texts.push(String(text));
        dispatchEvent(new Event("pageshow"));
        delete context.fillText;
        return texts;
    }})()""")


def in_sight(page, selector):
    """Whether the start of the element's first line is in the window, with nothing over it."""
    return page.evaluate(f"""((node) => {{
        const box = node.getBoundingClientRect();
        const y = box.top + Math.min(box.height / 2, 16);
        return node.contains(document.elementFromPoint(box.left + 4, y));
    }})(document.querySelector({json.dumps(selector)}))""")
