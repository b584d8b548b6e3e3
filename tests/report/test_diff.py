"""`vktally diff` and its gates, on synthetic captures."""

import random

import pytest

from captures.tally import Capture
from harness import tool
from report_scenes import diff, game, game_frame, gate, shared_draws, table, timed, with_uploads

TERRAIN = "main/forward/terrain"
PASSED, FAILED, UNDECIDED = range(3)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return game(tmp_path_factory.mktemp("diff") / "base.tally")


@pytest.fixture(scope="module")
def heavier(tmp_path_factory):
    """The terrain takes 1 us longer and shades 1,024 more fragments, which is 12.5% more for the
    terrain and 10% more for the frame."""
    return game(tmp_path_factory.mktemp("diff") / "heavier.tally", 17, terrain_fragments=9216,
                terrain_ns=7000)


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new.tally"


def statuses(result):
    return [(change["path"], change["status"]) for change in result["changes"]]


def test_the_same_work_in_runs_of_different_lengths_shows_no_change(base, new):
    result = diff(base, game(new, 23), "--fail-above", "fs_invocations=0")
    assert result["changes"] == [] and result["warnings"] == []
    assert {change["verdict"] for change in result["frame"]} == {"same"}


def test_a_change_is_listed_at_the_deepest_scope_that_explains_it(base, heavier):
    result = diff(base, heavier)
    assert statuses(result) == [(TERRAIN, "changed")]
    [fragments] = [item for item in result["frame"] if item["counter"] == "fs_invocations"]
    assert (fragments["base"], fragments["new"]) == (10_240, 11_264)
    assert (fragments["verdict"], fragments["cause"]["path"]) == ("grew", TERRAIN)
    assert {item["verdict"] for item in diff(heavier, base)["changes"][0]["counters"]} == {"shrank"}


def test_paths_that_appear_or_vanish_are_listed_once_with_the_largest_change_first(base, new):
    game(new, bloom=True, terrain_fragments=8200)
    assert statuses(diff(base, new)) == [("bloom", "appeared"), (TERRAIN, "changed")]
    assert statuses(diff(new, base)) == [("bloom", "vanished"), (TERRAIN, "changed")]
    assert statuses(diff(base, new, "--path", "main")) == [(TERRAIN, "changed")]
    text = tool("diff", "--top", 1, base, new).stdout
    assert "bloom  appeared" in text and "1 path with smaller changes" in text


@pytest.mark.parametrize("text, status", [
    ("fs_invocations=10%", PASSED), ("fs_invocations=9.9%", FAILED),
    ("fs_invocations=9,9%", FAILED),
    (" FS_Invocations = +10 % ", PASSED), ("fs_invocations=1024", PASSED),
    ("fs_invocations=1023", FAILED), ("fs_invocations=1k", FAILED), ("ia_vertices=0", PASSED),
    ("fs_invocations=10%@vkCmdDraw", FAILED), ("fs_invocations=12.5%@*", PASSED),
    ("fs_invocations=0@shadows", PASSED), ("fs_invocations=0@commands/m*n", FAILED),
    ("overdraw=0.25", PASSED), ("overdraw=5%", FAILED),
    ("gpu_time_ns=1us", PASSED), ("gpu_time_ns=0.0009ms", FAILED), ("gpu_time_ns=15%@*", FAILED),
    ("fs_invocations=0@nowhere", UNDECIDED), ("samples_passed=5%", UNDECIDED),
    ("fs_invocation=5%", UNDECIDED), ("fs_invocations=1ms", UNDECIDED),
    ("overdraw=5%@post", UNDECIDED), ("cpu_time_ns=5%@main", UNDECIDED),
])
def test_each_form_of_limit_and_pattern_gives_the_right_status(base, heavier, text, status):
    assert gate(base, heavier, text)[0] == status


@pytest.mark.parametrize("text", ["fs_invocations", "=5%", "draws=", "draws=-5%", "draws=5 percent",
                                  "draws=5%@", "draws=1,000", "main:draws=5", "draws=1e999"])
def test_the_error_for_a_malformed_gate_quotes_it(base, text):
    assert f'"{text}"' in tool("diff", base, base, "--fail-above", text, status=2).stderr


def test_the_worst_gate_decides_and_each_gives_its_evidence(base, heavier):
    gates = ["--fail-above=draws=0", "--fail-above=fs_invocations=5%"]
    words = " ".join(tool("diff", base, heavier, *gates, status=1).stdout.split())
    assert f"(+10.0%), mostly in {TERRAIN}" in words
    done = tool("diff", base, heavier, *gates, "-f", "markdown", status=1)
    assert done.stdout.startswith("### vktally: a gate failed") and "failed" in done.stderr
    tool("diff", base, heavier, *gates, "--fail-above=samples_passed=0", status=2)
    tool("diff", heavier, base, *gates)


def test_a_gate_on_a_formula_and_on_new_work(base, heavier, new):
    each = ("--define", "each=fs_invocations/ia_vertices")
    assert gate(base, heavier, "each=9%", *each)[0] == FAILED
    assert gate(base, game(new, bloom=True), "cs_invocations=50%")[0] == PASSED
    assert gate(base, new, "cs_invocations=50%@*") == (
        FAILED, "bloom appeared with 1,024; 2 of 11 paths above the limit")
    assert gate(new, base, "cs_invocations=50%@bloom")[0] == UNDECIDED


def without_fragments_once(capture):
    with capture.submit():
        capture.draw(flags="program_query", missing=["fs_invocations"])
    capture.present()


def with_a_dropped_submit(capture):
    with capture.submit(skip="dropped"):
        capture.draw()
    game_frame(capture)


def truncated(capture):
    capture.flush()
    capture.die()


@pytest.mark.parametrize("frames, options, damage, reason", [
    (0, {}, None, "has no complete frame"),
    (9, {"counters": "time"}, None, "was not collected"),
    (9, {"lacks": ["fs_invocations"]}, None, "did not collect"),
    (9, {"frame_end": "submit"}, None, "the --frame-end rule is"),
    (9, {"frame_end": "label:never"}, None, "incomplete frames"),
    (9, {}, without_fragments_once, "(program_query)"),
    (9, {}, with_a_dropped_submit, "dropped samples"),
    (9, {}, lambda capture: capture.cost(dropped_samples=1), "dropped samples"),
    (9, {}, truncated, "is incomplete"),
])
def test_a_gate_never_passes_on_absent_data(base, new, frames, options, damage, reason):
    with Capture(new, **options) as capture:
        for _ in range(frames):
            game_frame(capture)
        if damage:
            damage(capture)
    baseline = new.with_suffix(".json")
    tool("report", "--format", "json", "-o", baseline, new, status=0 if frames else 2)
    for runs in [(base, new), (new, base)] + [(baseline, base)] * baseline.exists():
        status, message = gate(*runs, "fs_invocations=50%")
        assert status == UNDECIDED and reason in message
        tool("diff", *runs)


def test_other_devices_and_drivers_get_a_warning(base, new):
    game(new, capture={"device": "Other GPU", "driver_info": "2.0"})
    text = tool("diff", base, new, "--fail-above", "draws=0").stdout
    assert 'devices differ: "Test GPU" in the base, "Other GPU"' in text
    assert 'drivers differ: "test 1.0" in the base, "test 2.0"' in text


def test_draw_share_makes_no_draw_appear_or_vanish(tmp_path, new):
    short = shared_draws(tmp_path / "short.tally", 2)
    result = diff(short, shared_draws(new, 2, phase=2), "--fail-above", "fs_invocations=0")
    assert result["changes"] == [] and "4 paths" in result["warnings"][0]
    assert gate(short, new, "fs_invocations=0@vkCmdDraw")[0] == UNDECIDED

    long = shared_draws(tmp_path / "long.tally", 9)
    assert diff(long, shared_draws(new, 6, phase=1), "--fail-above=draws=0@*")["changes"] == []
    shared_draws(new, 8, extra=1)
    assert statuses(diff(long, new, "--counters=draws")) == [("pass 0/opaque", "changed")]
    assert statuses(diff(long, new, "--names=exact")) == [
        ("commands/pass 0/vkCmdDraw#3", "appeared")]


def test_another_level_of_detail_makes_nothing_appear_or_vanish(tmp_path, new):
    with Capture(tmp_path / "pass.tally", detail="pass") as pass_detail, pass_detail.submit():
        with pass_detail.scope("batch", "blur", pipeline="blur"):
            pass_detail.segment(100, dispatches=1)
    with Capture(new) as draw_detail, draw_detail.submit():
        draw_detail.dispatch(100, pipeline="blur")
    for runs in ((pass_detail.path, new), (new, pass_detail.path)):
        result = diff(*runs, "--fail-above", "dispatches=0")
        assert result["changes"] == [] and "levels of detail differ" in result["warnings"][0]


def noisy_times(seed, factor=1, frames=60):
    """Frame times on a busy machine: the whole run is up to 2% faster or slower, each frame has 2%
    of jitter, and other processes delay 10% to 50% of the frames."""
    rng = random.Random(seed)
    level, busy = 1e6 * factor * rng.uniform(0.98, 1.02), rng.uniform(0.1, 0.5)
    return [level * rng.gauss(1, 0.02) * (rng.uniform(1.2, 4) if rng.random() < busy else 1)
            for _ in range(frames)]


@pytest.mark.once
def test_noise_alone_fails_no_gate_and_a_20_percent_slowdown_fails_every_one(tmp_path, new):
    for seed in range(50):
        base = timed(tmp_path / "base.tally", noisy_times(seed))
        assert gate(base, timed(new, noisy_times(100 + seed)), "gpu_time_ns=0%")[0] == PASSED, seed
        slower = timed(new, noisy_times(200 + seed, 1.2))
        assert gate(base, slower, "gpu_time_ns=10%")[0] == FAILED, seed


def partly_slower(seed, share, least, most):
    rng = random.Random(seed)
    return [1e6 * (rng.uniform(least, most) if frame % 10 < 10 * share else 1)
            for frame in range(60)]


@pytest.mark.parametrize("least, most, status", [(2, 5, FAILED), (1.5, 2, UNDECIDED)])
def test_a_median_that_rose_does_not_pass_for_its_fast_frames(tmp_path, new, least, most, status):
    base = timed(tmp_path / "base.tally", [1e6] * 60)
    for seed in range(5):
        timed(new, partly_slower(seed, 0.7, least, most) + [8e6] * 4)
        assert gate(base, new, "gpu_time_ns=10%")[0] == status
        assert "(within noise)" not in tool("diff", "--counters", "gpu_time_ns", base, new).stdout


def test_a_time_that_only_some_frames_have_is_shown_as_its_mean(tmp_path):
    def run(name, period):
        with Capture(tmp_path / name) as capture:
            for frame in range(40):
                game_frame(capture, bloom=frame % period == 0)
        return capture.path

    [bloom] = diff(run("a.tally", 4), run("b.tally", 2), "--counters", "gpu_time_ns")["changes"]
    assert [bloom["counters"][0][key] for key in ("base", "new")] == [500 / 4, 500 / 2]
    assert "statistic" not in bloom["counters"][0]


def test_a_change_that_the_medians_hide_is_shown_and_marked_as_p25(tmp_path, new):
    base = timed(tmp_path / "base.tally", [1e6, 3e6, 3e6] * 20)
    text = tool("diff", base, timed(new, [2e6, 3e6, 3e6] * 20)).stdout
    row = next(line for line in text.splitlines() if "gpu_time_ns (p25)" in line)
    assert "1.00 ms" in row and "2.00 ms" in row


def test_a_slowdown_is_caught_when_frame_times_vary_with_the_scene(tmp_path, new):
    ramp = [1e6 + 1e5 * frame for frame in range(40)]
    base = timed(tmp_path / "ramp.tally", ramp)
    assert gate(base, timed(new, [1.2 * time for time in ramp]), "gpu_time_ns=19%")[0] == FAILED
    base = timed(tmp_path / "alternating.tally", [1e6, 3e6, 3e6] * 12)
    assert gate(base, timed(new, [1e6, 3.6e6, 3.6e6] * 12), "gpu_time_ns=19%")[0] == FAILED


def test_a_formula_that_uses_a_time_gets_the_same_allowance_for_noise(tmp_path, new):
    each = ("each=10%", "--define", "each=gpu_time_ns/fs_invocations")
    base = timed(tmp_path / "base.tally", [1e6] * 21)
    disturbed = [1e6 if frame % 3 == 0 else 1e6 + 1e5 * frame for frame in range(21)]
    assert gate(base, timed(new, disturbed), *each)[0] == PASSED
    assert gate(base, timed(new, [1.2e6] * 21), *each)[0] == FAILED


def test_the_noise_floor_can_be_lowered_for_a_quiet_machine(tmp_path, new):
    base = timed(tmp_path / "base.tally", [1_000_000] * 20)
    timed(new, [1_030_000] * 20)
    assert gate(base, new, "gpu_time_ns=1%") == (
        PASSED, "the frame went from 1.00 ms to 1.03 ms (+3.0%), but that is within the noise of "
        "5.0%")
    assert gate(base, new, "gpu_time_ns=1%", "--noise", "1%")[0] == FAILED


def test_a_gate_on_time_is_undecided_with_too_few_frames(base, new):
    for text in ("gpu_time_ns=5%", "gpu_time_ns=5%@*"):
        status, message = gate(base, game(new, 4), text)
        assert status == UNDECIDED and "5 frames" in message


def test_a_slowdown_in_one_kind_of_frame_is_caught(tmp_path):
    """Each submit is a frame: an upload, a filter and a download, of which the filter is slower."""
    def run(name, filter_ns):
        with Capture(tmp_path / name) as capture, capture.repeat(10):
            for step, time in (("upload", 1000), ("filter", filter_ns), ("download", 1000)):
                with capture.submit(), capture.label(step):
                    capture.dispatch(time)
        return capture.path

    status, message = gate(run("a.tally", 98_000), run("b.tally", 118_000), "gpu_time_ns=19%")
    assert status == FAILED and "(+20.0%), mostly in filter" in message


def test_a_gate_orders_the_rows_that_show_its_counter_but_not_the_json(tmp_path):
    """The sky doubles the frame's vertices, but the water adds more of its fragments."""
    for name, sky, water in ("a", (3, 100), 100), ("b", (9, 110), 150):
        with Capture(tmp_path / name) as capture, capture.repeat(5):
            with capture.submit():
                capture.draw(pipeline="sky", ia_vertices=sky[0], fs_invocations=sky[1])
                capture.draw(pipeline="water", ia_vertices=3, fs_invocations=water)
            capture.present()
    for gates, order in [([], ["sky", "water"]),
                         (["--fail-above=fs_invocations=99"], ["water", "sky"])]:
        arguments = tmp_path / "a", tmp_path / "b", *gates
        assert [row[0] for row in table(tool("diff", *arguments).stdout, "path")[1:]] == order
        assert [change["path"] for change in diff(*arguments)["changes"]] == ["sky", "water"]


def test_a_time_that_is_no_median_says_so(tmp_path):
    runs = [with_uploads(tmp_path / f"{wait}.tally", wait_ms=wait) for wait in (2, 4)]
    rows = [row[:3] for row in table(tool("diff", *runs).stdout, "counter")]
    assert ["wait_gpu_ns (mean)", "2.00 ms", "4.00 ms"] in rows
    assert ["cpu_time_ns", "10.0 ms", "12.0 ms"] in rows
