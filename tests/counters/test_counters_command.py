"""`vktally counters`, on lavapipe and on RADV with no GPU."""

import json
import platform
import re
import subprocess
import uuid
from pathlib import Path

import pytest

import harness

PROGRAMS = harness.BUILD / "tests/counters"
RADV = Path(f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json")
STATISTICS = [
    "ia_vertices", "ia_primitives", "vs_invocations", "gs_invocations", "gs_primitives",
    "clip_invocations", "clip_primitives", "fs_invocations", "tcs_patches", "tes_invocations",
    "cs_invocations",
]


def counters(vulkan, *words, status=0, drivers=None, validation=True):
    env = {"VK_ICD_FILENAMES": drivers or harness.lavapipe_manifest()}
    if drivers:
        env.update(RADV_FORCE_FAMILY="navi21", LD_LIBRARY_PATH=None)
    return vulkan.run([harness.TOOL, "counters", *words], status=status, layer=False,
                      validation=validation and not drivers, env=env)


def listing(vulkan, *words, **options):
    return json.loads(counters(vulkan, "-f", "json", *words, **options).stdout)


def names_in(catalog, group):
    return [counter["name"] for counter in catalog["counters"] if counter["group"] == group]


def test_lavapipe_offers_what_it_has_and_no_more(vulkan):
    catalog = listing(vulkan)
    assert catalog["device"].startswith("llvmpipe")
    mesh = ["task_invocations", "mesh_invocations"] if harness.STACK == "current" else []
    assert names_in(catalog, "statistics") == STATISTICS + mesh
    assert names_in(catalog, "time") == ["gpu_time_ns", "cpu_time_ns", "gpu_busy_percent"]
    assert names_in(catalog, "occlusion") == ["samples_passed"]
    assert names_in(catalog, "hardware") == []
    assert catalog["passes"] == []
    for counter in catalog["counters"]:
        assert all(counter[key] for key in ("name", "category", "description", "unit", "type"))
        assert uuid.UUID(counter["uuid"]).version == 8


def test_the_json_has_one_line_for_each_counter(vulkan):
    text = counters(vulkan, "-f", "json").stdout
    lines = [line for line in text.splitlines() if '"name": ' in line]
    assert [json.loads(line.rstrip(",")) for line in lines] == json.loads(text)["counters"]


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_failed_write_is_reported_with_its_reason(vulkan, form):
    command = ["sh", "-c", 'exec "$@" >/dev/full', "sh", harness.TOOL, "counters", "-f", form]
    run = vulkan.run(command, layer=False, validation=False, status=2)
    assert re.search("cannot write .*: No space left on device", run.stderr)


def test_the_table_has_a_row_for_each_counter(vulkan):
    text = counters(vulkan, "--plan", "gpu_time_ns,overdraw", "--passes", "time-apart").stdout
    for counter in listing(vulkan)["counters"]:
        assert re.search(rf"^  {counter['name']} +{counter['unit']} ", text, re.M)
    assert re.search(r"2 passes\n +pass 0 +gpu_time_ns\n +pass 1 +fs_invocations, overdraw$", text)


def test_a_definition_is_listed_and_planned_with_its_inputs(vulkan):
    catalog = listing(vulkan, "--define", "cost_ns=gpu_time_ns/work", "--plan", "occlusion",
                      "--define", "work=ia_vertices+draws", "--passes", "time_apart")
    [cost] = [counter for counter in catalog["counters"] if counter["name"] == "cost_ns"]
    assert (cost["name"], cost["unit"], cost["group"]) == ("cost_ns", "ns", "derived")
    assert catalog["passes"] == [["gpu_time_ns"],
                                 ["ia_vertices", "samples_passed", "work", "cost_ns"]]
    assert catalog["spanning"] == ["cost_ns"]


@pytest.mark.parametrize("words, message", [
    (["--plan", "time,overdrw"], "unknown counter 'overdrw' (did you mean 'overdraw'?)"),
    (["--define", "x=draws*(2+)"], "'x=draws*(2+)': column 12: expected a name, a number or '('"),
    (["--device", "7"], 'no device "7"; allowed: 0 "llvmpipe'),
    (["--format", "xml"], "text, json"),
    (["--passes", "most"], "fewest, time_apart, one_each"),
])
def test_a_wrong_option_is_explained(vulkan, words, message):
    run = counters(vulkan, *words, status=2, validation=False)
    assert message in run.stderr
    assert run.stdout == ""


def test_a_missing_driver_is_reported(vulkan):
    assert "finds no driver" in counters(vulkan, status=2, drivers="/nonexistent.json").stderr


@pytest.mark.once
def test_radv_has_17_counters_in_passes_that_it_accepts(vulkan):
    def ask_driver(*names):
        return vulkan.run(
            [PROGRAMS / "driver_passes", *names], layer=False, validation=False,
            # RADV never frees its table of counters.
            env={"VK_ICD_FILENAMES": RADV, "RADV_FORCE_FAMILY": "navi21", "LD_LIBRARY_PATH": None,
                 "ASAN_OPTIONS": "detect_leaks=0"},
        ).stdout.splitlines()

    catalog = listing(vulkan, "--plan", "hardware", drivers=RADV)
    driver_names = {counter["name"]: counter["driver_name"] for counter in catalog["counters"]}
    hardware = names_in(catalog, "hardware")
    assert len(hardware) == 17
    assert [driver_names[name] for name in hardware] == ask_driver()
    assert ask_driver(*ask_driver()) != ["1"]

    ratio = next(item for item in catalog["counters"] if item["name"] == "hw_l2_cache_hit_ratio")
    assert (ratio["unit"], ratio["merge"]) == ("generic", "none")

    assert len(catalog["passes"]) <= 3
    assert sorted(sum(catalog["passes"], [])) == sorted(hardware)
    for names in catalog["passes"]:
        assert ask_driver(*(driver_names[name] for name in names)) == ["1"]


@pytest.mark.once
def test_a_device_is_chosen_by_name_or_number(vulkan):
    both = f"{RADV}:/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
    by_name = [listing(vulkan, "--device", part, drivers=both)["device"]
               for part in ("LLVM", "navi21")]
    by_number = [listing(vulkan, "--device", number, drivers=both)["device"] for number in (0, 1)]
    assert by_name[0].startswith("llvmpipe") and "NAVI21" in by_name[1].upper()
    assert sorted(by_name) == sorted(by_number)


@pytest.mark.once
def test_the_manual_lists_exactly_the_shipped_counters():
    rows = subprocess.run([PROGRAMS / "print_catalog"], capture_output=True, text=True, check=True)
    manual = (harness.SOURCE / "docs/counters.md").read_text()
    tables = manual[manual.index("## Measured counters"):manual.index("## Your own counters")]
    tables = re.sub(r"### What the CPU knows.*?\n## ", "", tables, flags=re.S)
    listed = re.findall(r"^\| `.*", tables, re.M)
    # The manual gives the counters of single stages by their prefixes.
    prefixes = re.findall(r"`([a-z]+_)`", tables)
    staged = tuple(f"| `{prefix}{kind}_instructions`" for prefix in prefixes
                   for kind in ("alu", "texture", "memory"))
    others = [row for row in rows.stdout.splitlines() if not row.startswith(staged)]
    assert len(others) + len(staged) == len(rows.stdout.splitlines())
    assert sorted(listed) == sorted(others)
