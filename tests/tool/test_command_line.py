"""Option parsing and --help, and the man page and shell completion that must agree with them."""

import os
import re
import subprocess

import pytest

from harness import LAYER_BUILD, SOURCE, TOOL, clean_environment, tool

COMMANDS = ["run", "report", "shaders", "annotate", "export", "baseline", "diff",
            "counters", "top", "start", "stop", "save", "doctor"]


def options_of(command):
    listing = tool(command, "--help").stdout.split("\nOptions:\n")[1]
    return re.findall(r"^  (?:-\w, |    )(--[a-z0-9-]+)", listing, re.MULTILINE)


def complete(*words):
    """Returns the completions that bash offers for the last word of `vktally WORDS`."""
    script = ('source packaging/vktally.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_vktally "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
    return subprocess.check_output(["bash", "-c", script, "bash", TOOL, *words], cwd=SOURCE,
                                   text=True).split()


def test_the_version_matches_meson_build():
    version = re.search(r"version: '([\d.]+)'", (SOURCE / "meson.build").read_text())[1]
    assert tool("--version").stdout == f"vktally {version}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_that_fits_a_terminal(command):
    assert re.search(rf"^  {command} +\w", tool("--help").stdout, re.MULTILINE)
    text = tool(command, "--help").stdout
    assert text.startswith(f"Usage: vktally {command}")
    assert max(map(len, text.splitlines())) <= 80
    assert tool("help", command).stdout == text


@pytest.mark.parametrize("words, message", [
    ([], "a command is needed"),
    (["repotr"], 'unknown command "repotr"; allowed: run, report,'),
    (["run", "--detial", "draw", "true"], 'unknown option "--detial"'),
    (["run", "--detail"], "--detail needs a value"),
    (["run", "--det", "draw", "true"], 'unknown option "--det"; did you mean --detail?'),
    (["run", "--det"], 'unknown option "--det"'),
    (["run", "--frame", "1", "true"], 'unknown option "--frame"'),
    (["run", "-hx"], 'unknown option "-hx"'),
    (["run", "-o"], "--output needs a value"),
    (["run", "--"], "run needs PROGRAM"),
    (["stop", "1", "2"], 'unexpected argument "2"'),
    (["start", "12\n\x1b"], r'"12\x0a\x1b" is not a process id'),
    (["start", "2147483647"], "there is no process 2147483647"),
])
def test_wrong_usage_prints_one_line_and_exits_with_2(words, message):
    done = tool(*words, status=2)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1 and message in done.stderr


@pytest.mark.parametrize("words", [
    ["-o", "/dev/null"], ["-o/dev/null"], ["-o=/dev/null"], ["--output", "/dev/null"],
    ["--OUTPUT=/dev/null"], ["--isolate", "--output=/dev/null", "--"],
])
def test_every_spelling_of_an_option_gives_the_same_value(words):
    assert tool("run", *words, "printenv", "VKTALLY_OUTPUT").stdout == "/dev/null\n"


def test_a_value_keeps_its_spelling_even_if_it_looks_like_an_option():
    done = tool("run", "--labels", "--My_Label", "--Frame_End=label:A_b",
                "printenv", "VKTALLY_LABELS", "VKTALLY_FRAME_END")
    assert done.stdout == "--My_Label\nlabel:A_b\n"


def test_options_may_follow_operands_even_with_posixly_correct():
    done = tool("stop", "1", "--help", env={"POSIXLY_CORRECT": "1"})
    assert done.stdout.startswith("Usage: vktally stop")


def test_output_that_cannot_be_written_is_an_error():
    with open("/dev/full", "w") as full:
        assert "No space left" in tool("--help", stdout=full, status=2).stderr


@pytest.mark.once
def test_the_man_page_has_every_option_of_every_command():
    done = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou", LAYER_BUILD / "packaging/vktally.1"],
        capture_output=True, text=True, check=True)
    assert done.stderr == ""
    parts = re.split(r"^   (\w+)$", done.stdout.split("ENVIRONMENT")[0], flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2]))
    assert list(sections) == COMMANDS
    for command, text in sections.items():
        described = re.findall(r"^ {7}(?:-\w, )?(--[a-z0-9-]+)", text, re.MULTILINE)
        assert set(options_of(command)) - {"--help"} <= set(described)


@pytest.mark.once
def test_completion_offers_what_help_lists():
    assert complete("") == [*COMMANDS, "--help", "--version"]
    for command in COMMANDS:
        assert complete(command, "--") == options_of(command)
    assert complete("run", "--detail", "=", "d") == ["draw"]
    assert complete("report", "-f", "h") == ["html"]
    assert complete("run", "--output", "") == []
    assert "mktemp" in complete("run", "--paused", "--", "mktem")
    assert str(os.getpid()) in complete("stop", "")


@pytest.mark.once
@pytest.mark.parametrize("command, operands", [
    ("run", 1), ("report", 1), ("annotate", 1), ("export", 1), ("diff", 2), ("counters", 0),
    ("top", 1),
])
def test_completion_offers_the_words_that_each_option_allows(command, operands, tmp_path):
    lists = 0
    text = tool(command, "--help").stdout
    for option in re.findall(r"^  (?:-\w, |    )(--[a-z-]+) [A-Z]", text, re.MULTILINE):
        refusal = subprocess.run([TOOL, command, option, "?", *["./missing"] * operands],
                                 capture_output=True, text=True, cwd=tmp_path,
                                 env=clean_environment()).stderr
        if words := re.search(r"allowed: (\w+(?:, \w+)+)$", refusal):
            assert set(complete(command, option, "")) == set(words[1].split(", ")), option
            lists += 1
    assert lists > 0
