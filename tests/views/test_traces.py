"""`export --format chrome` and `perfetto`, as DevTools' engine and protoc read them."""

import os
import random

import pytest

import harness
from captures.tally import Capture
from trace_readers import READERS, walk
from view_scenes import NAMES, game_frame, write_names

GRAPHICS = "Queue 0: graphics"


@pytest.fixture(params=READERS)
def export(request, tmp_path):
    def read(capture, *options):
        path = tmp_path / "trace"
        done = harness.tool("export", "--format", request.param, "-o", path, *options, capture)
        return {**READERS[request.param](path), "stderr": done.stderr}
    return read


def outline(slices):
    return [(s["name"], s["begin"], s["end"], *outline(s["children"])) for s in slices]


def links(trace):
    return sorted([(end["name"], end["begin"]) for end in link] for link in trace["links"])


def test_two_queues_have_their_tracks_links_and_counters(export, tmp_path):
    with Capture(tmp_path / "a.tally", queues=["graphics", ""], counters="time,statistics,overdraw",
                 hardware={"heat": "signed"}) as capture:
        for start in (1000, 11000):
            capture.wait(cpu_ns=100)
            with capture.call(at=start):
                with capture.scope("command_buffer", "scene"), capture.render_pass(10, 10, "main"):
                    capture.draw(501, pipeline="sun", ia_vertices=30, fs_invocations=250)
                with capture.scope("command_buffer", "post"):
                    capture.segment(200, missing=["ia_vertices"] * (start > 1000),
                                    flags="program_query" * (start > 1000))
            with capture.submit("physics", queue=1, at=start + 300):
                capture.dispatch(600, cs_invocations=2**40)
            capture.present(wait_ns=9870, meet=False)
    trace = export(capture.path)

    assert trace["title"] == "scene on Test GPU"
    assert set(trace["tracks"]) == {"CPU calls", "GPU frames", GRAPHICS, "Queue 1"}
    assert outline(trace["tracks"][GRAPHICS][:2]) == [
        ("scene", 1000, 1501, ("main", 1000, 1501, ("sun", 1000, 1501))),
        ("post", 1501, 1701),
    ]
    assert outline(trace["tracks"]["GPU frames"]) == [
        ("frame 0", 1000, 1900), ("frame 1", 11000, 11900)]
    assert outline(trace["tracks"]["CPU calls"][:3]) == [
        ("submit", 100, 110), ("submit", 110, 120), ("present", 9990, 10000)]
    assert links(trace) == sorted([
        [("submit", 100), ("scene", 1000)], [("submit", 100), ("post", 1501)],
        [("submit", 110), ("physics", 1300)], [("frame 0", 1000), ("present", 9990)],
        [("submit", 10100), ("scene", 11000)], [("submit", 10100), ("post", 11501)],
        [("submit", 10110), ("physics", 11300)], [("frame 1", 11000), ("present", 19990)],
    ])

    draw = list(walk(trace["tracks"][GRAPHICS]))[2]["args"]
    wanted = {"kind": "draw", "frame": 0, "path": "scene/main/vkCmdDraw", "pipeline": "sun",
              "gpu_time_ns": 501, "ia_vertices": 30, "cs_invocations": 0, "overdraw": 2.5}
    assert wanted.items() <= draw.items()
    unmeasured = trace["tracks"][GRAPHICS][3]["args"]
    assert "ia_vertices" not in unmeasured and unmeasured["flags"] == "program_query"

    assert trace["counters"]["gpu_time_ns"] == [(1000, 900), (11000, 900)]
    assert trace["counters"]["cs_invocations"] == [(1000, 2**40), (11000, 2**40)]
    assert trace["counters"]["ia_vertices"] == [(1000, 30)]


def test_signed_and_floating_counters_keep_their_values(export, tmp_path):
    with Capture(tmp_path / "a.tally", counters="time,hardware",
                 hardware={"drift": "signed", "load": "float"}) as capture:
        with capture.submit(at=50):
            capture.draw(drift=2**64 - 7, load=0.125)
    trace = export(capture.path)
    args = trace["tracks"][GRAPHICS][0]["args"]
    assert (args["hw_drift"], args["hw_load"]) == (-7, 0.125)
    assert trace["counters"]["hw_drift"] == [(50, -7)]
    assert trace["counters"]["hw_load"] == [(50, 0.125)]


@pytest.mark.parametrize("value", ["inf", "nan"])
def test_a_value_from_the_driver_that_is_not_finite_is_absent(export, tmp_path, value):
    with Capture(tmp_path / "a.tally", counters="time,hardware",
                 hardware={"load": "float"}) as capture:
        with capture.submit():
            capture.draw(load=float(value))
    assert "hw_load" not in export(capture.path)["tracks"][GRAPHICS][0]["args"]


def test_overlapping_scopes_get_separate_lanes(export, tmp_path):
    with Capture(tmp_path / "a.tally") as capture:
        for name, start, length in [("first", 1000, 1000), ("across", 1500, 1000),
                                    ("within", 1600, 100), ("after", 2000, 100)]:
            with capture.submit(name, at=start):
                capture.draw(length)
    tracks = export(capture.path)["tracks"]
    assert outline(tracks[GRAPHICS]) == [("first", 1000, 2000, ("vkCmdDraw", 1000, 2000)),
                                         ("after", 2000, 2100, ("vkCmdDraw", 2000, 2100))]
    assert outline(tracks[GRAPHICS + ", lane 2"]) == [
        ("across", 1500, 2500, ("vkCmdDraw", 1500, 2500))]
    assert outline(tracks[GRAPHICS + ", lane 3"]) == [
        ("within", 1600, 1700, ("vkCmdDraw", 1600, 1700))]


def test_no_slice_is_lost_or_moved_among_shared_edges_and_overlaps(export, tmp_path):
    """Viewers add times as doubles, and drop a child whose end rounds past its parent's."""
    rng = random.Random(1)
    wanted, now = [], 0

    def fill(capture, depth):
        nonlocal now
        for _ in range(rng.randint(1, 3)):
            name, begin = f"label {rng.getrandbits(48)}", now
            with capture.label(name):
                if depth > 0:
                    fill(capture, depth - 1)
                else:
                    now += (length := rng.choice([0, 1, rng.randint(2, 10**6)]))
                    capture.segment(length)
            wanted.append((name, begin, now))

    with Capture(tmp_path / "a.tally", counters="time") as capture:
        for frame in range(40):
            now = max(7, now + rng.randint(-10**6, 10**6) + (frame == 20) * 10**13)
            with capture.submit(at=now):
                fill(capture, 3)
    slices = [item for name, roots in export(capture.path)["tracks"].items()
              for item in walk(roots) if name.startswith(GRAPHICS)]
    labels = [(s["name"], s["begin"], s["end"]) for s in slices if s["name"] != "commands"]
    assert sorted(labels) == sorted(wanted)
    for item in slices:
        children = [child for child in item["children"] if child["end"] > child["begin"]]
        assert all(child["args"]["path"].startswith(item["args"]["path"]) for child in children)


def test_a_frame_that_is_read_in_parts_keeps_its_nesting_and_links(export, tmp_path):
    with Capture(tmp_path / "a.tally", counters="time") as capture:
        with capture.call(at=1000):
            for name in ("first", "second"):
                with capture.scope("command_buffer", name), capture.repeat(9000):
                    capture.draw(10)
    trace = export(capture.path)
    assert set(trace["tracks"]) == {"CPU calls", "GPU frames", GRAPHICS}
    assert [len(root["children"]) for root in trace["tracks"][GRAPHICS]] == [9000, 9000]
    assert links(trace) == [[("submit", 0), ("first", 1000)], [("submit", 0), ("second", 91000)]]


def test_an_untimed_scope_is_counted_and_its_children_are_kept(export, tmp_path):
    with Capture(tmp_path / "a.tally") as capture:
        with capture.submit(at=100), capture.label("blind", time="absent", flags="suspended"):
            capture.draw(50)
    trace = export(capture.path)
    assert outline(trace["tracks"][GRAPHICS]) == [("commands", 100, 150, ("vkCmdDraw", 100, 150))]
    assert "scopes without times are not in the trace (1)" in trace["stderr"]


def test_names_survive_escaping(export, tmp_path):
    tracks = export(write_names(tmp_path / "a.tally"))["tracks"]
    labels = tracks["Queue 0: </script><b>\x1b[31m"][0]["children"]
    assert [label["name"] for label in labels] == list(NAMES.values())
    assert [label["children"][0]["args"]["pipeline"] for label in labels] == list(NAMES.values())


def test_a_range_of_frames_is_exported_from_a_truncated_capture(export, tmp_path):
    capture = Capture(tmp_path / "a.tally")
    with capture.repeat(5):
        game_frame(capture)
    capture.flush()
    capture.die()
    trace = export(capture.path, "--frames", "3-")
    assert [frame["name"] for frame in trace["tracks"]["GPU frames"]] == ["frame 3", "frame 4"]
    assert "cut short" in trace["stderr"]


def test_a_capture_without_frames_gives_an_empty_trace(export, tmp_path):
    Capture(tmp_path / "a.tally").close()
    trace = export(tmp_path / "a.tally")
    assert trace["tracks"] == {} and "no frames" in trace["stderr"]


@pytest.mark.parametrize("name", READERS)
def test_a_full_disk_is_an_error(name, tmp_path):
    with open("/dev/full", "wb") as full:
        done = harness.tool("export", "--format", name, write_names(tmp_path / "a.tally"),
                            stdout=full, status=2)
    assert "No space left" in done.stderr


def test_protobuf_is_not_written_to_a_terminal(tmp_path):
    ends = os.openpty()
    done = harness.tool("export", "--format", "perfetto", write_names(tmp_path / "a.tally"),
                        stdout=ends[1], status=2)
    for end in ends:
        os.close(end)
    assert "-o FILE" in done.stderr


def test_each_thread_has_a_track_of_its_calls(export, tmp_path):
    with Capture(tmp_path / "a.tally", calls=True) as capture:
        capture.name_thread(1, "render")
        capture.vk("vkAllocateMemory", 1000, bytes=2**33)
        capture.vk("vkGetFenceStatus", 1500, calls=7, busy_ns=70)
        capture.vk("vkCreateComputePipelines", 2000, thread=22, past=True, created=2)
        with capture.submit(meet=False):
            capture.draw(1)
        capture.present(meet=False)
        capture.vk("vkDeviceWaitIdle", 300)
    tracks = export(capture.path)["tracks"]
    assert {name: outline(slices) for name, slices in tracks.items() if "Thread" in name} == {
        "Thread 1: render": [("vkAllocateMemory", 0, 1000), ("vkDeviceWaitIdle", 2520, 2820)],
        "Thread 1: render, short calls": [("vkGetFenceStatus", 1000, 2500)],
        "Thread 22": [("vkCreateComputePipelines", 500, 2500)],
    }
    assert tracks["Thread 1: render"][0]["args"] == {
        "frame": 0, "calls": 1, "busy_ns": 1000, "result": "VK_SUCCESS", "bytes": 2**33}
    assert tracks["Thread 1: render, short calls"][0]["args"]["calls"] == 7
