"""Runs programs under the layer, runs the tool, and reads captures.

    def test_a_cube_has_36_vertices(vulkan, display):
        run = vulkan.run(["vkcube", "--c", 3], {"detail": "draw"}, env={"DISPLAY": display})
        assert [draw.ia_vertices for draw in run.rows.of("draw")] == [36, 36, 36]

Environment variables select what to test, so a build can be copied and tested on another machine.

    TEST_BUILD         the build directory (build/default)
    TEST_LAYER_BUILD   another build for the layer and the tool, such as one with older headers
    TEST_STACK         debian: the distribution's loader, lavapipe and validation (the default)
                       current: those under TEST_STACK_PREFIX (/opt/vktally-stack)
                       system: whatever the loader finds, such as a real GPU
    TEST_LAYER_PATH    more folders with manifests of explicit layers
    TEST_VALIDATION    0 on a machine that has no validation layer
    TEST_SANITIZER     asan or tsan, if the build must link that sanitizer's shared library
    TEST_SYMBOLIZE     0 for addresses in place of names in ASan's reports, which is a third faster
    TEST_SHADER_CACHE  where tests/shaders keeps the modules that it compiles (in the build). With
                       a filled one, that suite needs neither glslang nor SPIRV-Tools
    TEST_SHIM          1 to add the shim, a test layer that checks the use of queries, to every
                       run that has validation; discrete to have it simulate a discrete GPU too
"""

import atexit
import csv
import functools
import io
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TEST_BUILD", SOURCE / "build/default")).resolve()
LAYER_BUILD = Path(os.environ.get("TEST_LAYER_BUILD", BUILD)).resolve()
STACK = os.environ.get("TEST_STACK", "debian")
STACK_PREFIX = Path(os.environ.get("TEST_STACK_PREFIX", "/opt/vktally-stack"))
TOOL = LAYER_BUILD / "cli/vktally"
LIBRARY = LAYER_BUILD / "layer/libVkLayer_vktally.so"

LAYER = "VK_LAYER_VKTALLY_profiler"
SHIM = "VK_LAYER_VKTALLY_shim"
VALIDATION = "VK_LAYER_KHRONOS_validation"
# Debian 12's version of the validation layer, whose known bugs the tests work around.
DEBIAN_VALIDATION = (1, 3, 239)
# That version wrongly reports this if one thread sees a fence signaled while another is still
# inside the vkSignalSemaphore that let the work run. It is the only reason to repeat a run.
VALIDATION_RACE = "UNASSIGNED-VkSemaphore-state-timeout"
# The same stall often makes its wait for a fence time out too.
VALIDATION_RACE_IDS = {VALIDATION_RACE, "UNASSIGNED-VkFence-state-timeout"}
MAX_ATTEMPTS = 5

# The VkDriverId of Mesa's drivers, for SHIM_DRIVER_ID.
DRIVER_IDS = {"radv": 3, "anv": 6, "turnip": 18, "v3dv": 19, "panvk": 20, "nvk": 24,
              "honeykrisp": 26}
TIMEOUT_SECONDS = 180
VALIDATION_MESSAGE = re.compile(r"Validation (?:Error|Warning|Performance Warning): \[ (\S+) \].*")
SHIM_VIOLATION = re.compile(r"shim: violation [a-z-]+")
SANITIZER_REPORT = re.compile(r"(?:ERROR|WARNING|FATAL): \w+Sanitizer|: runtime error: ")

if STACK not in ("debian", "current", "system"):
    raise ValueError(f"TEST_STACK is {STACK!r}; allowed: debian, current, system")

# What add_note() has collected. conftest.py prints it at the end.
notes: list[str] = []


def add_note(text: str) -> None:
    """Reports something about the current test, which scripts/test shows even if it passes."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
    notes.append(f"{test}: {text}")


@functools.cache
def sanitizer_runtime():
    """The path of libasan or libtsan if the build has one, else None."""
    libraries = subprocess.run(["ldd", TOOL], capture_output=True, text=True).stdout
    found = re.search(r"lib[at]san\.so\S* => (\S+)", libraries)
    # Otherwise a sanitizer stage would skip the tests that show that its sanitizer works.
    expected = os.environ.get("TEST_SANITIZER")
    assert not expected or (found and f"lib{expected}" in found[0]), f"{TOOL} lacks lib{expected}"
    return found and found[1]


def has_address_sanitizer() -> bool:
    return "libasan" in (sanitizer_runtime() or "")


@functools.cache
def compile_library(name: str, *options: str) -> Path:
    """Builds tests/sanitizers/NAME.c as a shared library, once for each pytest process."""
    folder = tempfile.mkdtemp(prefix="vktally-test-")
    atexit.register(shutil.rmtree, folder)
    library = Path(folder, f"lib{name}.so")
    subprocess.run(["cc", "-shared", "-fPIC", "-g", *options, "-o", library,
                    SOURCE / f"tests/sanitizers/{name}.c"], check=True)
    return library


def add_sanitizer_variables(environment: dict[str, str], program: Path) -> None:
    """Lets any program load a sanitized layer, and turns off leak checks in foreign programs."""
    # The sanitizer's runtime must be the first library, also in a program built without it.
    preloads = [sanitizer_runtime(), compile_library("keep_loaded"), environment.get("LD_PRELOAD")]
    environment["LD_PRELOAD"] = " ".join(str(library) for library in preloads if library)
    # The leak check otherwise looks up the names in lavapipe's leaks, which it then suppresses.
    if os.environ.get("TEST_SYMBOLIZE") == "0":
        environment["LSAN_OPTIONS"] += ":symbolize=0"
    # The tool counts as foreign: `vktally run` passes these variables on to any program.
    if not program.is_relative_to(BUILD) or program == TOOL:
        environment.setdefault("ASAN_OPTIONS", "detect_leaks=0:alloc_dealloc_mismatch=0")


def data_folders():
    if STACK == "current":
        return [STACK_PREFIX / "share", Path("/usr/share")]
    folders = os.environ.get("XDG_DATA_DIRS") if STACK == "system" else None
    return [Path(folder) for folder in (folders or "/usr/local/share:/usr/share").split(":")]


def lavapipe_manifest():
    share = STACK_PREFIX / "share" if STACK == "current" else Path("/usr/share")
    manifest = share / f"vulkan/icd.d/lvp_icd.{platform.machine()}.json"
    assert manifest.exists(), f"the {STACK} stack has no lavapipe: {manifest} is missing"
    return manifest


@functools.cache
def find_layer(name):
    """A layer's manifest as JSON text, edited to work as an explicit layer from any folder."""
    folders = [BUILD / "tests/shim", LAYER_BUILD / "share/vulkan/implicit_layer.d"]
    folders += [Path(path) for path in os.environ.get("TEST_LAYER_PATH", "").split(":") if path]
    for share in data_folders():
        folders += [share / "vulkan/explicit_layer.d", share / "vulkan/implicit_layer.d"]

    for path in (path for folder in folders for path in sorted(folder.glob("*.json"))):
        manifest = json.loads(path.read_text())
        layer = manifest.get("layer", {}) if isinstance(manifest, dict) else {}
        if layer.get("name") == name:
            if "/" in layer["library_path"]:
                layer["library_path"] = str(path.parent / layer["library_path"])
            for key in ("enable_environment", "disable_environment", "features"):
                layer.pop(key, None)
            return json.dumps(manifest)
    raise AssertionError(f"{name} has no manifest in {', '.join(map(str, folders))}")


def layer_version(name: str) -> tuple[int, ...]:
    """The Vulkan version in a layer's manifest, such as (1, 3, 239)."""
    return tuple(map(int, json.loads(find_layer(name))["layer"]["api_version"].split(".")))


def synchronization_validation() -> dict[str, str]:
    """The variables that turn on the validation layer's synchronization checks."""
    version = layer_version(VALIDATION)
    if version == DEBIAN_VALIDATION and has_address_sanitizer():
        # In this version the checks leak on every submit, with or without our layer. The library
        # is stripped, so a suppression would have to cover all of it. The same tests run with
        # these checks in the build without sanitizers.
        return {}
    if version < (1, 4):
        return {"VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"}
    return {"VK_KHRONOS_VALIDATION_VALIDATE_SYNC": "1"}


def clean_environment():
    """This process's environment, without the variables that affect the product or the loader."""
    prefixes = ("VKTALLY", "VK_LAYER", "VK_INSTANCE_LAYERS", "VK_LOADER_LAYERS", "VK_VKTALLY")
    if STACK != "system":
        prefixes += ("VK_",)
    environment = {
        name: value for name, value in os.environ.items() if not name.upper().startswith(prefixes)
    }
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "COLUMNS", "LINES"):
        environment.pop(name, None)
    environment["UBSAN_OPTIONS"] = "print_stacktrace=1:halt_on_error=1"
    environment["LSAN_OPTIONS"] = f"print_suppressions=0:suppressions={SOURCE}/tests/lsan.supp"
    environment["TSAN_OPTIONS"] = f"die_after_fork=0:suppressions={SOURCE}/tests/tsan.supp"
    return environment


def change_environment(environment, changes):
    """A copy with the changes applied. A value of None removes the variable."""
    merged = {**environment, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def tool(*arguments, status=0, env=None, **options):
    """Runs `vktally ARGUMENTS`, and checks its exit status unless `status` is None."""
    options = {"timeout": TIMEOUT_SECONDS, "stdout": subprocess.PIPE, **options}
    if options.pop("text", True):
        options.update(encoding="utf-8", errors="surrogateescape")
    done = subprocess.run(
        [TOOL, *map(str, arguments)],
        env=change_environment(clean_environment(), env),
        stderr=subprocess.PIPE,
        **options,
    )
    assert not SANITIZER_REPORT.search(str(done.stderr)), done.stderr
    assert status in (None, done.returncode), f"status {done.returncode}: {done.stderr}"
    return done


class Row(dict):
    """A scope: row["name"] or row.name. Numbers are numbers, an absent value is None, and
    `flags` is a set."""

    TEXT_COLUMNS = ("queue", "kind", "name", "path", "merged_path", "pipeline", "grid")

    def __init__(self, cells):
        super().__init__((column, self.parse(column, cell)) for column, cell in cells.items())

    @classmethod
    def parse(cls, column, cell):
        if column == "flags":
            return set(cell.split("|")) - {""}
        if cell.removeprefix("-").isdecimal() and column not in cls.TEXT_COLUMNS[1:]:
            return int(cell)
        if column in cls.TEXT_COLUMNS:
            return cell
        return float(cell) if cell else None

    def __getattr__(self, column):
        if column not in self:
            raise AttributeError(f"no column {column!r} among {', '.join(self)}")
        return self[column]


class Rows(list):
    def of(self, kind=None, **cells):
        """The rows of a kind that have these values: rows.of("label", name="shadow", frame=0)."""
        wanted = {**cells, "kind": kind} if kind else cells
        return Rows(row for row in self if all(row[key] == wanted[key] for key in wanted))

    def one(self, kind=None, **cells):
        found = self.of(kind, **cells)
        assert len(found) == 1, f"{len(found)} scopes are {kind} {cells}: {self.column('path')}"
        return found[0]

    def column(self, name):
        return [row[name] for row in self]


def read_rows(capture, *options):
    """A capture's scopes, through `vktally export --format csv OPTIONS`."""
    output = tool("export", "--format", "csv", *options, capture, text=False).stdout
    text = io.StringIO(output.decode("utf-8", "surrogateescape"), newline="")
    return Rows(Row(cells) for cells in csv.DictReader(text))


class Run:
    """A program that was started. `folder` is its working directory."""

    def __init__(self, command, folder, environment, **options):
        self.command = [str(word) for word in command]
        self.folder = folder
        # Files, not pipes: a program that is left running never blocks on its output.
        self.outputs = [tempfile.TemporaryFile("a+b") for _ in range(2)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": self.outputs[0],
                   "stderr": self.outputs[1]}
        self.process = subprocess.Popen(
            self.command, cwd=folder, env=environment, start_new_session=True,
            **{**streams, **options},
        )
        self.pid = self.process.pid

    def wait(self, status=0, allow_validation=False, timeout=TIMEOUT_SECONDS):
        """Fails on a sanitizer's report, on a validation message, and on another exit status
        than `status` (None for any; negative for a signal)."""
        try:
            self.process.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(self.describe(f"ran for over {timeout} s")) from None
        assert not SANITIZER_REPORT.search(self.stderr), self.describe("has a sanitizer report")
        assert allow_validation or not self.validation_ids, self.describe("fails validation")
        assert status in (None, self.returncode), self.describe(f"ended with {self.returncode}")
        return self

    def kill(self):
        """Ends the program and its children with SIGKILL, if it still runs."""
        if self.process.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
            self.process.wait()

    def describe(self, what):
        return f"{' '.join(self.command)} {what}\n{self.stdout[:6000]}\n{self.stderr[:12000]}"

    def read_output(self, index):
        file = self.outputs[index].fileno()
        return os.pread(file, os.fstat(file).st_size, 0).decode("utf-8", "surrogateescape")

    @property
    def returncode(self):
        return self.process.returncode

    @property
    def stdout(self):
        return self.read_output(0)

    @property
    def stderr(self):
        return self.read_output(1)

    @property
    def validation_ids(self):
        """The IDs of the validation messages, and the shim's as "shim: violation RULE"."""
        return {*VALIDATION_MESSAGE.findall(self.stdout + self.stderr),
                *SHIM_VIOLATION.findall(self.stderr)}

    @property
    def hit_validation_race(self) -> bool:
        """Whether that race is the run's only fault. Any other must not be retried away."""
        return (bool(self.validation_ids) and self.validation_ids <= VALIDATION_RACE_IDS
                and self.returncode >= 0
                and layer_version(VALIDATION) == DEBIAN_VALIDATION)

    @property
    def messages(self):
        """The lines that the layer and the tool wrote to standard error."""
        return [line for line in self.stderr.split("\n") if line.startswith("vktally: ")]

    @property
    def warnings(self):
        """The messages, except those that announce a capture, which end with its name."""
        return [
            line for line in self.messages
            if not any(line.endswith(capture.name) for capture in self.captures)
        ]

    @property
    def captures(self):
        return sorted(self.folder.rglob("*.tally"))

    @property
    def capture(self):
        assert len(self.captures) == 1, self.describe(f"left {len(self.captures)} captures")
        return self.captures[0]

    @functools.cached_property
    def rows(self):
        return read_rows(self.capture)


class Vulkan:
    """The `vulkan` fixture. Each run gets a new working directory, unless it is given one."""

    def __init__(self, scratch):
        self.scratch = scratch
        self.runs = []

    def environment(self, settings=None, *, env=None, layer=True, validation=True, shim=False,
                    below=()):
        """The chain is: our layer, the layers named in `below`, validation, the shim, the driver.
        For another order, name VALIDATION or SHIM in `below`. With `layer=False` ours is
        installed but not enabled. `env` is applied last."""
        environment = clean_environment()
        environment.update(
            XDG_DATA_DIRS=":".join(map(str, [LAYER_BUILD / "share", *data_folders()])),
            XDG_DATA_HOME=self.scratch / "data",
            XDG_CONFIG_HOME=self.scratch / "config",
            XDG_RUNTIME_DIR=self.scratch,
        )
        if STACK != "system":
            environment.update(VK_ICD_FILENAMES=lavapipe_manifest(), NODEVICE_SELECT=1)
        if STACK == "current":
            environment["LD_LIBRARY_PATH"] = STACK_PREFIX / "lib"
        if layer:
            environment["VKTALLY"] = 1
        for name, value in (settings or {}).items():
            environment[f"VKTALLY_{name.upper()}"] = value

        validation = validation and os.environ.get("TEST_VALIDATION") != "0"
        if validation and not shim and os.environ.get("TEST_SHIM") == "discrete":
            environment.update(SHIM_FAMILIES="graphics", SHIM_TRAITS="discrete")
        shim = shim or (validation and os.environ.get("TEST_SHIM") in ("1", "discrete"))
        names = [*below, *[VALIDATION] * validation, *[SHIM] * bool(shim)]
        environment.update(self.chain_layers(list(dict.fromkeys(names))))
        return change_environment(environment, env)

    def chain_layers(self, names):
        """Old loaders order layers by VK_LAYER_PATH, new ones by VK_INSTANCE_LAYERS: set both."""
        folders = [self.scratch / "layers" / name for name in names]
        for name, folder in zip(names, folders):
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / "layer.json").exists():
                (folder / "layer.json").write_text(find_layer(name))
        variables = {}
        if names:
            variables["VK_INSTANCE_LAYERS"] = ":".join(names)
            variables["VK_LAYER_PATH"] = ":".join(map(str, folders))
        if VALIDATION in names:
            variables.update(synchronization_validation())
        return variables

    def start(self, command, settings=None, *, cwd=None, popen=None, **chain):
        """Starts a program; `chain` is as for environment(), and `popen` has further arguments
        of subprocess.Popen. Call wait() on the result."""
        environment = self.environment(settings, **chain)
        if sanitizer_runtime():
            add_sanitizer_variables(environment, Path(command[0]))
        folder = Path(cwd or tempfile.mkdtemp(prefix="run-", dir=self.scratch))
        self.runs.append(Run(command, folder, environment, **(popen or {})))
        return self.runs[-1]

    def run(self, command, settings=None, *, status=0, allow_validation=False,
            timeout=TIMEOUT_SECONDS, **options):
        """start(), then wait(). Repeats a run that hit the race in validation 1.3.239, unless it
        was given a working directory, where the first attempt's files would remain."""
        for attempt in range(1, MAX_ATTEMPTS + 1):
            run = self.start(command, settings, **options)
            run.wait(status=None, allow_validation=True, timeout=timeout)
            if attempt == MAX_ATTEMPTS or options.get("cwd") or not run.hit_validation_race:
                break
            add_note(f"validation 1.3.239 reported {' and '.join(sorted(run.validation_ids))}, "
                     "a known race in that version; "
                     f"retrying (attempt {attempt + 1} of {MAX_ATTEMPTS})")
            stdin = (options.get("popen") or {}).get("stdin")
            if hasattr(stdin, "fileno"):
                os.lseek(stdin.fileno(), 0, os.SEEK_SET)
        return run.wait(status, allow_validation)

    def finish(self):
        for run in self.runs:
            run.kill()
            for output in run.outputs:
                output.close()
