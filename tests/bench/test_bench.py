"""The benchmark runs, and its arithmetic is right. Nothing here depends on how long things take."""
import json
import shutil

import pytest

import harness
from overhead.cases import CASES, Result
from overhead.measure import Series, median_margin
from overhead.modes import BUILT_IN
from overhead.process import Scene
from overhead.targets import judge

SCENE = harness.BUILD / "tests/bench/bench-scene"


def bench(vulkan, *arguments, build=harness.BUILD, status=0):
    command = [harness.SOURCE / "scripts/bench", "--build", build, "--quick", "--json", "out.json"]
    return vulkan.run([*command, *arguments], layer=False, validation=False, status=status)


def rows_by_mode(run, case):
    document = json.loads((run.folder / "out.json").read_text())
    return {row["mode"]: row for row in document["cases"][case]["rows"]}


@pytest.mark.once
def test_every_case_runs_in_every_mode(vulkan):
    run = bench(vulkan, "--cases", ",".join(CASES))
    frame = rows_by_mode(run, "frame")
    assert list(frame) == [mode.name for mode in BUILT_IN if not (mode.has_budget or mode.keeps)]
    assert all(row["frame_ms"] > 0 and row["ratio"] > 0 for row in frame.values())
    assert frame["draw"]["timed_share"] == frame["draw-time"]["timed_share"] == 1
    assert 0 < frame["draw-share"]["timed_share"] < 1
    assert frame["pass"]["timed_share"] == 0
    assert rows_by_mode(run, "dispatches")["draw"]["timed_share"] == 1
    assert rows_by_mode(run, "game")["draw"]["timed_share"] == 1
    assert rows_by_mode(run, "chain")["draw"]["timed_share"] == 1
    assert list(rows_by_mode(run, "budget")) == ["none", "control", "budget", "budget-draw"]
    assert "submit_over_hand_us" in rows_by_mode(run, "submits")["pass"]
    assert "record_added_ns" in rows_by_mode(run, "polls")["pass"]
    assert "record_added_ns" in rows_by_mode(run, "states")["pass"]
    assert rows_by_mode(run, "demo")["shader"]["ratio"] > 0
    assert list(rows_by_mode(run, "pipelines")) == ["none", "control", "pass", "shader"]
    assert rows_by_mode(run, "threads")["draw-time"]["threads"] == 2
    assert rows_by_mode(run, "worker")["draw"]["untimed"] == 0
    assert rows_by_mode(run, "memory")["pass"]["own_count_mib"] > 0
    assert rows_by_mode(run, "keep")["keep"]["own_count_mib"] > 0
    assert rows_by_mode(run, "resources")["pass"]["own_count_mib"] > 0


@pytest.mark.once
def test_a_copied_build_measures_another_layer_given_its_variables(vulkan, tmp_path):
    copy = tmp_path / "copy"
    (copy / "tests/bench").mkdir(parents=True)
    shutil.copy(SCENE, copy / "tests/bench")
    layer = f"checked VK_INSTANCE_LAYERS={harness.VALIDATION}"
    run = bench(vulkan, "--cases", "frame", "--modes", "none", "--layer", layer, build=copy)
    assert list(rows_by_mode(run, "frame")) == ["none", "checked"]


@pytest.mark.once
def test_against_runs_each_mode_with_the_layer_of_both_builds(vulkan, tmp_path):
    other = tmp_path / "other"
    shutil.copytree(harness.BUILD / "share", other / "share")
    arguments = ["--cases", "frame", "--modes", "draw", "--against", other]
    missing = bench(vulkan, *arguments, status=1)
    assert f"{other}/layer/libVkLayer_vktally.so is missing" in missing.stderr

    (other / "layer").mkdir()
    shutil.copy(harness.LIBRARY, other / "layer")
    frame = rows_by_mode(bench(vulkan, *arguments), "frame")
    assert list(frame) == ["none", "hand-draw", "draw", "draw@other"]
    assert frame["draw"]["timed_share"] == frame["draw@other"]["timed_share"] == 1
    assert [name for name, row in frame.items() if "over_other" in row] == ["draw"]


@pytest.mark.once
def test_a_layer_that_does_not_load_gets_no_figure(vulkan):
    run = bench(vulkan, "--cases", "frame", "--modes", "none", "--layer", "ghost GHOST=1", status=1)
    assert "mode ghost: its variables loaded no layer" in run.stderr
    assert "ghost" not in run.stdout


@pytest.mark.once
@pytest.mark.parametrize("arguments, message", [
    (["--cases", "fram"], "no case 'fram'"),
    (["--modes", "fast"], "no mode 'fast'"),
    (["--layer", "A=1"], "NAME VARIABLE=VALUE"),
    (["--layer", "pass A=1"], "a name that no other mode has"),
    (["--time", "0"], "above 0"),
    (["--build", "nowhere"], "build the project first"),
])
def test_a_usage_error_says_why(vulkan, arguments, message):
    assert message in bench(vulkan, *arguments, status=2).stderr


@pytest.mark.parametrize("arguments", [
    "--queries buffer --statistics all --submits 2 --threads 2",
    "--queries pass --statistics all --isolate on --read host",
    "--queries command --statistics own --one-pass-in 2",
    "--queries command --statistics all --work dispatches",
    "--queries pass --statistics own --work game --vertices 6 --buffers 2 --in-flight 3",
    "--queries command --statistics own --work game --vertices 6",
])
def test_queries_by_hand_are_valid_and_count_all_the_work(vulkan, tmp_path, arguments):
    """The scene fails at its end unless its queries counted what it recorded."""
    requests = tmp_path / "requests"
    requests.write_text("1 2 0\n0 1 0\n")
    with requests.open() as stdin:
        run = vulkan.run([SCENE, "--passes", 4, "--commands", 3, *arguments.split()], layer=False,
                         popen={"stdin": stdin})
    _, *answers = map(json.loads, run.stdout.splitlines())
    assert [answer["frame_ns"] > 0 for answer in answers] == [True, True]


def series(*times):
    return Series(Scene(), BUILT_IN[0], [{"ns": time} for time in times])


def test_drift_and_an_outlier_round_cancel_in_a_ratio():
    plain = series(100, 200, 400, 800, 100)
    layered = series(101, 202, 404, 808, 900)
    assert layered.ratio(plain, "ns") == pytest.approx(1.01)
    assert layered.added(plain, "ns") == 4


def test_a_ratio_of_totals_counts_the_one_costly_round():
    plain, budgeted = (Series(Scene(), BUILT_IN[0], [{"mean_frame_ns": time} for time in times])
                       for times in ([100] * 4, [100, 100, 108, 100]))
    assert budgeted.ratio_of_totals(plain) == pytest.approx(1.02)


def test_the_margin_of_100_values_spans_ranks_40_to_61():
    assert median_margin(list(range(1, 101))) == (61 - 40) / 2
    assert median_margin([1, 2, 3]) is None


def test_only_measured_targets_get_a_verdict():
    rows = [{"mode": "pass", "ratio": 1.02}, {"mode": "paused", "ratio": 1.006}, {"mode": "draw"}]
    verdicts = judge({"frame": Result("", rows)}, software=False)
    assert [(row["measured"], row["verdict"]) for row in verdicts] == [
        (1.02, "met"), (1.006, "MISSED")]
