"""The peak, the largest resources and the table of memory, against arithmetic."""

import csv
import json

import pytest

import harness
from memory.memory_scene import (COLOR_ATTACHMENT, KIB, MIB, SAMPLED, STORAGE, TRANSFER_DST, VERTEX,
                                 Scene, memory_rows, notes, printed, report, report_lines)


def peak(capture, *options):
    memory = report(capture, *options)["memory"]
    return memory["peak_bytes"], memory["occupied_bytes"], memory["allocations"]


@pytest.fixture(scope="module")
def level(module_vulkan):
    """A pool of 32 MiB throughout, and a staging buffer of 16 MiB in frames 2 and 3 of 6."""
    scene = Scene()
    pool = scene.allocate(32 * MIB, "pool")
    scene.buffer(8 * MIB, "terrain", pool, usage=VERTEX | TRANSFER_DST)
    for index in range(3):
        scene.buffer(MIB, None, pool, (8 + index) * MIB)
    scene.image(512, 256, pool, 16 * MIB, "atlas", 3, 4, SAMPLED | COLOR_ATTACHMENT)
    scene.make("buffer", 64 * MIB, STORAGE, name="never bound")
    scene.frames(2)
    staging = scene.buffer(16 * MIB, "first name")
    scene.frames(2)
    scene.do("name", staging, "=staging, \x1b")
    scene.destroy(staging, staging - 1)
    scene.frames(2)
    run = scene.run(module_vulkan)
    [[run.atlas_bytes]] = printed(run, "needs")
    assert 4 * 4 * (512 * 256 + 256 * 128 + 128 * 64) <= run.atlas_bytes < 8 * MIB
    return run


def test_suballocated_resources_add_nothing_to_the_peak(level):
    assert peak(level.capture) == (48 * MIB, (8 + 3 + 16) * MIB + level.atlas_bytes, 2)
    assert level.rows.of("frame").column("device_memory_bytes") == [
        size * MIB for size in (32, 32, 48, 48, 32, 32)]


def test_a_range_of_frames_has_its_own_peak_and_rows(level):
    for frames in ("0-1", "5-"):
        assert peak(level.capture, "--frames", frames) == (
            32 * MIB, 11 * MIB + level.atlas_bytes, 1)
        assert len(memory_rows(level.capture, "--frames", frames)) == 7
    assert len(memory_rows(level.capture, "--frames", "3")) == 9


def test_the_largest_resources_come_first_and_equal_ones_share_a_row(level):
    largest = report(level.capture)["memory"]["largest"]
    assert [(row["name"], row["bytes"], row["made"]) for row in largest] == [
        ("=staging, \x1b", 16 * MIB, 1), ("terrain", 8 * MIB, 1), ("atlas", level.atlas_bytes, 1),
        (None, MIB, 3)]
    text = "\n".join(report_lines(level.capture))
    assert "(device) 48.0 MiB" in text and "terrain: buffer 8.00 MiB 1 vertex_buffer" in text
    assert "atlas: 512x256 R8G8B8A8_UNORM image, 4 layers, 3 levels" in text
    assert "\x1b" not in text


def test_the_table_describes_each_object(level):
    rows = memory_rows(level.capture)
    pool = rows.one(type="memory", name="pool")
    assert pool["bytes"] == 32 * MIB and "device_local" in pool["properties"]
    rows.one(type="buffer", name="terrain", bytes=8 * MIB, size=8 * MIB, memory=pool["id"],
             offset=0, heap=pool["heap"], usage="transfer_dst|vertex_buffer", format=None)
    rows.one(type="image", name="atlas", bytes=level.atlas_bytes, memory=pool["id"],
             offset=16 * MIB, format="R8G8B8A8_UNORM", extent="512x256", levels=3, layers=4,
             samples=1, usage="sampled|color_attachment", size=None)
    rows.one(name="never bound", size=64 * MIB, bytes=None, memory=None, heap=None)
    staging = rows.one(name="=staging, \x1b")
    assert pool["created_ns"] < staging["created_ns"] < staging["destroyed_ns"] < pool[
        "destroyed_ns"]


def test_csv_has_the_rows_of_jsonl(level):
    text = harness.tool("export", "--table", "memory", level.capture).stdout
    cells, rows = list(csv.DictReader(text.splitlines())), memory_rows(level.capture)
    assert list(cells[0]) == list(rows[0])
    assert [int(row["id"]) for row in cells] == rows.column("id")
    assert "'=staging, \\x1b" in [row["name"] for row in cells]


def test_aliases_occupy_their_bytes_once(vulkan):
    scene = Scene()
    pool = scene.allocate(16 * MIB)
    for offset, size in [(0, 4), (0, 4), (2, 4), (3, 1), (10, 2)]:
        scene.buffer(size * MIB, None, pool, offset * MIB)
    scene.image(256, 256, pool)
    scene.frames()
    assert peak(scene.run(vulkan).capture) == (16 * MIB, (6 + 2) * MIB, 1)


def test_memory_imported_from_the_host_is_apart(vulkan):
    scene = Scene("VK_EXT_external_memory_host")
    scene.buffer(2 * MIB)
    memory = scene.make("import_host", 8 * MIB)
    scene.do("bind_buffer", scene.make("buffer", 4 * MIB, STORAGE, 0, 1, name="lent"), memory, 0)
    scene.frames()
    run = scene.run(vulkan)
    assert peak(run.capture) == (2 * MIB, 2 * MIB, 1)
    assert report(run.capture)["memory"]["imported_peak_bytes"] == 8 * MIB
    assert run.rows.one("frame").device_memory_bytes == 2 * MIB
    assert sorted(memory_rows(run.capture).of(imported=1).column("bytes")) == [4 * MIB, 8 * MIB]


def test_memory_that_is_exported_and_imported_again_counts_once(vulkan):
    scene = Scene("VK_KHR_external_memory_fd")
    scene.do("share", 1, 2, 4 * MIB)
    scene.frames()
    scene.destroy(2)
    scene.frames()
    run = scene.run(vulkan)
    assert peak(run.capture) == (4 * MIB, 0, 1)
    assert run.rows.of("frame").column("device_memory_bytes") == [4 * MIB] * 2


def test_a_sparse_buffer_counts_only_with_the_memory_that_backs_it(vulkan):
    scene = Scene("sparse")
    buffer = scene.make("buffer", 256 * MIB, STORAGE, 1, name="virtual")
    for offset in (0, 64 * MIB):
        scene.do("bind_sparse", buffer, scene.allocate(2 * MIB), offset)
    scene.buffer(MIB)
    scene.frames()
    capture = scene.run(vulkan).capture
    assert peak(capture) == (5 * MIB, MIB, 3)
    assert report(capture)["memory"]["sparse_bytes"] == 4 * MIB
    memory_rows(capture).one(name="virtual", sparse=1, size=256 * MIB, bytes=None)
    assert "4.00 MiB" in notes(capture, "not_measured", "sparse_memory")[0]


def test_a_disjoint_image_has_the_bytes_of_all_its_planes(vulkan):
    nv12, disjoint = 1000156003, 0x200
    scene = Scene()
    image = scene.make("image", 512, 512, nv12, 1, 1, TRANSFER_DST, disjoint, name="video")
    scene.do("bind_planes", image, scene.allocate(MIB), scene.allocate(MIB))
    scene.frames()
    run = scene.run(vulkan)
    planes = sum(size for [size] in printed(run, "needs"))
    assert peak(run.capture) == (2 * MIB, planes, 2)
    memory_rows(run.capture).one(name="video", bytes=planes, format="G8_B8R8_2PLANE_420_UNORM")


def test_a_peak_between_two_submits_is_found(vulkan):
    scene = Scene()
    scene.allocate(MIB)
    scene.frames()
    scene.destroy(scene.allocate(8 * MIB))
    scene.frames()
    run = scene.run(vulkan)
    assert peak(run.capture) == (9 * MIB, 0, 2)
    assert run.rows.of("frame").column("device_memory_bytes") == [MIB] * 2


def test_a_late_capture_has_what_lives_in_its_frames_and_nothing_else(vulkan):
    scene = Scene()
    scene.buffer(2 * MIB, "old")
    gone = scene.buffer(8 * MIB, "gone")
    scene.frames(2)
    scene.destroy(gone, gone - 1)
    scene.frames(4)
    scene.buffer(MIB, "new")
    scene.frames(6)
    scene.buffer(8 * MIB, "too late")
    scene.frames()
    capture = scene.run(vulkan, {"frames": "5-8"}).capture
    assert peak(capture) == (3 * MIB, 3 * MIB, 2)
    assert sorted(memory_rows(capture).of(type="buffer").column("name")) == ["new", "old"]


def test_frames_that_a_budget_leaves_out_have_their_memory(vulkan):
    scene = Scene()
    for frame in range(60):
        scene.destroy(scene.allocate((frame + 1) * 64 * KIB))
        scene.frames()
    run = scene.run(vulkan, {"budget": "0.1%", "frame_end": "submit"})
    assert "not_sampled" in set.union(*run.rows.of("frame").column("flags"))
    assert sorted(memory_rows(run.capture).column("bytes")) == [
        (frame + 1) * 64 * KIB for frame in range(60)]
    assert peak(run.capture)[0] == 60 * 64 * KIB


@pytest.mark.threaded
def test_threads_lose_nothing_before_or_after_the_first_submit(vulkan):
    scene = Scene()
    for _ in range(2):
        scene.do("churn", 4, 200, 64 * KIB)
        scene.frames()
    run = scene.run(vulkan)
    rows = memory_rows(run.capture)
    buffers = rows.of(type="buffer", name="churn", bytes=64 * KIB)
    assert sorted(buffers.column("memory")) == sorted(rows.of(type="memory").column("id"))
    assert len(buffers) == 2 * 4 * 200 and None not in rows.column("destroyed_ns")
    assert peak(run.capture)[0] in [count * 64 * KIB for count in (1, 2, 3, 4)]
    assert run.rows.of("frame").column("device_memory_bytes") == [0, 0]


def test_what_the_layer_forgets_before_the_first_submit_is_counted(vulkan):
    scene = Scene()
    scene.buffer(MIB, "kept")
    scene.do("churn", 1, 5000, 64 * KIB)
    scene.frames(2)
    capture = scene.run(vulkan, validation=False).capture
    [note] = notes(capture, "not_measured", "memory_limit")
    rows = memory_rows(capture)
    assert f"no room for {2 + 2 * 5000 - len(rows):,} of" in note
    assert rows.one(name="kept")["bytes"] == MIB


def test_a_program_that_exits_with_live_memory_has_it_in_the_capture(vulkan):
    scene = Scene()
    scene.frames()
    scene.buffer(MIB, "left")
    scene.do("quit")
    run = scene.run(vulkan, env={"ASAN_OPTIONS": "detect_leaks=0"})
    memory_rows(run.capture).one(name="left", bytes=MIB, destroyed_ns=None)


def test_device_memory_bytes_can_be_gated(vulkan, tmp_path):
    """The gate is on the most in any frame. One frame has 11 MiB in place of 10."""
    def capture(extra):
        scene = Scene()
        scene.buffer(9 * MIB)
        scene.frames(5)
        spike = scene.allocate(extra)
        scene.frames()
        scene.destroy(spike)
        scene.frames(5)
        return scene.run(vulkan).capture

    base, new = capture(MIB), capture(2 * MIB)
    harness.tool("baseline", base, "-o", tmp_path / "base.json")
    for source in (base, tmp_path / "base.json"):
        for per in ("frame", "run"):
            for limit, status in [("9%", 1), ("11%", 0), ("1023KiB", 1), ("1MiB", 0)]:
                harness.tool("diff", source, new, "--per", per, "--fail-above",
                             f"device_memory_bytes={limit}", status=status)


def test_a_baseline_keeps_the_peak_of_its_start_up(vulkan, tmp_path):
    """Each of 4 frames of loading does more work than a steady one, and allocates."""
    def capture(step):
        scene = Scene()
        for _ in range(4):
            scene.allocate(step)
            scene.do("frame", 1)
        scene.destroy(2, 3, 4)
        scene.frames(30)
        return scene.run(vulkan).capture

    base, baseline = capture(MIB), tmp_path / "base.json"
    harness.tool("baseline", base, "-o", baseline)
    assert json.loads(baseline.read_text())["startup"]["frames"] == 4
    harness.tool("diff", baseline, base, "--fail-above", "device_memory_bytes=0")
    done = harness.tool("diff", baseline, capture(2 * MIB), "--fail-above",
                        "device_memory_bytes=3MiB", status=1)
    assert "from 4.00 MiB to 8.00 MiB" in " ".join(done.stdout.split())


def test_a_capture_from_before_memory_says_so():
    capture = harness.SOURCE / "tests/captures/version2/layer.tally"
    assert "memory" not in report(capture)
    done = harness.tool("export", "--table", "memory", capture, status=2)
    assert "does not follow memory" in done.stderr
