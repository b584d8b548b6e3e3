"""layer/newer_vulkan.txt agrees with the current vk.xml, and has all that headers 1.3.239 lack."""

import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

import harness

sys.path.append(str(harness.SOURCE / "layer"))
import generate  # noqa: E402

REGISTRY = "share/vulkan/registry/vk.xml"
ROWS = generate.read_rows(harness.SOURCE / "layer/newer_vulkan.txt")
# The structs whose chains the layer copies.
COPIED_CHAINS = {
    "VkDeviceCreateInfo", "VkSubmitInfo", "VkSubmitInfo2", "VkPresentInfoKHR", "VkBindSparseInfo",
    "VkGraphicsPipelineCreateInfo", "VkComputePipelineCreateInfo",
    "VkPipelineShaderStageCreateInfo", "VkCommandBufferInheritanceInfo",
}
TARGETS = ["x86_64-linux-gnu", "i386-linux-gnu", "aarch64-linux-gnu", "armv7-linux-gnueabihf"]

pytestmark = pytest.mark.once


class Registry:
    def __init__(self, prefix):
        if not (prefix / REGISTRY).exists():
            pytest.skip(f"there is no {prefix / REGISTRY}")
        self.root = ET.parse(prefix / REGISTRY).getroot()
        self.declared = generate.core_header_names(self.root)
        header = (prefix / "include/vulkan/vulkan_core.h").read_text()
        self.patch = int(re.search(r"#define VK_HEADER_VERSION (\d+)", header)[1])
        self.structs = {element.get("name"): element
                        for element in self.root.findall("types/type[@structextends]")}

    def commands(self, rows):
        return {"vk" + command.name: command
                for command in generate.device_commands(self.root, self.declared, rows)}

    def rows(self, *kinds):
        """The rows of these kinds that this registry has, without the kind."""
        return [row[1:] for row in ROWS if row[0] in kinds and row[1] in self.declared]


@pytest.fixture(scope="module")
def current():
    return Registry(harness.STACK_PREFIX)


@pytest.fixture(scope="module")
def oldest():
    return Registry(Path("/usr"))


def test_only_the_rows_of_a_later_registry_are_unchecked(current):
    for kind, name, *_ in ROWS:
        if kind == "registry":
            patch = int(name.split(".")[2])
        else:
            assert name in current.declared or patch > current.patch, name


def test_every_struct_of_a_copied_chain_has_a_size(current, oldest):
    renamed = {element.get("alias") for element in current.root.findall("types/type[@alias]")
               if element.get("name") in oldest.declared}
    needed = {name for name, element in current.structs.items() if name in current.declared
              and COPIED_CHAINS & set(element.get("structextends").split(","))}
    assert not needed - oldest.declared - renamed - {row[0] for row in current.rows("struct")}


def test_every_format_of_core_vulkan_has_a_size(current, oldest):
    core = {enum.get("name")
            for enum in current.root.findall("feature/require/enum[@extends='VkFormat']")}
    assert not core - oldest.declared - {row[0] for row in current.rows("format")}
    for name, _, size in current.rows("format"):
        element = current.root.find(f"formats/format[@name='{name}']")
        assert (element.get("blockSize"), element.get("blockExtent")) == (size, None)


def recorder_calls(command):
    """What a command's hook tells the recorder."""
    return [line for line in generate.hook(command) if command.name + "(" not in line
            and "_slow_path(" not in line]


def test_every_command_is_recorded_as_by_a_build_on_the_current_headers(current, oldest):
    old = oldest.commands(ROWS)
    for name, command in current.commands([]).items():
        if name.startswith("vkCmd") and name not in oldest.declared:
            assert name in old
            assert recorder_calls(old[name]) == recorder_calls(command)
            assert generate.forwarder(old[name])


def test_each_command_is_the_right_kind_of_work(oldest):
    commands = oldest.commands(ROWS)
    for name, call in {
        "vkCmdExecuteGeneratedCommandsEXT": "WORK_GENERATED",
        "vkCmdPreprocessGeneratedCommandsEXT": "WORK_OTHER",
        "vkCmdEndRendering2EXT": "render_pass_ended",
        "vkCmdBuildClusterAccelerationStructureIndirectNV": "WORK_BUILD",
        "vkCmdCopyMemoryIndirectKHR": "transfer_begin",
        "vkCmdDecompressMemoryEXT": "WORK_TRANSFER",
        "vkCmdDispatchDataGraphARM": "WORK_KERNEL",
        "vkCmdBeginPerTileExecutionQCOM": "SCOPE_PER_TILE",
        "vkCmdDrawMeshTasksIndirectCount2EXT": "WORK_MESH_DRAW",
        "vkCmdDrawIndirectByteCount2EXT": "WORK_DRAW",
    }.items():
        assert call in "".join(recorder_calls(commands[name])), name
    assert not generate.hook(commands["vkCmdWriteMarkerToMemoryAMD"])


def layout_checks(current):
    """Conditions in C that hold if the rows have the layouts of the real headers."""
    for name, value, *words in current.rows("struct"):
        yield f"{current.structs[name].find('member').get('values')} == {value}"
        yield f"sizeof({name}) == {generate.newer_struct_size(words)}"
    for name, value, _ in current.rows("format"):
        yield f"{name} == {value}"
    commands = current.commands([])
    for name, *words in current.rows("action", "state"):
        for parameter, word in zip(commands[name].parameters[1:], words, strict=True):
            real = re.sub(r"\w+$", "", parameter)
            yield f"sizeof({real}) == sizeof({generate.C_TYPES[word]}) /* {name} */"
            yield f"_Generic(({real})0, float: 0, double: 0, default: 1) /* {name} */"


def compile_for(target, folder, *arguments):
    headers = folder / "headers"
    headers.mkdir()
    for name in "vulkan", "vk_video":
        (headers / name).symlink_to(harness.STACK_PREFIX / "include" / name)
    subprocess.run(["clang", f"--target={target}", "-ffreestanding", "-Werror", "-c", "-I", headers,
                    "-I", harness.SOURCE, *arguments], cwd=folder, check=True)


@pytest.mark.parametrize("target", TARGETS)
def test_the_layouts_hold_and_the_wrappers_assemble_on_each_processor(current, target, tmp_path):
    checks = "".join(f'_Static_assert({check}, "");\n' for check in layout_checks(current))
    (tmp_path / "checks.c").write_text("#include <vulkan/vulkan_core.h>\n" + checks)
    compile_for(target, tmp_path, "checks.c", harness.SOURCE / "layer/hooks/unknown_wrappers.c")
    assert b"unknown_called" in (tmp_path / "unknown_wrappers.o").read_bytes()
