"""Where the text of a line comes from, and that the counts stand beside the right text."""

import os

import pytest

from listings import annotate
from sketches import Sketch, capture, quoted, source, straight


def texts(lines):
    """Those of the lines with instructions, each of which has as many as its number."""
    assert all(line.alu in (None, number) for number, line in lines.items())
    return {number: line.text for number, line in lines.items() if line.alu}


@pytest.mark.parametrize("text, expected", [
    ("a\r\nb\rc\nd", {1: "a", 2: "b", 3: "c", 4: "d"}),
    ("\ufeffa\n\tb\tc", {1: "a", 2: "    b   c"}),
    ("// OpModuleProcessed a\n// OpModuleProcessed b\n#line 1\na\n", {1: "a"}),
    ("a\n  # line 20\nb\nc\n", {1: "a", 20: "b", 21: "c"}),
    ("#version 150\n#line 20\na\n", {21: "a"}),
    ("#version 310 es\n#line 20\na\n", {20: "a"}),
    ("/*\n#line 20\n*/ a\n// #line 30\nb\n", {3: "*/ a", 5: "b"}),
    ("#version 450\n#define A\n#line 1\na\nb\n", {1: "a", 2: "b"}),
    ("a\n#line 1\n// b\n", {1: "a"}),
    ("a\n#line 1\nb\n", {1: "b  [#line gives other code this number too]"}),
    ("\x1b[2J \udcff \u202e \u00e9", {1: "\\x1b[2J \\xff \\u202e \u00e9"}),
])
def test_lines_are_numbered_as_by_the_compiler(tmp_path, text, expected):
    listing = annotate(capture(tmp_path, straight(*expected, sources=source("a.comp", text))))
    assert texts(listing.files["a.comp (embedded)"]) == expected


def test_includes_continuations_and_named_directives_give_a_table_for_each_file(tmp_path):
    sources = (source("main.comp", "a\nb") + 'OpSourceContinued "c\n#line 9 \\"gen.glsl\\"\nd"\n'
               + source("inc.glsl", "x\ny\nz", "inc") + source("gen.glsl", id="gen")
               + source("unused.glsl", "u", "unused"))
    listing = annotate(capture(tmp_path, Sketch("""
        function main | block entry 1
        line 2 | alu 2 | line 3 inc | alu 3 | line 9 gen | alu 9 | return""", sources)))
    assert [(title, texts(lines)) for title, lines in listing.files.items()] == [
        ("gen.glsl (embedded)", {9: "d"}), ("inc.glsl (embedded)", {3: "z"}),
        ("main.comp (embedded)", {2: "bc"})]


@pytest.mark.parametrize("version", [100, 102])
def test_non_semantic_debug_information_gives_text_and_lines(tmp_path, version):
    def extended(number, operands=""):
        """By words, because the assembler does not know every version."""
        words = ["%void", f"%d{number}", "%debug", f"!{number}", *operands.split()]
        return f"!{(len(words) + 1) << 16 | 12} {' '.join(words)}\n"

    # An OpNop in front ends the operands of the instruction before.
    sketch = Sketch(
        f"""function main | block entry 1 | alu 0 | OpNop
            {extended(103, "%d35 %two %two %zero %zero")} alu 2 | OpNop
            {extended(104)} alu 6 | return""",
        source("a.hlsl") + "%first = OpString " + quoted("a\nb") + '\n%rest = OpString "c"',
        "%two = OpConstant %uint 2\nOpNop\n" + extended(35, "%file %first") + "OpNop\n"
        + extended(102, "%rest"), debug_set=f"NonSemantic.Shader.DebugInfo.{version}")
    listing = annotate(capture(tmp_path, sketch))
    assert texts(listing.files["a.hlsl (embedded)"]) == {2: "bc"}
    assert "75.0% of the instructions belong to no line" in listing.notes


def test_a_line_ends_with_its_block(tmp_path):
    listing = annotate(capture(tmp_path, Sketch("""
        function main | block entry 1 | line 1 | alu 1 | goto next
        block next 1 | alu 3 | return""", source("a.comp", "a"))))
    assert texts(listing.lines) == {1: "a"}
    assert "75.0% of the instructions belong to no line" in listing.notes


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("name, found", [
    ("/build/fx/a.comp", "second/fx/a.comp"),
    ("C:\\build\\fx\\a.comp", "second/fx/a.comp"),
    ("./a.comp", "first/a.comp"),
    ("../../fx/./a.comp", "second/fx/a.comp"),
])
def test_a_named_file_is_found_by_its_longest_tail_in_any_folder(tmp_path, name, found):
    for path in "first/a.comp", "second/a.comp", "second/fx/a.comp":
        write(tmp_path / path, f"#line 5\n{path}\n")
    listing = annotate(capture(tmp_path, straight(5, sources=source(name))),
                       "--source-dir", "first", "--source-dir", "second/", cwd=tmp_path)
    assert texts(listing.files[found]) == {5: found}


def test_the_working_directory_is_searched_but_embedded_text_comes_first(tmp_path):
    write(tmp_path / "a.comp", "on disk")
    for embedded, shown in (None, "on disk"), ("embedded", "embedded"):
        path = capture(tmp_path, straight(1, sources=source("a.comp", embedded)))
        assert texts(annotate(path, cwd=tmp_path).lines) == {1: shown}


@pytest.mark.parametrize("name", ["{}/outside", "../outside", "sub/../../outside", ".hidden",
                                  ".git/config", "fifo", "sub", "huge", "", "x" * 5000],
                         ids=lambda name: name[:20])
def test_a_name_reaches_only_visible_regular_files_in_the_folder(tmp_path, name):
    for path in "outside", "src/.hidden", "src/.git/config", "src/sub/other", "src/huge":
        write(tmp_path / path, "private\n")
    os.mkfifo(tmp_path / "src/fifo")
    os.truncate(tmp_path / "src/huge", (16 << 20) + 1)
    path = capture(tmp_path, straight(1, sources=source(name.format(tmp_path))))
    listing = annotate(path, cwd=tmp_path / "src")
    assert texts(listing.lines) == {1: ""}
    assert "Give its folder with --source-dir, or use --view glsl" in listing.text


def test_a_file_that_is_too_short_is_pointed_out(tmp_path):
    write(tmp_path / "a.comp", "a\n")
    listing = annotate(capture(tmp_path, straight(1, 7, sources=source("a.comp"))), cwd=tmp_path)
    assert texts(listing.lines) == {1: "a", 7: ""}
    assert "may not be the one that was compiled" in listing.text
