#!/usr/bin/env python3
"""Writes the tables of vulkan_names.h from vk.xml: generate_names.py VK_XML OUTPUT."""

import re
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

# Each table's name, and the enums that it is made from. The first name of a value wins.
TABLES = {
    "vulkan_formats": ["VkFormat"],
    "vulkan_buffer_usages": ["VkBufferUsageFlagBits", "VkBufferUsageFlagBits2"],
    "vulkan_image_usages": ["VkImageUsageFlagBits"],
    "vulkan_memory_properties": ["VkMemoryPropertyFlagBits"],
}
AFFIXES = r"^VK_(FORMAT|(BUFFER|IMAGE)_USAGE(_2)?|MEMORY_PROPERTY)_|_BIT(_[A-Z]+)?$"


def value_of(enum: ET.Element, extension: str) -> int:
    if "bitpos" in enum.attrib:
        return 1 << int(enum.attrib["bitpos"])
    if "offset" in enum.attrib:
        block = int(enum.get("extnumber", extension)) - 1
        return 1_000_000_000 + 1000 * block + int(enum.attrib["offset"])
    return int(enum.attrib["value"], 0)


def names_of(registry: ET.Element, kind: str) -> dict[int, str]:
    enums = [(enum, "") for enum in registry.findall(f"enums[@name='{kind}']/enum")]
    for owner in registry.findall("feature") + registry.findall("extensions/extension"):
        if owner.get("supported") != "disabled":
            enums += [(enum, owner.get("number", ""))
                      for enum in owner.findall(f"require/enum[@extends='{kind}']")]
    return {value_of(enum, extension): re.sub(AFFIXES, "", enum.attrib["name"])
            for enum, extension in reversed(enums) if "alias" not in enum.attrib}


def main(registry_path: str, output_path: str) -> None:
    registry = ET.parse(registry_path).getroot()
    lines = ["/* Generated from vk.xml. */", '#include "cli/analysis/memory/vulkan_names.h"']
    for table, kinds in TABLES.items():
        names = {value: name if kind == "VkFormat" else name.lower()
                 for kind in reversed(kinds) for value, name in names_of(registry, kind).items()}
        lines += [f"const struct vulkan_name {table}[] = {{",
                  *(f'    {{{value}U, "{name}"}},' for value, name in sorted(names.items())),
                  "    {0},", "};"]
    Path(output_path).write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main(*sys.argv[1:])
