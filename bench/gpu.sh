#!/usr/bin/env bash
# Tests and measures a build on a machine with a GPU. The build may have been made elsewhere:
# BUILD_DIR needs only tracer, tracer-*.so, mpi_parent and the test_* programs.
#
#     bench/gpu.sh [BUILD_DIR] [tests] [memcheck] [racecheck] [benchmark] [sweeps] [modes]
#
# With no step named, all of them run. Tables go to RESULTS_DIR, by default results/.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
build=$root/build
if [ -d "${1-}" ] && [ -x "$1/tracer" ]; then
    build=$(realpath "$1")
    shift
fi
results=${RESULTS_DIR:-$root/results}
scenes=$build/scenes
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export TRACER_PROGRAM=$build/tracer TRACER_SOURCE_DIR=$root TRACER_PYTHON=${TRACER_PYTHON:-python3}

# Not through CTest, whose files hold the paths of the machine that made the build.
step_tests() {
    local program log status=0
    local -A running
    for program in "$build"/test_*; do
        log=$scratch/${program##*/}
        "$program" >"$log" 2>&1 &
        running[$log]=$!
    done
    for log in "${!running[@]}"; do
        if wait "${running[$log]}"; then
            echo "passed ${log##*/}"
        else
            echo "FAILED ${log##*/}"
            grep -vE '^\[ *(RUN|OK|=+) *\]' "$log"
            status=1
        fi
    done
    grep -h '^SKIP: ' "${!running[@]}" | sort -u
    return $status
}

# Few shapes and many, both samplers, every kernel, and tiles and blocks that leave remainders.
sanitize() {
    local job status=0 lines="material m lambertian color 1 1 1"
    local small=(--size 45x27 --results "$scratch/runs.csv" -o "$scratch/%d.exr" --frames 0:0)
    local checked=(compute-sanitizer --tool "$1" --error-exitcode 1 --print-limit 5 "$build/tracer")
    echo "buddhabrot iterations 50 20 10  points 1e5" >"$scratch/buddhabrot.txt"
    printf '%s\n' "$lines" "flock m count 3001" >"$scratch/flock.txt"
    printf '%s\n' "$lines" "nbody m count 301  method direct" >"$scratch/direct.txt"
    printf '%s\n' "$lines" "nbody m count 3001  method tree" >"$scratch/tree.txt"
    printf '1 2 3\n4 5 6\n7 8 9\n' >"$scratch/matrix"
    while read -ra job; do
        "${checked[@]}" cuda "${small[@]}" "${job[@]}" || status=1
    done <<LIST
$root/scenes/starter.txt --samples 5 --block 5x5 --tile 7x3 --layers all
$scenes/weekend.txt --samples 5 --block 32x20
$scenes/cornell.txt --samples 5 --sampler random
$scenes/cloud.txt --samples 5
$scenes/knot.txt --samples 5
$root/scenes/materials.txt --samples 5
$root/scenes/book2.txt --samples 5 --block 5x13
$root/scenes/mandelbrot.txt --samples 2
$root/scenes/mandelbrot-deep.txt --samples 1 --size 9x5
$scratch/buddhabrot.txt
$scratch/flock.txt --samples 2 --frames 0:2
$scratch/direct.txt --samples 2 --frames 0:2
$scratch/tree.txt --samples 2 --frames 0:2
LIST
    for job in add mul; do
        "${checked[@]}" matrix cuda "$job" "$scratch/matrix" "$scratch/matrix" || status=1
    done
    return $status
}

step_memcheck() {
    sanitize memcheck
}

step_racecheck() {
    sanitize racecheck
}

step_benchmark() {
    "$TRACER_PYTHON" "$root/bench/benchmark.py" --device cuda --tracer "$build/tracer" \
        --scenes "$scenes" --results "$results"
}

step_sweeps() {
    "$build/tracer" bench cuda tile shape registers objects trees --folder "$results"
}

step_modes() {
    "$TRACER_PYTHON" "$root/bench/modes.py" --tracer "$build/tracer" --scenes "$scenes" --long \
        -o "$results/modes.csv"
}

steps=("$@")
[ $# -gt 0 ] || steps=(tests memcheck racecheck benchmark sweeps modes)
for step in "${steps[@]}"; do
    declare -F "step_$step" >/dev/null || {
        echo "gpu.sh: $step is neither a step nor a directory that holds tracer" >&2
        exit 2
    }
done

# Without a GPU the tests would skip their GPU parts, and pass.
"$build/tracer" cuda "$root/scenes/starter.txt" --size 8x8 -o "$scratch/image.pfm" \
    --results "$scratch/runs.csv"
[ -d "$scenes" ] || "$TRACER_PYTHON" "$root/bench/generate.py" "$scenes"

failed=()
for step in "${steps[@]}"; do
    echo "== $step (at $SECONDS s)"
    "step_$step" || failed+=("$step")
done
echo "== done in $SECONDS s; failed: ${failed[*]:-none}"
[ ${#failed[@]} -eq 0 ]
