"""`vktally doctor`."""

import re
import shutil

import pytest

import harness

LACKS = "no: the driver lacks VK_KHR_performance_query"


def doctor(vulkan, status=0, **options):
    """Runs `doctor`. Maps the label of each line to its text, and "text" to the whole output."""
    run = vulkan.run([harness.TOOL, "doctor"], status=status, **{"layer": False, **options})
    text = re.sub(r"\n {4,}", " ", run.stdout)
    return {"text": text, **dict(re.findall(r"^  (\S+(?: modes| \d+)?) +(.*)", text, re.M))}


def test_a_working_setup_has_no_problem(vulkan):
    says = doctor(vulkan, env={"VK_ICD_FILENAMES": harness.lavapipe_manifest()})
    assert "No problem found" in says["text"]
    assert says["loaded"] == f"yes, {harness.LIBRARY}"
    assert says["VKTALLY=1"].startswith("is enough")
    assert says["settings"] == "the defaults"
    assert says["time"].startswith("yes, in ticks of 1 ns")
    assert ("with task" in says["statistics"]) == (harness.STACK == "current")
    assert says["hardware"] == LACKS
    assert says["clock modes"] == "not supported"
    assert says["family 0"] == "1 graphics queue, 64-bit timestamps"


def test_the_layers_are_listed_in_the_loaders_order(vulkan):
    for below in ([harness.VALIDATION, harness.SHIM], [harness.SHIM, harness.VALIDATION]):
        order = doctor(vulkan, below=below, allow_validation=True)["order"].split(" > ")
        assert order == ["program", harness.LAYER, *below, "driver"]


def test_a_layer_outside_the_search_path_needs_run(vulkan):
    says = doctor(vulkan, validation=False, env={"XDG_DATA_DIRS": vulkan.scratch})
    assert says["VKTALLY=1"].startswith("is not enough")
    assert says["loaded"].startswith("yes")


def test_a_disabled_layer_is_a_problem(vulkan):
    says = doctor(vulkan, status=1, env={"VKTALLY_DISABLE": "0"})
    assert says["loaded"] == "no"
    assert harness.LAYER not in says["order"]
    assert "VKTALLY_DISABLE is set" in says["text"]


def test_an_install_that_lost_its_library_is_a_problem(vulkan):
    prefix = vulkan.scratch / "prefix"
    shutil.copytree(harness.BUILD / "share", prefix / "share")
    (prefix / "bin").mkdir()
    tool = shutil.copy(harness.TOOL, prefix / "bin")
    run = vulkan.run([tool, "doctor"], status=1, layer=False, validation=False,
                     env={"XDG_DATA_DIRS": prefix / "share"})
    assert re.search(r"the loader says: .*libVkLayer_vktally.so: cannot open", run.stdout)


def test_wrong_settings_are_problems(vulkan):
    wrong = {"VKTALLY_DETAIL": "drow", "VKTALLY_COUNTERS": "tme", "VKTALLY_FRAMES": "5-9"}
    says = doctor(vulkan, status=1, env=wrong)
    assert "frames=5-9" in says["settings"]
    assert "drow" in says["text"] and "did you mean 'time'" in says["text"]


def test_no_driver_is_a_problem(vulkan):
    says = doctor(vulkan, status=1, env={"VK_ICD_FILENAMES": "/nonexistent.json"})
    assert "finds no driver" in says["text"]


def on_driver(vulkan, driver, traits="", **variables):
    return doctor(vulkan, shim=True, validation=False, env={
        "VK_ICD_FILENAMES": harness.lavapipe_manifest(), "SHIM_FAMILIES": "graphics",
        "SHIM_DRIVER_ID": harness.DRIVER_IDS[driver], "SHIM_TRAITS": traits, **variables})


@pytest.mark.parametrize("period", ["0", "-1000", "inf", "nan"])
def test_a_period_that_gives_no_times_means_no_timestamps(vulkan, period):
    says = on_driver(vulkan, "nvk", SHIM_PERIOD_PS=period)
    assert says["time"] == "no: the driver's timestampPeriod is not a positive, finite number"
    assert says["family 0"].endswith("no timestamps")


@pytest.mark.parametrize("driver, traits, variables, reason", [
    ("turnip", "", {"TU_DEBUG": "sysmem"},
     "no: Turnip hides VK_KHR_performance_query; run with TU_DEBUG=perfc. "
     "As of Mesa 26.1, Turnip has it only up to Adreno 7xx"),
    ("turnip", "", {"TU_DEBUG": "sysmem,perfc"},
     f"{LACKS}. As of Mesa 26.1, Turnip has it only up to Adreno 7xx"),
    ("turnip", "venus", {}, LACKS),
    ("radv", "", {}, f"{LACKS}. As of Mesa 26.1, RADV has it only on RDNA2"),
    ("radv", "", {"MESA_VK_TRACE": "rgp"},
     "no: RADV hides VK_KHR_performance_query while MESA_VK_TRACE has rgp; unset that. "
     "As of Mesa 26.1, RADV has it only on RDNA2"),
    ("nvk", "", {}, LACKS),
])
def test_hidden_hardware_counters_get_their_reason(vulkan, driver, traits, variables, reason):
    says = on_driver(vulkan, driver, traits, **variables)
    assert says["hardware"] == reason
    assert ("none inside render passes" in says["time"]) == (driver == "turnip")


@pytest.mark.parametrize("kernel, i915, xe, user, sysctl", [
    ("i915", 1, 1, 1000, "dev.i915.perf_stream_paranoid"),
    ("xe", 1, 1, 1000, "dev.xe.observation_paranoid"),
    ("xe", 1, 0, 1000, None),
    ("xe", 1, None, 1000, None),
    ("i915", 1, 1, 0, None),
])
def test_anvs_sysctl_is_named_only_if_it_is_the_cause(vulkan, kernel, i915, xe, user, sysctl):
    files = {"sys/class/drm/renderD250/device/uevent": f"DRIVER={kernel}\nPCI_CLASS=30000",
             "proc/sys/dev/i915/perf_stream_paranoid": i915,
             "proc/sys/dev/xe/observation_paranoid": xe}
    for name, text in files.items():
        (vulkan.scratch / name).parent.mkdir(parents=True)
        if text is not None:
            (vulkan.scratch / name).write_text(f"{text}\n")
    says = on_driver(vulkan, "anv", "render-node", INTEL_STANDIN=vulkan.scratch,
                     INTEL_STANDIN_USER=user,
                     ASAN_OPTIONS="verify_asan_link_order=0:detect_leaks=0",
                     LD_PRELOAD=harness.BUILD / "tests/counters/libintel_standin.so")
    assert says["hardware"] == (
        "no: ANV hides VK_KHR_performance_query from all but root; to allow it, run "
        f"`sudo sysctl {sysctl}=0`" if sysctl else LACKS)
