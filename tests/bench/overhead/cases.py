"""The cases. Each gives rows of figures; a figure that was not measured is left out of its row."""
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .measure import (FIRST_FRAMES, ROUND_FRAMES, Series, measure_interleaved, median_margin,
                      started)
from .modes import OTHER_BUILD, Mode
from .process import GAME_DISPATCHES, DemoScene, Launcher, Process, Scene

Row = dict[str, Any]
MIB = 1 << 20
THREAD_COUNTS = (1, 2, 4, 8, 16)
WORKER_SCOPES_PER_S = 500_000
KEEP_PERIOD_US = 200


@dataclass(frozen=True)
class Plan:
    launcher: Launcher
    modes: list[Mode]
    software: bool
    quick: bool
    time_factor: float
    restarts: int

    def modes_among(self, names: str) -> list[Mode]:
        """The chosen modes that have one of these names, and those of other layers."""
        return [mode for mode in self.modes
                if mode.base_name in names.split() or not mode.is_built_in]

    def sized(self, gpu: int, software: int, quick: int) -> int:
        return quick if self.quick else software if self.software else gpu

    def seconds(self, usual: float) -> float:
        return 0 if self.quick else usual * self.time_factor


@dataclass(frozen=True)
class Result:
    about: str
    rows: list[Row]


def ratio_row(series: Series, plain: Series) -> Row:
    return {
        "mode": series.mode.name,
        "frame_ms": series.median("frame_ns") / 1e6,
        "ratio": series.ratio(plain, "frame_ns"),
        "margin": median_margin(series.ratios(plain, "frame_ns")),
    }


def timed_row(series: Series, plain: Series, by_hand: Series | None, other: Series | None) -> Row:
    commands = series.scene.frame_commands
    row: Row = {
        **ratio_row(series, plain),
        "record_ns": series.median("record_ns") / commands,
        "record_added_ns": series.added(plain, "record_ns") / commands,
        "submit_us": series.median("submit_ns") / series.scene.submits / 1e3,
        "added_mib": (series.facts["resident_bytes"] - plain.facts["resident_bytes"]) / MIB,
        "dropped": series.facts.get("dropped_samples"),
        "rounds": len(series.rounds),
    }
    if by_hand:
        row["over_hand"] = series.ratio(by_hand, "frame_ns")
        row["record_over_hand"] = series.ratio(by_hand, "record_cpu_ns")
        row["record_over_hand_ns"] = series.added(by_hand, "record_ns") / commands
        added_ns = series.added(by_hand, "submit_ns")
        row["submit_over_hand_us"] = added_ns / series.scene.submits / 1e3
    if other:
        row["over_other"] = series.ratio(other, "frame_ns")
        row["record_over_other"] = series.ratio(other, "record_ns")
        row["record_over_other_ns"] = series.added(other, "record_ns") / commands
    # vktally's capture says how many commands it timed; another layer is taken to time them all.
    timed = series.facts.get("timed_commands", series.facts["frames"] * commands)
    if series.mode.keeps:
        return row  # its capture has only the last frames
    if "timed_commands" in series.facts:
        row["timed_share"] = timed / (series.facts["frames"] * commands)
    if timed and "file_bytes" in series.facts:
        row["file_bytes"] = series.facts["file_bytes"] / timed
    return row


def compare_modes(plan: Plan, scene: Scene, modes: list[Mode], seconds: float,
                  restarts: int = 1, round_frames: int = ROUND_FRAMES) -> list[Row]:
    variants = [(scene, mode) for mode in modes]
    measured = measure_interleaved(plan.launcher, variants, plan.seconds(seconds), restarts,
                                   round_frames)
    by_name = {series.mode.name: series for series in measured}
    return [timed_row(series, by_name["none"], by_name.get(series.mode.by_hand or ""),
                      by_name.get(series.mode.name + OTHER_BUILD))
            for series in measured]


def frame_scene(plan: Plan) -> Scene:
    return Scene(commands=plan.sized(500, 100, 2), vertices=plan.sized(3000, 30, 3))


def frame(plan: Plan) -> Result:
    scene = frame_scene(plan)
    modes = [mode for mode in plan.modes if not mode.has_budget and not mode.keeps]
    rows = compare_modes(plan, scene, modes, 36, plan.restarts)
    return Result(f"{scene.frame_commands:,} draws of {scene.vertices:,} vertices in "
                  f"{scene.passes} passes", rows)


def game_scene(plan: Plan) -> Scene:
    return Scene(work="game", submits=8, buffers=4, in_flight=3, passes=plan.sized(3, 3, 1),
                 commands=plan.sized(30, 30, 2), vertices=plan.sized(300, 30, 3),
                 loops=plan.sized(8, 1, 1))


def chain_scene(plan: Plan) -> Scene:
    return Scene(work="dispatches", submits=4, passes=plan.sized(100, 100, 2), commands=1,
                 isolate="on")


def game(plan: Plan) -> Result:
    scene = game_scene(plan)
    modes = plan.modes_among("none control hand-submit hand-pass-time hand-pass hand-draw-time "
                             "hand-draw submit pass-time pass keep draw-time draw")
    return Result(f"{scene.frame_passes} labelled passes of {scene.commands} draws that change the "
                  f"pipeline, each with {GAME_DISPATCHES} dispatches, in {scene.submits} submits; "
                  f"{scene.in_flight} frames in flight",
                  compare_modes(plan, scene, modes, 24, round_frames=4))


def chain(plan: Plan) -> Result:
    scene = chain_scene(plan)
    modes = plan.modes_among("none control hand-submit hand-pass submit pass-time pass draw")
    return Result(f"{scene.frame_commands} short dispatches with barriers between them, in "
                  f"{scene.submits} submits", compare_modes(plan, scene, modes, 6, round_frames=8))


def budget(plan: Plan) -> Result:
    """Only a few frames bear the cost, so this compares total times, over long turns."""
    modes = [mode for mode in plan.modes if mode.has_budget or mode.name in ("none", "control")]
    rows = []
    for name, scene, frames in (("game", game_scene(plan), plan.sized(20, 2, 4)),
                                ("chain", chain_scene(plan), plan.sized(200, 20, 4)),
                                ("frame", frame_scene(plan), plan.sized(20, 20, 4))):
        measured = measure_interleaved(plan.launcher, [(scene, mode) for mode in modes],
                                       plan.seconds(30), 1, frames)
        for series in measured:
            row: Row = {"scene": name, "mode": series.mode.name,
                        "frame_ms": series.median("mean_frame_ns") / 1e6,
                        "ratio": series.ratio_of_totals(measured[0])}
            if series.facts.get("timed_commands"):
                commands = series.facts["frames"] * scene.frame_commands
                row["timed_share"] = series.facts["timed_commands"] / commands
            rows.append(row)
    return Result("the total time of three of the other scenes", rows)


def dispatches(plan: Plan) -> Result:
    scene = Scene(work="dispatches", commands=plan.sized(500, 100, 2))
    modes = plan.modes_among("none hand-pass hand-draw-time hand-draw pass draw-time draw paused")
    return Result(f"{scene.frame_commands:,} dispatches of one group in {scene.passes} batches",
                  compare_modes(plan, scene, modes, 8))


def submits(plan: Plan) -> Result:
    scene = Scene(submits=plan.sized(1000, 200, 5), passes=1, commands=1)
    modes = plan.modes_among("none hand-pass-time hand-pass pass-time pass paused")
    return Result(f"{scene.submits:,} submits a frame, each of one pass with one triangle",
                  compare_modes(plan, scene, modes, 8))


def states(plan: Plan) -> Result:
    scene = Scene(work="states", commands=plan.sized(500, 500, 2))
    return Result(f"{scene.frame_commands:,} commands that set the scissor or the stencil "
                  "reference", compare_modes(plan, scene, plan.modes_among("none control pass"), 4,
                                             plan.restarts))


def polls(plan: Plan) -> Result:
    scene = Scene(work="polls", commands=plan.sized(500, 500, 2))
    return Result(f"in place of commands, {scene.frame_commands:,} calls of vkGetFenceStatus",
                  compare_modes(plan, scene, plan.modes_among("none control pass"), 4))


def demo_rows(plan: Plan, scene: DemoScene, modes: str, seconds: float, frames: int) -> list[Row]:
    variants: list[tuple[Scene, Mode]] = [(scene, mode) for mode in plan.modes_among(modes)]
    measured = measure_interleaved(plan.launcher, variants, plan.seconds(seconds), plan.restarts,
                                   frames)
    return [ratio_row(series, measured[0]) for series in measured]


def demo(plan: Plan) -> Result:
    scene = DemoScene(work="demo", work_percent=plan.sized(100, 100, 1))
    # Each process compiles the demo's shaders, which is most of a quick run.
    modes = "none shader" if plan.quick else "none control pass shader"
    return Result("a frame of the demo", demo_rows(plan, scene, modes, 16, plan.sized(8, 1, 1)))


def pipelines(plan: Plan) -> Result:
    return Result("in place of a frame, creating two of the demo's modules and their pipeline",
                  demo_rows(plan, DemoScene(work="pipelines"), "none control pass shader", 8, 4))


def threads(plan: Plan) -> Result:
    scene = Scene(passes=plan.sized(10, 2, 1), commands=plan.sized(500, 250, 2))
    modes = plan.modes_among("none pass draw-time")
    counts = (1, 2) if plan.quick else THREAD_COUNTS
    variants = [(replace(scene, threads=count), mode) for mode in modes for count in counts]
    measured = measure_interleaved(plan.launcher, variants, plan.seconds(8), 1)
    # Wall time includes waiting for locks. But with too few cores it mostly shows waiting for a
    # core, so CPU time is used then.
    enough_cores = len(os.sched_getaffinity(0)) >= counts[-1]
    key = "record_ns" if enough_cores else "record_cpu_ns"
    alone = {series.mode.name: series for series in measured if series.scene.threads == 1}
    rows = [{"mode": series.mode.name, "threads": series.scene.threads,
             "record_ns": series.median(key) / series.scene.frame_commands,
             "over_one_thread": series.ratio(alone[series.mode.name], key) / series.scene.threads,
             "dropped": series.facts.get("dropped_samples")} for series in measured]
    clock = "wall time" if enough_cores else "CPU time, as there are too few cores"
    return Result(f"each thread records {scene.frame_commands:,} draws; {clock}", rows)


def worker(plan: Plan) -> Result:
    scene = Scene(commands=plan.sized(500, 100, 2))
    period_us = scene.frame_commands * 1_000_000 // WORKER_SCOPES_PER_S
    frames = plan.sized(150, 50, 3)
    modes = [mode for mode in plan.modes if mode.base_name in ("none", "draw-time", "draw")]
    rows = []
    with started(plan.launcher, [(scene, mode) for mode in modes]) as processes:
        for process in processes[1:]:
            process.draw(FIRST_FRAMES)
            begin = time.monotonic()
            process.draw(frames, period_us=period_us)
            seconds = time.monotonic() - begin
            facts = process.finish()
            if not facts.get("worker_cpu_ns"):
                raise process.failure("the capture does not say what the worker cost")
            rows.append({
                "mode": process.mode.name,
                "scopes_per_s": facts["scopes"] / process.frames * frames / seconds,
                "million_scopes_per_cpu_s": facts["scopes"] / facts["worker_cpu_ns"] * 1e3,
                "dropped": facts["dropped_samples"],
                "untimed": process.frames * scene.frame_commands - facts["timed_commands"],
                "file_bytes": facts["file_bytes"] / max(facts["timed_commands"], 1),
            })
    return Result(f"{scene.frame_commands:,} one-triangle draws a frame, paced to at most "
                  f"{WORKER_SCOPES_PER_S:,} draws a second", rows)


def draw_evenly(process: Process, frames: int, period_us: int) -> None:
    """In short requests, since the scene makes up for a delay by hurrying to a request's end."""
    step = 100 if period_us else frames
    for done in range(0, frames, step):
        process.draw(min(step, frames - done), period_us=period_us)


def resident_rows(plan: Plan, scene: Scene, modes: list[Mode], early: int, late: int,
                  period_us: int = 0) -> list[Row]:
    """Resident memory after `early` and after `late` frames."""
    rows: list[Row] = []
    with started(plan.launcher, [(scene, mode) for mode in modes]) as processes:
        for process in processes:
            pace = period_us if process.mode.is_vktally else 0
            draw_evenly(process, early, pace)
            early_mib = process.resident_bytes() / MIB
            draw_evenly(process, late - early, pace)
            late_mib = process.resident_bytes() / MIB
            facts = process.finish()
            row = {"mode": process.mode.name, "early_mib": early_mib, "late_mib": late_mib,
                   "growth_mib": late_mib - early_mib, "dropped": facts.get("dropped_samples"),
                   "added_mib": late_mib - rows[0]["late_mib"] if rows else 0.0}
            if "host_bytes" in facts:
                row["own_count_mib"] = (facts["host_bytes"] + facts["device_bytes"]) / MIB
            rows.append(row)
    return rows


def memory(plan: Plan) -> Result:
    scene = Scene(passes=1, commands=2)
    early, late = (20, 200) if plan.quick else (2_000, 200_000)
    modes = [mode for mode in plan.modes if mode.base_name in ("none", "pass", "draw")]
    return Result(f"resident memory after {early:,} and {late:,} small frames",
                  resident_rows(plan, scene, modes, early, late))


def resources(plan: Plan) -> Result:
    scene = Scene(work="resources", passes=1, commands=plan.sized(100, 100, 2))
    early, late = (20, 40) if plan.quick else (100, 1_100)
    modes = [mode for mode in plan.modes if mode.base_name in ("none", "pass", "paused")]
    rows = resident_rows(plan, scene, modes, early, late)
    for row, timed in zip(rows, compare_modes(plan, scene, modes, 2)):
        row["resource_added_ns"] = timed["record_added_ns"]
    return Result(f"resident memory after {early * scene.commands:,} and {late * scene.commands:,} "
                  "buffers were made, bound, named and destroyed", rows)


def keep(plan: Plan) -> Result:
    """The frames are paced, so that the kept second holds as many of them early as late."""
    early, late = (20, 40) if plan.quick else (20_000, 220_000)
    rows = []
    for name, scene in (("draws", Scene(passes=1, commands=2)),
                        ("resources", Scene(work="resources", passes=1, commands=1))):
        modes = [mode for mode in plan.modes if mode.base_name in ("none", "keep")]
        rows += [{"scene": name, **row}
                 for row in resident_rows(plan, scene, modes, early, late, KEEP_PERIOD_US)]
    return Result(f"resident memory after {early:,} and {late:,} small frames, of which at most "
                  f"{1_000_000 // KEEP_PERIOD_US:,} come in a second", rows)


CASES: dict[str, Callable[[Plan], Result]] = {
    case.__name__: case
    for case in (game, chain, frame, budget, dispatches, submits, states, polls, demo, pipelines,
                 threads, worker, memory, resources, keep)
}
