"""`vktally run` under sandboxes and launchers: it names each capture, and guesses no reason."""

import subprocess
import time

import pytest

import harness
from shim.standard_frame import SCENES, assert_frames

pytestmark = pytest.mark.once

# For the layer, this is a sandbox with a runtime folder of its own.
HIDDEN = 'VKTALLY_RUN="/hidden$VKTALLY_RUN"'
NO_SANITIZER = pytest.mark.skipif(bool(harness.sanitizer_runtime()),
                                  reason="a sanitizer needs files and threads itself")


def start(vulkan, script, *options, **more):
    """In the script, "$0" runs a scene."""
    return vulkan.start([harness.TOOL, "run", *options, "--", "sh", "-c", script, SCENES],
                        layer=False, validation=False, env={"MESA_SHADER_CACHE_DISABLE": "true"},
                        **more)


def lines_of_tool(run):
    return [line.removeprefix("vktally: ") for line in run.messages if "writing " not in line]


@pytest.mark.parametrize("options", [[], ["-o", "game.tally"], ["-o", "%e.bin"], ["--keep", "9s"]])
def test_a_capture_is_found_when_the_runtime_folder_is_hidden(vulkan, tmp_path, options):
    (tmp_path / "out").mkdir()
    start(vulkan, '"$0" frames 1', "-o", "earlier.tally", cwd=tmp_path / "out").wait()
    run = start(vulkan, f'{HIDDEN} "$0" frames 3', *options, cwd=tmp_path / "out").wait()
    [capture] = [path for path in run.folder.iterdir() if path.name != "earlier.tally"]
    assert lines_of_tool(run) == [f"a capture, of shim-scenes: {capture}"]
    assert_frames(harness.read_rows(capture), 3, timed=False)


def test_an_idle_launcher_outside_the_sandbox_does_not_speak_for_its_game(vulkan):
    run = start(vulkan, f'"$0" hold 0 0; {HIDDEN} "$0" frames 3').wait()
    assert lines_of_tool(run) == [f"a capture, of shim-scenes: {run.capture}"]


def test_a_capture_that_stays_in_a_sandbox_is_not_denied(vulkan):
    run = start(vulkan, f'mkdir inside; cd inside; {HIDDEN} "$0" frames 3').wait()
    [line] = lines_of_tool(run)
    assert line.startswith("no capture was found: no process reported")
    assert 'a sandbox, where it may have written "%e-%p.tally"' in line
    assert run.capture.parent.name == "inside"


def test_a_launcher_ends_before_its_game_begins(vulkan):
    run = start(vulkan, 'exec 3<&0; (read -r _ <&3; "$0" frames 3; echo over) &',
                "-o", "game.tally", popen={"stdin": subprocess.PIPE})
    with run.process.stdin:
        [line] = lines_of_tool(run.wait())
    assert line.startswith("the program has ended, but processes that it started still run")
    assert f'"{run.folder}/game.tally"' in line
    deadline = time.monotonic() + harness.TIMEOUT_SECONDS
    while "over" not in run.stdout:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    assert_frames(run.rows, 3, timed=False)


def test_a_process_that_outlives_the_program_hides_no_reason(vulkan):
    run = start(vulkan, 'exec 3<&0; (read -r _ <&3) & "$0" frames 3', "--frames", "50-",
                popen={"stdin": subprocess.PIPE})
    with run.process.stdin:
        reason, survivors = lines_of_tool(run.wait())
    assert "never reached" in reason and "still run" in survivors


def test_the_tool_does_not_adopt_the_programs_orphans(vulkan):
    """It would get the signals that they send to their parent, and pass them on."""
    orphan = ("while [ -e /proc/$1 ]; do sleep 0.02; done; "
              "grep PPid /proc/$$/status >tmp; mv tmp ppid")
    script = (f"sh -c 'sh -c \"$0\" - $$ &' '{orphan}'; "
              "while [ ! -e ppid ]; do sleep 0.02; done; cat ppid")
    run = start(vulkan, script).wait(timeout=60)
    assert int(run.stdout.split()[1]) != run.process.pid


def test_several_captures_behind_a_hidden_runtime_folder_are_listed_once(vulkan):
    run = start(vulkan, f'export {HIDDEN}; "$0" frames 1; "$0" frames 3', "-o", "game.tally").wait()
    assert sum("capture, of shim-scenes" in line for line in lines_of_tool(run)) == 2


@NO_SANITIZER
@pytest.mark.parametrize("forbidden", ["files", "files threads"])
def test_seccomp_forbids_the_layer_its_files(vulkan, forbidden):
    run = start(vulkan, f'"$0" seccomp {forbidden}').wait()
    *_, of_layer, of_tool = lines_of_tool(run)
    assert of_layer.endswith("Operation not permitted") and not run.captures
    assert of_tool.startswith(
        "no capture was found: the layer reported a Vulkan device, and nothing after that")


@NO_SANITIZER
def test_seccomp_forbids_the_layer_its_thread(vulkan):
    run = start(vulkan, '"$0" seccomp threads exit').wait()
    assert lines_of_tool(run)[-1].endswith("found: the layer could not start its thread")
    run = start(vulkan, '"$0" seccomp threads').wait()
    assert not any("no capture" in line for line in run.messages)
    assert_frames(run.rows, 3, timed=False)


def test_the_layer_s_own_reason_is_passed_on(vulkan):
    run = start(vulkan, 'VKTALLY_OUTPUT=missing/a.tally "$0" frames 1').wait()
    assert lines_of_tool(run)[-1] == (
        "no capture was found: the layer could not write missing/a.tally: "
        "No such file or directory")
