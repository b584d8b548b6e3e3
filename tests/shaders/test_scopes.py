"""Which scopes have exact counts, however the program arranges its command buffers."""

import csv
import json

import pytest

import harness
from apps.script import SIMULTANEOUS, Begin, Submit, Target
from shaders.counts import Counts, columns, expect, expect_absent, total
from shaders.modules import Shader
from shaders.samples import CORNERS, COVER, PAINT, SPIN, SUM, painted, picture, spins, sums
from shaders.scene import DYNAMIC, PIXELS, SIDE, TARGET, Scene, play, words


def test_each_dispatch_has_its_own_counts(vulkan):
    """They share a pipeline, and the program puts no barrier between them."""
    scene = Scene()
    spin, other = scene.compute("spin", SPIN), scene.compute("other", SPIN)
    cases = [(64, 100), (1, 0), (64, 100), (64, 100), (5, 3), (0, 9), (7, 2)]
    with scene.frame() as commands:
        for index, (groups, n) in enumerate(cases):
            commands.run(None if index else spin, groups, n, indirect=index >= 4)
        commands.run(other, 2, n=1)
        commands.run(spin, 3, n=1)
    cases += [(2, 1), (3, 1)]
    rows = play(vulkan, scene).rows
    for row, case in zip(rows.of("dispatch"), cases, strict=True):
        expect(row, cs=spins(*case))
    expect(rows.one("frame"), cs=total(spins(*case) for case in cases))


def two_passes():
    """In the first pass each pipeline has one draw. In the second, `a` has three."""
    scene = Scene()
    a, b = (scene.graphics(name, COVER, PAINT) for name in "ab")
    with scene.frame() as commands:
        with commands.label("first"), commands.render(TARGET):
            with commands.label("only a"):
                commands.paint(a, n=1)
            commands.paint(b, n=2)
        with commands.label("second"), commands.render(TARGET):
            with commands.label("all of a"):
                with commands.label("some of a"):
                    commands.paint(a, n=3)
                    commands.paint(None, n=4)
                with commands.label("only b"):
                    commands.paint(b, n=5)
                with commands.label("the rest of a"):
                    commands.paint(a, n=6)
        with commands.label("spin"):
            commands.run(scene.compute("spin", SPIN), 2, n=3)
            commands.run(None, 1, n=4)
        commands.copy_picture()
    return scene


TWO_PASSES = {**painted(1, 2, 3, 4, 5, 6), "cs": spins(2, 3) + spins(1, 4)}


@pytest.mark.parametrize("detail", ["draw", "pass"])
def test_draws_that_share_a_pipeline_are_exact_only_together(vulkan, detail):
    run = play(vulkan, two_passes(), detail)
    label = {row.name: row for row in run.rows.of("label")}
    first, second = run.rows.of("render_pass")
    expect(first, **painted(1, 2))
    expect(second, **painted(3, 4, 5, 6))
    expect(label["only a"], **painted(1))
    expect(label["only b"], **painted(5))
    expect(label["all of a"], **painted(3, 4, 5, 6))
    expect_absent(label["some of a"], "shared_shader")
    expect_absent(label["the rest of a"], "shared_shader")
    expect(label["spin"], cs=TWO_PASSES["cs"])
    expect(run.rows.one("frame"), **TWO_PASSES)
    if detail == "draw":
        for n, row in enumerate(run.rows.of("draw"), 1):
            if n in (1, 2, 5):
                expect(row, **painted(n))
            else:
                expect_absent(row, "shared_shader")
        report = harness.tool("report", "--group", "pipeline", "--format", "json", run.capture)
        pipelines = {row["name"]: row["counters"] for row in json.loads(report.stdout)["pipelines"]}
        assert columns(**painted(1, 3, 4, 6)).items() <= pipelines["a"].items()
        assert columns(**painted(2, 5)).items() <= pipelines["b"].items()
    assert words(run, 0, PIXELS) == picture(6)
    check_shader_totals(run)


def check_shader_totals(run):
    table = harness.tool("export", "--table", "shaders", run.capture).stdout.splitlines()
    assert {row["stage"]: (int(row["invocations"]), int(row["alu_instructions"]), row["flags"])
            for row in csv.DictReader(table)} == {
        "vertex": (6 * 3, TWO_PASSES["vs"].alu, ""),
        "fragment": (6 * PIXELS, TWO_PASSES["fs"].alu, ""),
        "compute": (3 * 8, TWO_PASSES["cs"].alu, "")}


def test_submit_detail_has_the_totals(vulkan):
    run = play(vulkan, two_passes(), "submit")
    expect(run.rows.one("command_buffer"), **TWO_PASSES)
    expect(run.rows.one("frame"), **TWO_PASSES)
    check_shader_totals(run)


def test_subpasses_and_a_pipeline_that_stays_bound_over_two_passes(vulkan):
    double = Target("v2", SIDE, SIDE, subpasses=2)
    scene = Scene()
    plain = scene.graphics("plain", COVER, PAINT)
    with scene.frame() as commands:
        with commands.render(double):
            commands.paint(scene.graphics("first", COVER, PAINT, target=double), n=1)
            commands.next_subpass()
            commands.paint(scene.graphics("second", COVER, PAINT, target=double, subpass=1), n=2)
        commands.paint_alone("binds", plain, n=3)
        commands.paint_alone("still bound", None, n=4)
    rows = play(vulkan, scene).rows
    for n, row in enumerate(rows.of("draw"), 1):
        expect(row, **painted(n))
    for row, rounds in zip(rows.of("render_pass"), [(1, 2), (3,), (4,)], strict=True):
        expect(row, **painted(*rounds))


@pytest.mark.parametrize("usage", [0, SIMULTANEOUS], ids=["plain", "simultaneous"])
def test_secondaries(vulkan, usage):
    scene = Scene()
    a, b = (scene.graphics(name, COVER, PAINT) for name in "ab")
    spin = scene.compute("spin", SPIN)
    drawing = []
    for n, pipeline in enumerate((a, b, a), 1):
        with scene.secondary(usage, TARGET, name=f"paint {n}") as secondary:
            secondary.paint(pipeline, n=n)
        drawing.append(secondary)
    with scene.secondary(usage, name="spin") as spinning:
        spinning.run(spin, 2, n=3)
        spinning.run(spin, 1, n=4)
    repeats = 2 if usage else 1
    with scene.frame() as commands:
        with commands.render(TARGET, Begin.SECONDARIES):
            commands.execute(*drawing * repeats)
        commands.run(spin, 1, n=5)
        commands.execute(*[spinning] * repeats)
    rows = play(vulkan, scene).rows
    drawn = painted(*[1, 2, 3] * repeats)
    expect(rows.one("render_pass"), **drawn)
    for row, case in zip(rows.of("dispatch"), [(1, 5), *[(2, 3), (1, 4)] * repeats], strict=True):
        expect(row, cs=spins(*case))
    expect(rows.one("frame"), **drawn, cs=spins(1, 5) + repeats * (spins(2, 3) + spins(1, 4)))
    if not usage:
        expect(rows.one("secondary", name="paint 2"), **painted(2))
        expect_absent(rows.one("secondary", name="paint 1"), "shared_shader")
        expect_absent(rows.one("secondary", name="paint 3"), "shared_shader")


@pytest.mark.threaded
def test_each_execution_of_a_buffer_has_its_own_counts(vulkan):
    scene = Scene()
    paint, spin = scene.graphics("paint", COVER, PAINT), scene.compute("spin", SPIN)

    def record(usage, n):
        with scene.primary(usage) as commands:
            commands.paint_alone("paint", paint, n=n)
            commands.run_alone("spin", spin, 2, n=n)
        return commands

    again, simultaneous = record(0, 1), record(SIMULTANEOUS, 2)
    for _ in range(3):
        scene.submit(again)
    scene.submit(simultaneous, simultaneous, again)
    for _ in range(3):
        scene.submit(simultaneous, options=Submit.PLAIN)
    rows = play(vulkan, scene).rows
    for frame, rounds in enumerate([[1], [1], [1], [2, 2, 1], [2], [2], [2]]):
        expect(rows.one("frame", frame=frame), **painted(*rounds),
               cs=total(spins(2, n) for n in rounds))
        for row, n in zip(rows.of("command_buffer", frame=frame), rounds, strict=True):
            expect(row, **painted(n), cs=spins(2, n))


def test_a_pipeline_that_is_destroyed_as_soon_as_its_work_is_done(vulkan):
    """The next pipeline may get its handle, and the place of its counts."""
    scene = Scene()
    for n in range(4):
        pipeline = scene.compute("sum", SUM)
        with scene.frame() as commands:
            commands.run(pipeline, n=n)
        scene.write("destroy_pipeline", pipeline)
    rows = play(vulkan, scene).rows
    for n in range(4):
        expect(rows.one("dispatch", frame=n), cs=sums(1, n))


def test_rendering_that_is_suspended_over_command_buffers(vulkan):
    scene = Scene("dynamic")
    a, b = (scene.graphics(name, COVER, PAINT, target=DYNAMIC) for name in "ab")
    parts = [(Begin.SUSPENDING, a), (Begin.RESUMING | Begin.SUSPENDING, b), (Begin.RESUMING, a)]
    buffers = []
    for n, (how, pipeline) in enumerate(parts, 1):
        with scene.primary() as commands:
            with commands.render(DYNAMIC, how):
                commands.paint(pipeline, n=n)
            if how == Begin.RESUMING:
                commands.paint_alone("after", a, DYNAMIC, 0, n=4)
        buffers.append(commands)
    for _ in range(2):
        scene.submit(*buffers)
    rows = play(vulkan, scene).rows
    for frame in (rows.of(frame=0), rows.of(frame=1)):
        expect(frame.one("frame"), **painted(1, 2, 3, 4))
        first, second, third, after = frame.of("draw")
        expect_absent(first, "shared_shader")
        expect(second, **painted(2))
        expect_absent(third, "shared_shader")
        expect(after, **painted(4))


def test_multiview_counts_the_fragments_of_every_view(vulkan):
    """A driver may run a vertex shader once for all views, so this one has nothing to count."""
    views = Target(width=SIDE, height=SIDE, views=3)
    free = Shader("vert", "gl_Position = vec4(corners[gl_VertexIndex], 0.5, 1);", CORNERS)
    scene = Scene("multiview")
    with scene.frame() as commands:
        commands.paint_alone("views", scene.graphics("views", free, PAINT, target=views), views, 0,
                             n=2)
    run = play(vulkan, scene)
    expect(run.rows.one("draw"), vs=Counts(), fs=3 * painted(2)["fs"])
    # Lavapipe 22 shades all these views but stores only the first, also without the layer.
    stored = 1 if harness.STACK == "debian" else 3
    assert words(run, 0, stored * PIXELS) == stored * picture(2)


def test_frames_that_are_not_sampled_add_nothing_to_the_next(vulkan):
    scene = Scene()
    with scene.primary() as commands:
        commands.paint_alone("paint", scene.graphics("paint", COVER, PAINT), n=2)
        commands.run_alone("spin", scene.compute("spin", SPIN), n=3)
    for _ in range(6):
        scene.submit(commands)
    frames = play(vulkan, scene, settings={"frames": "2-4"}).rows.of("frame")
    assert frames.column("frame") == [2, 3, 4]
    for row in frames:
        expect(row, **painted(2), cs=spins(1, 3))


def test_time_and_shader_take_turns_and_no_time_comes_from_a_counting_frame(vulkan):
    scene = Scene()
    paint, spin = scene.graphics("paint", COVER, PAINT), scene.compute("spin", SPIN)
    for n in range(6):
        with scene.frame() as commands:
            commands.paint_alone("paint", paint, picture_at=n * PIXELS, n=n)
            commands.run_alone("spin", spin, n=n)
    rows = play(vulkan, scene, counters="time,shader").rows
    counting = [row.alu_instructions is not None for row in rows.of("frame")]
    assert counting in ([False, True] * 3, [True, False] * 3)
    for n, counts in enumerate(counting):
        frame = rows.of(frame=n)
        if counts:
            expect(frame.one("frame"), **painted(n), cs=spins(1, n))
            expect(frame.one("draw"), **painted(n))
            assert set(frame.column("gpu_time_ns")) == {None}
            assert "other_pass" in frame.one("frame").flags
        else:
            for kind in ("frame", "draw", "dispatch"):
                assert frame.one(kind).gpu_time_ns is not None
                expect_absent(frame.one(kind), "other_pass")
            assert not any(row[name] for row in frame for name in columns())


def test_a_buffer_that_is_recorded_once_never_gives_both_a_time_and_counts(vulkan):
    scene = Scene()
    spin = scene.compute("spin", SPIN)
    buffers = []
    for _ in range(2):
        with scene.frame() as commands:
            commands.run(spin, n=3)
        buffers.append(commands)
    for commands in buffers * 2 + buffers[::-1]:
        scene.submit(commands)
    rows = play(vulkan, scene, counters="time,shader").rows
    counted = {row.frame for row in rows.of("dispatch") if row.alu_instructions is not None}
    assert len(counted) == 4
    for frame in counted:
        expect(rows.one("dispatch", frame=frame), cs=spins(1, 3))
        assert set(rows.of(frame=frame).column("gpu_time_ns")) == {None}
