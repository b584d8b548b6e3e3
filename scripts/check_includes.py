"""Checks the direction of includes, and that no struct, union or enum tag is defined twice.

A file may include its own folder, the folders listed before its own in the same tree, and all of
common/. Within a folder, at most two modules (a module is NAME.c with NAME.h) may need each other.
Only common/os may include the operating system's headers. docs/architecture.md says what each
folder is for.

Usage: check_includes.py [ROOT]
"""

import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Iterator

FOLDERS = {
    "common": ["os", "util", "model", "counters", "settings", "spirv", "format"],
    "layer": ["device", "shaders", "record", "submit", "worker", "api", "hooks"],
    "cli": ["support", "analysis/scopes", "analysis/shaders", "analysis/source", "analysis/memory",
            "analysis/summary", "analysis/comparison", "render", "render/rows", "render/text",
            "render/json", "render/trace", "render/annotate", "render/html", "render/top",
            "commands", "."],
}
ORDER = [Path(tree, folder) for tree, folders in FOLDERS.items() for folder in folders]
# Not even tests may include these.
TOP_FOLDERS = [Path("layer/hooks"), Path("cli/commands")]
PUBLIC_HEADER = Path("include/vktally/vktally.h")
# What any folder may include with <>: ISO C, portable libraries, and Vulkan.
PORTABLE_HEADERS = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|locale|math|std[a-z]+|string|wchar|wctype"
    r"|curses|getopt|iconv|ini|jansson|langinfo|regex|xxhash|vulkan/\w+|spirv/unified1/\w+"
    r"|spirv-tools/libspirv|spirv_cross_c)\.h")

SYSTEM_INCLUDE = re.compile(r"^\s*#\s*include\s*<(.+?)>", re.MULTILINE)
INCLUDE = re.compile(r'^\s*#\s*include\s*"(.+?)"', re.MULTILINE)
TAG = re.compile(r"\b(?:struct|union|enum) (\w+) \{")

Sources = dict[Path, str]


def includes_of(text: str) -> list[Path]:
    return [Path(name) for name in INCLUDE.findall(text)]


def may_include(folder: Path, header: Path) -> bool:
    target = header.parent
    if header == PUBLIC_HEADER:
        return folder == Path("layer/api")
    if target == folder:
        return True
    if target not in ORDER or target in TOP_FOLDERS:
        return False
    is_reachable = target.parts[0] in ("common", folder.parts[0])
    return is_reachable and ORDER.index(target) < ORDER.index(folder)


def direction_faults(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        if path.parent not in ORDER:
            yield f"{path}: its folder is not listed in {Path(__file__).name}"
            continue
        for header in includes_of(text):
            if not may_include(path.parent, header):
                yield f"{path}: may not include {header}"


def system_faults(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        for header in SYSTEM_INCLUDE.findall(text):
            if path.parent != Path("common/os") and not PORTABLE_HEADERS.fullmatch(header):
                yield f"{path}: only common/os may include <{header}>"


def test_faults(tests: Sources) -> Iterator[str]:
    for path, text in tests.items():
        for header in includes_of(text):
            if header.parent in TOP_FOLDERS:
                yield f"{path}: may not include {header}"


def cycle_faults(sources: Sources) -> Iterator[str]:
    needs: dict[Path, set[Path]] = defaultdict(set)
    for path, text in sources.items():
        needs[path.with_suffix("")] |= {header.with_suffix("") for header in includes_of(text)
                                        if header.parent == path.parent}

    def reached_from(start: Path) -> set[Path]:
        reached, waiting = {start}, [start]
        while waiting:
            found = needs.get(waiting.pop(), set()) - reached
            reached |= found
            waiting += found
        return reached

    reached = {module: reached_from(module) for module in needs}
    cycles = {tuple(sorted(other for other in reached[module] if module in reached.get(other, ())))
              for module in reached}
    for cycle in sorted(cycles):
        if len(cycle) > 2:
            yield f"{cycle[0].parent}: a cycle of {', '.join(module.name for module in cycle)}"


def tag_faults(sources: Sources) -> Iterator[str]:
    definitions = defaultdict(list)
    for path, text in sources.items():
        for tag in TAG.findall(text):
            definitions[tag].append(str(path))
    for tag, paths in sorted(definitions.items()):
        if len(paths) > 1:
            yield f"the tag `{tag}` is defined in {' and '.join(paths)}"


def read_sources(root: Path, *trees: str) -> Sources:
    paths = sorted(path for tree in trees for path in (root / tree).rglob("*.[ch]"))
    return {path.relative_to(root): path.read_text(encoding="utf-8") for path in paths}


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    sources = read_sources(root, *FOLDERS)
    faults = [*direction_faults(sources), *system_faults(sources), *cycle_faults(sources),
              *tag_faults(sources), *test_faults(read_sources(root, "tests", "examples"))]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
