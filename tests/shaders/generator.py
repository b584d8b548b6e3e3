"""Makes a random shader from a seed, and works out by itself what the shader counts.

A program is a tree of the classes below. Each can print itself as GLSL, and run itself for one
invocation. All values are `uint`s, so the results are exact on every driver.
"""

import operator
import random
from collections import Counter
from dataclasses import dataclass

from .counts import Counts
from .modules import Shader

SIDE = 8
INVOCATIONS = SIDE * SIDE
N = 5  # the push constant
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor,
             "&": operator.and_, "|": operator.or_, ">>": operator.rshift, "<<": operator.lshift,
             "<": operator.lt, "==": operator.eq, "!=": operator.ne}
# By seed: the version of SPIR-V, and the statement that discards, which glslang makes OpKill,
# OpTerminateInvocation or OpDemoteToHelperInvocation.
DIALECTS = [("vulkan1.0", "discard"), ("vulkan1.3", "discard"), ("vulkan1.3", "demote")]


class Jump(Exception):
    """Its arguments are the keyword, and the value that is returned."""


@dataclass
class State:
    variables: dict
    counts: Counter
    sums: list  # what the invocation has added to the shared word


# ---- Expressions ----

@dataclass
class Constant:
    value: int

    def __str__(self):
        return f"{self.value}u"

    def run(self, _):
        return self.value


@dataclass
class Variable:
    name: str

    def __str__(self):
        return self.name

    def run(self, state):
        return state.variables[self.name]


@dataclass
class Read:
    text: str
    value: int
    counts: dict

    def __str__(self):
        return self.text

    def run(self, state):
        state.counts.update(self.counts)
        return self.value


READS = [Read("n", N, {}), Read("zero", 0, {"memory": 1, "loaded": 4}),
         Read("uint(texelFetch(ones, ivec2(0), 0).x)", 1, {"texture": 1, "alu": 1})]


@dataclass
class Binary:
    """The left side is never a constant, so the compiler folds nothing."""
    left: object
    sign: str
    right: object

    def __str__(self):
        return f"({self.left} {self.sign} {self.right})"

    def run(self, state):
        value = OPERATORS[self.sign](self.left.run(state), self.right.run(state))
        state.counts["alu"] += 1
        return value % 2**32


@dataclass
class ShortCircuit(Binary):
    """glslang makes it a branch and an OpPhi. For || it negates the left side first."""

    def run(self, state):
        left = self.left.run(state)
        state.counts["alu"] += self.sign == "||"
        return left if bool(left) == (self.sign == "||") else self.right.run(state)


@dataclass
class Call:
    function: "Function"
    argument: object

    def __str__(self):
        return f"{self.function.name}({self.argument})"

    def run(self, state):
        return self.function.call(self.argument.run(state), state)


# ---- Statements ----

class Block(list):
    def __str__(self):
        return "{\n" + "".join(f"{statement}\n" for statement in self) + "}"

    def run(self, state):
        for statement in self:
            statement.run(state)


@dataclass
class Assign:
    name: str
    value: object

    def __str__(self):
        return f"{self.name} = {self.value};"

    def run(self, state):
        state.variables[self.name] = self.value.run(state)


@dataclass
class AtomicAdd:
    value: object

    def __str__(self):
        return f"atomicAdd(words[at + {INVOCATIONS}u], {self.value});"

    def run(self, state):
        state.counts.update(alu=1)
        state.sums.append(self.value.run(state))
        state.counts.update(memory=1, loaded=4, stored=4)


@dataclass
class If:
    condition: object
    then: Block
    otherwise: Block

    def __str__(self):
        otherwise = f" else {self.otherwise}" if self.otherwise else ""
        return f"if ({self.condition}) {self.then}{otherwise}"

    def run(self, state):
        (self.then if self.condition.run(state) else self.otherwise).run(state)


@dataclass
class Loop:
    """Its counter runs from 0 to a limit of at most 3."""
    counter: str
    limit: object
    body: Block
    tests_first: bool

    def __str__(self):
        i = self.counter
        start = f"uint {i} = 0u, {i}_limit = {self.limit};"
        if self.tests_first:
            return f"for ({start} {i} < {i}_limit; {i}++) {self.body}"
        return f"{{ {start} do {self.body} while (++{i} < {i}_limit); }}"

    def run(self, state):
        limit = self.limit.run(state)
        state.counts["alu"] += self.tests_first
        for index in range(limit if self.tests_first else max(limit, 1)):
            state.variables[self.counter] = index
            try:
                self.body.run(state)
            except Jump as jump:
                if jump.args[0] == "break":
                    return
                if jump.args[0] != "continue":
                    raise
            state.counts["alu"] += 2


@dataclass
class Switch:
    selector: object
    cases: dict  # blocks by value; the last, None, is the default. They fall through.

    def __str__(self):
        cases = "".join(f"{'default' if value is None else f'case {value}u'}: {block}\n"
                        for value, block in self.cases.items())
        return f"switch ({self.selector}) {{\n{cases}}}"

    def run(self, state):
        value = self.selector.run(state)
        first = list(self.cases).index(value if value in self.cases else None)
        try:
            Block(list(self.cases.values())[first:]).run(state)
        except Jump as jump:
            if jump.args[0] != "break":
                raise


@dataclass
class Leave:
    keyword: str  # break, continue, discard or demote

    def __str__(self):
        return f"{self.keyword};"

    def run(self, _):
        raise Jump(self.keyword, None)


@dataclass
class Return:
    value: object
    form: str  # main() stores its value instead

    def __str__(self):
        return self.form.format(self.value)

    def run(self, state):
        raise Jump("return", self.value.run(state))


@dataclass
class Function:
    """Its body ends with a Return. Its variables `a` and `b` start as its argument."""
    name: str
    body: Block

    def __str__(self):
        return f"uint {self.name}(uint a) {{ uint b = a; {self.body} }}\n"

    def call(self, argument, state):
        try:
            self.body.run(State({"a": argument, "b": argument}, state.counts, state.sums))
        except Jump as jump:
            if jump.args[0] != "return":
                raise
            return jump.args[1]


# ---- Programs ----

@dataclass(frozen=True)
class Ends:
    """What main() has around the random code."""
    start: str
    start_counts: dict
    result: str
    result_counts: dict


ENDS = {
    "comp": Ends("uint id = gl_GlobalInvocationID.x;", {},
                 "{{ uint result = {}; words[at + id] = result; return; }}",
                 {"alu": 1, "memory": 1, "stored": 4}),
    "frag": Ends(f"uint id = uint(gl_FragCoord.x) + uint(gl_FragCoord.y) * {SIDE}u;", {"alu": 4},
                 "{{ color = unpackUnorm4x8({}); return; }}", {"alu": 1}),
}


class Program:
    def __init__(self, stage, seed):
        self.stage, self.name = stage, f"{stage} {seed}"
        self.random = random.Random(self.name)
        self.target, self.discard = DIALECTS[seed % len(DIALECTS)]
        self.callees = []
        for index in range(self.random.randint(1, 3)):
            self.callees.append(self.function(f"f{index}", "return {};", size=5, calls=1))
        self.main = self.function("main", ENDS[stage].result, size=14, calls=3)

    @property
    def shader(self):
        demotes = self.stage == "frag" and self.discard == "demote"
        return Shader(self.stage, f"{ENDS[self.stage].start} uint a = id, b = id; {self.main.body}",
                      "".join(map(str, self.callees)), target=self.target,
                      extensions=("GL_EXT_demote_to_helper_invocation",) * demotes)

    def run(self):
        """The counts of all invocations, and the words that they leave: one result each, or 0 if
        it was discarded, and then the sum of their atomics."""
        state = State({}, Counter(), [])
        results = []
        for invocation in range(INVOCATIONS):
            state.counts.update(ENDS[self.stage].start_counts)
            try:
                results.append(self.main.call(invocation, state))
                state.counts.update(ENDS[self.stage].result_counts)
            except Jump:
                results.append(0)
                state.counts["discards"] += 1
        return Counts(**state.counts), [*results, sum(state.sums) % 2**32]

    def function(self, name, return_form, size, calls):
        """`size` limits its statements, and `calls` the calls in its code."""
        self.return_form, self.size_left, self.calls_left = return_form, size, calls
        body = Block()
        while self.size_left > 0:
            body.append(self.statement(("a", "b"), (), 0))
        body.append(Return(Binary(Variable("a"), "^", Variable("b")), return_form))
        return Function(name, body)

    def expression(self, names, depth=2):
        choice = self.random.random()
        if depth == 0 or choice < 0.2:
            return Variable(self.random.choice(names))
        left = self.expression(names, depth - 1)
        if choice < 0.4 and self.callees and self.calls_left:
            self.calls_left -= 1
            return Call(self.random.choice(self.callees), left)
        sign = self.random.choice(["+", "+", "-", "*", "^", "^", "|", ">>", "<<"])
        if sign in ("<<", ">>"):
            return Binary(left, sign, Constant(self.random.randint(1, 3)))
        right = self.random.choice([Constant(self.random.randrange(3, 99, 2)),
                                    self.random.choice(READS), None])
        return Binary(left, sign, right or self.expression(names, depth - 1))

    def small(self, names, mask):
        return Binary(self.expression(names, 1), "&", Constant(mask))

    def condition(self, names, rare=False):
        def test():
            return Binary(self.small(names, 7 if rare else 3),
                          "==" if rare else self.random.choice(["==", "!=", "<"]),
                          Constant(self.random.randint(1, 3)))

        if self.random.random() < 0.25:
            return ShortCircuit(test(), self.random.choice(["&&", "||"]), test())
        return test()

    def block(self, names, jumps, depth):
        return Block(self.statement(names, jumps, depth + 1)
                     for _ in range(self.random.randint(1, 3)))

    def statement(self, names, jumps, depth):
        """`jumps` are the keywords that the loops and switches around it allow."""
        self.size_left -= 1
        kinds = ["assign", "assign", "leave", *["atomic"] * (self.stage == "comp")]
        if self.size_left > 0 and depth < 4:
            kinds += ["if", "if", "loop", "loop", "switch"]
        kind = self.random.choice(kinds)
        if kind == "assign":
            name = self.random.choice("ab")
            return Assign(name, Binary(Variable(name), "+", self.expression(names)))
        if kind == "atomic":
            return AtomicAdd(self.expression(names, 1))
        if kind == "leave":
            return self.leave(names, jumps)
        if kind == "if":
            return If(self.condition(names), self.block(names, jumps, depth),
                      self.block(names, jumps, depth) if self.random.random() < 0.5 else Block())
        if kind == "loop":
            counter = f"i{depth}"
            return Loop(counter, self.small(names, 3),
                        self.block((*names, counter), ("break", "continue"), depth),
                        self.random.random() < 0.7)
        values = [*self.random.sample(range(4), self.random.randint(1, 2)), None]
        return Switch(self.small(names, 3), {
            value: Block([self.statement(names, (*jumps, "break"), depth + 1),
                          *[Leave("break")] * (self.random.random() < 0.6)])
            for value in values})

    def leave(self, names, jumps):
        keyword = self.random.choice([*jumps, *jumps, "return",
                                      *[self.discard] * (self.stage == "frag")])
        jump = (Return(self.expression(names, 1), self.return_form) if keyword == "return"
                else Leave(keyword))
        return If(self.condition(names, rare=keyword not in jumps), Block([jump]), Block())
