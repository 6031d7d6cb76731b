#!/usr/bin/env bash
# Installs what is missing, builds, and leaves ./tracer. Then:
#
#     ./run.sh                        renders the cover scene
#     ./run.sh ARGS                   runs tracer ARGS
#     ./run.sh test [CMAKE_OPTIONS]   runs all tests
#     ./run.sh package                makes build/tracer_VERSION_ARCH.deb, for every GPU architecture
#     ./run.sh denoiser               adds Open Image Denoise, for --denoise
set -euo pipefail

root=$(dirname "$(realpath "$0")")
build=$root/build
installed_targets="tracer libtracer manual" # what cmake --install needs
packages=(libc6-dev make libstb-dev libdeflate-dev libexpat1-dev libfast-float-dev libcsfml-dev
    libassimp-dev libjansson-dev libjpeg-dev libx11-dev libmpfr-dev libopenexr-dev libopenmpi-dev
    libnanovdb-dev)
for tool in gcc g++ cmake; do
    command -v $tool >/dev/null || packages+=("$tool")
done
test_packages=(ffmpeg libcmocka-dev locales openmpi-bin procps python3-numpy xvfb xauth xdotool)

# Prints to standard error, which leaves standard output to tracer.
build_targets() {
    local targets
    read -ra targets <<<"$1"
    shift
    "$root/scripts/install-packages.sh" "${packages[@]}"
    cmake -S "$root" -B "$build" -DCMAKE_TARGET_MESSAGES=OFF "$@"
    cmake --build "$build" --parallel "$(nproc)" --target "${targets[@]}"
    [ "$build" != "$root/build" ] || ln -sfn build/tracer "$root/tracer"
} >&2

# CTest hides what passing tests print, so their notes of what they skipped go before its summary.
run_tests() {
    local log=$build/ctest.log summary='/% tests passed/,$' status=0
    ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error \
        --timeout 600 | tee "$log" | sed -u "${summary}d" || status=$?
    sed -n '/^SKIP: /p' "$build/Testing/Temporary/LastTest.log" | sort -u
    sed -n "${summary}p" "$log"
    return $status
}

# Debian has no package of it.
install_denoiser() {
    local conda
    conda=$(command -v micromamba mamba conda | head -n 1) || true
    if [ -z "$conda" ]; then
        echo "run.sh: the denoiser comes from conda-forge, so install micromamba or conda first;" \
            "or unpack a release of Open Image Denoise 2 as $build/denoiser" >&2
        return 1
    fi
    "$conda" create --yes --quiet --prefix "$build/denoiser" --channel conda-forge openimagedenoise
} >&2

if [ "${1-}" = denoiser ]; then
    [ -d "$build/denoiser/include" ] || install_denoiser
    [ "${2-}" = --no-build ] || build_targets "$installed_targets"
elif [ "${1-}" = package ]; then
    # Without the denoiser, which is no Debian package that it could depend on.
    packages+=(dpkg-dev file)
    build=$root/build/package
    build_targets package -DTRACER_DENOISER=OFF -DTRACER_TESTS=OFF -DCMAKE_SKIP_INSTALL_RPATH=ON \
        -DCMAKE_CUDA_ARCHITECTURES="${CUDAARCHS:-all-major}"
    mv "$build"/tracer_*.deb "$root/build"
elif [ "${1-}" = test ]; then
    shift
    packages+=("${test_packages[@]}")
    build_targets all "$@"
    run_tests
else
    build_targets "$installed_targets"
    [ $# -gt 0 ] || set -- "$root/scenes/cover.txt"
    exec "$build/tracer" "$@"
fi
