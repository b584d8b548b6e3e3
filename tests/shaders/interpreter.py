"""Runs the disassembly of one of the generator's shaders, and counts its instructions.

An optimiser changes what a shader executes, so the generator's own model does not hold for its
output. This one does. It knows only the opcodes that those shaders have, and fails on any other.
"""

import operator
from collections import Counter

from .counts import Counts
from .generator import INVOCATIONS, SIDE, N

ALU = {
    "OpIAdd": operator.add, "OpISub": operator.sub, "OpIMul": operator.mul,
    "OpSNegate": operator.neg, "OpNot": operator.invert,
    "OpBitwiseAnd": operator.and_, "OpBitwiseOr": operator.or_, "OpBitwiseXor": operator.xor,
    "OpShiftLeftLogical": operator.lshift, "OpShiftRightLogical": operator.rshift,
    "OpULessThan": operator.lt, "OpUGreaterThanEqual": operator.ge,
    "OpIEqual": operator.eq, "OpINotEqual": operator.ne,
    "OpLogicalAnd": operator.and_, "OpLogicalOr": operator.or_, "OpLogicalNot": operator.not_,
    "OpSelect": lambda condition, one, other: one if condition else other,
    "OpConvertFToU": int,
}
DISCARDS = ("OpKill", "OpTerminateInvocation", "OpDemoteToHelperInvocation")
NO_EFFECT = ("OpSelectionMerge", "OpLoopMerge", "OpVariable", "OpNop")
CONSTANTS = {"OpConstantTrue": 1, "OpConstantFalse": 0, "OpConstantNull": 0, "OpUndef": 0}


class Discarded(Exception):
    pass


class Module:
    """A pointer is a tuple of its variable's id and its indices."""

    def __init__(self, disassembly):
        self.globals, self.storage, self.bindings, self.functions, self.blocks = {}, {}, {}, {}, {}
        function = block = None
        for line in disassembly.splitlines():
            words = line.partition(";")[0].split()
            if not words:
                continue
            result, opcode, *operands = [words[0], *words[2:]] if "=" in words else [None, *words]
            if opcode == "OpEntryPoint":
                self.main = operands[1]
            elif opcode == "OpDecorate" and operands[1] == "Binding":
                self.bindings[operands[0]] = int(operands[2])
            elif opcode == "OpVariable":
                self.globals[result], self.storage[result] = (result,), operands[1]
            elif opcode == "OpConstant":
                self.globals[result] = int(operands[1])
            elif opcode in CONSTANTS:
                self.globals[result] = CONSTANTS[opcode]
            elif opcode == "OpFunction":
                function = self.functions[result] = {"parameters": []}
            elif opcode == "OpFunctionParameter":
                function["parameters"].append(result)
            elif opcode == "OpLabel":
                function.setdefault("first", result)
                block = self.blocks[result] = []
            elif block is not None and opcode != "OpFunctionEnd":
                block.append((result, opcode, operands))


class Invocation:
    def __init__(self, module, position, counts, words):
        self.module, self.position, self.counts, self.words = module, position, counts, words
        self.variables = {}
        self.color = 0

    def load(self, pointer):
        variable, *indices = pointer
        storage = self.module.storage[variable]
        if storage == "Input":
            return self.position[indices[0]] if indices else self.position
        if storage == "PushConstant":
            return (N, 0)[indices[0]]
        if storage == "Uniform":
            assert self.module.bindings[variable] == 3
            self.counts.update(memory=1, loaded=4)
            return 0
        return self.variables.get(pointer, 0)

    def store(self, pointer, value):
        if pointer[0] in self.module.bindings:
            self.counts.update(memory=1, stored=4)
            self.words[pointer[-1]] = value
        elif self.module.storage[pointer[0]] == "Output":
            self.color = value
        else:
            self.variables[pointer] = value

    def compute(self, opcode, operands, values):
        """Runs an instruction that is no control flow. With a result, operand 0 is its type."""
        arguments = [values.get(operand) for operand in operands]
        if opcode in ALU:
            self.counts["alu"] += 1
            return ALU[opcode](*arguments[1:]) % 2**32
        if opcode == "OpLoad":
            return self.load(arguments[1])
        if opcode == "OpStore":
            return self.store(*arguments)
        if opcode == "OpAccessChain":
            return (*arguments[1], *arguments[2:])
        if opcode == "OpCompositeExtract":
            return arguments[1][int(operands[2])]
        if opcode in ("OpImage", "OpCopyObject"):
            return arguments[1]
        if opcode == "OpImageFetch":
            self.counts["texture"] += 1
            return (1.0, 0.0, 0.0, 1.0)
        if opcode == "OpExtInst" and operands[2] == "UnpackUnorm4x8":
            self.counts["alu"] += 1
            return arguments[3]  # The picture packs it again.
        if opcode == "OpAtomicIAdd":
            self.counts.update(memory=1, loaded=4, stored=4)
            index = arguments[1][-1]
            self.words[index] = (self.words[index] + arguments[4]) % 2**32
            return None
        if opcode == "OpFunctionCall":
            return self.call(operands[1], arguments[2:])
        if opcode in DISCARDS:
            self.counts["discards"] += 1
            raise Discarded
        assert opcode in NO_EFFECT, f"the interpreter lacks {opcode}"
        return None

    def call(self, name, arguments):
        function = self.module.functions[name]
        values = {**self.module.globals, **dict(zip(function["parameters"], arguments))}
        previous, label = None, function["first"]
        while True:
            *body, (_, opcode, operands) = self.module.blocks[label]
            # A block's OpPhis take their values all at once.
            values.update({result: values[pairs[pairs.index(previous) - 1]]
                           for result, code, pairs in body if code == "OpPhi"})
            for result, code, words in body:
                if code != "OpPhi":
                    values[result] = self.compute(code, words, values)
            previous = label
            if opcode == "OpBranch":
                label = operands[0]
            elif opcode == "OpBranchConditional":
                label = operands[1 if values[operands[0]] else 2]
            elif opcode == "OpSwitch":
                cases = dict(zip(map(int, operands[2::2]), operands[3::2]))
                label = cases.get(values[operands[0]], operands[1])
            elif opcode in ("OpReturn", "OpReturnValue"):
                return values[operands[0]] if operands else None
            else:
                self.compute(opcode, operands, values)


def interpret(shader):
    """Gives what Program.run() gives."""
    module, counts, words = Module(shader.disassembly), Counter(), [0] * (INVOCATIONS + 1)
    for number in range(INVOCATIONS):
        is_fragment = shader.stage == "frag"
        position = (number % SIDE + 0.5, number // SIDE + 0.5) if is_fragment else (number, 0, 0)
        invocation = Invocation(module, position, counts, words)
        try:
            invocation.call(module.main, [])
        except Discarded:
            continue
        if is_fragment:
            words[number] = invocation.color
    return Counts(**counts), words
