"""The recipe of docs/walk-ci.md, on captures that the layer takes of the demo scene."""

import statistics

import harness
from harness import tool
from report_scenes import Summary, diff

DEMO = harness.BUILD / "examples/demo/vktally-demo"
GATES = ["--fail-above=fs_invocations=0", "--fail-above=ia_vertices=0@*", "--fail-above=overdraw=0"]


def test_a_baseline_passes_the_same_work_and_fails_more_overdraw(vulkan, tmp_path):
    first = vulkan.run([DEMO, "--frames", 3])
    baseline = tmp_path / "baseline.json"
    tool("baseline", first.capture, "-o", baseline)
    stored = Summary(baseline)["frames"]
    times = first.rows.of("frame").column("gpu_time_ns")[stored["first"]:stored["last"] + 1]
    assert Summary(baseline).path("")["time_ns"]["median"] == statistics.median(times)

    assert diff(baseline, vulkan.run([DEMO, "--frames", 2]).capture, *GATES)["changes"] == []
    smokier = vulkan.run([DEMO, "--frames", 2, "--overdraw", 2]).capture
    gates = diff(baseline, smokier, *GATES, status=1)["gates"]
    assert [gate["result"] for gate in gates] == ["failed"] * 3
    assert {gate["cause"]["path"].split("/")[3] for gate in gates} == {"smoke"}
