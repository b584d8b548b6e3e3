"""Heaps, and the figures of VK_EXT_memory_budget."""

import json
import re
import subprocess
import time

import pytest

import harness
from apps.support import finish
from memory.memory_scene import MIB, TWO_HEAPS, Scene, printed, report, report_lines

BUDGET = "VK_EXT_memory_budget"
# Those of tests/shim/layer/heaps.c.
HEAP_SIZES, SHIM_SHARE = [1024 * MIB, 4096 * MIB], 30 * MIB

on_the_shim = pytest.mark.skipif(harness.STACK == "system", reason="the shim simulates on lavapipe")


def run_until_sampled(vulkan, scene, total, **options):
    """Goes on with frames until the worker has asked the driver with `total` bytes allocated."""
    def is_sampled():
        text = run.captures and harness.tool("report", "-f", "json", run.capture,
                                             status=None).stdout
        heaps = json.loads(text or "{}").get("memory", {"heaps": []})["heaps"]
        return sum(heap["driver"]["allocated_bytes"] for heap in heaps if heap["driver"]) == total

    run = vulkan.start(scene.command, popen={"stdin": subprocess.PIPE, "bufsize": 0}, **options)
    deadline = time.monotonic() + harness.TIMEOUT_SECONDS
    while run.process.poll() is None and not is_sampled():
        assert time.monotonic() < deadline, run.describe("got no sample of the budget")
        scene.frames()
        try:
            run.process.stdin.write(scene.take_text().encode())
        except BrokenPipeError:
            break
        time.sleep(0.05)
    run.process.stdin.close()
    return finish(run)


@on_the_shim
def test_each_heap_has_its_own_peak_and_the_total_has_another(vulkan):
    scene = Scene()
    scene.allocate(4 * MIB)
    scene.destroy(scene.allocate(6 * MIB))
    scene.allocate(8 * MIB, host=True)
    scene.frames()
    memory = report(scene.run(vulkan, **TWO_HEAPS).capture)["memory"]
    assert [(heap["size"], heap["device_local"], heap["peak_bytes"]) for heap in memory["heaps"]
            ] == [(HEAP_SIZES[0], True, 10 * MIB), (HEAP_SIZES[1], False, 8 * MIB)]
    assert memory["peak_bytes"] == 12 * MIB


@on_the_shim
def test_the_budget_is_the_drivers_though_the_program_does_not_enable_it(vulkan):
    scene = Scene()
    scene.buffer(64 * MIB)
    scene.allocate(16 * MIB, host=True)
    capture = run_until_sampled(vulkan, scene, 80 * MIB, **TWO_HEAPS).capture
    device, host = (heap["driver"] for heap in report(capture)["memory"]["heaps"])
    assert (device["budget_bytes"], host["budget_bytes"]) == (512 * MIB, 2048 * MIB)
    # The layer's own buffers are a part of the driver's usage.
    own = device["usage_bytes"] + host["usage_bytes"] - 80 * MIB - 2 * SHIM_SHARE
    assert 0 <= own <= report(capture)["layer_cost"]["device_bytes"]
    text = "\n".join(report_lines(capture))
    assert re.search(r"heap 1 \(host\) 16.0 MiB 0 B \S+ .?s 2.00 GiB 0.8% 46.0 MiB\n", text)
    assert "all heaps 80.0 MiB 64.0 MiB" in text


def test_the_peak_is_what_the_drivers_usage_gains_within_5_percent(vulkan):
    """The driver's own share is its usage after a first frame, before anything is allocated.
    Lavapipe gives the usage of the whole machine, so the shim stands in for it."""
    is_real = harness.STACK == "system"
    unit = 32 * MIB if is_real else MIB
    scene = Scene(BUDGET)
    scene.frames()
    scene.do("usage")
    pool = scene.allocate(16 * unit)
    for index in range(8):
        scene.buffer(2 * unit, None, pool, index * unit)
        scene.buffer(unit)
    scene.image(1024, 1024, scene.allocate(8 * unit))
    scene.allocate(8 * unit, host=True)
    run = run_until_sampled(vulkan, scene, 40 * unit, **({} if is_real else TWO_HEAPS))
    [before] = printed(run, "usage")
    used = [heap for heap in report(run.capture)["memory"]["heaps"] if heap["peak_bytes"]]
    assert sorted(heap["peak_bytes"] for heap in used) == [8 * unit, 32 * unit]
    for heap in used:
        gained = heap["driver"]["usage_bytes"] - before[heap["heap"]]
        harness.add_note(f"heap {heap['heap']}: peak {heap['peak_bytes']}, the driver's usage "
                         f"gained {gained} over its own {before[heap['heap']]}")
        assert heap["peak_bytes"] == pytest.approx(gained, rel=0.05)
