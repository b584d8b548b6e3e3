"""One live process of the scene program, which draws frames when it is told to."""
import json
import os
import select
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .modes import OUTPUT, Mode

LAYER_LIBRARY = "libVkLayer_vktally.so"
TIMEOUT_S = 300
GAME_DISPATCHES = 2


class BenchError(Exception):
    """Something did not run, so there is no figure."""


@dataclass(frozen=True)
class Scene:
    """A frame has `submits` calls, each with `buffers` command buffers from every thread."""
    work: str = "draws"
    submits: int = 1
    threads: int = 1
    buffers: int = 1
    in_flight: int = 1
    passes: int = 20
    commands: int = 500
    vertices: int = 3
    loops: int = 1
    isolate: str = "off"

    @property
    def frame_commands(self) -> int:
        return self.frame_passes * (self.commands + GAME_DISPATCHES * (self.work == "game"))

    @property
    def frame_passes(self) -> int:
        return self.submits * self.threads * self.buffers * self.passes

    def command(self, launcher: "Launcher", mode: Mode) -> list[str]:
        options = [word for key, value in asdict(self).items()
                   for word in ("--" + key.replace("_", "-"), str(value))]
        return [str(launcher.file("tests/bench/bench-scene")), *options, *mode.arguments,
                *launcher.scene_arguments]


@dataclass(frozen=True)
class DemoScene(Scene):
    """Of its fields, only `work` ("demo" or "pipelines") and `work_percent` matter."""
    work_percent: int = 100

    def command(self, launcher: "Launcher", mode: Mode) -> list[str]:
        return [str(launcher.file("tests/bench/bench-demo")), self.work, str(self.work_percent)]


class Launcher:
    """Knows where the build's files are, and gives each process a clean environment."""

    def __init__(self, build: Path, scratch: Path, scene_arguments: list[str]) -> None:
        self.build = build
        self.scratch = scratch
        self.scene_arguments = scene_arguments
        self.environment = {key: value for key, value in os.environ.items()
                            if not key.startswith("VKTALLY")}
        # A process that misses a driver's shader cache holds some 26 MiB more than one that hits.
        self.environment.update(MESA_SHADER_CACHE_DISABLE="true", __GL_SHADER_DISK_CACHE="0")

    def file(self, pattern: str, build: Path | None = None) -> Path:
        build = build or self.build
        for path in build.glob(pattern):
            return path
        raise BenchError(f"{build / pattern} is missing: build the project first")

    def layer_search_path(self, build: Path | None = None) -> dict[str, str]:
        """Points the loader at a build's layer, even if the build folder has been moved."""
        original = self.file("share/vulkan/implicit_layer.d/*.json", build)
        manifest = json.loads(original.read_text())
        manifest["layer"]["library_path"] = str(self.file(f"layer/{LAYER_LIBRARY}", build))
        home = self.scratch / ("other" if build else "own")
        folder = home / "vulkan/implicit_layer.d"
        if not folder.exists():
            folder.mkdir(parents=True)
            (folder / original.name).write_text(json.dumps(manifest))
        # The loader looks here first, so that an installed vktally is not measured instead.
        return {"XDG_CONFIG_HOME": str(home)}


class Process:
    def __init__(self, launcher: Launcher, scene: Scene, mode: Mode) -> None:
        self.launcher = launcher
        self.scene = scene
        self.mode = mode
        self.frames = 0
        folder = Path(tempfile.mkdtemp(dir=launcher.scratch))
        self.output = folder / "output"
        self.log = folder / "log"
        environment = dict(launcher.environment)
        if mode.is_vktally:
            environment.update(launcher.layer_search_path(mode.layer_build))
        for key, value in mode.environment.items():
            environment[key] = value.replace(OUTPUT, str(self.output))
        command = scene.command(launcher, mode)
        with self.log.open("w") as log:
            # Unbuffered, so that select() sees every line that has not been read.
            self.child = subprocess.Popen(command, env=environment, bufsize=0, stderr=log,
                                          stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def failure(self, what: str) -> BenchError:
        return BenchError(f"mode {self.mode.name}: {what}\n"
                          + self.log.read_text(errors="replace")[-2000:])

    def answer(self) -> dict[str, Any]:
        """The program's next line. The first describes the device."""
        assert self.child.stdout
        while select.select([self.child.stdout], [], [], TIMEOUT_S)[0]:
            line = self.child.stdout.readline()
            if not line:
                raise self.failure(f"the scene ended with status {self.child.wait()}")
            if line.startswith(b'{"'):  # other layers may print, too
                return dict(json.loads(line))
        raise self.failure(f"the scene did not answer in {TIMEOUT_S} s")

    def draw(self, frames: int, warm_up: int = 0, period_us: int = 0) -> dict[str, Any]:
        """Draws warm_up + frames frames, and gives the medians of the latter."""
        assert self.child.stdin
        try:
            self.child.stdin.write(f"{warm_up} {frames} {period_us}\n".encode())
        except BrokenPipeError:
            pass  # answer() says how it ended
        self.frames += warm_up + frames
        return self.answer()

    def resident_bytes(self) -> int:
        pages = Path(f"/proc/{self.child.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE")

    def libraries(self) -> set[str]:
        lines = Path(f"/proc/{self.child.pid}/maps").read_text().splitlines()
        return {line.rpartition("/")[2] for line in lines if ".so" in line}

    def finish(self) -> dict[str, float]:
        """Lets the program exit normally, and returns facts about the file that its layer wrote."""
        try:
            self.child.communicate(timeout=TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise self.failure("the scene did not end") from None
        if self.child.returncode != 0:
            raise self.failure(f"the scene ended with status {self.child.returncode}")
        facts: dict[str, float] = {}
        if self.output.is_file():
            facts["file_bytes"] = self.output.stat().st_size
            if self.mode.is_vktally:
                facts.update(self.capture_facts())
            self.output.unlink()
        return facts

    def capture_facts(self) -> dict[str, float]:
        reader = self.launcher.file("tests/bench/bench-capture")
        result = subprocess.run([reader, self.output], capture_output=True, text=True, check=False)
        if result.returncode != 0:
            raise self.failure(f"its capture is unreadable: {result.stderr}")
        return dict(json.loads(result.stdout))

    def close(self) -> None:
        if self.child.poll() is None:
            self.child.kill()
            self.child.communicate()
