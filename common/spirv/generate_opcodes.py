#!/usr/bin/env python3
"""Writes the table of opcodes.h from SPIR-V's grammar: generate_opcodes.py GRAMMAR_JSON OUTPUT."""

import json
import re
import sys
from pathlib import Path

# The first pattern that matches an instruction's name, without "Op", gives its kind.
KINDS_BY_NAME = {
    # The driver calls functions of the module for these, as often as it likes.
    "CooperativeMatrix(PerElementOp|Reduce|LoadTensor).*|FunctionPointerCall.*": "UNKNOWN",
    "Type(Untyped)?Pointer(KHR)?": "POINTER_TYPE",
    "Type.*": "TYPE",
    "ExtInst(WithForwardRefsKHR)?": "EXTENDED",
    "Image(Sparse)?(Sample|Fetch|Gather|DrefGather).*|Fragment(Mask)?FetchAMD": "TEXTURE",
    "Image(BoxFilter|BlockMatch).*": "TEXTURE",
    "Image(Sparse)?Read": "IMAGE_READ",
    "ImageWrite": "IMAGE_WRITE",
    "(Color|Depth|Stencil)AttachmentReadEXT": "TILE_READ",
    "Load|Cooperative(Matrix|Vector)Load.*": "LOAD",
    "Store|Cooperative(Matrix|Vector)(Store|.*Accumulate).*": "STORE",
    "CopyMemory(Sized)?": "COPY",
    "AtomicLoad": "ATOMIC_LOAD",
    "AtomicStore": "ATOMIC_STORE",
    "Atomic.*": "ATOMIC_UPDATE",
    "Kill|TerminateInvocation|DemoteToHelperInvocation.*": "DISCARD",
    "CooperativeMatrixMulAdd.*": "ALU",
}
ALU_CLASSES = ("Arithmetic", "Bit", "Relational_and_Logical", "Conversion", "Derivative")


def kind_of(name: str, grammar_class: str, operand_kinds: list[str]) -> str:
    for pattern, kind in KINDS_BY_NAME.items():
        if re.fullmatch(pattern, name.removeprefix("Op")):
            return kind
    return "ALU" if grammar_class in ALU_CLASSES or "GroupOperation" in operand_kinds else "OTHER"


def main() -> None:
    grammar = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    rows: dict[int, str] = {}
    for instruction in grammar["instructions"]:
        name, opcode = instruction["opname"], instruction["opcode"]
        operands = [operand["kind"] for operand in instruction.get("operands", [])]
        kind = kind_of(name, instruction.get("class", ""), operands)
        result_word = operands.index("IdResult") + 1 if "IdResult" in operands[:2] else 0
        rows.setdefault(opcode, f"    [{opcode}] = {{OPCODE_{kind}, {result_word}}}, /* {name} */")
    lines = ["/* Generated from the grammar. */", '#include "common/spirv/opcodes.h"',
             "", "const struct opcode_info opcode_table[] = {", *rows.values(), "};",
             f"const uint32_t opcode_table_length = {max(rows) + 1};", ""]
    Path(sys.argv[2]).write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
