"""Shaders in `vktally diff`: their counts before and after, and which of them failed a gate."""

import json

import pytest

from captures.tally import Capture
from harness import tool
from report.diff_scenes import FAILED, PASSED, stored
from report.report_scenes import diff, gate, table
from report.shader_scenes import SKY, run, water_alu

EDITED = {"rounds": 20, "water_hash": 0x31, "water_static": 100}


def runs(tmp_path, counters="shader", **options):
    """In the second, the water's code was edited to loop 20 times, not 4."""
    return (run(tmp_path / "base.tally", counters, rounds=4, **options),
            run(tmp_path / "new.tally", counters, frames=16, **EDITED, **options))


@pytest.mark.parametrize("version", [0, 2])
@pytest.mark.parametrize("counters, detail", [
    ("shader", "submit"), ("shader", "pass"), ("time,shader", "draw")])
def test_a_failed_gate_names_the_shader_that_grew(tmp_path, counters, detail, version):
    base, new = runs(tmp_path, counters, detail=detail)
    result = diff(stored(base, version), new, "--fail-above", "alu_instructions=5%", status=FAILED)
    assert result["gates"][0]["text"].endswith(
        "By shader: the fragment shader water.frag, whose code changed, went from "
        f"{water_alu(4):,} to {water_alu(20):,}")
    assert result["gates"][0]["shaders"] == [
        {"name": "water.frag", "stage": "fragment", "base": water_alu(4), "new": water_alu(20)}]
    [change] = result["shaders"]
    assert (change["name"], change["status"], change["code_changed"]) == (
        "water.frag", "changed", True)
    assert [(change[side]["module"], change[side]["alu_instructions"], change[side]["static_alu"])
            for side in ("base", "new")] == [
        ("00000030", water_alu(4), 96), ("00000031", water_alu(20), 100)]


def test_the_text_has_the_counts_before_and_after_of_a_shader_without_a_name(tmp_path):
    base, new = runs(tmp_path, named=False)
    text = tool("diff", base, new, "--fail-above", "fs_alu_instructions=0", status=FAILED).stdout
    assert table(text, "shader")[1:] == [
        ["main@00000031 (fragment)", "code changed", "alu_instructions", "84,000", "276,000",
         f"{276 / 84 - 1:+.1%}"],
        ["was main@00000030", "invocations", "500", "500"]]
    assert "the fragment shader main@00000031 of main@00000010+main@00000031, whose" in text
    assert "| `main@00000031 (fragment)` | code changed" in tool(
        "diff", "-f", "markdown", base, new).stdout


def test_without_counts_an_edited_shader_has_those_of_its_code(tmp_path):
    base, new = runs(tmp_path, "time")
    for source in base, stored(base, 2):
        assert table(tool("diff", source, new).stdout, "shader")[1:] == [
            ["water.frag (fragment)", "code changed", "static_alu", "96", "100", "+4.2%"],
            ["static_loops", "1", "1"]]


def test_equal_runs_have_no_changed_shader(tmp_path):
    base, new = run(tmp_path / "a.tally"), run(tmp_path / "b.tally", frames=7)
    for version in range(3):
        result = diff(stored(base, version), new, "--fail-above", "alu_instructions=0")
        assert (result["result"], result["shaders"]) == ("passed", [])


def test_a_gate_names_the_shaders_of_its_path_and_of_its_formula(tmp_path):
    base = run(tmp_path / "base.tally", rounds=4)
    new = run(tmp_path / "new.tally", rounds=20, skies=3)
    water = f"the fragment shader water.frag went from 84,000 to {water_alu(20):,}"
    sky = f"the fragment shader sky.frag went from {SKY:,} to {3 * SKY:,}"
    assert gate(base, new, "alu_instructions=0")[1].endswith(
        f"By shader: {water}; {sky}; 1 other grew less")
    assert gate(base, new, "alu_instructions=0@back")[1].endswith(
        f"By shader, over the whole frame: {sky}; 1 other grew less")
    assert f"By shader, in fs_alu_instructions: {water}" in gate(base, new, "alu_per_fragment=0")[1]
    assert gate(base, new, "vs_alu_instructions=0")[1].endswith("quad.vert went from 120 to 240")
    assert gate(base, new, "texture_instructions=0")[0] == PASSED
    assert "shader" not in gate(base, new, "draws=0")[1]
    assert f"water.frag went from 1.01 M to {12 * water_alu(20) / 1e6:.2f} M" in gate(
        stored(base, 2), new, "alu_instructions=0", "--per", "run")[1]


def test_a_version_1_baseline_still_gates_and_says_what_it_lacks(tmp_path):
    base, new = runs(tmp_path)
    status, text = gate(stored(base, 1), new, "alu_instructions=5%")
    assert status == FAILED and text.endswith("store the base with `vktally baseline`")


def test_a_pipeline_that_gains_a_debug_name_is_the_same_work(tmp_path):
    base = stored(run(tmp_path / "base.tally", rounds=4, named=False), 2)
    new = run(tmp_path / "new.tally", rounds=4)
    result = diff(base, new, "--fail-above", "alu_instructions=0@main@00000010+main@00000030")
    assert result["shaders"] == [] and result["gates"][0]["base"] == water_alu(4) + 60


def kernels(path, *rows):
    """Each row has a pipeline's name, its shader's hash, and its invocations of 10 instructions."""
    with Capture(path, counters="shader") as capture:
        with capture.submit():
            for name, code_hash, invocations in rows:
                stage = capture.stage("compute", code_hash)
                capture.dispatch(
                    pipeline=capture.pipeline(name or f"main@{code_hash:08x}", code_hash, [stage]),
                    counted=[stage.ran(invocations=invocations, alu=10 * invocations)])
        capture.present()
    return path


def test_shaders_without_names_are_paired_by_hash_pipeline_or_invocations(tmp_path):
    base = kernels(tmp_path / "base.tally", ("", 1, 1), ("add", 2, 2), ("", 3, 3), ("", 4, 4))
    new = kernels(tmp_path / "new.tally", ("", 1, 5), ("add", 6, 6), ("", 7, 3), ("", 8, 8))
    pairs = [tuple(change[side] and int(change[side]["module"]) for side in ("base", "new"))
             for change in diff(base, new)["shaders"]]
    assert sorted(pairs, key=str) == [(1, 1), (2, 6), (3, 7), (4, None), (None, 8)]
    assert "main@00000008 appeared with 80" in gate(base, new, "alu_instructions=0")[1]


@pytest.mark.parametrize("change, message", [
    ({"totals": {"alu_instructions": -1}}, '"alu_instructions" is -1'),
    ({"pipelines": [3]}, '"pipelines" must be a list of strings'),
    ({"name": None}, '"name" is missing')])
def test_a_damaged_shader_in_a_baseline_is_refused(tmp_path, change, message):
    baseline = stored(run(tmp_path / "a.tally", frames=2), 2)
    content = json.loads(baseline.read_text())
    content["shaders"][1].update(change)
    baseline.write_text(json.dumps(content))
    assert f"shaders[1]: {message}" in tool("report", baseline, status=2).stderr


def test_issued_lanes_alone_change_no_shader_but_explain_their_own_gate(tmp_path):
    def issuing(lanes):
        with Capture(tmp_path / f"{lanes}.tally", counters="shader") as capture:
            blur = capture.stage("compute", 1, name="blur")
            pipeline = capture.pipeline("blur", 1, [blur])
            with capture.repeat(40):
                with capture.submit():
                    capture.dispatch(pipeline=pipeline, counted=[
                        blur.ran(invocations=8, alu=80, active_lanes=80, issued_lanes=lanes)])
                capture.present()
        return capture.path

    result = diff(issuing(96), issuing(192), "--fail-above", "issued_lanes=10%", status=FAILED)
    assert result["shaders"] == []
    assert result["gates"][0]["shaders"] == [
        {"name": "blur", "stage": "compute", "base": 96, "new": 192}]
