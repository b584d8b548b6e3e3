"""Writes captures from a description, with no layer and no GPU.

    with Capture(tmp_path / "a.tally", counters="time,statistics,overdraw") as capture:
        with capture.repeat(100):
            with capture.submit(), capture.label("shadows"), capture.render_pass(64, 64):
                capture.draw(500, pipeline="depth", ia_vertices=30, fs_invocations=4096)
            capture.present(wait_ns=2000)
    rows = harness.read_rows(capture.path)

There are two clocks, both at 0 when the capture starts. Work moves the GPU's by the time that it is
given, and calls move the CPU's; before each call the one that is behind catches up, so by default
nothing overlaps. repeat() runs inside the C program, so 10 million scopes take seconds. `{n}` in a
name is a number that rises with each use. Flags are names, as in "dropped|incomplete".

Shaders are objects, which a draw then counts. The counts also go into the record of its submit:

    with Capture(path, counters="shader") as capture:
        water = capture.stage("fragment", 0xabc, module=capture.module(spirv), spans=[(90, 0)])
        pipeline = capture.pipeline("water", 1, stages=[water])
        with capture.submit(), capture.render_pass():
            capture.draw(pipeline=pipeline, counted=[water.ran([64], invocations=64, alu=640)])
"""

import contextlib
import fnmatch
import itertools
import json
import os
import re
import struct
import subprocess
from types import SimpleNamespace
from urllib.parse import quote_from_bytes

import harness

PROGRAM = harness.BUILD / "tests/captures/make_capture"


def read_table(name, header="common/model/kinds.h"):
    """The rows of a `#define NAME(X)` table in a C header, each as a list of its cells."""
    source = (harness.SOURCE / header).read_text().replace("\\\n", " ")
    table = re.search(rf"^#define {name}\(X\)(.*)", source, re.MULTILINE)[1]
    return [[text or word for text, word in re.findall(r'"([^"]*)"|(\w+)', row)]
            for row in table.split(" X(")[1:]]


KINDS = [row[1] for row in read_table("SCOPE_KINDS")]
COMMAND_KINDS = [row[1] for row in read_table("SCOPE_KINDS") if row[2] == "COMMAND"]
FLAGS = [row[1] for row in read_table("SCOPE_FLAGS")]
REMARKS = [row[1] for row in read_table("SCOPE_FLAGS") if row[2] == "REMARK"]
OBJECT_TYPES, THREAD_RECORD_TYPES, ATTRIBUTE_KEYS = (
    [row[1] for row in read_table(name, "common/model/objects.h")]
    for name in ("CAPTURE_OBJECT_TYPES", "THREAD_RECORD_TYPES", "ATTRIBUTE_KEYS"))
CALL_TYPES = [row[1] for row in read_table("CALL_TYPES", "common/model/calls.h")]
CALL_AMOUNTS = ("calls busy_ns bytes sized_calls created with_feedback cache_hits "
                "feedback_ns spin_ns").split()
RENDER_THREAD = 1
START_NS = 10**12  # CLOCK_MONOTONIC at the start of a capture
BUILTINS = ("ia_vertices ia_primitives vs_invocations gs_invocations gs_primitives "
            "clip_invocations clip_primitives fs_invocations tcs_patches tes_invocations "
            "cs_invocations task_invocations mesh_invocations samples_passed").split()
COSTS = ("worker_cpu_ns submit_cpu_ns host_bytes device_bytes query_slots submits "
         "dropped_samples host_image_copies bursts sampled_length_ppm "
         "sampled_length_variance_ppm").split()
STAGES = ("vertex tessellation_control tessellation_evaluation geometry task mesh fragment compute "
          "other").split()
AMOUNTS = ("invocations alu texture memory discards loaded_bytes stored_bytes active_lanes "
           "issued_lanes").split()
# The Vulkan storage and unit of each type of hardware counter.
HARDWARE_TYPES = {"count": (3, 0), "signed": (1, 0), "float": (5, 0), "percent": (5, 1)}
TIMES = {"absent": 0, "contents": 1, "clock": 2}
BEGIN, END, _, MARK = range(4)
SUBMIT, PRESENT, NOTE = range(3)
QUEUE_LABELS = 2


def mask(names, among):
    names = names.split("|") if isinstance(names, str) else names
    return sum(1 << among.index(name) for name in set(names) if name)


def encode(text):
    return quote_from_bytes(os.fsencode(text), safe=" ").replace("%7Bn%7D", "%n")


def read_objects(path):
    """Returns a capture's `objects` by id, its `thread_records`, its `uses` of objects as pairs of
    the id and whether it was found, and the list of `unknown` things that were skipped."""
    found = SimpleNamespace(objects={}, thread_records=[], uses=[], unknown="")
    output = subprocess.check_output([PROGRAM.with_name("dump_objects"), path], text=True,
                                     timeout=harness.TIMEOUT_SECONDS)
    for what, *words in map(str.split, output.splitlines()):
        numbers = [int(word) for word in words if word.isdigit()]
        pairs = (word.split("=") for word in words if "=" in word)
        attributes = {ATTRIBUTE_KEYS[int(key)]: bytes.fromhex(value) for key, value in pairs}
        if what == "object":
            found.objects[numbers[1]] = (OBJECT_TYPES[numbers[0]], attributes)
        elif what == "thread":
            found.thread_records.append((THREAD_RECORD_TYPES[numbers[0]], *numbers[1:], attributes))
        elif what == "use":
            found.uses.append((numbers[0], bool(numbers[1])))
        else:
            found.unknown = " ".join(words)
    return found


def shown_names(path, *kinds):
    """The names of a trace's slices of these kinds, in the order of their scopes."""
    events = json.loads(harness.tool("export", "--format", "chrome", path).stdout)["traceEvents"]
    return [event["name"] for event in events if event.get("args", {}).get("kind") in kinds]


class Pipeline(str):
    """The name of a pipeline that has an object in the capture. Capture.pipeline() makes one."""
    object_id = 0


class Stage:
    """One shader of a pipeline. Without an `object_id` its counts reach only their segment."""

    def __init__(self, stage, object_id=0):
        self.stage, self.object_id = STAGES.index(stage), object_id

    def ran(self, executions=(), flags="", **amounts):
        """What it executed, for segment(). `amounts` are among AMOUNTS."""
        assert set(amounts) <= set(AMOUNTS), amounts
        return SimpleNamespace(shader=self, executions=list(executions), flags=mask(flags, FLAGS),
                               amounts=[amounts.get(name, 0) for name in AMOUNTS])


def add_lists(left, right):
    return [a + b for a, b in itertools.zip_longest(left, right, fillvalue=0)]


class Capture:
    """`lacks` names what the device cannot count, also "time" and "shader". `hardware` maps its
    names, such as "cycles" for the column hw_cycles, to a key of HARDWARE_TYPES. `frames` is the
    first and the last frame to sample. With `started=False` the capture begins in mid-run, at
    start(). With `label_pattern=False` the label of `frame_end` is never a
    pattern, as for an older layer. With a `budget`, a skipped present leaves its frame a length.
    With `calls` the capture has the four counters of a frame that come from calls: see vk().
    `popen` has further arguments of subprocess.Popen."""

    def __init__(self, path, *, counters="time,statistics", define="", lacks=(), hardware=None,
                 queues=("graphics",), detail="draw", frame_end="auto", frames=(0, 2**64 - 1),
                 draw_share=1, passes=1, settings=None, program="scene", device="Test GPU",
                 driver="test", driver_info="1.0", driver_version=1, started=True,
                 label_pattern=True, budget=0, calls=False, popen=None):
        self.path, self.has_calls = path, calls
        self.hardware = dict(hardware or {})
        self.process = subprocess.Popen(
            [PROGRAM, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True, **{"env": harness.clean_environment(), **(popen or {})})
        cut, _, argument = frame_end.partition(":")
        self.frame_label, window = (argument, 0) if cut == "label" else ("", argument or 0)
        self.has_pattern = label_pattern and bool({"*", "?"} & set(self.frame_label))
        self.open_labels, self.labels_ended, self.matches_ended, self.queue = [], 0, 0, 0
        self.pipeline_ids, self.shader_ids = itertools.count(1000), itertools.count(500_000)
        self.shader_totals = {}

        for name, kind in self.hardware.items():
            self.line("hardware", *HARDWARE_TYPES[kind], texts=[name])
        self.line("counters", mask(set(BUILTINS) - set(lacks), BUILTINS), "time" not in lacks,
                  "shader" not in lacks, texts=[counters, define])
        for index, name in enumerate(queues):
            self.line("queue", 0, index, 3, texts=[name])
        usual = {"detail": detail, "counters": counters, "frame_end": frame_end}
        if budget:
            usual["budget"] = f"{budget:.0%}"
        for setting in {**usual, **(settings or {})}.items():
            self.line("setting", texts=setting)
        self.line("run", ["submit", "pass", "draw"].index(detail),
                  ["auto", "present", "submit", "label"].index(cut), *frames,
                  round(draw_share * 1e6), passes, driver_version, window, self.has_pattern,
                  round(budget * 1e6), calls,
                  texts=[program, device, driver, driver_info, self.frame_label])
        if started:
            self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def start(self):
        self.line("start")

    def close(self, status=0):
        """Waits for the file. What the writer logged is then in `messages`."""
        if self.process.returncode is None:
            if self.has_calls and status == 0:
                self.keep_calls()
            self.messages = self.process.communicate(timeout=harness.TIMEOUT_SECONDS)[1]
            assert self.process.returncode == status, self.messages

    def die(self):
        """Ends as a killed program does: the capture is cut short."""
        self.line("die")
        self.close()

    def flush(self, wait=True):
        """Ends a chunk, and waits until it is in the file. Inside repeat(), do not wait."""
        self.line("flush", wait)
        if wait:
            self.process.stdin.flush()
            assert self.process.stdout.readline() == "flushed\n"

    def line(self, word, *numbers, texts=()):
        head = " ".join([word, *(str(int(number)) for number in numbers)])
        self.process.stdin.write("\t".join([head, *map(encode, texts)]) + "\n")

    def numbers(self, values):
        """Sends a list of any length, for the next line."""
        for first in range(0, len(values), 40):
            part = values[first:first + 40]
            self.line("list", len(part), *part)

    @contextlib.contextmanager
    def repeat(self, count):
        self.line("repeat", count)
        yield
        self.line("done")

    def wait(self, gpu_ns=0, cpu_ns=0):
        self.line("clocks", gpu_ns, cpu_ns)

    def at(self, gpu_ns):
        """Sets the GPU's clock."""
        self.line("at", gpu_ns)

    def cost(self, **fields):
        self.line("cost", *(fields.get(name, 0) for name in COSTS))

    def edge(self, event, kind, name="", *, pipeline="", flags="", key=0, time="clock",
             facts=(0, 0, 0, 0), object_id=0):
        self.line("edge", event, KINDS.index(kind), mask(flags, FLAGS), key, TIMES[time], *facts,
                  object_id or getattr(pipeline, "object_id", 0), texts=[name, pipeline])

    def begin(self, kind, name, **options):
        """For scopes that do not nest; `options` are as for edge()."""
        if kind == "label":
            self.open_labels.append((self.queue, options.get("key", 0), name))
        self.edge(BEGIN, kind, name, **options)

    def end(self, kind, **options):
        stack = (self.queue, options.get("key", 0))
        places = [i for i, label in enumerate(self.open_labels) if label[:2] == stack]
        if kind == "label" and places:
            self.count_label(self.open_labels.pop(places[-1])[2])
        self.edge(END, kind, **options)

    def count_label(self, name):
        def matches(label):
            return self.has_pattern and fnmatch.fnmatch(label.lower(), self.frame_label.lower())

        self.labels_ended += name == self.frame_label
        self.matches_ended += matches(name) and not any(
            matches(outer) for queue, _, outer in self.open_labels if queue == self.queue)

    def mark(self, name, **options):
        self.count_label(name)
        self.edge(MARK, "label", name, **options)

    def segment(self, ns=0, *, draws=0, dispatches=0, flags="", missing=(), counted=None,
                balance=0, **values):
        """Work that takes `ns`. `missing` names the built-in counters that it lacks, or is "all".
        `draws` or `dispatches` may be None, for absent. `counted` is a list of Stage.ran(), which
        may be empty, in a pass that counts shaders. `balance` is the segment's shader balance."""
        builtins = [name for name in BUILTINS if name in values]
        hardware = [name for name in self.hardware if name in values]
        assert len(builtins + hardware) == len(values), f"an unknown counter among {values}"
        for name in hardware:
            if self.hardware[name] in ("float", "percent"):
                values[name] = struct.unpack("Q", struct.pack("d", values[name]))[0]
        counts = [-1 if count is None else count for count in (draws, dispatches)]
        self.line("segment", mask(flags, FLAGS), *counts, mask(builtins, BUILTINS),
                  mask(BUILTINS if missing == "all" else missing, BUILTINS),
                  mask(hardware, list(self.hardware)),
                  *(values[name] for name in builtins + hardware))
        if counted is not None:
            self.numbers([number for run in counted for number in (run.shader.stage, *run.amounts)])
            self.line("counted", balance)
            for run in counted:
                self.shader_ran(run)
        self.wait(ns)

    def shader_ran(self, run):
        """Adds a Stage.ran() to the record of this call. A repeat() in the call adds it once."""
        if run.shader.object_id:
            total = self.shader_totals.setdefault(run.shader.object_id, run.shader.ran())
            total.flags |= run.flags
            total.amounts = add_lists(total.amounts, run.amounts)
            total.executions = add_lists(total.executions, run.executions)

    @contextlib.contextmanager
    def scope(self, kind, name, *, pipeline="", facts=(0, 0, 0, 0), **options):
        self.begin(kind, name, pipeline=pipeline, facts=facts, **options)
        yield
        self.end(kind, **options)

    def label(self, name, **options):
        return self.scope("label", name, **options)

    def render_pass(self, width=64, height=64, name=None, views=1, samples=1, **options):
        return self.scope("render_pass", name or f"{width}x{height} RGBA8",
                          facts=(width, height, views, samples), **options)

    def draw(self, ns=100, name="vkCmdDraw", pipeline="", **values):
        with self.scope("draw", name, pipeline=pipeline):
            self.segment(ns, draws=1, **values)

    def dispatch(self, ns=100, name="vkCmdDispatch", pipeline="", **values):
        with self.scope("dispatch", name, pipeline=pipeline):
            self.segment(ns, dispatches=1, **values)

    @contextlib.contextmanager
    def call(self, record=SUBMIT, queue=0, *, flags="", boundary=False, restates=False, cpu_ns=10,
             skip="", hold=False, at=None, meet=True, object_id=0, windows=(), queries=(),
             thread=None, memory_bytes=None):
        """A call with the events inside. With `skip` ("not_sampled", "dropped") it gets no record.
        With `hold` its record is written only at release(), or never. `at` sets the GPU's clock.
        With `at` or `meet=False`, the clocks are not aligned before the call."""
        self.queue = queue
        if at is not None:
            self.at(at)
        elif meet:
            self.line("align_clocks")
        yield
        for object_id_of_stage, total in self.shader_totals.items():
            self.numbers(total.executions)
            self.line("shader", object_id_of_stage, total.flags, *total.amounts)
        self.shader_totals = {}
        if thread is None:
            thread = RENDER_THREAD if self.has_calls else 0
        if memory_bytes is None:
            memory_bytes = 0 if self.has_calls else -1
        self.line("call", record, queue, mask(flags, FLAGS), boundary, restates, cpu_ns,
                  self.labels_ended, mask(skip, FLAGS), hold, object_id, self.matches_ended,
                  sum(1 << (window - 1) for window in windows), thread, memory_bytes, *queries)
        self.labels_ended = self.matches_ended = 0

    def attributes(self, values):
        """A value is a text, bytes, a list of numbers, or a size for bytes that count up modulo
        251."""
        for name, value in values.items():
            key = ATTRIBUTE_KEYS.index(name)
            if isinstance(value, str):
                self.line("text", key, texts=[value])
            elif isinstance(value, (list, bytes)):
                self.numbers(value)
                self.line("numbers" if isinstance(value, list) else "bytes", key)
            else:
                self.line("filler", key, value)

    def object(self, object_type, object_id, **attributes):
        self.attributes(attributes)
        self.line("object", OBJECT_TYPES.index(object_type), object_id)

    def module(self, code):
        """Writes a module's object, and returns its id."""
        object_id = next(self.shader_ids)
        self.object("module", object_id, code=code)
        return object_id

    def stage(self, stage, code_hash, *, module=0, shader=0, entry_point="main", spans=(),
              **attributes):
        """Writes a stage's object, and returns a Stage. `spans` are pairs of an offset in words and
        the index of an execution count."""
        made = Stage(stage, next(self.shader_ids))
        starts = [0, *(offset for offset, _ in spans)]
        if spans:
            attributes["code_spans"] = [number for (offset, counter), last in zip(spans, starts)
                                        for number in (offset - last, counter)]
        self.object("stage", made.object_id, stage=[made.stage], entry_point=entry_point,
                    code_hash=[code_hash], objects=[shader, module], **attributes)
        return made

    def pipeline(self, name, code_hash, stages=(), statistics=(), **attributes):
        """Writes a pipeline's object, and returns what to pass as a scope's `pipeline`.
        `statistics` are rows of four values."""
        if stages:
            attributes["objects"] = [stage.object_id for stage in stages]
        if statistics:
            attributes["statistics"] = b"".join(f"{cell}\0".encode()
                                                for row in statistics for cell in row)
        pipeline = Pipeline(name)
        pipeline.object_id = next(self.pipeline_ids)
        self.object("pipeline", pipeline.object_id, name=name, code_hash=[code_hash], **attributes)
        return pipeline

    def thread_call(self, thread, begin_ns, end_ns, **attributes):
        self.attributes(attributes)
        self.line("thread", THREAD_RECORD_TYPES.index("call"), thread, begin_ns, end_ns)

    def vk(self, name, ns, thread=RENDER_THREAD, *, past=False, object_id=0, **amounts):
        """A call, such as "vkWaitForFences", that moves the CPU's clock by `ns`. With `past` it has
        just returned after `ns` instead, as on another thread. `amounts` are among CALL_AMOUNTS:
        with `calls` and `busy_ns` it is a total of short calls over that time."""
        assert set(amounts) <= set(CALL_AMOUNTS), amounts
        usual = {"calls": 1, "busy_ns": ns,
                 "sized_calls": amounts.get("calls", 1) if "bytes" in amounts else 0}
        self.wait(cpu_ns=0 if past else ns)
        self.line("vk", CALL_TYPES.index(name), thread, object_id, ns,
                  *({**usual, **amounts}.get(amount, 0) for amount in CALL_AMOUNTS))

    def keep_calls(self, complete=True):
        """Ends a lot of calls, as close() does. Unless `complete`, its time has unknown calls."""
        self.line("kept", complete)

    def name_thread(self, thread, name):
        self.attributes({"name": name})
        self.line("thread", THREAD_RECORD_TYPES.index("thread"), thread, 0, 0)

    def release(self):
        self.line("release")

    @contextlib.contextmanager
    def submit(self, name="commands", queue=0, **options):
        """A submit of one command buffer; `options` are as for call()."""
        with self.call(SUBMIT, queue, **options), self.scope("command_buffer", name):
            yield

    def present(self, wait_ns=0, queue=0, window=1, **options):
        """A present, `wait_ns` after the work so far has ended. `window` is a number from 1, a list
        of them, or None for a capture that does not know its windows."""
        windows = [window] if isinstance(window, int) else window or ()
        if options.pop("meet", True):
            self.line("align_clocks")
        self.wait(cpu_ns=wait_ns)
        with self.call(PRESENT, queue, meet=False, windows=windows, **options):
            pass

    @contextlib.contextmanager
    def queue_label(self, name, queue=0):
        with self.call(NOTE, queue, cpu_ns=0):
            self.begin("label", name, key=QUEUE_LABELS, time="contents")
        yield
        with self.call(NOTE, queue, cpu_ns=0):
            self.end("label", key=QUEUE_LABELS, time="contents")
