# shellcheck shell=bash
# What the scripts need, by Debian 12's names, and the function that installs what is missing.
# PACKAGE:COMMAND is met by that command from anywhere: Node often comes from another source.
# shellcheck disable=SC2034

build_packages=(
    gcc libc6-dev meson ninja-build pkg-config python3
    libvulkan-dev libinih-dev libxxhash-dev libjansson-dev libncurses-dev
)
demo_packages=("${build_packages[@]}" glslang-tools libcmocka-dev mesa-vulkan-drivers)
deb_packages=("${build_packages[@]}" dpkg-dev)
test_packages=(
    "${demo_packages[@]}"
    # Linters, sanitizers and fuzzers
    clang clang-format clang-tidy libclang-rt-dev shellcheck flake8 mypy
    # The test bench
    python3-pytest vulkan-validationlayers spirv-tools xvfb xauth locales g++ libc6-dev-i386
    libdrm-dev
    # Real programs and layers
    vulkan-tools vkd3d-demos glmark2-x11 piglit ffmpeg gfxreconstruct mangohud libgl1-mesa-dri
    # Readers of what the tool writes
    chromium fonts-dejavu-core tmux protobuf-compiler nodejs:node npm:npm
    # Packaging
    git xz-utils dpkg-dev groff-base ca-certificates
)

is_debian() {
    grep -qx 'ID=debian' /etc/os-release 2>/dev/null
}

is_installed() {
    if [[ $1 == *:* ]]; then
        command -v "${1#*:}" >/dev/null
    else
        dpkg-query --show --showformat='${Status}\n' "$1" 2>/dev/null | grep -q ' ok installed$'
    fi
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "This needs root, and there is no sudo: $*" >&2
        return 1
    fi
}

require_packages() {
    if ! is_debian; then
        echo "This is not Debian, so nothing is installed for you. Needed, by Debian 12's names:" >&2
        echo "${*%:*}" | fold --spaces --width=78 | sed 's/^/  /' >&2
        return
    fi

    local package missing=()
    for package; do
        is_installed "$package" || missing+=("${package%:*}")
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    echo "Installing the missing packages: ${missing[*]}" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # A broken source of somebody else's fails the update, but need not fail the install.
    as_root "${apt[@]}" update >&2 || true
    as_root "${apt[@]}" install --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    if ((status != 0)); then
        echo "$output" >&2
    fi
    return "$status"
}
