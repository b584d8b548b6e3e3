"""Writes scenes for player.c, and reads what the tool says of their memory.

Buffers have sizes and offsets in steps of 64 KiB, for which every driver needs just those bytes.
"""

import json

import harness
from apps.support import run_program

PLAYER = harness.BUILD / "tests/memory/memory-player"
KIB, MIB = 1 << 10, 1 << 20
TRANSFER_DST, STORAGE, VERTEX = 0x2, 0x20, 0x80
SAMPLED, COLOR_ATTACHMENT = 0x4, 0x10
RGBA8 = 37
# The shim's device with a heap of device memory and one of host memory.
TWO_HEAPS = {"shim": True,
             "env": {"SHIM_FAMILIES": "graphics", "SHIM_TRAITS": "two-heaps,discrete"}}


class Scene:
    def __init__(self, *needs):
        self.command = [PLAYER, *needs]
        self.lines = []
        self.slots = 0

    def do(self, *words):
        self.lines.append(" ".join(map(str, words)) + "\n")

    def make(self, command, *numbers, name=None):
        """Returns the new object's slot."""
        self.slots += 1
        self.do(command, self.slots, *numbers)
        if name:
            self.do("name", self.slots, name)
        return self.slots

    def allocate(self, size, name=None, host=False):
        return self.make("allocate", size, int(host), name=name)

    def buffer(self, size, name=None, memory=None, offset=0, usage=STORAGE):
        """Without `memory` it gets an allocation of its own, in the slot before its own."""
        memory = memory or self.allocate(size)
        buffer = self.make("buffer", size, usage, name=name)
        self.do("bind_buffer", buffer, memory, offset, buffer % 2)
        return buffer

    def image(self, width, height, memory, offset=0, name=None, levels=1, layers=1, usage=SAMPLED):
        image = self.make("image", width, height, RGBA8, levels, layers, usage, name=name)
        self.do("bind_image", image, memory, offset)
        return image

    def destroy(self, *slots):
        for slot in slots:
            self.do("destroy", slot)

    def frames(self, count=1):
        self.lines += ["frame\n"] * count

    def take_text(self):
        text, self.lines = "".join(self.lines), []
        return text

    def run(self, vulkan, settings=None, **options):
        return run_program(vulkan, self.command, settings, self.take_text(), **options)


def printed(run, word):
    """The numbers of each line that the player began with this word."""
    return [[int(number) for number in line.split()[1:]]
            for line in run.stdout.splitlines() if line.startswith(word + " ")]


def report(capture, *options):
    return json.loads(harness.tool("report", "--format", "json", *options, capture).stdout)


def report_lines(capture, *options):
    """The text report, with single spaces between its cells."""
    text = harness.tool("report", *options, capture).stdout
    return [" ".join(line.split()) for line in text.splitlines()]


def memory_rows(capture, *options):
    output = harness.tool("export", "--table", "memory", "-f", "jsonl", *options, capture).stdout
    return harness.Rows(json.loads(line) for line in output.splitlines())


def notes(capture, section, topic):
    return [note["text"] for note in report(capture)[section] if note["topic"] == topic]
