"""Compares the main figures of a run with fixed limits. The result is shown, and fails nothing."""
from dataclasses import dataclass

from .cases import THREAD_COUNTS, WORKER_SCOPES_PER_S, Result, Row
from .modes import BUILT_IN


@dataclass(frozen=True)
class Target:
    about: str
    case: str
    mode: str
    figure: str
    limit: float
    at_least: bool = False


GPU = (
    Target("game: the defaults", "game", "pass", "ratio", 1.06),
    Target("game: the defaults over the same by hand", "game", "pass", "over_hand", 1.01),
    Target("a budget of 2%", "budget", "budget", "ratio", 1.03),
    Target("a budget of 2%, every draw", "budget", "budget-draw", "ratio", 1.03),
    Target("frame: the defaults", "frame", "pass", "ratio", 1.02),
    Target("frame: every draw, time", "frame", "draw-time", "ratio", 1.12),
    Target("frame: every draw, time and statistics", "frame", "draw", "ratio", 1.60),
    Target("frame: the same with draw_share 0.05", "frame", "draw-share", "ratio", 1.05),
    Target("frame: paused", "frame", "paused", "ratio", 1.005),
    Target("frame: outside the window", "frame", "outside", "ratio", 1.005),
    Target("demo: a frame that counts in shaders", "demo", "shader", "ratio", 2),
    Target("scopes a second put to the worker", "worker", "draw-time", "scopes_per_s",
           WORKER_SCOPES_PER_S * 0.99, at_least=True),
)
SOFTWARE = tuple(Target(f"frame: {mode.name} over {mode.by_hand}", "frame", mode.name,
                        "over_hand", 1.10) for mode in BUILT_IN if mode.by_hand) + (
    Target("game: recording, draw detail over by hand", "game", "draw", "record_over_hand", 1.5),
    Target("demo: a frame that counts in shaders", "demo", "shader", "ratio", 4),
)
EVERYWHERE = (
    Target("creating modules and their pipeline: the defaults", "pipelines", "pass", "ratio", 1.05),
    Target("ns added to recording a draw, pass detail", "frame", "pass", "record_added_ns", 8),
    Target("ns added to a state command", "states", "pass", "record_added_ns", 1),
    Target("ns added to a recorded call", "polls", "pass", "record_added_ns", 150),
    Target("ns above by hand, draw detail, time", "frame", "draw-time", "record_over_hand_ns", 25),
    Target("ns above by hand, draw detail, statistics", "frame", "draw", "record_over_hand_ns", 25),
    Target("us above by hand for a small submit", "submits", "pass", "submit_over_hand_us", 15),
    Target("a draw on 16 threads over 1, pass detail", "threads", "pass", "over_one_thread", 1.2),
    Target("a draw on 16 threads over 1, draw detail", "threads", "draw-time", "over_one_thread",
           1.2),
    Target("million scopes per CPU-second of the worker", "worker", "draw-time",
           "million_scopes_per_cpu_s", 5, at_least=True),
    Target("samples that the worker dropped", "worker", "draw-time", "dropped", 0),
    Target("bytes of capture for a timed draw", "frame", "draw-time", "file_bytes", 24),
    # Resident memory moves by whole pages and arenas; 1 MiB is about 5 bytes a frame.
    Target("MiB of growth over the frames", "memory", "pass", "growth_mib", 1),
    Target("MiB of growth over the resources", "resources", "pass", "growth_mib", 1),
    Target("MiB of growth over the frames, with keep", "keep", "keep", "growth_mib", 1),
    Target("MiB added at pass detail, small frames", "memory", "pass", "added_mib", 16),
    Target("MiB added at pass detail, the large frame", "frame", "pass", "added_mib", 16),
)


def judge(results: dict[str, Result], software: bool) -> list[Row]:
    """A row for each target whose case and mode ran."""
    verdicts = []
    for target in (SOFTWARE if software else GPU) + EVERYWHERE:
        for row in results[target.case].rows if target.case in results else []:
            value = row.get(target.figure)
            most_threads = row.get("threads") in (None, THREAD_COUNTS[-1])
            if row["mode"] == target.mode and most_threads and value is not None:
                met = value >= target.limit if target.at_least else value <= target.limit
                verdicts.append({"target": target.about, "scene": row.get("scene"),
                                 "measured": value,
                                 "limit": f"{'>=' if target.at_least else '<='} {target.limit:g}",
                                 "verdict": "met" if met else "MISSED"})
    return verdicts
