"""Rows of figures as aligned text."""
from .cases import Row

# The order of the columns, with the heading and the format of each.
COLUMNS = {
    "target": ("target", "s"),
    "scene": ("scene", "s"),
    "mode": ("mode", "s"),
    "threads": ("threads", "d"),
    "frame_ms": ("frame ms", ".2f"),
    "ratio": ("x none", ".3f"),
    "margin": ("+-", ".3f"),
    "over_hand": ("x hand", ".3f"),
    "over_other": ("x other", ".3f"),
    "record_ns": ("record ns", ".1f"),
    "record_added_ns": ("- none", ".1f"),
    "record_over_hand_ns": ("- hand", ".1f"),
    "record_over_hand": ("x hand", ".2f"),
    "record_over_other_ns": ("- other", ".1f"),
    "record_over_other": ("x other", ".3f"),
    "over_one_thread": ("x 1 thread", ".2f"),
    "submit_us": ("submit us", ".1f"),
    "submit_over_hand_us": ("- hand", ".1f"),
    "scopes_per_s": ("scopes/s", ",.0f"),
    "million_scopes_per_cpu_s": ("M scopes/CPU-s", ".1f"),
    "timed_share": ("timed", ".1%"),
    "file_bytes": ("B/command", ".1f"),
    "early_mib": ("early MiB", ".1f"),
    "late_mib": ("late MiB", ".1f"),
    "growth_mib": ("growth", ".2f"),
    "added_mib": ("added MiB", ".1f"),
    "own_count_mib": ("own count", ".1f"),
    "resource_added_ns": ("ns/resource", ".0f"),
    "dropped": ("dropped", ".0f"),
    "untimed": ("untimed", ".0f"),
    "measured": ("measured", ",.3f"),
    "limit": ("limit", "s"),
    "verdict": ("verdict", "s"),
}


def format_table(rows: list[Row]) -> str:
    columns = []
    for key, (heading, style) in COLUMNS.items():
        cells = ["" if row.get(key) is None else format(row[key], style) for row in rows]
        if any(cells):
            width = max(len(cell) for cell in [heading, *cells])
            align = str.ljust if style == "s" else str.rjust
            columns.append([align(cell, width) for cell in [heading, *cells]])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns))
