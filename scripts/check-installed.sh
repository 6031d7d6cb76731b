#!/usr/bin/env bash
# Uses the tracer that is installed under PREFIX as a new user would, away from any checkout.
set -euo pipefail

prefix=$(realpath "$1")
share=$prefix/share
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
cd "$directory"

"$prefix/bin/tracer" "$share/tracer/scenes/materials.txt" --size 64x36 --samples 2 -o program.png
if ldd "$prefix/bin/tracer" | grep -E 'lib(X11|GL|c?sfml|mpi)'; then
    echo "tracer must not link the libraries above" >&2
    exit 1
fi
[ "$(stat -c %s "$prefix/bin/tracer")" -le 25000000 ]

# The error comes from inside the module, so the installed program has found it.
if [ -n "$(find "$prefix"/lib* -name tracer-window.so -print -quit)" ]; then
    message=$(DISPLAY=invalid "$prefix/bin/tracer" "$share/tracer/scenes/materials.txt" --window 2>&1) || true
    [[ $message == *"cannot open the display 'invalid'"* ]]
fi

cmake -S "$share/tracer/examples" -B . -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_C_COMPILER="$(command -v cc)" \
    -DCMAKE_C_FLAGS="-Wall -Wextra -Werror" >/dev/null
cmake --build . >/dev/null
./bouncing_balls

package=$(find "$prefix"/lib* -name tracer.pc -print -quit)
read -ra flags < <(pkg-config --cflags --libs "$package")
cc "$share/tracer/examples/first_render.c" "${flags[@]}" -Wl,-rpath,"${package%/pkgconfig/*}" -o by_pkg_config
./by_pkg_config "$share/tracer/scenes/planets.txt" library.png

for image in program.png balls-29.png library.png; do
    grep -q "tracer 0" $image
done
grep -q 'checkpoint FILE' "$share/man/man1/tracer.1"

# shellcheck source=/dev/null
. "$share/bash-completion/completions/tracer"
COMP_CWORD=2 _tracer "$prefix/bin/tracer" --turn scene.txt
[ "${COMPREPLY[*]}" = --turntable ]
echo "tracer works as installed under $prefix"
