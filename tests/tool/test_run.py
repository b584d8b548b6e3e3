"""`vktally run`: settings, the program's status and signals, and why a capture is missing."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from harness import BUILD, TOOL, clean_environment, tool

DEMO = [BUILD / "examples/demo/vktally-demo", "--frames", 2, "--work", 1]


def environment_of_program(*options, **more):
    lines = tool("run", *options, "--", "env", "-0", **more).stdout.split("\0")
    return dict(line.split("=", 1) for line in lines if line)


def test_flags_become_variables(tmp_path):
    folder = tmp_path / "100%p"
    folder.mkdir()
    found = environment_of_program(
        "--detail=DRAW", "--frame_end", "label:End", "--isolate", "--paused=off", "-oa-%p.tally",
        "--define", "a=draws*2", "--define", "b=a+1", "--draw-share", "2,5%",
        env={"VKTALLY_PAUSED": "on", "VKTALLY_DETAIL": "wrong, but replaced"}, cwd=folder)
    del found["VKTALLY_RUN"]
    assert {name: value for name, value in found.items() if name.startswith("VKTALLY")} == {
        "VKTALLY": "1",
        "VKTALLY_OUTPUT": f"{tmp_path}/100%%p/a-%p.tally",
        "VKTALLY_DETAIL": "draw",
        "VKTALLY_DEFINE": "a=draws*2;b=a+1",
        "VKTALLY_FRAME_END": "label:End",
        "VKTALLY_DRAW_SHARE": "0.025",
        "VKTALLY_ISOLATE": "on",
        "VKTALLY_PAUSED": "off",
    }


def test_the_loader_finds_the_layer_and_still_finds_the_drivers():
    share = TOOL.parent.parent / "share"
    found = environment_of_program(env={"XDG_DATA_DIRS": None})
    assert found["XDG_DATA_DIRS"] == f"{share}:/usr/local/share:/usr/share"
    assert "VK_IMPLICIT_LAYER_PATH" not in found
    found = environment_of_program(env={"XDG_DATA_DIRS": "/a", "VK_IMPLICIT_LAYER_PATH": "/b"})
    assert found["XDG_DATA_DIRS"] == f"{share}:/a"
    assert found["VK_IMPLICIT_LAYER_PATH"] == f"{share}/vulkan/implicit_layer.d:/b"
    found = environment_of_program(env={"XDG_DATA_DIRS": f"/a:{share}"})
    assert found["XDG_DATA_DIRS"] == f"/a:{share}"


@pytest.mark.parametrize("options, variables, file, message", [
    (["--detail", "all"], {}, "", '--detail: "all" is not valid; allowed: submit, pass, draw'),
    (["--counters", "time,overdrwa"], {}, "", "overdrwa"),
    (["--define", "a=draws+"], {}, "", "column"),
    (["-o", "missing/a.tally"], {}, "", "missing/a.tally\": No such file"),
    (["-o", "."], {}, "", "is a folder"),
    (["--log", "quiet"], {"VKTALLY_FRAMES": "9-3"}, "", 'VKTALLY_FRAMES: "9-3" is not valid'),
    ([], {"VKTALLY_DETAILS": "draw"}, "", '"VKTALLY_DETAILS" is not a setting; allowed: VKTALLY_'),
    ([], {}, "\nvktally_profiler.isolate = maybe", 'settings.txt:2: isolate: "maybe" is not valid'),
])
def test_a_wrong_setting_is_refused_before_the_program_starts(tmp_path, options, variables, file,
                                                              message):
    (tmp_path / "vk_layer_settings.txt").write_text(file)
    done = tool("run", *options, "--", "touch", "started", env=variables, cwd=tmp_path, status=2)
    assert done.stderr.count("\n") == 1 and message in done.stderr
    assert not (tmp_path / "started").exists()


def test_draw_share_without_draw_detail_gets_a_warning():
    assert "no effect" in tool("run", "--draw-share=5%", "true").stderr
    assert "no effect" not in tool("run", "--draw-share=5%", "--detail=draw", "true").stderr


def test_the_program_keeps_its_options_and_streams():
    assert tool("run", "sed", "-e", "s/a/b/", "--help", input="").stdout.startswith("Usage: sed")
    assert tool("run", "sed", "-e", "s/a/b/", input="a\n").stdout == "b\n"


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 42", 42),
                                            ("kill -TERM $$", -signal.SIGTERM),
                                            ("kill -KILL $$", -signal.SIGKILL)])
def test_the_tool_ends_like_the_program_and_removes_its_temporary_file(tmp_path, script, status):
    def ignore_children():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    done = tool("run", "sh", "-c", f'stat -c %a "$VKTALLY_RUN"; {script}', status=status,
                env={"XDG_RUNTIME_DIR": tmp_path}, preexec_fn=ignore_children)
    assert done.stdout == "600\n"
    assert list(tmp_path.iterdir()) == []


def test_a_program_that_cannot_start_is_named(tmp_path):
    assert tool("run", "./absent", status=127).stderr == (
        'vktally: cannot start "./absent": No such file or directory\n')
    assert "Permission denied" in tool("run", tmp_path, status=126).stderr


# Prints each signal's number as it arrives, and ends after SIGTERM.
ECHO_SIGNALS = [sys.executable, "-uc", """
import signal
awaited = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print(0)
while (number := signal.sigwait(awaited)) != signal.SIGTERM:
    print(int(number))
raise SystemExit(7)
"""]


def test_signals_reach_the_program_once():
    terminal, program_end = pty.openpty()
    process = subprocess.Popen(["setsid", "--ctty", TOOL, "run", *ECHO_SIGNALS], stdin=program_end,
                               stdout=subprocess.PIPE, env=clean_environment())
    try:
        assert int(process.stdout.readline()) == 0
        os.write(terminal, b"\x03")
        assert int(process.stdout.readline()) == signal.SIGINT
        for number in (signal.SIGUSR1, signal.SIGHUP, signal.SIGINT):
            process.send_signal(number)
            assert int(process.stdout.readline()) == number
    finally:
        process.terminate()
        rest = process.communicate(timeout=60)[0]
        os.close(terminal)
        os.close(program_end)
    assert (rest, process.returncode) == (b"", 7)


def test_start_says_when_a_process_has_no_layer():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as idle:
        assert "has no Vulkan device under vktally" in tool("start", idle.pid, status=2).stderr


def test_the_output_is_relative_to_the_tool_and_is_the_only_message(vulkan):
    run = vulkan.run([TOOL, "run", "-o", "a.tally", "--", "env", "--chdir=/", *DEMO], layer=False)
    assert run.capture.name == "a.tally" and len(run.messages) == 1
    assert run.rows.of("frame").column("frame") == [0, 1]


@pytest.mark.parametrize("words, variables, reason", [
    (["true"], {}, "no process reported that it loaded the layer"),
    (["vulkaninfo", "--summary"], {}, "but submitted no work"),
    (DEMO, {"VKTALLY_DISABLE": "0"}, "disabled by VKTALLY_DISABLE"),
    (["--frames", "50-", *DEMO], {}, "ended before frame 50, as counted by frame_end=auto"),
    (["--paused", *DEMO], {}, "sampling was paused"),
])
def test_a_run_without_a_result_says_why(vulkan, words, variables, reason):
    run = vulkan.run([TOOL, "run", *words], layer=False, env=variables,
                     validation="vulkaninfo" not in words)
    assert len(run.warnings) == 1 and reason in run.warnings[0]


def test_nothing_is_printed_when_the_output_is_none(vulkan):
    run = vulkan.run([TOOL, "run", "-o", "none", *DEMO], layer=False)
    assert (run.messages, run.captures) == ([], [])
