# shellcheck shell=bash
# The Debian 12 packages that the scripts need, and the function that installs missing ones.
# An entry PACKAGE:COMMAND counts as installed if COMMAND is on PATH, whatever provided it.
# PACKAGE:i386 is the package of that architecture.
# shellcheck disable=SC2034

build_packages=(
    gcc libc6-dev meson ninja-build pkg-config python3
    libvulkan-dev spirv-headers libinih-dev libxxhash-dev libjansson-dev libncurses-dev
    spirv-tools libspirv-cross-c-shared-dev g++ # for the C++ library that SPIRV-Tools needs
)
demo_packages=("${build_packages[@]}" glslang-tools libcmocka-dev mesa-vulkan-drivers)
deb_packages=("${build_packages[@]}" dpkg-dev)
deb_i386_packages=(gcc-12-multilib libinih-dev:i386 libxxhash-dev:i386 libvulkan-dev:i386)

# Each job in stages.py names the groups that it needs, without the suffix _packages.
compile_packages=("${demo_packages[@]}" libdrm-dev libxcb1-dev)
lint_packages=(git clang-format clang-tidy shellcheck flake8 mypy)
lint32_packages=(libc6-dev-i386)
pytest_packages=(
    python3-pytest vulkan-validationlayers vulkan-tools spirv-tools xvfb xauth gfxreconstruct
    clang g++ git groff-base locales tmux
    chromium-common # for its SwiftShader driver
)
clients_packages=(
    vkd3d-demos glmark2-x11 piglit ffmpeg libgl1-mesa-dri
    mangohud vkbasalt librenderdoc libprimus-vk1 # implicit layers, each off without its variable
)
viewers_packages=(
    chromium-headless-shell firefox-esr fonts-dejavu-core
    protobuf-compiler nodejs:node npm:npm ca-certificates
)
packaging_packages=(dpkg-dev xz-utils cmake)
fuzz_packages=(clang libclang-rt-dev)

is_debian() {
    grep -qx 'ID=debian' /etc/os-release 2>/dev/null
}

is_installed() {
    if [[ $1 == *:* && $1 != *:i386 ]]; then
        command -v "${1#*:}" >/dev/null
    else
        # A name alone also lists the packages of other architectures.
        local wanted=${1#*:}
        [[ $1 == *:* ]] || wanted="all|$(dpkg --print-architecture)"
        dpkg-query --show --showformat='${Architecture} ${Status}\n' "$1" 2>/dev/null |
            grep -Eq "^($wanted) .* ok installed$"
    fi
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "This command needs root, and sudo is not installed: $*" >&2
        return 1
    fi
}

# Installs those of the given packages that are missing. On other distributions it lists them all.
require_packages() {
    if ! is_debian; then
        echo "This is not Debian. Install your distribution's versions of these Debian 12 packages:" >&2
        echo "${*%:*}" | fold --spaces --width=78 | sed 's/^/  /' >&2
        return
    fi

    local package missing=()
    for package; do
        if ! is_installed "$package"; then
            [[ $package == *:i386 ]] || package=${package%:*}
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    echo "Installing the missing packages: ${missing[*]}" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # A broken third-party apt source fails the update, but the install may still work.
    as_root "${apt[@]}" update >&2 || true
    as_root "${apt[@]}" install --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# Does the same for groups of packages: `require_groups lint fuzz`.
require_groups() {
    local group list packages=()
    for group; do
        list="${group}_packages[@]"
        packages+=("${!list}")
    done
    mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort --unique)
    require_packages "${packages[@]}"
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
