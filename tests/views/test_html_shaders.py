"""From a pipeline to its shaders and their lines, in the HTML report."""

import pytest

import harness
from captures.tally import Capture
from report import shader_scenes
from report.report_scenes import table
from report_page import (address, cells, chosen_rows, click_row, click_text, in_sight, names, rows,
                         terms)

MARKUP = "x += </script><img src=x onerror=alert(1)>;"


def source_folder(tmp_path, lines=40):
    """The water's loop begins in line 31, and its 24 instructions are in line 32."""
    text = [MARKUP if number == 32 else f"// line {number}" for number in range(1, lines + 1)]
    (tmp_path / "water.frag").write_text("\n".join(text))
    return tmp_path


def test_a_pipeline_leads_to_its_shaders_and_their_source(show_in_both, tmp_path):
    """Each of the water's 500 fragments goes through 97 rounds of 24 instructions."""
    page = show_in_both(shader_scenes.run(tmp_path / "a.tally", "time,shader"), "--source-dir",
                        source_folder(tmp_path), at="view=run&rows=pipelines", height=700)
    click_row(page, "quad.vert+water.frag")
    assert page.texts("#details .links .link") == ["water.frag", "quad.vert", "front"]
    click_text(page, "#details .link", "water.frag")
    assert chosen_rows(page) == ["water.frag"]
    assert {"share": "98.1%", "alu": "1.20 M", "texture": "1,000", "invocations": "500",
            "each": "2,402", "pipelines": "60.0 µs", "Registers": "40", "Spills": "3",
            "Code": "98 instructions (96 arithmetic, 2 texture, 0 memory), 1 loop",
            }.items() <= terms(page, "#shader").items()
    assert "blend on, depth_test on, depth_write off" in page.text("#shader .uses")
    assert cells(page, "#source .marked") == [["97.0%", "48,500", "1.16 M", "32", MARKUP]]
    assert in_sight(page, "#source .marked td") and page.texts("img") == []
    assert cells(page, "#hot-loops tbody tr") == [["97.0%", "500", "97", "water.frag:31"]]
    assert len(page.texts("#source [data-line]")) == 40
    assert "3.0% of the instructions belong to no line" in page.text("#shader")

    page.click("#source [data-line$=':29'] .line")
    page.reload()
    assert page.text("#source .marked .code") == "// line 29" and "line" in address(page)
    click_text(page, "#shader .uses .link", "quad.vert+water.frag")
    assert chosen_rows(page) == ["quad.vert+water.frag"]


@pytest.mark.once
@pytest.mark.parametrize("options, chosen", [
    ([], []), (["--names", "exact"], []), (["--path", "back"], []), (["--skip", 0], ["--skip", 0])])
def test_the_table_is_that_of_the_shaders_command(show, tmp_path, options, chosen):
    capture = shader_scenes.run(tmp_path / "a.tally", "time,shader", lambda frame: 10 + frame)
    head, *body = table(harness.tool("shaders", *chosen, capture).stdout, "shader")
    page = show(capture, *options, at="view=shaders")
    assert names(page) == ["water.frag", "sky.frag", "blur.comp", "quad.vert"]
    assert rows(page, *head[1:]) == list(map(tuple, body))


def test_a_pipe_gives_the_same_page_although_the_shaders_need_a_second_reading(tmp_path):
    capture = shader_scenes.run(tmp_path / "a.tally")
    command = "report", "--format", "html", "--names", "exact"
    piped = harness.tool(*command, "-", input=capture.read_bytes(), text=False).stdout.decode()
    assert '"name":"water.frag"' in piped
    assert piped == harness.tool(*command, capture).stdout.replace(str(capture), "-")


def test_a_program_without_frames_has_the_totals_of_its_whole_run(show, tmp_path):
    """The first of the 21 submits is its start-up, and the others alternate between two kernels."""
    with Capture(tmp_path / "a.tally", counters="shader") as capture:
        stages = [capture.stage("compute", index + 1, shader=index + 1, debug_name=name)
                  for index, name in enumerate(["load", "add", "mul"])]
        pipelines = [capture.pipeline(f"p{index}", index + 1, stages=[stage])
                     for index, stage in enumerate(stages)]
        for index in [0] + [1, 2] * 10:
            with capture.submit():
                capture.dispatch(pipeline=pipelines[index],
                                 counted=[stages[index].ran(invocations=10, alu=100 * (index + 1))])
    page = show(capture.path, at="view=shaders")
    assert rows(page, "alu") == [("mul", "3,000"), ("add", "2,000"), ("load", "100")]
    assert "Totals of 21 submits" in page.text("#table-caption")


@pytest.mark.once
def test_a_finding_leads_to_its_shader(show, tmp_path):
    page = show(shader_scenes.run(tmp_path / "a.tally"))
    place = [text.startswith("The fragment shader water.frag")
             for text in page.texts("#findings p")].index(True)
    page.click(f"#findings li:nth-child({place + 1}) button")
    assert page.text("#shader h2") == "water.frag" and in_sight(page, "#source .marked td")


def test_no_file_is_included_unless_its_folder_is_given(show, tmp_path, monkeypatch):
    monkeypatch.chdir(source_folder(tmp_path))
    page = show(shader_scenes.run(tmp_path / "a.tally"), at="view=shaders")
    assert "// line 30" not in page.report.read_text() and "--source-dir" in page.text("#shader")
    assert page.text("#source .marked .heat") == "97.0%"


def test_of_a_long_source_the_costly_lines_are_kept(show, tmp_path):
    page = show(shader_scenes.run(tmp_path / "a.tally"), "--source-dir",
                source_folder(tmp_path, 5000), at="view=shaders")
    assert page.texts("#source td.line") == [str(number) for number in range(26, 38)]
    assert "This file has 12 of the 5,000 lines, with 97.0% of" in page.text("#shader")


def test_only_the_costliest_shaders_have_their_source(show, tmp_path):
    code, spans = shader_scenes.water_module()
    with Capture(tmp_path / "a.tally", counters="shader") as capture:
        module = capture.module(code)
        with capture.submit():
            for rounds in range(1, 34):
                stage = capture.stage("fragment", rounds, shader=rounds, module=module, spans=spans,
                                      size=[len(code)], debug_name=f"waves {rounds}")
                ran = stage.ran([1, rounds + 1, rounds, 1], invocations=1, alu=72 + 24 * rounds)
                capture.draw(pipeline=capture.pipeline(f"p{rounds}", rounds, stages=[stage]),
                             counted=[ran])
        capture.present()
    page = show(capture.path, "--source-dir", source_folder(tmp_path),
                at="view=shaders&shader=waves 2:fragment")
    assert cells(page, "#source .marked")[0][:3] == ["40.0%", "2", "48"]
    page.on("#table [aria-selected=true]", "focus()")
    page.press("ArrowDown")
    assert "vktally annotate FILE 'waves 1' shows this one" in page.text("#shader")


@pytest.mark.once
def test_a_shader_without_counts_says_how_to_get_them(show, tmp_path):
    page = show(shader_scenes.run(tmp_path / "a.tally", "time"), at="view=shaders")
    assert rows(page, "pipelines")[:2] == [("quad.vert", "90.0 us"), ("water.frag", "60.0 us")]
    assert "vktally run --counters time,shader" in page.text("#shader")
