#!/usr/bin/env python3
"""Time the whole process for each feature at two sizes, to detect superlinear scaling."""

import argparse
import base64
import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

import assets
import measure

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT_SECONDS = 20
RUN_COUNT = 3
GREY = "material m lambertian color 0.5 0.5 0.5\n"
VIEW = "size 320 180\nsamples 4\ncamera from 0 1 4  at 0 0 0  fov 40\n"
SEAHORSES = "mandelbrot center -0.7453 0.1132  height 0.0055 "
SPHERE = "sphere m center 0 0 0  radius 1\n"

# (contents or writer by file name, command-line options). The first file is the input.
Job = tuple[dict[str, str | Callable[[Path], None]], str]


def make_points(count: int) -> list[str]:
    positions = np.random.default_rng(0).uniform(-1, 1, (count, 3))
    return [f"{x:.5f} {y:.5f} {z:.5f}" for x, y, z in positions.tolist()]


def to_lines(*parts: Iterable[str]) -> str:
    return "".join(f"{line}\n" for part in parts for line in part)


def make_job(text: str, options: str = "") -> Job:
    return {"scene.txt": VIEW + text}, options


def make_asset(name: str, text: str) -> Job:
    return {name: text}, "--size 320x180 --samples 4"


def format_lammps_frame(count: int, step: int = 0) -> str:
    header = ["ITEM: TIMESTEP", str(step), "ITEM: NUMBER OF ATOMS", str(count)]
    header += ["ITEM: BOX BOUNDS pp pp pp", *["-1 1"] * 3, "ITEM: ATOMS type x y z"]
    return to_lines(header, (f"1 {xyz}" for xyz in make_points(count)))


def make_pdb(count: int) -> Job:
    atoms = np.random.default_rng(0).uniform(0, 2.5 * count ** (1 / 3), (count, 3)).tolist()
    prefix = "ATOM      1  CA  ALA A   1    "
    return make_asset("a.pdb", to_lines(f"{prefix}{x:8.3f}{y:8.3f}{z:8.3f}" for x, y, z in atoms))


def make_vertices(count: int, length: float) -> list[str]:
    """Return the vertices of `count` triangles of `length`, about 1/1000 of the scene wide."""
    rng = np.random.default_rng(0)
    start = rng.uniform(-1, 1, (count, 1, 3))
    offsets = rng.uniform(-1, 1, (count, 3, 3)) * np.array([0, length, 0.002])[:, None]
    return [f"{x:.5f} {y:.5f} {z:.5f}" for x, y, z in (start + offsets).reshape(-1, 3).tolist()]


def make_ply(count: int, length: float = 0.01) -> Job:
    header = ["ply", "format ascii 1.0", f"element vertex {3 * count}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"element face {count}", "property list uchar int vertex_indices", "end_header"]
    faces = (f"3 {i} {i + 1} {i + 2}" for i in range(0, 3 * count, 3))
    return make_asset("a.ply", to_lines(header, make_vertices(count, length), faces))


def make_obj(count: int) -> Job:
    faces = (f"f {i} {i + 1} {i + 2}" for i in range(1, 3 * count, 3))
    return make_asset("a.obj", to_lines((f"v {xyz}" for xyz in make_vertices(count, 0.01)), faces))


def make_stl(count: int) -> Job:
    facet = "facet normal 0 0 0\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet"
    vertices = make_vertices(count, 0.01)
    facets = (facet.format(*vertices[i : i + 3]) for i in range(0, len(vertices), 3))
    return make_asset("a.stl", to_lines(["solid a"], facets, ["endsolid a"]))


def make_gltf(count: int) -> Job:
    points = np.loadtxt(make_vertices(count, 0.01), np.float32)
    uri = "data:application/octet-stream;base64," + base64.b64encode(points.tobytes()).decode()
    accessor = {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3"}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [accessor | {"min": points.min(0).tolist(), "max": points.max(0).tolist()}],
        "bufferViews": [{"buffer": 0, "byteLength": points.nbytes}],
        "buffers": [{"uri": uri, "byteLength": points.nbytes}],
    }
    return make_asset("a.gltf", json.dumps(document))


def make_texels(count: int) -> assets.Array:
    rows = math.isqrt(count // 2)
    return np.random.default_rng(0).uniform(0.4, 0.5, (rows, 2 * rows, 3))


def make_texture(count: int) -> Job:
    text = f"{VIEW}texture t image file a.png\nmaterial m lambertian texture t\n{SPHERE}"
    return {"scene.txt": text, "a.png": partial(assets.write_png, pixels=make_texels(count))}, ""


def make_sky(count: int) -> Job:
    write = partial(assets.write_hdr, radiance=make_texels(count))
    return {"scene.txt": VIEW + GREY + SPHERE, "a.hdr": write}, "--environment a.hdr"


def make_trajectory(frame_count: int) -> Job:
    """The 4K environment map dominates the load, so the time should hardly grow with the frames."""
    text = "".join(format_lammps_frame(100, step) for step in range(frame_count))
    write = partial(assets.write_hdr, radiance=make_texels(4096 * 2048))
    options = f"--environment a.hdr --size 32x32 --samples 1 --frames 0:{frame_count - 1} --discard"
    return {"a.lammpstrj": text, "a.hdr": write}, options


def make_particles_statements(count: int) -> Job:
    template = "particles m file a.xyz  style auto  scale 0.005  translate {}"
    text = VIEW + GREY + to_lines(map(template.format, make_points(count)))
    return {"scene.txt": text, "a.xyz": "2\n\nC 0 0 0\nO 1.2 0 0\n"}, ""


def make_instances(count: int) -> Job:
    statements = (f"instance unit  scale 0.005  translate {point}" for point in make_points(count))
    return make_job(f"{GREY}object unit\n{SPHERE}end\n{to_lines(statements)}")


def make_lights(count: int) -> Job:
    lights = (f"sphere e center {point}  radius 0.003" for point in make_points(count))
    return make_job(f"{GREY}{SPHERE}material e light color 9 9 9\n{to_lines(lights)}")


def make_coincident(count: int) -> Job:
    particles = "particles m file a.xyz  radius 0.5"
    return {"scene.txt": VIEW + GREY + particles, "a.xyz": "0 0 0\n" * count}, ""


def make_large_bounds(count: int) -> Job:
    shapes = "sphere m center 1e9 0 0  radius 1e8\nparticles m file a.xyz  radius 0.003"
    return {"scene.txt": VIEW + GREY + shapes, "a.xyz": to_lines(make_points(count))}, ""


def make_materials(count: int) -> Job:
    template = "material m{0} lambertian color 0.5 0.5 0.5\nsphere m{0} center {1}  radius 0.005"
    return make_job(to_lines(template.format(i, xyz) for i, xyz in enumerate(make_points(count))))


def make_material_job(bsdf: str, samples: int) -> Job:
    text = f"material m {bsdf}\n{SPHERE}sun from 1 1 1  color 2 2 2"
    return make_job(text, f"--samples {samples}")


def format_size(pixels: int) -> str:
    width = round(math.sqrt(pixels * 16 / 9))
    return f"--size {width}x{pixels // width}"


def make_output_job(extension: str, pixels: int) -> Job:
    return make_job(GREY + SPHERE, f"--samples 1 {format_size(pixels)} -o a.{extension}")


def make_window_job(pixels: int) -> Job:
    return make_job(GREY + SPHERE, f"{format_size(pixels)} --window")


def make_depth_job(max_depth: int) -> Job:
    room = "material m lambertian color 1 1 1\nsphere m center 0 0 0  radius 9"
    return make_job(room, f"--depth {max_depth} --size 32x18")


def make_simulation(kind: str, count: int) -> Job:
    return make_job(f"{GREY}{kind} m count {count}", "--frames 0:4 --discard")


def make_fractal(statement: str) -> Job:
    return {"scene.txt": f"size 320 180\n{statement}"}, ""


# Case name: (job factory that takes a size, the larger size).
CASES: dict[str, tuple[Callable[[int], Job], int]] = {
    "xyz points": (lambda count: make_asset("a.xyz", to_lines(make_points(count))), 1_000_000),
    "lammps atoms": (
        lambda count: make_asset("a.lammpstrj", format_lammps_frame(count)),
        1_000_000,
    ),
    "pdb atoms": (make_pdb, 500_000),
    "ply triangles": (make_ply, 300_000),
    "obj triangles": (make_obj, 300_000),
    "stl triangles": (make_stl, 300_000),
    "gltf triangles": (make_gltf, 300_000),
    "png texels": (make_texture, 8_388_608),
    "hdr sky texels": (make_sky, 8_388_608),
    "instances": (make_instances, 1_000_000),
    "lamps": (make_lights, 100_000),
    "mp4 frames": (lambda count: make_job(GREY + SPHERE, f"--turntable {count} -o a.mp4"), 300),
    "window pixels": (make_window_job, 2_073_600),
    **{
        f"{kind} pixels": (partial(make_output_job, kind), 8_294_400)
        for kind in ("jpg", "pfm", "hdr", "exr")
    },
    "png pixels, to 16K": (partial(make_output_job, "png"), 132_710_400),
    "lambertian samples": (partial(make_material_job, "lambertian color 0.5 0.5 0.5"), 160),
    "metal samples": (partial(make_material_job, "metal color 0.8 0.8 0.8  fuzz 0.2"), 160),
    "dielectric samples": (partial(make_material_job, "dielectric"), 160),
    "pbr samples": (partial(make_material_job, "pbr color 0.5 0.5 0.5"), 160),
    "medium samples": (partial(make_material_job, "medium color 0.5 0.5 0.5  density 2"), 160),
    "boids": (partial(make_simulation, "flock"), 200_000),
    "bodies": (partial(make_simulation, "nbody"), 200_000),
    "mandelbrot iterations": (lambda n: make_fractal(f"{SEAHORSES} iterations {n}"), 100_000),
    "buddhabrot points": (lambda count: make_fractal(f"buddhabrot points {count}"), 100_000_000),
    "coincident spheres": (make_coincident, 1_000_000),
    "long thin triangles": (partial(make_ply, length=1), 100_000),
    "tiny spheres in a huge scene": (make_large_bounds, 1_000_000),
    "samples at 1x1": (lambda n: make_job(GREY + SPHERE, f"--size 1x1 --samples {n}"), 10_000_000),
    "depth in a white room": (make_depth_job, 10_000),
    "materials": (make_materials, 100_000),
    "particles statements": (make_particles_statements, 20_000),
    "trajectory frames under a 4K sky": (make_trajectory, 20),
}


def time_process(argv: list[str], directory: str) -> float:
    # subprocess implements its timeout by polling, which would round the times up.
    timeout_argv = ["timeout", "--kill-after=1", str(TIMEOUT_SECONDS), *argv]
    start = time.perf_counter()
    with subprocess.Popen(timeout_argv, cwd=directory, stdout=subprocess.PIPE) as process:
        assert process.stdout
        summary = process.stdout.readline()
        if "--window" in argv:  # the window stays open after the render
            process.terminate()
    seconds = time.perf_counter() - start
    if seconds >= TIMEOUT_SECONDS:
        return math.inf
    if process.returncode or not summary:
        raise subprocess.CalledProcessError(process.returncode, argv)
    return seconds


def time_job(command: list[str], job: Job) -> float:
    files, options = job
    with tempfile.TemporaryDirectory() as directory:
        for name, contents in files.items():
            if callable(contents):
                contents(Path(directory, name))
            else:
                Path(directory, name).write_text(contents)
        argv = [*command, next(iter(files)), *options.split()]
        argv += [] if "--window" in argv else ["--no-window"]
        return min(time_process(argv, directory) for _ in range(RUN_COUNT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracer", type=Path, default=ROOT / "build" / "tracer")
    parser.add_argument("--mode", default="cpu")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), metavar="CASE")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "results" / "evenness.csv")
    args = parser.parse_args()
    command = [str(args.tracer.resolve()), args.mode]
    rows = []
    for name in args.only:
        factory, size = CASES[name]
        if factory is make_window_job and "DISPLAY" not in os.environ:
            print(f"SKIP: {name}, which needs a display; try xvfb-run")
            continue
        small_s, large_s = (f"{time_job(command, factory(n)):.3f}" for n in (size // 10, size))
        rows.append({"case": name, "size": str(size), "tenth_s": small_s, "whole_s": large_s})
        print(*rows[-1].values(), flush=True)
    measure.write_rows(args.output, rows)


if __name__ == "__main__":
    main()
