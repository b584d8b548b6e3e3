"""Captures whose statistics are known by arithmetic, and helpers that parse the tool's output."""

import json
import re

from captures.tally import NOTE, Capture
from harness import tool

MS = 1_000_000
FORWARD = "commands/main/forward"


def game_frame(capture, terrain_ns=6000, terrain_fragments=8192, bloom=False):
    """10 us in all: 1 for shadows, 6 and 1 for two draws on 64x64 pixels, 2 for a dispatch."""
    with capture.submit():
        with capture.label("shadows"), capture.render_pass(32, 32, "depth"):
            capture.draw(1000, pipeline="depth only", ia_vertices=300)
        with capture.label("main"), capture.render_pass(64, 64, "forward"):
            capture.draw(terrain_ns, pipeline="terrain", ia_vertices=600,
                         fs_invocations=terrain_fragments)
            capture.draw(1000, pipeline="sky", ia_vertices=30, fs_invocations=2048)
        with capture.label("post"):
            capture.dispatch(2000, pipeline="blur", cs_invocations=4096)
        if bloom:
            with capture.label("bloom"):
                capture.dispatch(500, pipeline="glow", cs_invocations=1024)
    capture.present()


def game(path, frames=10, capture=None, **changes):
    with Capture(path, **(capture or {})) as writer, writer.repeat(frames):
        game_frame(writer, **changes)
    return path


def timed(path, times, **options):
    """One draw in each frame, which takes the next of these times."""
    with Capture(path, **options) as capture:
        for time in times:
            with capture.submit():
                capture.draw(round(time), pipeline="scene", fs_invocations=100)
            capture.present()
    return path


def shared_draws(path, frames, phase=0, passes=4, extra=0):
    """A capture with draw_share 1/4: each frame samples the draws of one render pass. Render pass N
    has two draws of (N + 1) us and 100 fragments each; `extra` adds draws to render pass 0."""
    with Capture(path, draw_share=0.25) as capture:
        for frame in range(frames):
            with capture.submit():
                for index in range(passes):
                    count, time = 2 + (extra if index == 0 else 0), 1000 * (index + 1)
                    with capture.render_pass(name=f"pass {index}"):
                        if (frame + phase) % passes != index:
                            capture.segment(count * time, draws=count, fs_invocations=count * 100)
                            continue
                        for _ in range(count):
                            capture.draw(time, pipeline="opaque", fs_invocations=100)
            capture.present()
    return path


def rotating(path, draws_of_frame, frames=8):
    """Two counter passes: even frames count 30 vertices for each draw, odd ones 500 fragments."""
    def work(frame, draws):
        values = [{"ia_vertices": 30 * draws}, {"fs_invocations": 500 * draws}][frame % 2]
        capture.segment(1000, draws=draws, flags="other_pass", **values,
                        missing=["fs_invocations", "ia_vertices"][frame % 2])

    with Capture(path, detail="pass", passes=2, counters="time,ia_vertices,fs_invocations",
                 define="each=fs_invocations/ia_vertices") as capture:
        for frame in range(frames):
            with capture.submit():
                with capture.render_pass(name="main"):
                    work(frame, draws_of_frame(frame))
                with capture.render_pass(name="ui"):
                    work(frame, 1)
            capture.present()
    return path


def budgeted(path, sampled=lambda number: number % 4 == 3, fragments=lambda number: 100, frames=200,
             time=lambda number: MS, wait=lambda number: 0, budget=0.02, queries=(), **cost):
    """One draw in each frame. By default the budget samples every fourth."""
    with Capture(path, budget=budget) as capture:
        for number in range(frames):
            skip = "not_sampled" if budget and not sampled(number) else ""
            with capture.submit(skip=skip, cpu_ns=0, queries=queries), capture.label("main"):
                capture.draw(time(number), pipeline="scene", fs_invocations=fragments(number))
            capture.present(wait(number), skip=skip, cpu_ns=0)
            if number % 25 == 24 or number == frames - 1:
                with capture.call(NOTE, cpu_ns=0):  # which carries the lengths so far
                    pass
        if cost:
            capture.cost(**cost)
    return path


class Summary(dict):
    """The JSON report. summary.path("a/b") and summary.pipeline("p") are its entries."""

    def __init__(self, capture, *options):
        super().__init__(json.loads(tool("report", "--format", "json", *options, capture).stdout))

    def path(self, path):
        [entry] = [entry for entry in self["paths"] if entry["path"] == path]
        return entry

    def pipeline(self, name):
        [entry] = [entry for entry in self["pipelines"] if entry["name"] == name]
        return entry

    def remarks(self, topic):
        return [item for item in self["findings"] + self["not_measured"] if item["topic"] == topic]


def table(text, title):
    """The rows under the heading that begins with `title`, as lists of cells without bars."""
    block = re.search(rf"^{title}  .*?(?=\n\n|\Z)", text, re.MULTILINE | re.DOTALL)[0]
    rows = [re.split(r"\s{2,}", line.strip()) for line in block.splitlines()]
    return [[cell for cell in row if cell.strip("#")] for row in rows]


def rows_of(capture, *options, title="path"):
    """A table of the text report: for each row's name, its cells by heading."""
    headings, *rows = table(tool("report", *options, capture).stdout, title)
    return {row[0]: dict(zip(headings[1:], row[1:])) for row in rows}


def diff(base, new, *options, status=0):
    return json.loads(tool("diff", "--format", "json", *options, base, new, status=status).stdout)


def gate(base, new, text, *options):
    """The exit status of one gate, and its explanation."""
    done = tool("diff", "--format", "json", "--fail-above", text, *options, base, new, status=None)
    [result] = json.loads(done.stdout)["gates"]
    assert done.returncode == ["passed", "failed", "undecided"].index(result["result"])
    return done.returncode, result["text"]


def with_uploads(path, outside_ms=8, gpu_ms=2, wait_ms=2, uploads=lambda frame: True, **options):
    """40 frames that work outside Vulkan, upload on a queue without timestamps, draw and wait."""
    untimed = {"time": "absent", "flags": "no_timestamps"}
    with Capture(path, calls=True, queues=("graphics", "transfer"), **options) as capture:
        for frame in range(40):
            capture.wait(cpu_ns=outside_ms * MS)
            if uploads(frame):
                with capture.call(queue=1, cpu_ns=0):
                    with capture.scope("command_buffer", "uploads", **untimed):
                        capture.segment()
            with capture.submit(cpu_ns=0), capture.label("scene"):
                capture.draw(gpu_ms * MS, ia_vertices=30)
            capture.vk("vkWaitForFences", wait_ms * MS)
            capture.present(cpu_ns=0)
    return path
