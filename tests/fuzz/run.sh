#!/usr/bin/env bash
# Fuzzes the reader of each named extension, by default all, for CPU_SECONDS of processor time (600).
# Needs clang-22 and libclang-rt-22-dev. Findings are saved in build/fuzz/EXTENSION.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
build=$root/build/fuzz
CC=clang-22 CXX=clang++-22 cmake -S "$root" -B "$build" -DTRACER_{CUDA,WINDOW,MPI}=OFF \
    -DTRACER_SANITIZE=address,undefined,fuzzer-no-link >/dev/null
cmake --build "$build" --target fuzzer --parallel "$(nproc)" >/dev/null

# A valid file may ask for millions of bodies, which must then fail as out of memory.
export ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=32

# On a disk, writing each input would take a third of the time.
inputs=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$inputs"' EXIT

[ $# -gt 0 ] || set -- txt xyz lammpstrj pdb csv ply gltf obj mtl stl matrix results checkpoint
for extension in "$@"; do
    mkdir -p "$build/$extension/corpus"
    cd "$build/$extension"
    cp "$root"/tests/fuzz/cases/*."$extension" corpus
    leaks=1
    [[ $extension != @(gltf|obj|mtl|stl) ]] || leaks=0 # assimp leaks when it rejects a file
    (
        ulimit -t "${CPU_SECONDS:-600}"
        FUZZED_FILE=$inputs/input.$extension "$build/fuzzer" corpus -max_len=4096 -timeout=60 \
            -malloc_limit_mb=1000000 -detect_leaks=$leaks || true
    ) 2>log
    echo "$extension: $(grep -E '^#|SUMMARY' log | tail -n 1)"
done
