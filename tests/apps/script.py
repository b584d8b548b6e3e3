"""Describes a Vulkan program for the player, and notes what it does for the model.

    script = Script()
    with script.primary() as commands, commands.label("shadows"), commands.render():
        commands.draw(30)
    script.submit(commands)

A draw of N vertices has N / 3 triangles, which touch no pixel unless `cover` is set. A dispatch of
N groups has 8 N invocations.
"""

import enum
import itertools
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import quote

NONE = -1
ONE_TIME, SIMULTANEOUS = 1, 4
GRAPHICS, SECOND_GRAPHICS, COMPUTE, TRANSFER = range(4)
OCCLUSION, STATISTICS, TIMESTAMP = range(3)
GROUP_SIZE = 8
OBJECTS_MAX = 1024
# Each of the program's own queries reserves this many slots, because multiview uses one per view.
QUERY_SLOTS = 4


class Begin(enum.IntFlag):
    INLINE = 0
    SECONDARIES = 1
    SUSPENDING = 2
    RESUMING = 4
    MIXED = 16 | SECONDARIES


class Submit(enum.IntFlag):
    PLAIN = 0
    VERSION2 = 1
    FENCE = 2  # with the program's fence, and a wait for it
    DEVICE_GROUP = 4
    BOUNDARY = 8
    BOUNDARY_END = 16 | BOUNDARY


@dataclass(frozen=True)
class Target:
    form: str = "v1"  # v1, v2 or dynamic
    width: int = 64
    height: int = 64
    subpasses: int = 1
    views: int = 0
    depth: bool = False
    name: str = None


@dataclass(frozen=True)
class Pipeline:
    name: str  # None leaves it unnamed
    target: Target = None  # None for compute
    subpass: int = 0
    cover: bool = False
    heavy: bool = False


@dataclass(frozen=True)
class Work:
    kind: str
    command: str
    pipeline: Pipeline = None
    amount: int = 0  # vertices or groups
    slot: int = None  # of an indirect draw


@dataclass(eq=False)
class Query:
    type: int
    slot: int
    views: int


@dataclass
class Call:
    """One call on a queue, with the recordings and indirect arguments as they were at that time."""
    queue: int
    recordings: list = field(default_factory=list)
    options: Submit = Submit.PLAIN
    indirect: dict = field(default_factory=dict)
    label_step: tuple = None


class Recording:
    """One recording of a command buffer; `with` ends it. `steps` is what the model walks."""

    def __init__(self, script, number, pool, name, secondary, usage, target=None, subpass=0,
                 how=Begin.INLINE):
        self.script, self.number, self.pool, self.name = script, number, pool, name
        self.secondary, self.usage = secondary, usage
        self.target, self.subpass = target, subpass
        self.steps = []
        self._bound = {}
        if secondary:
            self._write("begin_secondary", usage, script.target_number(target), subpass, how)
        else:
            self._write("begin", usage)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end()

    def _write(self, step, *numbers, text=None):
        self.script.write(step, self.number, *numbers, text=text)

    def end(self):
        self._write("end")

    def again(self):
        """Begins a new recording of the same command buffer."""
        return type(self)(self.script, self.number, self.pool, self.name, self.secondary,
                          self.usage, self.target, self.subpass)

    def bind(self, pipeline):
        point = int(pipeline.target is None)
        if self._bound.get(point) != pipeline:
            self._bound[point] = pipeline
            self._write("bind", point, self.script.pipeline_number(pipeline))
        return pipeline

    def draw(self, vertices, pipeline="plain", cover=False, heavy=False):
        bound = self.bind(Pipeline(pipeline, self.target, self.subpass, cover or heavy, heavy))
        self._write("draw", vertices)
        self.steps.append(("work", Work("draw", "vkCmdDraw", bound, vertices)))

    def draw_indirect(self, slot):
        bound = self.bind(Pipeline("plain", self.target, self.subpass))
        self._write("draw_indirect", slot)
        self.steps.append(("work", Work("draw", "vkCmdDrawIndirect", bound, slot=slot)))

    def dispatch(self, groups, pipeline="compute"):
        bound = self.bind(Pipeline(pipeline))
        self._write("dispatch", groups)
        self.steps.append(("work", Work("dispatch", "vkCmdDispatch", bound, groups)))

    def fill(self):
        self._write("fill")
        self.steps.append(("work", Work("transfer", "vkCmdFillBuffer")))

    def barrier(self):
        self._write("barrier")

    def begin_label(self, name):
        self._write("label", text=name)
        self.steps.append(("begin_label", name))

    def end_label(self):
        self._write("end_label")
        self.steps.append(("end_label",))

    def insert_label(self, name):
        self._write("insert_label", text=name)

    @contextmanager
    def label(self, name):
        self.begin_label(name)
        yield
        self.end_label()

    def begin_pass(self, target=Target(), how=Begin.INLINE):
        self.target, self.subpass = target, 0
        if target.views:
            self._bound = {}  # a multiview subpass begins with no state
        self._write("begin_pass", self.script.target_number(target), how)
        self.steps.append(("begin_pass", target, how))

    def next_subpass(self, how=Begin.INLINE):
        self.subpass += 1
        self._write("next_subpass", self.script.target_number(self.target), how)
        self.steps.append(("next_subpass", self.subpass, how))

    def end_pass(self):
        self._write("end_pass", self.script.target_number(self.target))
        self.steps.append(("end_pass",))
        self.target, self.subpass = None, 0

    @contextmanager
    def render(self, target=Target(), how=Begin.INLINE):
        self.begin_pass(target, how)
        yield
        self.end_pass()

    def execute(self, *secondaries):
        self._bound = {}
        self._write("execute", *(secondary.number for secondary in secondaries))
        self.steps.append(("execute", secondaries))

    def reset_queries(self, count):
        """Resets the next `count` queries that the script will hand out."""
        self._write("reset_queries", self.script.next_query * QUERY_SLOTS, count * QUERY_SLOTS)

    def _begin_query(self, query_type, views):
        query = Query(query_type, self.script.next_query * QUERY_SLOTS, views)
        self.script.next_query += 1
        self._write("begin_query", query_type, query.slot)
        return query

    def timestamp(self):
        return self._begin_query(TIMESTAMP, 1)

    @contextmanager
    def query(self, query_type):
        query = self._begin_query(query_type, max(1, self.target.views if self.target else 1))
        self.steps.append(("begin_query", query))
        yield query
        self._write("end_query", query_type, query.slot)
        self.steps.append(("end_query", query))

    @contextmanager
    def conditional(self, runs):
        self._write("begin_conditional", runs)
        self.steps.append(("condition", runs))
        yield
        self._write("end_conditional")
        self.steps.append(("condition", None))


class Script:
    """`features` are any of: dynamic, queries, conditional, nested, boundaries, queues (two in
    each family) and families (a queue of each)."""

    recording_type = Recording

    def __init__(self, *features):
        self.features = features
        self.lines = []
        self.calls = []
        self.printed = []
        self.next_query = 0
        self._targets, self._pipelines, self._pools, self._indirect = {}, {}, {}, {}
        self._buffer_numbers = itertools.cycle(range(OBJECTS_MAX))
        self._taken = 0
        self.write("device", text=" ".join(features))

    def write(self, step, *numbers, text=None):
        words = [step, *(str(int(number)) for number in numbers)]
        if text is not None:
            words.append("'" + quote(text))
        self.lines.append(" ".join(words) + "\n")

    def take(self):
        """The lines written since the last call."""
        first, self._taken = self._taken, len(self.lines)
        return "".join(self.lines[first:])

    def text(self):
        """The whole program, with its clean-up."""
        return "".join(self.lines) + self.ending()

    def ending(self):
        return "idle\n" + "".join(f"destroy_pool {pool}\n" for pool in self._pools.values())

    def target_number(self, target):
        if target is None:
            return NONE
        if target not in self._targets:
            self._targets[target] = number = len(self._targets)
            self.write("target", number, target.width, target.height, target.subpasses,
                       target.views, target.depth, target.form == "v2", target.form == "dynamic",
                       text=target.name)
        return self._targets[target]

    def pipeline_number(self, pipeline):
        if pipeline not in self._pipelines:
            self._pipelines[pipeline] = number = len(self._pipelines)
            self.write("pipeline", number, self.target_number(pipeline.target), pipeline.subpass,
                       pipeline.cover, pipeline.heavy, text=pipeline.name)
        return self._pipelines[pipeline]

    def _record(self, name, queue, secondary, usage, *place):
        if queue not in self._pools:
            self._pools[queue] = queue
            self.write("pool", queue, queue)
        number = next(self._buffer_numbers)
        self.write("allocate", number, queue, secondary, text=name)
        return self.recording_type(self, number, queue, name, secondary, usage, *place)

    def primary(self, usage=0, name=None, queue=GRAPHICS):
        return self._record(name, queue, False, usage)

    def secondary(self, usage=0, target=None, subpass=0, name=None, how=Begin.INLINE):
        """`how` has the flags of the dynamic rendering that it will run in."""
        return self._record(name, GRAPHICS, True, usage, target, subpass, how)

    def reset(self, recording):
        self.write("reset", recording.number)

    def free(self, recording):
        self.write("free", recording.number, recording.pool)

    def reset_pool(self):
        self.write("reset_pool", GRAPHICS)

    def destroy_pool(self):
        self.write("destroy_pool", self._pools.pop(GRAPHICS))

    def set_indirect(self, slot, vertices):
        self._indirect = {**self._indirect, slot: vertices}
        self.write("set_indirect", slot, vertices)

    def submit(self, *recordings, options=Submit.FENCE, **more):
        """Submits one batch. By default the program then waits for it to finish."""
        self.submit_batches([recordings], options, **more)

    def submit_batches(self, batches, options=Submit.FENCE, queue=GRAPHICS, wait_for=0):
        numbers = [number for batch in batches
                   for number in (*(recording.number for recording in batch), NONE)]
        self.write("submit", queue, options, wait_for, *numbers)
        recordings = [recording for batch in batches for recording in batch]
        self.calls.append(Call(queue, recordings, options, self._indirect))

    def signal(self, value):
        self.write("signal", value)

    def idle(self):
        self.write("idle")

    @contextmanager
    def queue_label(self, name, queue=GRAPHICS):
        self.write("queue_label", queue, text=name)
        self.calls.append(Call(queue, label_step=("begin", name)))
        yield
        self.write("end_queue_label", queue)
        self.calls.append(Call(queue, label_step=("end",)))

    def print_query(self, query):
        self.write("print_query", query.type, query.slot, query.views)
        self.printed.append(query)
