#!/usr/bin/env python3
"""Writes one of the layer's tables: generate.py VK_XML NEWER_VULKAN OUTPUT.

NEWER_VULKAN is newer_vulkan.txt, which has what an old vk.xml lacks. The name of OUTPUT says which:

    dispatch.h      the next layer's device functions
    struct_sizes.c  the size of each struct that can stand in a pNext chain
    formats.c       the size of each format's texel block
    commands.c      every device command, with a hook or forwarder for each recorded command that
                    needs one
"""

import re
import sys
import xml.etree.ElementTree as ET
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable

# What the recorder is told before and after a command, by the command's name without aliases.
PASS_END = ("render_pass_end(r)", "render_pass_ended(r)")
CALLS = {
    "BindPipeline": ("pipeline = bindings_set_pipeline(r, pipelineBindPoint, pipeline)", ""),
    "BindShadersEXT": ("pShaders = bindings_set_shaders(r, stageCount, pStages, pShaders, "
                       "(VkShaderEXT[SHADER_STAGES]){0})", ""),
    "BeginRenderPass": ("render_pass_begin(r, pRenderPassBegin)",
                        "render_pass_entered(r, contents)"),
    "BeginRenderPass2": ("render_pass_begin(r, pRenderPassBegin)",
                         "render_pass_entered(r, pSubpassBeginInfo->contents)"),
    "NextSubpass": ("render_pass_next(r)", "render_pass_entered(r, contents)"),
    "NextSubpass2": ("render_pass_next(r)", "render_pass_entered(r, pSubpassBeginInfo->contents)"),
    "BeginRendering": ("render_pass_begin_rendering(r, pRenderingInfo)",
                       "render_pass_entered_rendering(r, pRenderingInfo)"),
    "EndRenderPass": PASS_END,
    "EndRenderPass2": PASS_END,
    "EndRendering": PASS_END,
    "EndRendering2KHR": PASS_END,
    "EndRendering2EXT": PASS_END,
    "BeginQuery": ("recorder_begin_program_query(r, queryPool)", ""),
    "BeginQueryIndexedEXT": ("recorder_begin_program_query(r, queryPool)", ""),
    "EndQuery": ("recorder_end_program_query(r, queryPool)", ""),
    "EndQueryIndexedEXT": ("recorder_end_program_query(r, queryPool)", ""),
    "BeginConditionalRenderingEXT": ("recorder_set_conditional(r, true)", ""),
    "BeginConditionalRendering2EXT": ("recorder_set_conditional(r, true)", ""),
    "EndConditionalRenderingEXT": ("recorder_set_conditional(r, false)", ""),
    "BeginPerTileExecutionQCOM": ("recorder_block_queries(r, SCOPE_PER_TILE)", ""),
    "EndPerTileExecutionQCOM": ("recorder_unblock_queries(r, SCOPE_PER_TILE)", ""),
    "BeginDebugUtilsLabelEXT": ("label_begin(r, LABEL_STACK_COMMANDS, pLabelInfo->pLabelName)", ""),
    "EndDebugUtilsLabelEXT": ("label_end(r, LABEL_STACK_COMMANDS)", ""),
    "InsertDebugUtilsLabelEXT": ("label_insert(r, pLabelInfo->pLabelName)", ""),
    "DebugMarkerBeginEXT": ("label_begin(r, LABEL_STACK_MARKERS, pMarkerInfo->pMarkerName)", ""),
    "DebugMarkerEndEXT": ("label_end(r, LABEL_STACK_MARKERS)", ""),
    "DebugMarkerInsertEXT": ("label_insert(r, pMarkerInfo->pMarkerName)", ""),
    "PipelineBarrier": ("work_barrier(r)", ""),
    "PipelineBarrier2": ("work_barrier(r)", ""),
    "WaitEvents": ("work_wait(r)", ""),
    "WaitEvents2": ("work_wait(r)", ""),
}

# Those of them that a recorder with `skips_work` passes on unseen.
SKIPPED_CALLS = "BindPipeline$|PipelineBarrier"

# The amount of a dispatch or transfer, from the command's arguments.
DIRECT_GRID = "(struct grid){GRID_DIRECT, groupCountX, groupCountY, groupCountZ}"
GRIDS = {"Dispatch": DIRECT_GRID, "DispatchBase": DIRECT_GRID}
TRANSFERS = {
    "FillBuffer": "transfer_of_fill(r, dstBuffer, dstOffset, size)",
    "UpdateBuffer": "transfer_of_update(r, dstBuffer, dataSize)",
}
# The function, its two resources, and the first member of a region.
COPIES = {
    "CopyBuffer": ("transfer_between_buffers", "srcBuffer", "dstBuffer", "srcOffset"),
    "CopyImage": ("transfer_between_images", "srcImage", "dstImage", "srcSubresource"),
    "CopyBufferToImage": ("transfer_to_image", "srcBuffer", "dstImage", "bufferOffset"),
    "CopyImageToBuffer": ("transfer_from_image", "srcImage", "dstBuffer", "bufferOffset"),
}
# Other copies, fills and updates of buffers and images. They go by device addresses.
UNKNOWN_TRANSFERS = (r"(Copy|Fill|Update)(Memory|ImageToMemory)"
                     r"(?!ToAccelerationStructure|ToMicromap)")

# Action commands, by the first pattern that the name matches. None: it needs no hook.
WORK = [
    (r"ExecuteCommands$|Set|ResetQueryPool|WriteTimestamp|Write(Buffer)?Marker", None),
    (r"DrawMeshTasks", "WORK_MESH_DRAW"),
    (r"DrawCluster|SubpassShading", "WORK_OPAQUE_DRAW"),
    (r"Draw", "WORK_DRAW"),
    (r"DispatchDataGraph|Cu(da)?Launch", "WORK_KERNEL"),
    (r"Dispatch", "WORK_DISPATCH"),
    (r"TraceRays", "WORK_TRACE_RAYS"),
    (r"ExecuteGenerated", "WORK_GENERATED"),
    (r"Build", "WORK_BUILD"),
    (r"Copy|Blit|Clear|Fill|Update|Resolve|Decompress|Convert", "WORK_TRANSFER"),
    (r"", "WORK_OTHER"),
]


@dataclass(frozen=True)
class Command:
    name: str  # without "vk"
    first_name: str  # the command that `name` is an alias of, or itself; without "vk" or "vkCmd"
    parameters: list[str]
    arguments: list[str]
    is_action: bool = False
    has_pfn_type: bool = True


# Commands whose arguments the layer reads. layer/device/vulkan.h declares them if the headers do
# not.
DECLARED_BY_LAYER = [
    *(Command(name + suffix, name, [], [])
      for name in ("MapMemory2", "UnmapMemory2") for suffix in ("", "KHR")),
    *(Command(name, name, [], []) for name in (
        "CreateShadersEXT", "DestroyShaderEXT", "WaitForPresent2KHR",
        "CopyMemoryToImage", "CopyImageToMemory", "CopyImageToImage",
        "CopyMemoryToImageEXT", "CopyImageToMemoryEXT", "CopyImageToImageEXT")),
    Command("CmdBindShadersEXT", "BindShadersEXT",
            ["VkCommandBuffer commandBuffer", "uint32_t stageCount",
             "const VkShaderStageFlagBits *pStages", "const VkShaderEXT *pShaders"],
            ["commandBuffer", "stageCount", "pStages", "pShaders"]),
]


# The C type for each word that stands for an argument or a member in newer_vulkan.txt.
C_TYPES = {"u16": "uint16_t", "u32": "uint32_t", "u64": "uint64_t", "ptr": "const void *"}


def read_rows(path: Path) -> list[list[str]]:
    """The words of each row of newer_vulkan.txt, with u32*3 written out."""
    text = re.sub(r"#.*", "", path.read_text())
    text = re.sub(r"( \w+)\*(\d+)", lambda repeat: repeat[1] * int(repeat[2]), text)
    return [line.split() for line in text.splitlines() if line.strip()]


def declarations(words: list[str]) -> list[str]:
    return [f"{C_TYPES[word]} value{index}" for index, word in enumerate(words)]


def newer_commands(rows: list[list[str]]) -> list[Command]:
    commands = {
        name: Command(name[2:], name[5:], ["VkCommandBuffer commandBuffer", *declarations(words)],
                      ["commandBuffer", *(f"value{index}" for index in range(len(words)))],
                      kind == "action", has_pfn_type=False)
        for kind, name, *words in rows if kind in ("action", "state")}
    return [*commands.values(), *(replace(commands[words[0]], name=name[2:])
                                  for kind, name, *words in rows if kind == "alias")]


def is_vulkan(element: ET.Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def core_header_names(registry: ET.Element) -> set[str]:
    """The commands and types that vulkan_core.h declares, and its formats."""
    owners = [feature for feature in registry.findall("feature") if is_vulkan(feature)]
    owners += [extension for extension in registry.findall("extensions/extension")
               if is_vulkan(extension, "supported") and not extension.get("platform")]
    items = [item for owner in owners for require in owner.findall("require")
             if is_vulkan(require) for item in require]
    items += registry.findall("enums[@name='VkFormat']/enum")
    return {item.get("name", "") for item in items if item.tag in ("command", "type", "enum")}


def device_commands(registry: ET.Element, declared: set[str],
                    rows: list[list[str]]) -> list[Command]:
    commands: dict[str, Command] = {}
    elements = [element for element in registry.findall("commands/command") if is_vulkan(element)]
    for element in elements:
        name = element.findtext("proto/name", "")
        # A generated hook returns nothing, so these go the way of unknown commands.
        if name.startswith("vkCmd") and element.findtext("proto/type") != "void":
            continue
        if name and element.findtext("param/type") in ("VkDevice", "VkQueue", "VkCommandBuffer"):
            parameters = [p for p in element.findall("param") if is_vulkan(p)]
            commands[name] = Command(name[2:], re.sub("^vk(Cmd)?", "", name),
                                     ["".join(p.itertext()) for p in parameters],
                                     [p.findtext("name", "") for p in parameters],
                                     "action" in element.get("tasks", ""))
    for element in elements:
        name, first = element.get("name", ""), element.get("alias", "")
        if first in commands:
            commands[name] = replace(commands[first], name=name[2:])
    found = [command for name, command in commands.items() if name in declared]
    return found + [command for command in DECLARED_BY_LAYER + newer_commands(rows)
                    if "vk" + command.name not in declared]


def chain_structs(registry: ET.Element, declared: set[str]) -> list[tuple[str, str]]:
    structs = []
    for element in registry.findall("types/type[@structextends]"):
        name, member = element.get("name", ""), element.find("member[@values]")
        if name in declared and member is not None:
            structs.append((member.get("values", ""), name))
    return structs


def function(name: str, command: Command, statements: list[str]) -> list[str]:
    return [f"static __attribute__((noinline)) void VKAPI_CALL {name}"
            f"({', '.join(command.parameters)})", "{", *("    " + s for s in statements), "}"]


def transfer_of(command: Command) -> str:
    """An expression for a `struct transfer`; empty for a command that adds no transfer_bytes."""
    name = command.first_name
    if name.removesuffix("2") in COPIES:
        measure, source, target, member = COPIES[name.removesuffix("2")]
        info = f"{command.arguments[1]}->" if name.endswith("2") else ""
        return (f"{measure}(r, {info}{source}, {info}{target}, "
                f"REGIONS({info}pRegions, {info}regionCount, {member}))")
    return TRANSFERS.get(name, "TRANSFER_UNKNOWN" if re.match(UNKNOWN_TRANSFERS, name) else "")


def counted_begin(command: Command, work: str, name: str) -> str:
    """The call that takes the place of work_begin() if the command has an amount; else empty."""
    if work == "WORK_DISPATCH":
        grid = GRIDS.get(command.first_name, "(struct grid){.kind = GRID_INDIRECT}")
        return f"compute_begin(r, {name}, {grid})"
    transfer = transfer_of(command)
    return transfer and f"transfer_begin(r, {name}, {transfer})"


def passed_on(command: Command, before: str = "", after: str = "") -> list[str]:
    """The statements that pass a command to the next layer. The plain copy gets it first, because
    `before` may put twins into the arguments."""
    rest = "".join(", " + argument for argument in command.arguments[1:])
    return ["struct recorder *r = recorder_find(commandBuffer);",
            f"if (r->is_copying) r->vk->{command.name}(r->plain_copy{rest});",
            before + ";", f"r->vk->{command.name}(commandBuffer{rest});", after + ";"]


def with_fast_path(command: Command, found: str, table: str, slow: list[str]) -> list[str]:
    """A hook that only calls the command in `table`, unless `found` is NULL. It is two functions,
    so that the fast path saves no registers and ends in a tail call."""
    arguments = ", ".join(command.arguments)
    hot = [f"__auto_type found = {found};",
           f"if (found) {table}->{command.name}({arguments});",
           f"else {command.name}_slow_path({arguments});"]
    return [*function(f"{command.name}_slow_path", command, slow),
            *function(command.name, command, hot)]


def hook(command: Command) -> list[str]:
    """The source of a command's hook; none if it needs no hook."""
    skipping = "work_is_skipped(commandBuffer)"
    if command.first_name in CALLS:
        body = passed_on(command, *CALLS[command.first_name])
        if re.match(SKIPPED_CALLS, command.first_name):
            return with_fast_path(command, skipping, "found->vk", body)
        return function(command.name, command, body)
    work = next(work for pattern, work in WORK if re.match(pattern, command.first_name))
    if not command.is_action or not work:
        return []
    name = f'"vkCmd{command.first_name}"'
    counted = counted_begin(command, work, name)
    begin = counted or f"work_begin(r, {work}, {name})"
    finder = skipping if counted else f"work_continues(commandBuffer, {work})"
    return with_fast_path(command, finder, "found->vk",
                          passed_on(command, f"bool repeats = {begin}", "work_end(r, repeats)"))


def forwarder(command: Command) -> list[str]:
    """For a command without a hook; see layer/record/forwarding.h. vkCmdExecuteCommands has a hook
    that is not generated."""
    if command.first_name == "ExecuteCommands":
        return []
    return with_fast_path(command, "forwarding_shortcut()", "found", passed_on(command))


def dispatch_header(commands: list[Command]) -> list[str]:
    return ["#pragma once", '#include "layer/device/vulkan.h"', "struct device_dispatch {",
            *(f"    PFN_vk{c.name} {c.name};" if c.has_pfn_type else
              f"    void (VKAPI_PTR *{c.name})({', '.join(c.parameters)});" for c in commands),
            "};"]


def commands_source(commands: list[Command]) -> list[str]:
    lines = [f'#include "layer/{name}.h"' for name in (
        "hooks/hooks", "record/bindings", "record/compute", "record/edge", "record/forwarding",
        "record/label", "record/render_pass", "record/transfer", "record/work")]
    table = []
    for command in sorted(commands, key=lambda c: c.name):
        body = (hook(command) or forwarder(command)) if command.name.startswith("Cmd") else []
        lines += body
        pointer = f"(PFN_vkVoidFunction){command.name}" if body else "NULL"
        table.append(f'    {{"vk{command.name}", {pointer}, '
                     f"offsetof(struct device_dispatch, {command.name})}},")
    return lines + ["const struct known_command known_commands[] = {", *table, "};",
                    f"const size_t known_command_count = {len(table)};"]


def lookup(signature: str, key: str, known: list[tuple[str, str]], newer: list[tuple[str, str]],
           otherwise: str) -> list[str]:
    """A function that gives the value for a key. Both lists may have the key; `known` wins."""
    lines = [signature, "{"]
    for cases in known, newer:
        lines += [f"    switch ((uint32_t){key}) {{",
                  *(f"    case {case}: return {value};" for case, value in cases), "    }"]
    return [*lines, f"    return {otherwise};", "}"]


def newer_struct_size(words: list[str]) -> str:
    members = ["VkStructureType sType", "void *pNext", *declarations(words)]
    return f"sizeof(struct {{ {'; '.join(members)}; }})"


def struct_sizes_source(structs: list[tuple[str, str]], rows: list[list[str]]) -> list[str]:
    known = [(value, f"sizeof({name})") for value, name in structs]
    newer = [(row[2], newer_struct_size(row[3:])) for row in rows if row[0] == "struct"]
    return ['#include "layer/device/chain.h"',
            *lookup("size_t chain_registry_size(VkStructureType type)", "type", known, newer, "0")]


def format_block(element: ET.Element, sizes: dict[str, int]) -> str:
    """The initializer of a `struct format_block`."""
    bits = {part.get("name"): part.get("bits", "") for part in element.findall("component")}
    planes = [sizes[plane.get("compatible", "")] for plane in element.findall("plane")]
    # In a buffer, a depth of 24 bits takes 4 bytes.
    depth = {"16": 2, "24": 4, "32": 4}[bits["D"]] if "D" in bits else 0
    stencil = int("S" in bits)
    color = 0 if planes or depth or stencil else sizes[element.get("name", "")]
    return (f"{{{element.get('blockExtent', '1,1,1')}, {color}, {depth}, {stencil}, "
            f"{{{', '.join(map(str, planes or [0]))}}}}}")


def formats_source(registry: ET.Element, declared: set[str], rows: list[list[str]]) -> list[str]:
    formats = {element.get("name", ""): element for element in registry.findall("formats/format")}
    sizes = {name: int(element.get("blockSize", "")) for name, element in formats.items()}
    block = "(struct format_block)"
    known = [(name, block + format_block(element, sizes))
             for name, element in formats.items() if name in declared]
    newer = [(row[2], f"{block}{{1, 1, 1, {row[3]}, 0, 0, {{0}}}}")
             for row in rows if row[0] == "format"]
    return ['#include "layer/device/formats.h"',
            *lookup("struct format_block format_block_of(VkFormat format)", "format", known, newer,
                    block + "{0}")]


def main(registry_path: str, newer_path: str, output_path: str) -> None:
    registry = ET.parse(registry_path).getroot()
    rows = read_rows(Path(newer_path))
    declared = core_header_names(registry)
    commands = device_commands(registry, declared, rows)
    writers: dict[str, Callable[[], list[str]]] = {
        "dispatch.h": lambda: dispatch_header(commands),
        "struct_sizes.c": lambda: struct_sizes_source(chain_structs(registry, declared), rows),
        "formats.c": lambda: formats_source(registry, declared, rows),
        "commands.c": lambda: commands_source(commands),
    }
    output = Path(output_path)
    output.write_text("\n".join(["/* Generated from vk.xml. */", *writers[output.name](), ""]))


if __name__ == "__main__":
    main(*sys.argv[1:])
