"""The fixtures that all tests share. harness.py says how to choose the build and the stack."""

import os
import subprocess

import pytest

import harness


def pytest_report_header():
    return f"build: {harness.BUILD}, stack: {harness.STACK}"


def pytest_collection_modifyitems(items):
    for item in items:
        if "vulkan" in item.fixturenames or "module_vulkan" in item.fixturenames:
            item.add_marker("vulkan")


@pytest.fixture
def vulkan(tmp_path):
    """Runs programs under the layer, and ends those that a test leaves running."""
    runner = harness.Vulkan(tmp_path)
    yield runner
    runner.finish()


@pytest.fixture(scope="module")
def module_vulkan(tmp_path_factory):
    """The same, for a fixture whose capture serves several tests."""
    runner = harness.Vulkan(tmp_path_factory.mktemp("module"))
    yield runner
    runner.finish()


@pytest.fixture(scope="session")
def display():
    """The DISPLAY of an X server without a screen."""
    reader, writer = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x1024x24", "-nolisten", "tcp",
         "-noreset"],
        pass_fds=[writer], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
    )
    os.close(writer)
    try:
        with open(reader) as ready:
            number = ready.readline().strip()
        assert number, "Xvfb did not start"
        yield f":{number}"
    finally:
        server.terminate()
        server.wait()
