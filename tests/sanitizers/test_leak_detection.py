"""With the harness's suppressions and preloads in place, a layer's leak still fails a test."""

import json
from pathlib import Path

import pytest

import harness

pytestmark = [
    pytest.mark.asan,
    pytest.mark.skipif(not harness.has_address_sanitizer(), reason="needs an ASan build"),
]

LEAKY = "VK_LAYER_VKTALLY_leaky"
PROGRAM = [harness.BUILD / "tests/shim/shim-scenes", "frames", 2]


@pytest.fixture(autouse=True)
def leaky_layer(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    library = harness.compile_library("leaky_layer", "-fsanitize=address")
    manifest = {"name": LEAKY, "type": "GLOBAL", "library_path": str(library),
                "api_version": "1.3.239", "implementation_version": "1", "description": "Leaks"}
    (tmp_path / "leaky.json").write_text(
        json.dumps({"file_format_version": "1.1.2", "layer": manifest}))
    monkeypatch.setenv("TEST_LAYER_PATH", str(tmp_path), prepend=":")
    monkeypatch.delenv("TEST_SYMBOLIZE", raising=False)


@pytest.mark.parametrize("chain", [[LEAKY], [harness.VALIDATION, LEAKY]],
                         ids=["above-validation", "below-validation"])
def test_a_leak_in_a_layer_is_reported_with_its_function(vulkan: harness.Vulkan,
                                                         chain: list[str]) -> None:
    run = vulkan.start(PROGRAM, below=chain, env={"LEAKY_LAYER_LEAK": 1})
    with pytest.raises(AssertionError, match="has a sanitizer report"):
        run.wait()
    assert "1234 byte(s) leaked in 1 allocation(s)" in run.stderr
    assert " in leaky_CreateDevice " in run.stderr


def test_memory_that_a_layer_still_points_to_is_no_leak(vulkan: harness.Vulkan) -> None:
    """It would look like one if the loader could unload the layer before the check at exit."""
    vulkan.run(PROGRAM, below=[LEAKY])
