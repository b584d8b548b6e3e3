"""`export --table calls` of captures that are written from a description."""

import harness
from calls.call_rows import read_calls
from captures.tally import Capture

HEADER = ("frame,thread,thread_name,call,class,start_ns,end_ns,calls,busy_ns,result,bytes,created,"
          "cache_hits,feedback_ns,pipeline,extent,present_mode")


def write_two_frames(path):
    with Capture(path, calls=True) as capture:
        capture.name_thread(1, "main, \x1b")
        capture.object("swapchain", 900, extent=[1280, 720, 1], present_mode=[1])
        water = capture.pipeline("water", 7)
        capture.vk("vkCreateGraphicsPipelines", 5000, thread=2, object_id=water.object_id,
                   created=3, with_feedback=3, cache_hits=1, feedback_ns=4000)
        with capture.submit(meet=False):
            capture.draw(1)
        capture.present(meet=False)
        capture.vk("vkAcquireNextImageKHR", 1000, object_id=900)
        capture.vk("vkGetFenceStatus", 2000, calls=40, busy_ns=300)
        capture.vk("vkCreateComputePipelines", 100, created=2, with_feedback=1, cache_hits=1)
        with capture.submit(meet=False):
            capture.draw(1)
        capture.present(meet=False)
        capture.vk("vkFreeMemory", 70, bytes=4096)
    return path


def test_each_call_has_its_frame_and_only_the_values_that_are_known(tmp_path):
    done = harness.tool("export", "--table", "calls", write_two_frames(tmp_path / "a.tally"))
    main = '1,"main, \\x1b"'
    assert done.stdout.splitlines() == [
        HEADER,
        "0,2,,vkCreateGraphicsPipelines,compile,0,5000,1,5000,VK_SUCCESS,,3,1,4000,water,,",
        f"1,{main},vkAcquireNextImageKHR,wait_display,5020,6020,1,1000,VK_SUCCESS,,,,,,1280x720,"
        "mailbox",
        f"1,{main},vkGetFenceStatus,wait_gpu,6020,8020,40,300,VK_SUCCESS,,,,,,,",
        f"1,{main},vkCreateComputePipelines,compile,8020,8120,1,100,VK_SUCCESS,,2,,,,,",
        f",{main},vkFreeMemory,memory,8140,8210,1,70,VK_SUCCESS,4096,,,,,,",
    ]
    assert done.stderr == ""


def test_jsonl_has_the_same_columns_and_a_range_has_only_its_frames(tmp_path):
    capture = write_two_frames(tmp_path / "a.tally")
    rows = read_calls(capture, "--frames", "1-")
    assert rows.column("call") == ["vkAcquireNextImageKHR", "vkGetFenceStatus",
                                   "vkCreateComputePipelines"]
    assert ",".join(rows[0]) == HEADER and rows[0]["bytes"] is None
    assert read_calls(capture, "--frame-end", "submit").column("frame") == [0, 1, 1, 1, None]


def test_a_capture_from_before_calls_says_so():
    done = harness.tool("export", "--table", "calls",
                        harness.SOURCE / "tests/captures/version2/layer.tally")
    assert done.stdout.splitlines() == [HEADER] and "did not record calls" in done.stderr


def test_options_that_do_not_apply_are_refused(tmp_path):
    capture = write_two_frames(tmp_path / "a.tally")
    for options, words in [(["-f", "chrome"], "csv or jsonl"), (["--define", "a=1"], "only to")]:
        assert words in harness.tool("export", "--table", "calls", *options, capture,
                                     status=2).stderr
