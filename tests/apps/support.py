"""Runs scenes and scripts under the layer, and compares a capture with the model."""

import tempfile
from collections import Counter, defaultdict
from itertools import zip_longest

import pytest

import harness

from .model import MEASURED, OWN_STATISTICS, TIME, Driver, Model
from .script import STATISTICS, TIMESTAMP, Script, Target

PLAYER = harness.BUILD / "tests/apps/player"
SCENES = harness.BUILD / "tests/apps/scenes"
SKIPPED = 77
ALL_COUNTERS = "time,statistics,occlusion"

each_detail = pytest.mark.parametrize("detail", ["pass", "draw"])


def finish(run, allow_validation=False, warnings=0):
    """Waits for a program. `warnings` is how many the layer must print, or None for any."""
    run.wait(status=None, allow_validation=allow_validation)
    if run.returncode == SKIPPED:
        pytest.skip(run.stderr.partition("skip: ")[2].splitlines()[0])
    assert run.returncode == 0, run.describe(f"ended with {run.returncode}")
    assert warnings in (None, len(run.warnings)), run.describe("has other warnings")
    return run


def run_program(vulkan, command, settings, text="", allow_validation=False, warnings=0, **options):
    """Runs a program with `text` as its standard input, and checks it with finish()."""
    with tempfile.TemporaryFile("w+") as given:
        given.write(text)
        given.seek(0)
        run = vulkan.run(command, settings, status=None, allow_validation=True,
                         popen={"stdin": given}, **options)
    return finish(run, allow_validation, warnings)


def scene(vulkan, words, detail=None, settings=None, **options):
    """Runs `scenes WORDS`."""
    settings = {"detail": detail, **(settings or {})}
    return run_program(vulkan, [SCENES, *words.split()], settings, **options)


def play(vulkan, script, detail=None, settings=None, **options):
    settings = {"detail": detail, "counters": ALL_COUNTERS, **(settings or {})}
    return run_program(vulkan, [PLAYER], settings, script.text(), **options)


def printed_queries(run):
    return [[int(word) for word in line.split()[1:]]
            for line in run.stdout.splitlines() if line.startswith("query ")]


_drivers = []


def probe_driver(vulkan):
    """Measures how this driver counts, with the program's own queries and without the layer."""
    if _drivers:
        return _drivers[0]
    script = Script("queries", "conditional")
    with script.primary() as commands:
        commands.reset_queries(3)
        with commands.render(Target(views=3)), commands.query(STATISTICS) as in_views:
            commands.draw(30)
        with commands.render(), commands.query(STATISTICS) as repeated:
            for _ in range(10):
                commands.draw(30)
        with commands.query(STATISTICS) as skipped, commands.conditional(False):
            commands.dispatch(5)
    script.submit(commands)
    for query in (in_views, repeated, skipped):
        script.print_query(query)
    in_views, repeated, skipped = (
        dict(zip(OWN_STATISTICS, values))
        for values in printed_queries(play(vulkan, script, layer=False)))

    factors = {name: in_views[name] / once for name, once in zip(OWN_STATISTICS, (30, 10, 30, 10))}
    assert set(factors.values()) <= {1, 3} and skipped["cs_invocations"] in (0, 40)
    driver = Driver(
        counts_views=tuple(name for name, factor in factors.items() if factor == 3),
        reuses_vertices=repeated["vs_invocations"] < 300,
        counts_skipped_dispatches=skipped["cs_invocations"] > 0,
    )
    if harness.STACK != "system":
        assert driver == Driver(OWN_STATISTICS[:-1]), "lavapipe counts by plain arithmetic"
    _drivers.append(driver)
    return driver


def check(vulkan, script, detail, settings=None, own_faults=False, **options):
    """Plays a script, compares every scope and the program's own queries with the model, and
    returns the rows. `own_faults` allows validation messages that also occur without the layer."""
    run = play(vulkan, script, detail, settings, allow_validation=own_faults, **options)
    if run.validation_ids:
        alone = play(vulkan, script, layer=False, allow_validation=True)
        assert run.validation_ids <= alone.validation_ids, run.describe("has new faults")
    model = Model(script, detail, probe_driver(vulkan))
    compare_queries(run, script, model)
    compare_frames(run.rows, model)
    return run.rows


def compare_queries(run, script, model):
    printed = printed_queries(run)
    assert len(printed) == len(script.printed)
    for query, values in zip(script.printed, printed):
        if query.type == TIMESTAMP:
            assert values[0] > 0
        else:
            expected = model.printed(query)
            assert len(values) == len(expected) and all(
                model.driver.may_count(name, expected[name], value)
                for name, value in zip(expected, values)), f"{query}: {values}, not {expected}"


class Mismatch(AssertionError):
    def __init__(self, frame, problem, rows):
        self.frame = frame
        table = "\n".join(
            f"  {row.id} in {row.parent}: {row.kind} {row.name!r} {'|'.join(sorted(row.flags))} "
            f"{row.draws} draws, {row.get('ia_vertices')} vertices, {row.get(TIME)} ns"
            for row in rows[:80])
        super().__init__(f"frame {frame}: {problem}\n{table}")


def by_frame(scopes):
    frames = defaultdict(list)
    for scope in scopes:
        frames[scope.frame].append(scope)
    return frames


def compare_frames(rows, model):
    found, expected = by_frame(rows), by_frame(model.scopes)
    assert sorted(found) == sorted(expected)
    for frame, frame_scopes in expected.items():
        for problem in frame_problems(found[frame], frame_scopes, model.driver):
            raise Mismatch(frame, problem, found[frame])


def frame_problems(rows, scopes, driver):
    if [row.kind for row in rows] != [scope.kind for scope in scopes]:
        pairs = zip_longest([row.kind for row in rows], [scope.kind for scope in scopes])
        index, kinds = next(item for item in enumerate(pairs) if item[1][0] != item[1][1])
        yield f"scope {rows[0].id + index} must be a {kinds[1]}, not a {kinds[0]}"
        return
    by_id = {row.id: (row, scope) for row, scope in zip(rows, scopes)}
    siblings = Counter()
    holders = []
    for row, scope in zip(rows, scopes):
        holders = [other for other in holders if other.end > scope.begin]
        problems = [*value_problems(row, scope, driver)]
        if scope.kind != "frame":
            siblings[row.parent, row.name] += 1
            problems += place_problems(row, scope, *by_id[row.parent], holders,
                                       siblings[row.parent, row.name])
        yield from (f"scope {row.id}: {problem}" for problem in problems)
        holders.append(scope)


def value_problems(row, scope, driver):
    for column in ("name", "pipeline"):
        if getattr(scope, column) not in (None, row[column]):
            yield f"the {column} must be {getattr(scope, column)!r}, not {row[column]!r}"
    if not scope.flags <= row.flags:
        yield f"the flags must have {scope.flags}"
    for name in ("draws", "dispatches", TIME, *MEASURED):
        value, expected = row[name], scope.counts[name]
        if value is None:
            if not scope.excuses[name] & row.flags:
                yield f"{name} is absent; possible reasons: {scope.excuses[name] or 'none'}"
        elif name != TIME and not driver.may_count(name, expected, value):
            yield f"{name} must be {expected}, not {value}"


def place_problems(row, scope, parent_row, parent, open_scopes, ordinal):
    holders = [other for other in open_scopes if other.end > scope.end]
    if parent not in holders:
        yield "its parent does not hold all of it"
    if any(parent.begin < other.begin and other.end < parent.end for other in holders):
        yield "a smaller scope than its parent holds it"
    own = row.name + (f"#{ordinal}" if ordinal > 1 else "")
    if row.path != (own if parent.kind == "frame" else f"{parent_row.path}/{own}"):
        yield f"the path {row.path!r} is wrong"
    if None not in (row[TIME], parent_row[TIME]) and row[TIME] > parent_row[TIME]:
        yield "it takes longer than its parent"
