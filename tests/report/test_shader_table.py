"""The table of shaders: `vktally shaders`, its export, the names of shaders, and the finding."""

import csv
import io
import shlex

import pytest

from captures.tally import Capture, shown_names
from harness import read_rows, tool
from report.diff_scenes import stored
from report.report_scenes import Summary, rows_of, table
from report.shader_scenes import BLUR, SKY, VERTICES, run, shader_rows, water_alu, water_module


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.tally"


def listed(path, *options):
    text = tool("shaders", path, *options).stdout
    headings, *rows = table(text, "shader")
    return text, {row[0]: dict(zip(headings[1:], row[1:])) for row in rows if len(row) > 1}


def findings(path, *options):
    return [item["text"] for item in Summary(path, *options).remarks("costly_shader")]


def test_the_export_has_the_totals_of_each_shader_over_all_its_pipelines(path):
    rows = shader_rows(run(path, "time,shader"))
    assert [(name, row["alu_instructions"]) for name, row in rows.items()] == [
        ("water.frag", 6 * water_alu(97)), ("sky.frag", 6 * SKY), ("blur.comp", 6 * BLUR),
        ("quad.vert", 6 * VERTICES)]
    expected = {
        "stage": "fragment", "module": "00000030", "entry_point": "main", "workgroup": None,
        "source_file": "src/water.frag", "size": len(water_module()[0]), "static_alu": 96,
        "static_loops": 1, "frames": 12, "counted_frames": 6, "invocations": 6 * 500,
        "texture_instructions": 6 * 1000, "pipeline_time_ns": 12 * 60_000, "flags": []}
    assert {key: rows["water.frag"][key] for key in expected} == expected
    assert rows["water.frag"]["pipelines"] == [{
        "name": "quad.vert+water.frag", "pipeline": "main@00000010+main@00000030",
        "pipeline_time_ns": 12 * 60_000, "blend": "on", "depth_test": "on", "depth_write": "off",
        "depth_compare": "less_or_equal", "cull_mode": "dynamic", "uncounted": None,
        "statistics": [{"executable": "FS", "name": "Registers", "value": "40"},
                       {"executable": "FS", "name": "Spills", "value": "3"}]}]
    assert rows["quad.vert"]["pipeline_time_ns"] == 12 * 90_000
    assert rows["blur.comp"]["workgroup"] == "8x8x1"

    text = tool("export", "--table", "shaders", "--frames", "2-5", path).stdout
    cells = list(csv.DictReader(io.StringIO(text)))
    assert list(cells[3]) == list(rows["quad.vert"])
    assert (cells[3]["invocations"], cells[3]["pipelines"]) == (
        str(2 * 12), "quad.vert+water.frag|quad.vert+sky.frag")
    assert tool("export", "--table", "scopes", path).stdout == tool("export", path).stdout


def test_the_list_says_what_it_is_ordered_by_and_how_to_learn_more(tmp_path):
    text, rows = listed(run(tmp_path / "a.tally", "time,shader", rounds=1))
    assert "4 shaders, by the instructions that they executed" in text
    assert rows["water.frag"] == {
        "stage": "fragment", "share": f"{49_000 / (49_000 + SKY + BLUR + VERTICES):.1%}",
        "alu": "48,000", "texture": "1,000", "memory": "0", "invocations": "500", "each": "98",
        "pipelines": "60.0 us"}
    assert "60.0 us; blend on, depth_test on, depth_write off, depth_compare less_or_equal" in text
    assert "over 6 counted of 12 frames" in text
    assert "98 instructions (96 arithmetic, 2 texture, 0 memory), 1 loop" in text
    assert "FS: Registers 40, Spills 3" in text
    assert "VS: Registers 8, Local Memory Size unknown\n" in text

    text, rows = listed(run(tmp_path / "b.tally", "time", times=(10_000, 20_000, 50_000)))
    assert "by the time of their pipelines" in text and "--counters time,shader" in text
    assert list(rows) == ["blur.comp", "quad.vert", "water.frag", "sky.frag"]

    text, rows = listed(run(tmp_path / "c.tally", "time", detail="submit"))
    assert "by the instructions in their code" in text and "--detail draw" in text
    assert [(name, row["static alu"]) for name, row in rows.items()] == [
        ("water.frag", "96"), ("blur.comp", "50"), ("sky.frag", "20"), ("quad.vert", "10")]


def test_a_shader_that_was_not_counted_has_no_counts_and_a_reason(path):
    run(path, uncounted="it has an unknown opcode")
    text, rows = listed(path)
    assert (rows["blur.comp"]["alu"], rows["sky.frag"]["alu"]) == ("-", "20,000")
    assert "Uncounted  it has an unknown opcode" in text
    row = shader_rows(path)["blur.comp"]
    assert (row["alu_instructions"], row["flags"]) == (None, ["uncounted_shader"])


def test_frames_that_were_counted_in_part_give_no_counts(path):
    with Capture(path, counters="time,shader", passes=2) as capture:
        blur = capture.stage("compute", 1)
        pipeline = capture.pipeline("blur", 1, stages=[blur])
        for _ in range(3):
            with capture.submit():
                capture.dispatch(pipeline=pipeline, counted=[blur.ran(alu=5)])
                capture.dispatch(pipeline=pipeline, flags="other_pass")
            capture.present()
    assert shader_rows(path)["main@00000001"]["alu_instructions"] is None
    assert "Only a part of each frame was counted" in tool("shaders", path).stdout


@pytest.mark.parametrize("named, pattern, expected", [
    (True, "WATER*", ["water.frag"]), (True, "src/*.frag", ["water.frag", "sky.frag"]),
    (True, "00000020", ["sky.frag"]), (True, "main@00000010", ["quad.vert"]),
    (True, "quad.vert+sky.frag", ["sky.frag", "quad.vert"]),
    (True, "main@00000010+main@00000020:vertex", ["quad.vert"]),
    (False, "blur", ["main@00000040 in blur"]),
    (False, ":fragment", ["main@00000030", "main@00000020"])])
def test_shaders_are_selected_by_name_file_hash_pipeline_and_stage(path, named, pattern, expected):
    assert list(listed(run(path, named=named, frames=1), pattern)[1]) == expected


def test_different_shaders_of_one_name_stay_apart(path):
    with Capture(path) as capture:
        for code_hash, entry_point in [(1, "main"), (1, "main"), (2, "main"), (2, "other")]:
            stage = capture.stage("compute", code_hash, entry_point=entry_point, shader=9,
                                  debug_name="cull.comp")
            name = f"{entry_point}@{code_hash:08x}"
            with capture.submit():
                capture.dispatch(pipeline=capture.pipeline(
                    name, code_hash + len(entry_point), stages=[stage],
                    shader_spans=[9, 0, len(name)]))
    assert list(shader_rows(path)) == [
        "cull.comp@00000001", "cull.comp@00000002.main", "cull.comp@00000002.other"]
    assert shown_names(path, "dispatch") == [f"cull.comp@0000000{n}" for n in (5, 5, 6, 7)]


def test_a_debug_name_is_for_merged_paths_and_yields_to_the_programs(path):
    with Capture(path) as capture:
        stages = [capture.stage("fragment", 1, shader=7, entry_point="fs", debug_name="a.frag"),
                  capture.stage("vertex", 1, shader=7, entry_point="vs", debug_name="a.vert"),
                  capture.stage("geometry", 2, shader=8, debug_name="a.geom")]
        pipeline = capture.pipeline("vs@1+main@2+fs@1", 1, stages=stages,
                                    shader_spans=[7, 0, 4, 8, 5, 6, 7, 12, 4])
        with capture.submit(), capture.render_pass(name="pass"):
            capture.draw(pipeline=pipeline)
        capture.object("shader", 8, late_name="fur")
    row = read_rows(path).one("draw")
    assert (row.merged_path, row.pipeline) == ("pass/a.vert+fur+a.frag", "vs@1+main@2+fs@1")
    assert row.path == "commands/pass/vkCmdDraw"
    assert sorted(shader_rows(path)) == ["a.frag", "a.vert", "fur"]


def test_a_pattern_with_hashes_selects_a_shader_that_is_shown_by_its_debug_name(path):
    run(path, "time")
    for source in path, stored(path, 2):
        assert list(rows_of(source, "--path", "front/main@*+main@00000030"))[1:] == [
            "front", "quad.vert+water.frag"]


def test_dump_writes_each_module_once_under_a_harmless_name(path, tmp_path):
    with Capture(path) as capture:
        first, second = capture.module(b"abcd"), capture.module(b"efghijkl")
        stages = [capture.stage("vertex", 1, module=first, name="../-x y/\n$é"),
                  capture.stage("fragment", 1, module=first, name="../z"),
                  capture.stage("geometry", 2, module=second), capture.stage("mesh", 3)]
        with capture.submit():
            capture.draw(pipeline=capture.pipeline("all", 1, stages=stages))
    folder = tmp_path / "new" / "modules"
    done = tool("shaders", path, "--dump", folder)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {
        "_._-x_y_____-00000001.spv": b"abcd", "main-00000002.spv": b"efghijkl"}
    assert sorted(done.stdout.splitlines()) == sorted(map(str, folder.iterdir()))
    assert "lacks the code of 1 of the shaders" in done.stderr
    assert "cannot write" in tool("shaders", path, "--dump", path, status=2).stderr


def test_what_cannot_be_shown_gets_a_reason(path, tmp_path):
    def error(*arguments):
        done = tool(*arguments, status=2)
        assert done.stdout == ""
        return done.stderr

    run(path, "time")
    assert "--shaders code" in error("shaders", path, "--dump", tmp_path / "modules")
    assert not (tmp_path / "modules").exists()
    assert 'no shader matches "lava"' in error("shaders", path, "lava")
    assert "no complete frame" in error("shaders", path, "--frames", "50-")
    assert "baseline" in error("shaders", stored(path, 2))
    assert "csv or jsonl" in error("export", "--table", "shaders", "-f", "chrome", path)
    assert "scopes, calls, memory, shaders" in error("export", "--table", "pipelines", path)
    with Capture(tmp_path / "old.tally") as old, old.submit():
        old.draw(pipeline=old.pipeline("water", 1))
    assert "describes no shaders" in error("shaders", old.path)


def test_shaders_that_would_take_gigabytes_are_cut(path):
    with Capture(path) as capture:
        for code_hash in range(1000):
            stage = capture.stage("compute", code_hash, size=[400], spans=[(5, 16383)])
        with capture.submit():
            capture.dispatch(pipeline=capture.pipeline("p", 1, stages=[stage]))
    assert "more shaders than can be listed" in tool("shaders", path).stdout


def test_the_finding_leads_from_the_time_to_the_loop(path):
    assert findings(run(path, "time,shader")) == [
        "quad.vert+water.frag is 60% of the frame: its fragment shader runs 2,400 arithmetic "
        "instructions for each fragment, 97% of them in the loop at water.frag:31. "
        "`vktally annotate FILE water.frag` shows its lines."]
    assert findings(path, "--path", "back") == []


@pytest.mark.parametrize("counters, detail", [("shader", "draw"), ("time,shader", "pass")])
def test_without_a_time_the_finding_has_the_share_of_the_instructions(path, counters, detail):
    [text] = findings(run(path, counters, rounds=2, detail=detail))
    water = water_alu(2) + 1000
    assert text.startswith(
        f"The fragment shader water.frag executes {water / (water + SKY + BLUR + VERTICES):.0%} of "
        "the frame's instructions: it runs 120 arithmetic instructions for each fragment, 40% of "
        "them in the loop at water.frag:31.")


def test_the_finding_blames_the_shader_that_costs_most_in_the_slow_pipeline(path):
    """The vertex shader executes more in all, but not in the water, which takes 90 of 100 us."""
    with Capture(path, counters="time,shader", passes=2) as capture:
        skin, other_skin = capture.stage("vertex", 1), capture.stage("vertex", 1)
        waves = capture.stage("fragment", 2)
        water = capture.pipeline("water", 1, [skin, waves])
        crowd = capture.pipeline("crowd", 2, [other_skin])
        with capture.repeat(3):
            with capture.submit():
                capture.draw(90_000, pipeline=water, flags="other_pass")
                capture.draw(10_000, pipeline=crowd, flags="other_pass")
            capture.present()
            with capture.call(), capture.scope("command_buffer", "commands", time="absent"):
                with capture.scope("draw", "vkCmdDraw", pipeline=water, time="absent"):
                    capture.segment(draws=1, counted=[
                        skin.ran(invocations=3, alu=3 * 200),
                        waves.ran(invocations=10, alu=10 * 50, texture=10 * 64)])
                with capture.scope("draw", "vkCmdDraw", pipeline=crowd, time="absent"):
                    capture.segment(draws=1, counted=[other_skin.ran(invocations=90, alu=90 * 200)])
            capture.present()
    assert findings(path) == [
        "water is 90% of the frame: its fragment shader runs 114 instructions "
        "(50 arithmetic, 64 texture, 0 memory) for each fragment."]


def test_a_shader_of_the_start_up_is_listed_on_request_and_is_no_finding(path):
    with Capture(path, counters="shader") as capture:
        bake, blur = (capture.stage("compute", n, name=name, size=[40], spans=[(5, 0)])
                      for n, name in enumerate(["bake", "blur"], 1))
        pipelines = capture.pipeline("bake", 1, [bake]), capture.pipeline("blur", 2, [blur])
        for number in range(10):
            with capture.submit():
                if number == 0:
                    capture.dispatch(pipeline=pipelines[0],
                                     counted=[bake.ran(invocations=1, alu=90_000)])
                capture.dispatch(pipeline=pipelines[1], counted=[blur.ran(invocations=1, alu=500)])
            capture.present()
    assert [row["alu"] for row in listed(path)[1].values()] == ["500", "0"]
    assert [row["alu"] for row in listed(path, "--skip", 0)[1].values()] == ["9,000", "500"]
    [text] = findings(path)
    assert text.startswith("The compute shader blur executes 100% of the frame's instructions")


def test_a_program_of_unlike_submits_gets_totals(path):
    with Capture(path, counters="shader") as capture:
        for number in range(1, 7):
            stage = capture.stage("compute", 1, name="solve")
            with capture.submit():
                capture.dispatch(pipeline=capture.pipeline(f"step {number}", number, [stage]),
                                 counted=[stage.ran(invocations=1, alu=number)])
    text, rows = listed(path)
    assert "Totals of 6 submits" in text and rows["solve"]["alu"] == str(sum(range(1, 7)))
    assert "(3 more; --all lists them)" in text and "step 6" in listed(path, "--all")[0]


def test_without_counts_the_finding_gives_the_command(path):
    [text] = findings(run(path, "time"))
    assert "60% of the frame: its fragment shader has 98 instructions and 1 loop." in text
    assert "`vktally run --counters time,shader -- PROGRAM`" in text


@pytest.mark.parametrize("options", [
    {"counters": "time,shader", "times": (10_000, 11_000, 10_000)},  # all take about as long
    {"counters": "time,shader", "times": (80_000, 10_000, 10_000)},  # the slow one is short
    {"counters": "shader", "rounds": 1},  # 98 instructions for each fragment
    {"counters": "time", "detail": "pass"}])  # the draws have neither times nor counts
def test_there_is_no_finding_when_nothing_stands_out(path, options):
    assert findings(run(path, **options)) == []


@pytest.mark.parametrize("vertex_name", ["quad", "Bob's sea"])
def test_the_command_of_the_finding_works_in_a_shell(path, vertex_name):
    code, spans = water_module()
    with Capture(path, counters="shader") as capture:
        module = {"module": capture.module(code), "spans": spans, "size": [len(code)]}
        stages = [capture.stage("vertex", 1, name=vertex_name, **module),
                  capture.stage("fragment", 1, name="Bob's sea", **module)]
        with capture.submit():
            capture.draw(pipeline=capture.pipeline("lake", 1, stages), counted=[
                stage.ran([n, 5 * n, 4 * n, n], invocations=n, alu=n * (72 + 4 * 24))
                for stage, n in zip(stages, (3, 500))])
        capture.present()
    [text] = findings(path)
    operand, = shlex.split(text.split("`")[1])[3:]
    assert tool("annotate", path, operand).stdout.startswith("Bob's sea (fragment)\n")


def test_a_narrow_list_drops_a_shaders_whole_hash_before_its_pipelines_name(path):
    with Capture(path, counters="shader") as capture:
        kernel = capture.stage("compute", 3)
        pipeline = capture.pipeline("mul_mat_vec_q4_0_f32_f32", 1, stages=[kernel])
        with capture.submit():
            capture.dispatch(pipeline=pipeline, counted=[kernel.ran(alu=5)])
    assert "\n~ in mul_mat_vec_q4_0_f32_f32 " in tool("shaders", path, env={"COLUMNS": "92"}).stdout
