"""Installs missing packages, builds vktally, and runs the linters and the tests.

Without arguments it runs the checks for a commit: lint, default:unit and default:tests.

stages:
  lint         clang-format, clang-tidy, shellcheck, flake8, mypy, the direction of includes,
               and a 32-bit compile of layer/ and common/
  default      the tests on the distribution's Vulkan headers, lavapipe and validation layer:
                 default:unit       the C unit tests
                 default:tests      the layer, its API and the tool
                 default:clients    third-party programs and layers
                 default:viewers    HTML reports and traces, in browsers, Node.js and protoc
                 default:packaging  each way to install
  current      the Vulkan tests on the current stack, built with its headers; beside
               asan, only those that it leaves out
  old-headers  those that use newer Vulkan, under a layer built with the distribution's headers
  asan         the tests under AddressSanitizer and UndefinedBehaviorSanitizer
  tsan         the threaded tests under ThreadSanitizer
  fuzz         a short run of each fuzzer, with a fixed seed

The current stack is a recent lavapipe, loader and validation layer in $TEST_STACK_PREFIX (default:
/opt/vktally-stack); .ci/run installs it. If it is there, the sanitizers run on both stacks.
Builds and logs go to $TEST_BUILDS (default: build).
"""

import argparse
import json
import os
import platform
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from typing import Iterator, Sequence

from jobs import CORES, Command, Counts, Job, Runner

STAGES = ("lint", "default", "current", "old-headers", "asan", "tsan", "fuzz")
COMMIT_CHECKS = ("lint", "default:unit", "default:tests")
# Markers of the tests that are slow or need large packages. Each is a job and a package group too.
EXTRAS = ("packaging", "clients", "viewers")
BUILDS = Path(os.environ.get("TEST_BUILDS", "build")).resolve()
STACK_PREFIX = Path(os.environ.get("TEST_STACK_PREFIX", "/opt/vktally-stack"))
HAS_CURRENT_STACK = (STACK_PREFIX / "share/vulkan/registry/vk.xml").exists()
# The current lavapipe has more features, so more of the layer runs under the sanitizers there.
NEWEST_STACK = "current" if HAS_CURRENT_STACK else "debian"
# The tests whose programs use commands or structs that the distribution's headers lack.
NEWER_VULKAN_TESTS = [f"tests/{name}" for name in ("api", "apps", "calls", "memory", "shaders")]
# Few tests suffice to show that the sanitizers' set-up works on Debian's stack too.
SANITIZER_SETUP_TESTS = ["tests/api", "tests/sanitizers"]
FUZZ_RUNS = 20_000


@cache
def source_files() -> list[Path]:
    """The files that git would track. Asks an empty repository, so it works in an archive too."""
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


# Enough for a sanitizer's report, and quicker to compile than full debug information.
LINE_TABLES_ONLY = ["-Ddebug=false", "-Dc_args=-g1"]


def build(name: str, *options: str, targets: Sequence[str] = (), compiler: str = "",
          packages: Sequence[str] = ()) -> Job:
    folder = BUILDS / name

    def commands() -> list[Command]:
        again = ["--reconfigure"] if (folder / "build.ninja").exists() else []
        return [["meson", "setup", *again, "-Dwerror=true", *LINE_TABLES_ONLY, *options, folder],
                ["ninja", "-C", folder, f"-j{CORES}", *targets]]

    return Job(f"build:{name}", commands, packages=["compile", *packages],
               environment={"CC": compiler} if compiler else {})


def unit_tests(name: str) -> Job:
    return Job(
        f"{name}:unit",
        lambda: [["meson", "test", "-C", BUILDS / name, "--no-rebuild", "--print-errorlogs",
                  "--timeout-multiplier=10"]],
        needs=[f"build:{name}"],
        environment={"UBSAN_OPTIONS": "print_stacktrace=1:halt_on_error=1"},
        junit=BUILDS / name / "meson-logs/testlog.junit.xml",
    )


def pytest(name: str, build_name: str, stack: str, marks: str, *, shards: int = CORES,
           extras: Sequence[str] = (), layer_build: str = "",
           folders: Sequence[str] = ("tests",)) -> Iterator[Job]:
    """The tests that match `marks`, divided among the jobs NAME-1, NAME-2 and so on."""
    environment = {"TEST_BUILD": str(BUILDS / build_name), "TEST_STACK": stack,
                   "TEST_SHADER_CACHE": str(BUILDS / "shaders")}
    needs = [f"build:{build_name}"]
    # The shim checks rules that validation misses, but its global lock would hide data races.
    if build_name != "tsan":
        environment["TEST_SHIM"] = "1"
    if build_name in ("asan", "tsan"):
        environment["TEST_SANITIZER"] = build_name
    if build_name == "asan":
        environment["TEST_SYMBOLIZE"] = "0"
    if layer_build:
        environment["TEST_LAYER_BUILD"] = str(BUILDS / layer_build)
        needs.append(f"build:{layer_build}")
    if "viewers" in extras:
        needs.append("build:node")
    marks = f"({marks}) and not {'no_asan' if build_name == 'asan' else 'asan'}"

    def commands(shard: int, junit: Path) -> list[Command]:
        launcher = without_aslr() if build_name in ("asan", "tsan") else []
        return [[*launcher, sys.executable, "-B", "-m", "pytest", "--quiet", "--durations=10",
                 f"--junitxml={junit}", f"--shard={shard}/{shards}", "-m", marks, *folders]]

    for shard in range(1, shards + 1):
        job_name = f"{name}-{shard}" if shards > 1 else name
        junit = BUILDS / "logs" / f"{job_name.replace(':', '-')}.xml"
        yield Job(job_name, partial(commands, shard, junit), needs, ["pytest", *extras],
                  environment, junit)


@cache
def without_aslr() -> list[str]:
    """A command prefix. GCC 12's sanitizers crash under the wider ASLR of recent kernels."""
    prefix = ["setarch", "--addr-no-randomize"]
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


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
    # For a file that is not in this build, such as a fuzzer, clang-tidy borrows a neighbor's flags.
    return [["clang-tidy", "--quiet", "-p", BUILDS / "default", path]
            for path in sources(".c", ".cpp")[part::CORES]]


def compile_32bit_commands() -> list[Command]:
    """Compiles without linking, which finds size mistakes and needs no i386 libraries."""
    # The kernel's asm/ headers work for both sizes, but Debian puts them in the 64-bit folder.
    flags = ["-m32", "-fsyntax-only", "-idirafter", "/usr/include/x86_64-linux-gnu"]
    return [["env", "--chdir", BUILDS / "default", *words[:words.index("-MD")], *flags, path]
            for path, words in compilations("layer", "common").items()]


def typed_python_files() -> list[Path]:
    return [path for path in sources(".py")
            if path.parts[0] != "tests" or path.is_relative_to("tests/bench/overhead")]


def lint_jobs() -> Iterator[Job]:
    lint = partial(Job, packages=["lint"], keep_going=True)
    for part in range(CORES):
        yield lint(f"lint:clang-tidy-{part + 1}", partial(tidy_commands, part), ["build:default"])
    if platform.machine() == "x86_64":
        yield lint("lint:32-bit", compile_32bit_commands, ["build:default"], packages=["lint32"])
    yield lint("lint:includes", lambda: [[sys.executable, "-B", "scripts/check_includes.py"]])
    yield lint("lint:clang-format",
               lambda: [["clang-format", "--dry-run", "--Werror",
                         *sources(".c", ".h", ".cpp", ".hpp")]])
    yield lint("lint:shellcheck", lambda: [["shellcheck", "--external-sources", *shell_scripts()]])
    yield lint("lint:flake8", lambda: [[sys.executable, "-m", "flake8", *sources(".py")]])
    yield lint("lint:mypy", lambda: [[sys.executable, "-m", "mypy", "--strict",
                                      f"--cache-dir={BUILDS / 'mypy'}", *typed_python_files()]])


def fuzz_commands(name: str) -> list[Command]:
    # libFuzzer writes new inputs to the first folder, so that must not be the committed seeds.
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


def all_jobs(with_asan: bool) -> Iterator[Job]:
    """Long jobs and their builds come first, so that no core is idle at the end."""
    headers = [f"-Dvulkan_prefix={STACK_PREFIX}"] if HAS_CURRENT_STACK else []
    sanitized = ["-Db_lundef=false", *headers]
    on_each_stack = "vulkan and not once"

    yield build("default")
    yield build("asan", "-Db_sanitize=address,undefined", "-Doptimization=1", *sanitized)
    yield Job("build:node", node_commands, packages=["viewers"], blocks_on_failure=False)
    yield from pytest("asan:tests", "asan", NEWEST_STACK, "not once", extras=["viewers"])
    if HAS_CURRENT_STACK:
        yield from pytest("asan:debian", "asan", "debian", "threaded or asan", shards=1,
                          folders=SANITIZER_SETUP_TESTS)
    # Tests that use no Vulkan gain nothing from a second run without the sanitizers.
    own = " and (vulkan or once or no_asan)" if with_asan else ""
    yield from pytest("default:tests", "default", "debian", f"not ({' or '.join(EXTRAS)}){own}")
    for extra in EXTRAS:
        yield from pytest(f"default:{extra}", "default", "debian", extra, shards=1, extras=[extra])
    # Optimising would double these builds' time. The layer of `default` runs on this stack too.
    yield build("current", "-Doptimization=0", *headers)
    # The asan stage runs the same tests with the same headers on the same stack.
    yield from pytest("current:tests", "current", "current",
                      f"{on_each_stack} and no_asan" if with_asan else on_each_stack,
                      shards=1 if with_asan else CORES)
    yield from pytest("old-headers:tests", "current", "current", on_each_stack,
                      layer_build="default", folders=NEWER_VULKAN_TESTS)
    yield build("tsan", "-Db_sanitize=thread", "-Doptimization=0", *sanitized)
    yield from pytest("tsan:tests", "tsan", NEWEST_STACK, "threaded", shards=1)
    if HAS_CURRENT_STACK:
        yield from pytest("tsan:debian", "tsan", "debian", "threaded", shards=1,
                          folders=SANITIZER_SETUP_TESTS)
    yield build("fuzz", "-Dfuzz=true", "-Doptimization=1", targets=["fuzzers"], compiler="clang",
                packages=["fuzz"])
    yield from lint_jobs()
    for path in sorted(Path("tests/fuzz").glob("fuzz_*.c")):
        name = path.stem.removeprefix("fuzz_")
        yield Job(f"fuzz:{name}", partial(fuzz_commands, name), ["build:fuzz"])
    yield unit_tests("default")
    yield unit_tests("asan")


def names_of(job: Job) -> tuple[str, str, str]:
    """The words that select a job, such as asan, asan:tests and asan:tests-2."""
    return job.name.split(":")[0], re.sub(r"-\d+$", "", job.name), job.name


def select_jobs(wanted: Sequence[str]) -> list[Job]:
    """The jobs with these names, and the builds that they need."""
    jobs = list(all_jobs(with_asan="asan" in wanted))
    names = set()
    for word in wanted:
        found = [job for job in jobs if word in names_of(job)]
        if not found:
            known = ", ".join([*STAGES, *sorted({names_of(job)[1] for job in jobs})])
            raise ValueError(f"there is no stage {word!r}; allowed: {known}")
        names |= {name for job in found for name in (job.name, *job.needs)}
    return [job for job in jobs if job.name in names]


def install_packages(jobs: Sequence[Job]) -> bool:
    groups = sorted({group for job in jobs for group in job.packages})
    script = 'source scripts/packages.sh && require_groups "$@"'
    return subprocess.run(["bash", "-euc", script, "scripts/test", *groups]).returncode == 0


def parse_arguments() -> list[Job]:
    parser = argparse.ArgumentParser(prog="scripts/test", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stages", nargs="*", metavar="STAGE",
                        help="run only this stage, or one job of it such as lint:flake8")
    parser.add_argument("--all", action="store_true",
                        help="run every stage, unless stages are named")
    parser.add_argument("--require-current", action="store_true",
                        help="like --all, but fail if the current stack is missing")
    arguments = parser.parse_args()

    everything = arguments.all or arguments.require_current
    wanted = arguments.stages or (STAGES if everything else COMMIT_CHECKS)
    needs_current = [word for word in wanted if word.startswith(("current", "old-headers"))]
    if not HAS_CURRENT_STACK and (arguments.require_current or arguments.stages and needs_current):
        parser.error(f"there is no current Vulkan stack in {STACK_PREFIX}")
    if not HAS_CURRENT_STACK and needs_current:
        print(f"No Vulkan stack in {STACK_PREFIX}: leaving out {' and '.join(needs_current)}",
              flush=True)
        wanted = [word for word in wanted if word not in needs_current]
    try:
        return select_jobs(wanted)
    except ValueError as error:
        parser.error(str(error))


def cpu_seconds() -> float:
    """The CPU time of all child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    jobs = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if not install_packages(jobs):
            print("FAIL the missing packages could not be installed", Counts(failed=1), sep="\n")
            return 1
        began, cpu_before = time.monotonic(), cpu_seconds()
        total = Runner(BUILDS / "logs").run(jobs)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT

    print(f"Took {time.monotonic() - began:.0f} s, "
          f"with {cpu_seconds() - cpu_before:.0f} s of CPU time on {CORES} cores")
    if total.skipped:
        print(f"{total.skipped} skipped; the logs in {BUILDS / 'logs'} say why")
    print(total)
    return 1 if total.failed else 0


if __name__ == "__main__":
    sys.exit(main())
