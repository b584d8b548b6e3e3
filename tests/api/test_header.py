"""The public header: compiled alone, against its first release, and in the example programs."""

import hashlib
import json
import os
import re
import shutil
import subprocess

import pytest

import harness

HERE = harness.SOURCE / "tests/api"
PROGRAMS = harness.BUILD / "tests/api"
INCLUDE = harness.SOURCE / "include"
HEADER = (INCLUDE / "vktally/vktally.h").read_text()
FIRST_HEADER = (HERE / "version1/vktally/vktally.h").read_text()
STRICT = ["-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def functions(header):
    return set(re.findall(r"\b(vktally_\w*[a-z0-9])\(", header))


def code_of(header):
    return " ".join(re.sub(r"/\*.*?\*/", "", header, flags=re.S).split())


@pytest.mark.once
@pytest.mark.parametrize("defines", [[], ["-DVKTALLY_OFF", "-DVK_NO_PROTOTYPES"]],
                         ids=["on", "off"])
@pytest.mark.parametrize("compiler", [
    "gcc -x c -std=c99", "clang -x c -std=c99",
    "g++ -x c++ -std=c++11", "clang++ -x c++ -std=c++11",
])
def test_it_compiles_alone_and_needs_nothing_linked(tmp_path, compiler, defines):
    built = tmp_path / "absent.o"
    call(*compiler.split(), *STRICT, *defines, f"-I{INCLUDE}", "-c", HERE / "absent.c", "-o", built)
    assert not re.search("vk", call("nm", "--undefined-only", built), re.I)
    assert (b"vkGetFunctionsVKTALLY" in built.read_bytes()) == (not defines)


@pytest.mark.once
@pytest.mark.parametrize("compiler, header", [
    ("gcc -x c -std=c99", "vktally.h"), ("clang -x c -std=c99", "vktally.h"),
    ("g++ -x c++ -std=c++11", "vktally.hpp"), ("clang++ -x c++ -std=c++11", "vktally.hpp"),
    ("g++ -x c++ -std=c++11 -DVKTALLY_OFF", "vktally.hpp"),
])
def test_the_layer_is_turned_on_without_prototypes(tmp_path, compiler, header):
    built = tmp_path / "create.o"
    options = ["-fno-exceptions", "-fno-rtti", "-Wold-style-cast",
               "-Wzero-as-null-pointer-constant"] if "++" in compiler else []
    call(*compiler.split(), *STRICT, *options, "-O2", "-DVK_NO_PROTOTYPES", f"-I{INCLUDE}", "-c",
         "-", "-o", built, input=f"""
        #include <vktally/{header}>
        VkResult create(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                        PFN_vkGetInstanceProcAddr get_address, VkInstance *instance)
        {{
            const vktally_setting setting = {{"detail", "draw"}};
            return vktally_instance_create(info, allocator, get_address, &setting, 1, instance);
        }}\n""")
    assert not re.search("vk", call("nm", "--undefined-only", built), re.I)
    assert (b"VKTALLY" in built.read_bytes()) == ("OFF" not in compiler)


@pytest.mark.once
def test_it_includes_no_more_than_at_first():
    """Another header would take names from the program: <stdlib.h> has `random` and `div`."""
    assert re.findall("#include .*", HEADER) == re.findall("#include .*", FIRST_HEADER)


def test_every_name_has_the_prefix():
    code = code_of(HEADER)
    names = re.findall(r"#define (\w+)", code)
    names += re.findall(r"} (\w+);(?= (?:typedef|static|#))", code)
    names += re.findall(r"static inline [\w *]+?(\w+)\(", code)
    assert len(names) > 80
    assert [name for name in names if not name.lower().startswith("vktally_")] == []


@pytest.mark.parametrize("program, layer", [("api-absent", False), ("api-off", True)])
def test_every_call_says_not_present_and_gives_zeros(vulkan, program, layer):
    source = (HERE / "absent.c").read_text()
    assert functions(HEADER) == functions(source)
    calls = len(re.findall(r"^    (?:ABSENT|ZEROES)\(", source, re.M))
    done = vulkan.run([PROGRAMS / program], layer=layer)
    assert (done.stdout, done.messages) == (f"{calls}\n", [])


def test_the_first_header_and_its_client_are_unedited():
    """They stand for programs that are already built. If the client fails, fix the layer."""
    folder = HERE / "version1"
    assert {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in folder.rglob("*.[ch]")} == {
        "client.c": "433a0f898474f0203471b0692dd74edfba154a2c3c205fcc9279db38d031f7a8",
        "vktally/vktally.h": "3cc03ee15452cec27b7adedba0c1211d88ac15683c2e2ff6b9d72132df6ac848",
    }


@pytest.mark.parametrize("program", ["api-first-client", "api-first-client-rebuilt"])
def test_a_client_of_the_first_release_works(vulkan, program):
    assert vulkan.run([PROGRAMS / program]).stdout.splitlines() == [
        "frame 0: cs_invocations 80",
        "  outer: cs_invocations 40",
        "    inner x2: cs_invocations 80",
    ]


def test_the_header_has_only_grown():
    old, new = code_of(FIRST_HEADER), code_of(HEADER)
    table = re.search(r"typedef struct vktally_functions {[^}]*", old)[0]
    assert table.strip() in new
    kept = re.findall(r"X\(VKTALLY_\w+, -?\d+,|VKTALLY_\w+ = \d+|static inline [^{]*", old)
    kept += re.findall(r"typedef struct (vktally_(?!functions)\w+ {.*?} vktally_\w+;)", old)
    assert len(kept) > 140
    assert [part for part in kept if part not in new] == []


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """Builds the examples as a user would: outside the checkout, with flags from vktally.pc."""
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(INCLUDE / "vktally", folder / "include/vktally")
    flags = call("pkg-config", f"--define-variable=prefix={folder}", "--cflags", "vktally",
                 env={**os.environ, "PKG_CONFIG_PATH": harness.BUILD / "meson-private"})
    shutil.copy(harness.SOURCE / "examples/gpu.h", folder)
    for name in ("labels", "session", "tags"):
        shutil.copy(harness.SOURCE / f"examples/{name}.c", folder)
        call("cc", *flags.split(), f"{name}.c", "-lvulkan", "-o", name, cwd=folder)
    return folder


def test_the_label_example(vulkan, examples):
    done = vulkan.run([examples / "labels"], {"output": "none"})
    rows = re.findall(r"^(.*): ([\d.]+) ms$", done.stdout, re.M)
    assert [name for name, _ in rows] == ["physics x1", "  solver x3", "particles x1"]
    assert float(rows[0][1]) >= float(rows[1][1]) > 0
    assert not done.messages


def test_the_session_example(vulkan, examples):
    done = vulkan.run([examples / "session"], {"output": "none"})
    assert re.findall(r"cs_invocations +(\d+)", done.stdout) == ["32000", "12800", "19200"]
    assert re.findall(r"dispatches +(\d+)", done.stdout) == ["2", "1", "1"]
    assert not done.messages and not done.captures


def test_the_tag_example(vulkan, examples):
    done = vulkan.run([examples / "tags"], {"output": "none"})
    assert re.sub(r"(frame|gpu_time_ns) \d+", r"\1 N", done.stdout).splitlines() == [
        "frame N: cs_invocations 22400, dispatches 4, gpu_time_ns N",
        "  physics: cs_invocations 19200, dispatches 3, gpu_time_ns N",
        "    solver x3: cs_invocations 19200, dispatches 3, gpu_time_ns N",
        "  particles: cs_invocations 3200, dispatches 1, gpu_time_ns N",
    ]
    assert not done.messages


@pytest.mark.parametrize("name", ["labels", "session", "tags"])
def test_an_example_without_the_layer(vulkan, examples, name):
    done = vulkan.run([examples / name], layer=False, env={"VKTALLY_DISABLE": 1})
    assert done.stdout == "no counters: not present\n"


def test_both_sides_of_the_tag_benchmark_record_the_same_number_of_queries(vulkan):
    done = vulkan.run([harness.BUILD / "tests/bench/bench-tags", "--quick"], validation=False,
                      shim=True)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(rows) == 4
    assert all(row["queries_of_tags"] == row["queries_by_hand"] >= 500 for row in rows)
