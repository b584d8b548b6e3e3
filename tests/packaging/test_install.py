"""Each way to install, from a copy of the source that is deleted before the result is used.

With TEST_SYSTEM_INSTALL=1, as in CI, the Debian package is installed and removed with dpkg.
Otherwise it is only unpacked. TEST_I386=1 also builds the i386 package, which takes longer.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import LIBRARY, SOURCE

pytestmark = pytest.mark.once

COPY_FILES = {"libVkLayer_vktally.so", "vulkan/implicit_layer.d/VkLayer_vktally.json"}
LAYER_FILES = {"lib/libVkLayer_vktally.so", "share/vulkan/implicit_layer.d/VkLayer_vktally.64.json",
               *(f"lib/vktally-layer-64/{name}" for name in COPY_FILES)}
ALL_FILES = LAYER_FILES | {
    "bin/vktally",
    "include/vktally/vktally.h",
    "include/vktally/vktally.hpp",
    "share/bash-completion/completions/vktally",
    "share/cmake/vktally/vktally-config.cmake",
    "share/cmake/vktally/vktally-config-version.cmake",
    "share/man/man1/vktally.1",
    "share/pkgconfig/vktally.pc",
}
LICENCES = {f"usr/share/doc/vktally/copyright{end}" for end in ("", ".inih", ".xxhash")}
I386_FILES = LICENCES | {
    "usr/lib/i386-linux-gnu/libVkLayer_vktally.so",
    "usr/share/vulkan/implicit_layer.d/VkLayer_vktally.32.json",
    *(f"usr/lib/i386-linux-gnu/vktally-layer-32/{name}" for name in COPY_FILES),
}
# Builds without optimisation, to save time.
QUICK = ["--buildtype=plain", "--libdir=lib", "-Dtests=false"]
CUBE = ["vkcube", "--c", "3"]


def call(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          timeout=600, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A temporary repository with the current source, including uncommitted changes."""
    folder = tmp_path_factory.mktemp("repository")
    call("git", "init", "--quiet", "--bare", folder)
    for excluded in SOURCE.glob(".git/info/exclude"):
        (folder / "info").mkdir(exist_ok=True)
        shutil.copy(excluded, folder / "info")
    git = ["git", f"--git-dir={folder}", f"--work-tree={SOURCE}", "-c", "user.name=test",
           "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    call(*git, "add", "--all", cwd=SOURCE)
    call(*git, "commit", "--quiet", "--no-verify", "--message=Test", cwd=SOURCE)
    return folder.as_uri()


@pytest.fixture
def checkout(repository, tmp_path):
    call("git", "clone", "--quiet", repository, tmp_path / "check out")
    return tmp_path / "check out"


def install(source, prefix, *options):
    call("meson", "setup", "build", f"--prefix={prefix}", *QUICK, *options, cwd=source)
    call("meson", "install", "-C", "build", cwd=source)


def as_a_user(display, **more):
    """An environment in which the loader cannot find the build tree."""
    return {"DISPLAY": display, "XDG_DATA_DIRS": None, "XDG_DATA_HOME": None, **more}


def check_cube(run, tool):
    assert "3 (0-2) of vkcube" in call(tool, "report", "--skip", "0", run.capture)
    rows = call(tool, "export", "--format", "csv", run.capture).splitlines()
    vertices = rows[0].split(",").index("ia_vertices")
    assert [row.split(",")[vertices] for row in rows if ",render_pass," in row] == ["36"] * 3


def ship_example(prefix, folder, bits=64):
    """Builds the example with CMake outside the checkout, and installs it with the layer."""
    source, build, shipped = folder / "my examples", folder / "my build", folder / "my game"
    shutil.copytree(SOURCE / "examples", source)
    call("cmake", "-GNinja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}",
         "-Werror=dev", *["-DCMAKE_C_FLAGS=-m32"] * (bits == 32))
    call("cmake", "--build", build)
    call("cmake", "--install", build, "--prefix", shipped)
    shutil.rmtree(build)
    assert files_under(shipped / f"bin/vktally-layer-{bits}") == COPY_FILES
    assert not any(path.is_symlink() for path in shipped.rglob("*"))
    return shipped / "bin"


def check_example(vulkan, display, folder):
    done = vulkan.run([folder / "labels"], layer=False, validation=False, env=as_a_user(display))
    assert re.sub(r"[\d.]+ ms", "T", done.stdout) == (
        "physics x1: T\n  solver x3: T\nparticles x1: T\n")
    assert not done.messages and not done.captures


def check_requests(prefix, folder):
    """Which versions the CMake package serves, and what it says if it lacks the target's layer."""
    version = call(prefix / "bin/vktally", "--version").split()[1]
    served = {"0.0.1": 1, f"{version} EXACT": 1, f"0.0.1...{version}": 1,
              "99": 0, "0.0.1 EXACT": 0, f"0.0.1...<{version}": 0}
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text("\n".join([
        "cmake_minimum_required(VERSION 3.19)", "project(game NONE)",
        *(f'find_package(vktally {request} QUIET PATHS "{prefix}" NO_DEFAULT_PATH)\n'
          'message(STATUS "found ${vktally_FOUND}")' for request in served),
        "set(CMAKE_SIZEOF_VOID_P 4)", "vktally_copy_layer(game)"]))
    done = subprocess.run(["cmake", "-GNinja", "."], cwd=folder, capture_output=True, text=True)
    assert list(map(int, re.findall(r"found (\d)", done.stdout))) == list(served.values())
    assert done.returncode and "the 32-bit layer is not installed in" in done.stderr


@pytest.fixture(scope="module")
def installed(repository, tmp_path_factory):
    """A folder with two installations from one build of a clone's archive."""
    folder = tmp_path_factory.mktemp("installed")
    checkout = folder / "check out"
    call("git", "clone", "--quiet", repository, checkout)
    call("meson", "setup", "build", *QUICK, cwd=checkout)
    call("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=checkout)
    archive, = checkout.glob("build/meson-dist/*.tar.gz")
    call("tar", "--extract", "--file", archive, cwd=folder)
    shutil.rmtree(checkout)
    source, = folder.glob("vktally-*")
    install(source, folder / "any préfix")
    call("meson", "configure", "build", f"--prefix={folder}/home/.local", cwd=source)
    call("meson", "install", "-C", "build", cwd=source)
    shutil.rmtree(source)
    return folder


def test_it_installs_to_any_prefix(vulkan, display, installed, tmp_path):
    prefix = installed / "any préfix"
    assert files_under(prefix) == ALL_FILES

    tool = prefix / "bin/vktally"
    check_cube(vulkan.run([tool, "run", "--", *CUBE], layer=False, env=as_a_user(display)), tool)

    found = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "share/pkgconfig")}
    call("sh", "-c", 'eval "cc -fsyntax-only -x c $(pkg-config --cflags vktally) -"',
         input="#include <vktally/vktally.h>\n", env=found)

    moved = prefix.rename(tmp_path / "moved préfix")
    check_requests(moved, tmp_path / "requests")
    shipped = ship_example(moved, tmp_path)
    shutil.rmtree(moved)
    check_example(vulkan, display, shipped)


def test_installed_under_home_it_works_with_only_the_variable(vulkan, display, installed):
    home = installed / "home"
    user = as_a_user(display, HOME=home)
    check_cube(vulkan.run(CUBE, env=user), home / ".local/bin/vktally")
    # The build tree's layer and the installed one must not both be loaded.
    assert len(vulkan.run(CUBE, env={**user, "XDG_DATA_DIRS": (
        f"{LIBRARY.parent.parent}/share:/usr/share")}).captures) == 1


def test_the_debian_package_works_and_uninstalls_cleanly(vulkan, display, checkout, tmp_path):
    quick = {**os.environ, "DEB_BUILD_OPTIONS": "noopt"}
    package = shutil.move(call(checkout / "scripts/package-deb", env=quick).strip(), tmp_path)
    shutil.rmtree(checkout)
    assert re.search(r"libc6 .*libvulkan1", call("dpkg-deb", "--field", package, "Depends"))
    assert call("dpkg-deb", "--field", package, "Multi-Arch") == "same\n"
    root = tmp_path / "root"
    call("dpkg-deb", "--extract", package, root)
    assert files_under(root) & I386_FILES == LICENCES
    check_example(vulkan, display, ship_example(root / "usr", tmp_path))

    if os.environ.get("TEST_SYSTEM_INSTALL") == "1":
        call("dpkg", "--install", package)
        try:
            check_cube(vulkan.run(CUBE, env=as_a_user(display)), "/usr/bin/vktally")
        finally:
            call("dpkg", "--remove", "vktally")
        assert [name for name in files_under(root) if Path("/", name).exists()] == []
    else:
        manifest, = root.glob("usr/share/vulkan/implicit_layer.d/*")
        manifest.write_text(manifest.read_text().replace('"/usr/lib/', f'"{root}/usr/lib/'))
        tool = root / "usr/bin/vktally"
        check_cube(vulkan.run([tool, "run", *CUBE], layer=False, env=as_a_user(display)), tool)


@pytest.mark.skipif(os.environ.get("TEST_I386") != "1",
                    reason="needs TEST_I386=1 and the architecture i386")
def test_the_i386_package_installs_beside_the_native_one(checkout, tmp_path):
    quick = {**os.environ, "DEB_BUILD_OPTIONS": "noopt"}
    native, i386 = (call(checkout / "scripts/package-deb", *options, env=quick).strip()
                    for options in ([], ["--i386"]))
    assert re.fullmatch(r"libc6 \(.*\)\n", call("dpkg-deb", "--field", i386, "Depends"))
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    dpkg = ["dpkg", f"--root={root}", f"--log={tmp_path}/log", "--force-depends,not-root"]
    call(*dpkg, "--add-architecture", "i386")
    call(*dpkg, "--install", native, i386)
    assert (root / "usr/bin/vktally").exists()
    program = (ship_example(root / "usr", tmp_path, bits=32) / "labels").read_bytes()
    assert b"VK_LAYER_VKTALLY_profiler_32\0" in program
    call(*dpkg, "--remove", "vktally:amd64")
    assert {f"usr/{name}" for name in files_under(root / "usr")} == I386_FILES
    assert "ELF32" in call("readelf", "-h", root / "usr/lib/i386-linux-gnu/libVkLayer_vktally.so")


def test_the_layer_builds_alone_and_uninstalls(checkout, tmp_path):
    prefix = tmp_path / "prefix"
    install(checkout, prefix, "-Dtool=false")
    assert files_under(prefix) == LAYER_FILES
    setup_log = (checkout / "build/meson-logs/meson-log.txt").read_text()
    assert not re.search(r"dependency (jansson|ncurses|cmocka|spirv-cross|spirv-tools)|glslang",
                         setup_log)

    call("ninja", "-C", "build", "uninstall", cwd=checkout)
    assert not prefix.exists()


def test_the_header_serves_as_a_subproject(repository, tmp_path):
    call("git", "clone", "--quiet", repository, tmp_path / "subprojects/vktally")
    (tmp_path / "main.c").write_text("#include <vktally/vktally.h>\nint main(void) { return 0; }\n")
    (tmp_path / "meson.build").write_text(
        "project('game', 'c')\n"
        "executable('game', 'main.c', dependencies: dependency('vktally', fallback: 'vktally'))\n")
    call("meson", "setup", "build", "--force-fallback-for=vktally", cwd=tmp_path)
    assert "[2/2] Linking target game" in call("ninja", "-C", "build", cwd=tmp_path)


def test_the_library_needs_libc_alone_and_exports_one_symbol():
    needed = re.findall(r"\(NEEDED\).*\[(.*)\]", call("readelf", "--dynamic", LIBRARY))
    assert needed == ["libc.so.6"]
    exported = call("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY)
    assert exported.split() == ["vkNegotiateLoaderLayerInterfaceVersion"]
