"""Which shader, frames and lines `vktally annotate` shows, its coverage, and its errors."""

import random

import pytest

from harness import SOURCE, tool
from listings import Listing, annotate, read_lcov, refusal
from sketches import Sketch, capture, source, straight

COUNTING = "`vktally run --counters shader -- PROGRAM`"
BRANCH = """
    function main
    block entry 10 | line 1 | alu 2 | texture 1 | OpSelectionMerge %exit None | if yes no
    block yes {} | line 2 | memory 2 | goto exit
    block no {} | line 4 | alu 1 | goto exit
    block exit 10 | line 1 | alu 3 | return"""
TEXT = "first\nyes\n// else\nno\n"


def branch(taken, text=TEXT, file="a.comp", **options):
    return Sketch(BRANCH.format(taken, 10 - taken), source(file, text), **options)


def test_the_head_has_the_totals_and_each_line_its_counts(tmp_path):
    listing = annotate(capture(tmp_path, branch(10), straight(2, executions=10, name="other",
                                                              sources=source("b.comp"))))
    assert listing.text.startswith("sketch (compute)\n")
    assert "80.0% of all shader instructions in 1 frame" in listing.text
    assert listing.totals == {"per frame": [10, 50, 10, 20], "per invocation": [1, 5, 1, 2]}
    assert [(line.share, line.executions, line.alu, line.texture, line.memory, line.text)
            for line in listing.lines.values()] == [
        (75, 10, 50, 10, None, "first"), (25, 10, None, None, 20, "yes"),
        (None, None, None, None, None, "// else"), (None, 0, None, None, None, "no")]


def test_counts_are_means_of_the_selected_frames(tmp_path):
    path = capture(tmp_path, branch(4), frames=[1, 2, 6])
    assert annotate(path, "--skip", 0).lines[2].executions == 4 * (1 + 2 + 6) / 3
    assert annotate(path, "--frames", "0-1").lines[2].executions == 4 * (1 + 2) / 2


def test_it_reads_a_pipe_and_writes_a_file(tmp_path):
    path = capture(tmp_path, branch(4))
    done = tool("annotate", "-", "-o", tmp_path / "out", input=path.read_bytes(), text=False)
    assert done.stdout == b""
    assert Listing((tmp_path / "out").read_text()).lines[4].executions == 6
    assert "would overwrite" in refusal(path, "-o", path)


def test_a_long_text_shows_its_hot_lines_with_context(tmp_path):
    # Line 190 has 95% of the instructions.
    path = capture(tmp_path, straight(1, 9, 190, sources=source("a.comp", "x\n" * 191)))
    listing = annotate(path)
    assert list(listing.lines) == [187, 188, 189, 190, 191]
    assert "Showing 5 of 191 lines, with 95.0% of the instructions" in listing.notes
    assert list(annotate(path, "--top", 2, "--context", 1).lines) == [8, 9, 10, 189, 190, 191]
    assert list(annotate(path, "--all").lines) == list(range(1, 192))


def test_a_name_selects_a_shader_or_gets_the_candidates(tmp_path):
    def named(name, stage, line):
        return straight(line, name=name, stage=stage, sources=source("a", "\n" * 9))

    path = capture(tmp_path, named("sea", "vertex", 1), named("sea", "fragment", 2),
                   named("sky\x1b", "compute", 3), named("all", "mesh", 4), pipeline="all")
    assert annotate(path, "sea:vertex").lines[1].alu == 1
    assert annotate(path, "sk*").text.startswith("sky\\x1b (compute)\n")
    assert annotate(path, "all").lines[4].alu == 4
    assert refusal(path, "s*").endswith("'sky\\x1b:compute', 'sea:fragment', 'sea:vertex'\n")
    assert "matches 2 shaders" in refusal(path, "sea")
    assert 'no shader matches "land"; `vktally shaders' in refusal(path, "land")


@pytest.mark.parametrize("options", [[], ["--format", "lcov"]], ids=["text", "lcov"])
def test_errors_say_what_the_capture_lacks(tmp_path, options):
    def lacking(*attributes, **capture_options):
        sketch = branch(4)
        for attribute in attributes:
            setattr(sketch, attribute, [])
        return refusal(capture(tmp_path, sketch, **capture_options), *options)

    assert f"no shader counts; get them with {COUNTING}" in lacking("spans")
    assert f"no shader code and counts; get them with {COUNTING}" in lacking("spans", "code")
    assert "not counted: it is odd" in lacking("spans", uncounted="it is odd")
    assert "vktally run" in refusal(SOURCE / "tests/captures/version2/layer.tally", *options)


@pytest.mark.parametrize("options, message", [
    (["--view", "source"], "sketch (compute): the module has no line information"),
    (["--format", "lcov"], "coverage needs line information"),
    (["--format", "lcov", "--all"], "--all cannot be used with --format lcov"),
    (["--view", "hlsl"], "auto, source, glsl, spirv"),
    (["--source-dir", "missing"], "--source-dir missing: No such file"),
    (["--source-dir", "sketch.tally"], "Not a directory"),
])
def test_what_cannot_be_done_is_refused(tmp_path, options, message):
    path = capture(tmp_path, Sketch("function main | block entry 1 | alu 1 | return"))
    assert message in refusal(path, *options, cwd=tmp_path)


def test_flags_of_the_counts_are_explained(tmp_path):
    notes = annotate(capture(tmp_path, branch(4, flags="hidden_fragments"))).notes
    assert "include fragments that fail the depth or stencil test" in notes


def test_an_invalid_module_is_disassembled_and_one_that_cannot_be_keeps_its_totals(tmp_path):
    body = "function main | block entry 4 | alu 1 | {} | return"
    invalid = Sketch(body.format("OpStore %one %one"), source('a"\n; b', "x\ny"))
    listing = annotate(capture(tmp_path, invalid))
    assert list(listing.files) == ["SPIR-V"] and listing.line_with("OpFAdd").alu == 4
    assert "There is no GLSL: SPIRV-Tools does not accept the module (OpStore" in listing.notes

    listing = annotate(capture(tmp_path, Sketch(body.format(f"OpNop | !{1 << 16 | 0xfff0}"))))
    assert listing.files == {} and listing.totals["per frame"] == [4, 4, 0, 0]
    assert "There is no disassembly" in listing.notes


@pytest.mark.parametrize("damage, message", [
    (lambda code: b"junk" + code[4:], "no SPIR-V module"),
    (lambda code: code[:-4], "its module is damaged"),
    (lambda code: code + bytes(4), "its module is damaged"),
], ids=["magic", "cut", "zeros"])
def test_a_damaged_module_is_refused(tmp_path, damage, message):
    sketch = branch(4)
    sketch.code = damage(sketch.code)
    assert message in refusal(capture(tmp_path, sketch))


def test_random_damage_gives_a_listing_or_an_error(tmp_path):
    generator, sketches = random.Random(1), []
    for index in range(12):
        sketch = branch(4, name=f"s{index}")
        code = bytearray(sketch.code)
        for _ in range(3):
            word = generator.randrange(sketch.spans[0][0], len(code) // 4)
            code[4 * word] = generator.randrange(50)
        sketch.code = bytes(code)
        sketches.append(sketch)
    path = capture(tmp_path, *sketches)
    for sketch in sketches:
        for view in "source", "glsl", "spirv":
            done = tool("annotate", path, sketch.name, "--view", view, status=None)
            assert (done.returncode, done.stderr.count("\n")) in [(0, 0), (2, 1)]


def test_coverage_sums_all_shaders_and_frames_by_file(tmp_path):
    (tmp_path / "a.comp").write_text(TEXT)
    path = capture(tmp_path, branch(10), branch(10, None, "./a.comp", name="twin"),
                   branch(0, file="odd\nname", name="odd"), branch(3, file="", name="unnamed"),
                   Sketch("function main | block entry 1 | return", name="plain"), frames=[1, 2])
    done = tool("annotate", path, "--format", "lcov", cwd=tmp_path)
    assert read_lcov(done.stdout) == {
        str(tmp_path / "a.comp"): {1: 2 * 30, 2: 2 * 30, 4: 0},
        "odd\\nname": {1: 30, 2: 0, 4: 30},
        "unnamed (compute)": {1: 30, 2: 9, 4: 21}}
    assert done.stderr == "vktally: shaders left out because they have no line information: 1\n"

    done = tool("annotate", path, "twin", "--format", "lcov", "--frames", "1-1")
    assert read_lcov(done.stdout) == {"a.comp": {1: 20, 2: 20, 4: 0}}


def test_coverage_warns_of_different_texts_with_one_name(tmp_path):
    path = capture(tmp_path, branch(1), branch(1, TEXT.upper(), name="other"))
    assert "a.comp: shaders have different texts" in tool("annotate", path, "-f", "lcov").stderr


def test_frames_that_were_timed_instead_give_no_zeros(tmp_path):
    path = capture(tmp_path, branch(4), Sketch("function main | block entry 1 | return", name="x"),
                   frames=[None, 1])
    for options in [], ["-f", "lcov"]:
        assert "No selected frame counted shaders" in refusal(path, "--frames", "0-0", *options)
    done = tool("annotate", path, "-f", "lcov")
    assert read_lcov(done.stdout) == {"a.comp": {1: 10, 2: 4, 4: 6}}
    assert "only 1 of 2 frames were counted" in done.stderr
