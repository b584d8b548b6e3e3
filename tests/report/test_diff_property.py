"""Pairs of generated runs that differ in what is incidental. The same work never fails a gate, a
planted regression never passes one, and at least 90% of the pairs are decided."""

import contextlib
import dataclasses
import json
import os
import random

import pytest

from captures.tally import Capture
from diff_scenes import stored, upload
from harness import tool

GATES = ["--fail-above=ia_vertices=0", "--fail-above=ia_vertices=0@*", "--fail-above=work=0",
         "--define=work=ia_vertices+fs_invocations"]
FRAMES_MIN, FRAMES_MAX = 24, 60
PAIRS = int(os.environ.get("TEST_DIFF_PAIRS", 1000))


@dataclasses.dataclass(frozen=True)
class Pass:
    name: str  # may hold {level} and {address}, or be empty
    pipeline: str
    draws: int
    vertices: int
    period: int = 1
    calls: int = 1
    late_draws: int = 0  # more of them from frame 10 on


@dataclasses.dataclass(frozen=True)
class Program:
    passes: tuple
    frame_end: str  # "present", "label" or "submit"
    numbers_frames: bool
    bakes: bool
    sway: tuple  # vertices that an animated scene adds in each frame
    detail: str


def random_program(rng):
    names = ["shadow (L{level})", "shadow (L{level})", "chunk 0x{address:012x}", "post", "main", "",
             "ui"]
    passes = tuple(Pass(name, f"pipeline {rng.randrange(4)}", rng.randint(1, 3),
                        3 * rng.randint(1, 500), rng.choice([1, 1, 1, 2, 3, 4, 5]) if index else 1)
                   for index, name in enumerate(rng.sample(names, rng.randint(1, 4))))
    sway = rng.choice([0, 0, 0, 0, 30])
    return Program(passes, rng.choice(["present"] * 14 + ["label"] * 5 + ["submit"]),
                   rng.random() < 0.4, rng.random() < 0.4,
                   tuple(rng.randint(0, sway) for _ in range(FRAMES_MAX)),
                   rng.choice(["pass", "draw"]))


def plant_regression(program, rng):
    passes = list(program.passes)
    index = rng.randrange(len(passes))
    old = passes[index]
    faults = [{"draws": old.draws + 1}, {"vertices": old.vertices + 3}, {"calls": 2},
              {"late_draws": 1}, None] + [{"period": old.period - 1}] * (old.period > 1)
    fault = rng.choice(faults)
    if fault:
        passes[index] = dataclasses.replace(old, **fault)
    else:
        passes.insert(index, Pass(rng.choice(["bloom", "shadow (L{level})"]), "new pipeline", 1, 3))
    return dataclasses.replace(program, passes=tuple(passes))


class Run:
    """Writes one run of a program, and chooses all that is incidental to it."""

    def __init__(self, program, rng, capture):
        self.program, self.rng, self.capture = program, rng, capture
        self.first_number, self.first_level = rng.randrange(5000), rng.randrange(3)
        self.addresses = [rng.getrandbits(47) for _ in program.passes]
        self.split_chance, self.upload_chance = rng.choice([0, 0, 0.3, 1]), rng.choice([0, 0, 0.3])
        self.tool_window_period = rng.choice([0, 0, 1, 3])
        self.varies_area = rng.random() < 0.3
        self.call = contextlib.ExitStack()

    def record(self):
        """Starts a new command buffer, in the same submit or in the next."""
        self.call.close()
        self.call.enter_context(self.capture.submit())

    def maybe_split(self):
        if self.rng.random() >= self.split_chance:
            return
        if self.rng.random() < 0.5:
            self.record()
        else:
            self.capture.end("command_buffer")
            self.capture.begin("command_buffer", "commands")

    def render_pass(self, item, count, vertices):
        size = [self.rng.randint(8, 64) if self.varies_area else 64 for _ in range(2)]
        with self.capture.render_pass(*size):
            if self.program.detail == "pass":
                self.capture.segment(draws=count, ia_vertices=count * vertices,
                                     fs_invocations=count * 16)
            for _ in range(count * (self.program.detail == "draw")):
                self.capture.draw(pipeline=item.pipeline, ia_vertices=vertices, fs_invocations=16)

    def labelled(self, name):
        return self.capture.label(name) if name else contextlib.nullcontext()

    def work(self, number):
        if number == 0 and self.program.bakes:
            with self.labelled("bake"):
                self.render_pass(self.program.passes[0], 5, 3000)
        for index, item in enumerate(self.program.passes):
            name = item.name.format(level=self.first_level + index, address=self.addresses[index])
            for _ in range(item.calls * (number % item.period == 0)):
                with self.labelled(name):
                    self.maybe_split()
                    self.render_pass(item, item.draws + item.late_draws * (number >= 10),
                                     item.vertices + self.program.sway[number])

    def frame(self, number):
        program, capture = self.program, self.capture
        self.record()
        if self.rng.random() < self.upload_chance:
            upload(capture, program.detail)
            self.record()
        has_label = program.numbers_frames or program.frame_end == "label"
        with self.labelled(f"Frame {self.first_number + number}" if has_label else ""):
            self.work(number)
        self.call.close()
        if program.frame_end == "present":
            capture.present()
            if self.tool_window_period and number % self.tool_window_period == 0:
                capture.present(window=2)


def write_run(path, program, frames, rng):
    frame_end = "label:Frame *" if program.frame_end == "label" else "auto"
    with Capture(path, detail=program.detail, frame_end=frame_end) as capture:
        run = Run(program, rng, capture)
        for number in range(frames):
            run.frame(number)
        if rng.random() < 0.3:
            with capture.submit():
                upload(capture, program.detail)
    return path


def judge_pair(folder, seed):
    """Returns whether a regression was planted, and the result of each gate."""
    rng = random.Random(seed)
    program, is_planted = random_program(rng), seed % 2 == 1
    lengths = [rng.randint(FRAMES_MIN, FRAMES_MAX) for _ in range(4)]
    base = stored(write_run(folder / "a.tally", program, lengths[0], rng), rng.choice([0, 0, 2]))
    changed = plant_regression(program, rng) if is_planted else program
    new = write_run(folder / "b.tally", changed, rng.choice(lengths), rng)
    gates = json.loads(tool("diff", "-f", "json", *GATES, base, new, status=None).stdout)["gates"]
    return is_planted, gates


@pytest.mark.once
def test_no_gate_is_wrong_and_most_are_decided(tmp_path):
    decided, wrong = 0, []
    for seed in range(PAIRS):
        is_planted, gates = judge_pair(tmp_path, seed)
        wrong += [(seed, gate["gate"], gate["text"]) for gate in gates
                  if gate["result"] == ("passed" if is_planted else "failed")]
        decided += all(gate["result"] != "undecided" for gate in gates)
    assert wrong == []
    assert decided >= 0.9 * PAIRS
