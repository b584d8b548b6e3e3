"""A loop's rounds and share, and that neither says more than the counts of blocks tell."""

import pytest

from harness import tool
from listings import annotate
from sketches import Sketch, capture, source

# Two invocations run a loop of 10 rounds. Each round calls `f`.
CALLING_LOOP = """
    function main
    block entry 2 | line 1 | {before} | goto head
    block head 22 | line 2 | loop exit next | if next exit
    block next 20 | line 3 | alu 1 | call f | goto head
    block exit 2 | return
"""


def loops_of(tmp_path, body):
    sketch = Sketch(body, source("a.comp"))
    return annotate(capture(tmp_path, sketch), "--all").loops, sum(sketch.amounts.values())


def test_nested_loops_have_their_rounds_and_include_what_is_inside(tmp_path):
    (outer, inner, later), total = loops_of(tmp_path, """
        function main
        block entry 2 | line 1 | alu 5 | goto outer
        block outer 8 | line 2 | alu 1 | loop later step | if before later
        block before 6 | line 3 | texture 1 | goto inner
        block inner 36 | line 4 | loop step body | if body step
        block body 30 | line 5 | alu 2 | memory 1 | goto inner
        block step 6 | goto outer
        block later 4 | line 7 | loop exit again | if again exit
        block again 2 | line 8 | alu 4 | goto later
        block exit 2 | return""")
    assert (outer.text, outer.entries, outer.rounds_each) == ("a.comp:2", 2, 3)
    assert (outer.alu, outer.texture, outer.memory) == (8 + 30 * 2, 6, 30)
    assert outer.share == pytest.approx(100 * (68 + 6 + 30) / total, abs=0.05)
    assert (inner.text, inner.entries, inner.rounds_each) == ("a.comp:4, inside a.comp:2", 6, 5)
    assert (inner.alu, inner.texture, inner.memory) == (60, None, 30)
    # A conditional branch leads into this one, so its entries follow from its back edge.
    assert (later.text, later.entries, later.rounds_each, later.alu) == ("a.comp:7", 2, 1, 8)


@pytest.mark.parametrize("before, callee, alu, is_lower_bound", [
    # Only the loop calls it, so all its work is the loop's, through a second function too.
    ("alu 1", """block f0 20 | OpSelectionMerge %f2 None | if f1 f2 | block f1 7 | call g | goto f2
                 block f2 20 | return | function g | block g0 7 | alu 3 | return""", 7 * 3, False),
    # Every call does the same.
    ("call f", "block f0 22 | alu 3 | return", 20 * 3, False),
    # Two of the seven executions of the branch may belong to the other calls.
    ("call f", """block f0 22 | alu 3 | OpSelectionMerge %f2 None | if f1 f2
                  block f1 7 | alu 1 | goto f2 | block f2 22 | return""", 20 * 3 + 7 - 2, True),
    # The other calls may have run all rounds of its loop, although there are as many as calls.
    ("call f", """block f0 22 | alu 3 | goto f1 | block f1 44 | loop f3 f2 | if f2 f3
                  block f2 22 | alu 1 | goto f1 | block f3 22 | return""", 20 * 3, True),
])
def test_a_loop_gets_the_work_of_its_calls_as_far_as_that_is_known(tmp_path, before, callee, alu,
                                                                   is_lower_bound):
    loops, _ = loops_of(tmp_path, CALLING_LOOP.format(before=before) + "function f |" + callee)
    assert (loops[0].text, loops[0].alu) == ("a.comp:2", 20 + alu)
    assert loops[0].is_lower_bound == is_lower_bound


def test_entries_are_absent_if_only_conditional_branches_reach_the_header(tmp_path):
    (loop,), _ = loops_of(tmp_path, """
        function main
        block entry 4 | OpSelectionMerge %exit None | if head exit
        block head 30 | line 2 | alu 1 | loop after head | if head after
        block after 3 | goto exit
        block exit 4 | return""")
    assert (loop.entries, loop.rounds_each, loop.alu) == (None, None, 30)


def test_a_loop_that_never_repeated_is_not_hot(tmp_path):
    (loop,), _ = loops_of(tmp_path, """
        function main
        block entry 2 | goto once
        block once 2 | line 1 | alu 50 | loop exit never | goto start
        block start 2 | goto head
        block head 6 | line 2 | loop done next | if next done
        block next 4 | alu 1 | goto head
        block done 2 | goto exit
        block never 0 | goto once
        block exit 2 | return""")
    assert (loop.text, loop.alu) == ("a.comp:2", 4)


def test_the_cases_of_a_64_bit_switch_are_in_their_loop(tmp_path):
    (loop,), _ = loops_of(tmp_path, """
        function main
        block entry 1 | goto head
        block head 11 | line 2 | loop exit next | if choose exit
        block choose 10 | OpSelectionMerge %next None | OpSwitch %wide %next 1 %a 2 %b
        block a 3 | alu 1 | goto next
        block b 4 | alu 10 | goto next
        block next 10 | goto head
        block exit 1 | alu 7 | return""")
    assert (loop.rounds_each, loop.alu) == (10, 3 + 40)


def test_without_lines_a_loop_is_called_by_its_header_in_every_view(tmp_path):
    path = capture(tmp_path, Sketch("""
        function main
        block entry 1 | goto 500
        block 500 6 | loop exit next | if next exit
        block next 5 | alu 2 | goto 500
        block exit 1 | return"""))
    for view, statement in ("glsl", "while (|for ("), ("spirv", "OpLoopMerge"):
        listing = annotate(path, "--view", view)
        name, line = listing.loops[0].text.removesuffix(" below").split(", line ")
        assert name == "%500 in main"
        assert any(word in listing.lines[int(line)].text for word in statement.split("|"))
        assert sum(line.alu or 0 for line in listing.lines.values()) == 10


def test_the_finding_passes_over_a_loop_of_one_round(tmp_path):
    sketch = Sketch("""
        function main
        block entry 1 | goto outer
        block outer 2 | line 1 | loop exit step | if before exit
        block before 1 | alu 100 | goto inner
        block inner 101 | line 2 | loop step body | if body step
        block body 100 | alu 9 | goto inner
        block step 1 | goto outer
        block exit 1 | return""", source("a.comp"))
    path = capture(tmp_path, sketch, frames=[1] * 8)
    assert [loop.share for loop in annotate(path).loops] == [100, 90]
    assert "90% of them in the loop at a.comp:2" in tool("report", path).stdout
