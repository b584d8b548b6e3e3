"""Builds vktally, and runs the linters and the tests.

stages:
  lint         clang-format, clang-tidy, shellcheck, flake8, mypy, and the layer as 32-bit code
  default      every test, on the distribution's Vulkan headers, lavapipe and validation
  current      the Vulkan tests on the current stack, built with its headers
  old-headers  the same programs, under the layer as built with the distribution's headers
  asan         the tests under AddressSanitizer and UndefinedBehaviorSanitizer
  tsan         the threaded tests under ThreadSanitizer
  fuzz         a short seeded run of each fuzzer

The current stack is looked for in $TEST_STACK_PREFIX, or /opt/vktally-stack; .ci/run installs it.
"""

import argparse
import json
import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import Iterator, Sequence

from jobs import CORES, Command, Job, Runner

STAGES = ("lint", "default", "current", "old-headers", "asan", "tsan", "fuzz")
BUILDS = Path(os.environ.get("TEST_BUILDS", "build")).resolve()
STACK_PREFIX = Path(os.environ.get("TEST_STACK_PREFIX", "/opt/vktally-stack"))
HAS_CURRENT_STACK = (STACK_PREFIX / "share/vulkan/registry/vk.xml").exists()
# The current lavapipe has more features, so it takes the sanitizers through more of the layer.
WIDEST_STACK = "current" if HAS_CURRENT_STACK else "debian"
FUZZ_RUNS = 20_000


@cache
def source_files() -> list[Path]:
    """What git would track. An empty repository does for this, so an archive works too."""
    excluded = [f"--exclude-from={path}" for path in Path(".").glob(".git/info/exclude")]
    with tempfile.TemporaryDirectory() as empty:
        subprocess.run(["git", "init", "--quiet", "--bare", empty], check=True)
        listing = subprocess.check_output(
            ["git", f"--git-dir={empty}", "--work-tree=.", "ls-files", "-z", "--others",
             "--exclude-standard", *excluded], text=True)
    return [Path(name) for name in listing.split("\0") if Path(name).is_file()]


def sources(*suffixes: str) -> list[Path]:
    return [path for path in source_files() if path.suffix in suffixes]


def shell_scripts() -> list[Path]:
    plain = [path for path in sources("") if path.read_bytes().startswith(b"#!/bin/")]
    return plain + sources(".sh", ".bash")


def build(name: str, *options: str, targets: Sequence[str] = (), compiler: str = "") -> Job:
    folder = BUILDS / name

    def commands() -> list[Command]:
        again = ["--reconfigure"] if (folder / "build.ninja").exists() else []
        return [["meson", "setup", *again, "-Dwerror=true", *options, folder],
                ["ninja", "-C", folder, f"-j{CORES}", *targets]]

    return Job(f"build:{name}", commands, environment={"CC": compiler} if compiler else {})


def unit_tests(name: str) -> Job:
    return Job(
        f"{name}:unit",
        lambda: [["meson", "test", "-C", BUILDS / name, "--no-rebuild", "--print-errorlogs",
                  "--timeout-multiplier=10"]],
        needs=[f"build:{name}"],
        environment={"UBSAN_OPTIONS": "print_stacktrace=1:halt_on_error=1"},
        junit=BUILDS / name / "meson-logs/testlog.junit.xml",
    )


def pytest(name: str, build_name: str, stack: str, marks: str, paths: Sequence[str] = ("tests",),
           needs: Sequence[str] = (), launcher: Sequence[str] = ()) -> Job:
    junit = BUILDS / "logs" / f"{name.replace(':', '-')}.xml"
    # The shim checks rules that validation misses, but its one lock would hide races.
    shim = {} if build_name == "tsan" else {"TEST_SHIM": "1"}
    return Job(
        name,
        lambda: [[*launcher, sys.executable, "-B", "-m", "pytest", "--quiet", "--durations=10",
                  f"--junitxml={junit}", "-m", marks, *paths]],
        needs=[f"build:{build_name}", *needs],
        environment={"TEST_BUILD": str(BUILDS / build_name), "TEST_STACK": stack, **shim},
        junit=junit,
    )


def compilations(*folders: str) -> dict[Path, list[str]]:
    """The default build's compiler arguments for each of our files in these folders."""
    found = {}
    for entry in json.loads((BUILDS / "default/compile_commands.json").read_text()):
        path = (Path(entry["directory"]) / entry["file"]).resolve()
        if any(path.is_relative_to(Path(folder).resolve()) for folder in folders):
            if not path.is_relative_to(BUILDS):
                found[path] = shlex.split(entry["command"])
    return found


def tidy_commands(part: int) -> list[Command]:
    # The fuzzers are not in this build; clang-tidy takes their arguments from files nearby.
    return [["clang-tidy", "--quiet", "-p", BUILDS / "default", path]
            for path in sources(".c")[part::CORES]]


def narrow_commands() -> list[Command]:
    """Linking would need Debian's i386 packages; the faults that 32 bits bring show before."""
    # The kernel's asm/ headers serve both sizes, but stand in the 64-bit folder.
    flags = ["-m32", "-fsyntax-only", "-idirafter", "/usr/include/x86_64-linux-gnu"]
    return [["env", "--chdir", BUILDS / "default", *words[:words.index("-MD")], *flags, path]
            for path, words in compilations("layer").items()]


def lint_jobs() -> Iterator[Job]:
    for part in range(CORES):
        yield Job(f"lint:clang-tidy-{part + 1}", partial(tidy_commands, part), ["build:default"],
                  keep_going=True)
    if platform.machine() == "x86_64":
        yield Job("lint:32-bit", narrow_commands, ["build:default"], keep_going=True)
    yield Job("lint:clang-format",
              lambda: [["clang-format", "--dry-run", "--Werror", *sources(".c", ".h", ".cpp")]])
    yield Job("lint:shellcheck", lambda: [["shellcheck", "--external-sources", *shell_scripts()]])
    yield Job("lint:flake8", lambda: [[sys.executable, "-m", "flake8", *sources(".py")]])
    typed = [path for path in sources(".py")
             if path.parts[0] != "tests" or path.is_relative_to("tests/bench/overhead")]
    yield Job("lint:mypy", lambda: [[sys.executable, "-m", "mypy", "--strict",
                                     f"--cache-dir={BUILDS / 'mypy'}", *typed]])


def fuzz_commands(name: str) -> list[Command]:
    # libFuzzer adds what it finds to the first folder, which must not be the committed one.
    found = BUILDS / "fuzz/found" / name
    shutil.rmtree(found, ignore_errors=True)
    found.mkdir(parents=True)
    dictionary = [f"-dict={path}" for path in Path("tests/fuzz").glob(f"{name}.dict")]
    return [[BUILDS / f"fuzz/tests/fuzz/fuzz_{name}", "-seed=1", f"-runs={FUZZ_RUNS}",
             "-max_total_time=15", "-timeout=20", f"-artifact_prefix={found}/", *dictionary,
             found, f"tests/fuzz/seeds/{name}"]]


def node_commands() -> list[Command]:
    lock = Path("tests/views/package-lock.json")
    installed = Path("tests/views/node_modules/.package-lock.json")
    if installed.exists() and installed.stat().st_mtime >= lock.stat().st_mtime:
        return []
    return [["npm", "ci", "--prefix", lock.parent, "--ignore-scripts", "--no-audit", "--no-fund"]]


def all_jobs() -> Iterator[Job]:
    """Long jobs and their builds stand first, so that no core is idle at the end."""
    headers = [f"-Dvulkan_prefix={STACK_PREFIX}"] if HAS_CURRENT_STACK else []
    sanitized = ["-Db_lundef=false", "-Doptimization=1", *headers]
    # Old sanitizer runtimes cannot live with the address randomisation of new kernels.
    fixed_addresses = ["setarch", "--addr-no-randomize"]
    if subprocess.run([*fixed_addresses, "true"], capture_output=True).returncode != 0:
        fixed_addresses = []

    yield build("default")
    yield build("asan", "-Db_sanitize=address,undefined", *sanitized)
    yield Job("build:node", node_commands, vital=False)
    yield pytest("asan:tests", "asan", WIDEST_STACK, "not once", needs=["build:node"],
                 launcher=fixed_addresses)
    yield pytest("default:tests", "default", "debian", "", needs=["build:node"])
    yield build("current", *headers)
    yield pytest("current:tests", "current", "current", "vulkan and not once")
    old_layer = pytest("old-headers:tests", "current", "current", "vulkan and not once",
                       needs=["build:default"])
    old_layer.environment["TEST_LAYER_BUILD"] = str(BUILDS / "default")
    yield old_layer
    yield build("tsan", "-Db_sanitize=thread", *sanitized)
    yield pytest("tsan:tests", "tsan", WIDEST_STACK, "threaded", launcher=fixed_addresses)
    yield build("fuzz", "-Dfuzz=true", "-Doptimization=1", targets=["fuzzers"], compiler="clang")
    yield from lint_jobs()
    for path in sorted(Path("tests/fuzz").glob("fuzz_*.c")):
        name = path.stem.removeprefix("fuzz_")
        yield Job(f"fuzz:{name}", partial(fuzz_commands, name), ["build:fuzz"])
    yield unit_tests("default")
    yield unit_tests("asan")


def select_jobs(wanted: Sequence[str]) -> list[Job]:
    jobs = list(all_jobs())
    names = set()
    for word in wanted:
        found = [job for job in jobs if word in (job.name, job.name.split(":")[0])]
        if not found:
            known = ", ".join([*STAGES, *(job.name for job in jobs)])
            raise ValueError(f"there is no stage {word!r}; allowed: {known}")
        names |= {name for job in found for name in (job.name, *job.needs)}
    return [job for job in jobs if job.name in names]


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stages", nargs="*", metavar="STAGE",
                        help="a stage, or one job of it such as lint:flake8 (default: all)")
    parser.add_argument("--require-current", action="store_true",
                        help="fail if the current stack is missing")
    arguments = parser.parse_args()

    wanted = arguments.stages or STAGES
    needs_current = [word for word in wanted if word.startswith(("current", "old-headers"))]
    if not HAS_CURRENT_STACK and (arguments.require_current or arguments.stages and needs_current):
        parser.error(f"there is no current Vulkan stack in {STACK_PREFIX}")
    if not HAS_CURRENT_STACK and needs_current:
        print(f"No Vulkan stack in {STACK_PREFIX}: leaving out {' and '.join(needs_current)}")
        wanted = [word for word in wanted if word not in needs_current]
    try:
        jobs = select_jobs(wanted)
    except ValueError as error:
        parser.error(str(error))

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        total = Runner(BUILDS / "logs").run(jobs)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    if total.skipped:
        print(f"{total.skipped} skipped; the logs in {BUILDS / 'logs'} say why")
    print(total)
    return 1 if total.failed else 0


if __name__ == "__main__":
    sys.exit(main())
