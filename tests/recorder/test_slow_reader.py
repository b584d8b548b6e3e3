"""A pipe as the output. With `labels 200`, a frame takes a little over 200,000 bytes."""

import os
import time

import pytest

from harness import Rows, read_rows, tool
from recorder.long_runs import await_hold, checked_frames, go_on, start, whole_frames

MIB = 1 << 20
FRAME_BYTES = 200_000
BACKLOG = 32 * MIB
TOO_SLOW = "the pipe's reader is too slow, so the rest is dropped"

pytestmark = pytest.mark.once


class Piped:
    """A program that writes to a pipe, and the pipe's reader."""

    def __init__(self, vulkan, display, name, steps, **settings):
        pipe = vulkan.scratch / name
        os.mkfifo(pipe)
        self.reader = open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0)
        self.capture = vulkan.scratch / f"{name}.tally"
        self.taken = b""
        self.run = start(vulkan, display, f"play labels 200 {steps}", {"output": pipe, **settings})

    def take(self, size):
        self.taken += self.reader.read(size) or b""

    def take_the_rest(self):
        os.set_blocking(self.reader.fileno(), True)
        with self.reader:
            self.capture.write_bytes(self.taken + self.reader.readall())

    @property
    def warnings(self):
        return [line for line in self.run.messages if "writing" not in line]


def test_a_program_ends_without_a_reader_that_takes_2_kb_a_second(vulkan, display):
    """To read 4 MB would take half an hour. The three programs wait at the same time."""
    cases = [Piped(vulkan, display, "destroy", "frames 20 10"),
             Piped(vulkan, display, "exit", "frames 20 10 exit"),
             Piped(vulkan, display, "save", "frames 20 10", keep="1s")]
    deadline = time.monotonic() + 60
    while any(case.run.process.poll() is None for case in cases):
        assert time.monotonic() < deadline
        time.sleep(0.1)
        for case in cases:
            case.take(200)

    for case in cases:
        case.run.wait()
        case.take_the_rest()
        [line] = case.warnings
        assert line.endswith(TOO_SLOW)
        assert "the capture is cut short" in tool("export", case.capture).stderr
        rows = read_rows(case.capture)
        last = rows.of("frame")[-1]
        is_whole = "incomplete" not in last.flags
        frames = checked_frames(Rows(row for row in rows if is_whole or row.frame < last.frame))
        assert frames[0] == 0 and len(frames) < 20
        assert is_whole or last.cs_invocations is None


def test_a_full_backlog_ends_the_capture_and_a_late_reader_gets_all_of_that(vulkan, display):
    case = Piped(vulkan, display, "pipe", "frames 200 10 hold")
    await_hold(case.run)
    deadline = time.monotonic() + 60
    while not case.warnings:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    case.take_the_rest()
    go_on(case.run).wait()

    [line] = case.warnings
    assert line.endswith("the pipe's reader has fallen too far behind")
    assert BACKLOG - MIB < case.capture.stat().st_size <= BACKLOG + MIB
    assert "ends where the reader of its pipe fell behind" in tool("export", case.capture).stderr
    assert len(checked_frames(read_rows(case.capture))) >= BACKLOG // FRAME_BYTES - 10


@pytest.mark.parametrize("settings", [{}, {"keep": "1s"}], ids=["capture", "save"])
def test_a_reader_that_catches_up_loses_nothing(vulkan, display, settings):
    case = Piped(vulkan, display, "pipe", "frames 20 10 hold", **settings)
    go_on(await_hold(case.run))
    while not case.taken:
        assert case.run.process.poll() is None
        time.sleep(0.01)
        case.take(1)
    case.take_the_rest()
    case.run.wait()
    assert whole_frames(case.capture) == range(20) and not case.warnings
