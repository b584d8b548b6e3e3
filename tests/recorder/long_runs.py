"""Runs long_run.c, and holds what each of its frames must measure."""

import subprocess
import time

import harness

PROGRAM = harness.BUILD / "tests/recorder/long-run"
MS = 1_000_000
GROUP_SIZE = 8
NS_PER_UNIT = 100
VERTICES = 30


def start(vulkan, display, scene, settings, *, env=None, before=(), **options):
    """`before` is a command that starts the program. The capture is game.tally."""
    variables = {"DISPLAY": display, "SHIM_FAMILIES": "graphics", "LP_NUM_THREADS": 0,
                 "SHIM_TRAITS": "display,virtual-clock", **(env or {})}
    return vulkan.start([*before, PROGRAM, *scene.split()], {"output": "game.tally", **settings},
                        env=variables, shim=True, validation=False,
                        popen={"stdin": subprocess.PIPE}, **options)


def play(vulkan, display, steps, settings, status=0, **options):
    return start(vulkan, display, f"play {steps}", settings, **options).wait(status)


def await_output(run, text, count=1):
    deadline = time.monotonic() + harness.TIMEOUT_SECONDS
    while run.stdout.count(text) < count:
        assert run.process.poll() is None and time.monotonic() < deadline, run.describe("stalled")
        time.sleep(0.01)
    return run


def await_hold(run, count=1):
    return await_output(run, "holding", count)


def go_on(run):
    run.process.stdin.write(b"\n")
    run.process.stdin.flush()
    return run


def names(run):
    return {capture.name for capture in run.captures}


def whole_frames(capture):
    """Checks that the capture reads without a warning, and that each frame has all its work.
    Returns the range of the frames' numbers."""
    assert harness.tool("export", capture).stderr == ""
    return checked_frames(harness.read_rows(capture))


def checked_frames(rows):
    numbers = rows.of("frame").column("frame")
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert rows.of("label", name="scene").column("frame") == numbers
    for row in rows.of("frame") + rows.of("label", name="scene"):
        groups = row.frame % 5 + 1
        assert (row.cs_invocations, row.ia_vertices, row.gpu_time_ns) == (
            groups * GROUP_SIZE, VERTICES, (groups + VERTICES) * NS_PER_UNIT), row
    return range(numbers[0], numbers[-1] + 1)


def assert_latest(frames, last, count):
    """At least `count` frames, and at most a sixteenth and a few frames more."""
    assert frames[-1] == last
    assert count <= len(frames) <= count + count // 16 + 4
