"""The scenes `interior`, `lamps` and `forest`."""

from pathlib import Path

import numpy as np

from assets import Array, Random, normalize, to_text, triangulate_grid, write_ply


def make_box(material: str, *bounds: float) -> str:
    return f"box {material} min {to_text(*bounds[:3])}  max {to_text(*bounds[3:])}"


def make_table(x: float, z: float, width: float, depth: float, height: float) -> list[str]:
    feet = [(a, b) for a in (x, x + width - 0.05) for b in (z, z + depth - 0.05)]
    legs = [make_box("oak", a, 0, b, a + 0.05, height, b + 0.05) for a, b in feet]
    top = x - 0.03, height, z - 0.03, x + width + 0.03, height + 0.04, z + depth + 0.03
    return [*legs, make_box("oak", *top)]


def make_bookcase(rng: Random) -> list[str]:
    lines = [make_box("oak", x, 0, 0.01, x + 0.04, 2.05, 0.34) for x in (2.6, 4.4)]
    for shelf in np.arange(6) * 0.4 + 0.02:
        lines.append(make_box("oak", 2.64, shelf, 0.02, 4.4, shelf + 0.03, 0.33))
        x = 2.66
        while shelf < 2 and x < rng.uniform(3.9, 4.3):
            width, top = rng.uniform(0.03, 0.07), shelf + rng.uniform(0.22, 0.34)
            lines.append(
                make_box(f"cloth{rng.integers(6)}", x, shelf + 0.03, 0.05, x + width, top, 0.28)
            )
            x += width + 0.004
    return lines


def generate_interior(rng: Random) -> str:
    """A furnished room of 5 x 6 m. All its light comes through a window of 0.8 x 0.8 m."""
    lines = [
        "size 640 360",
        "samples 32",
        "depth 50",
        "camera from 4.4 1.5 5.7  at 1.9 1.1 1  fov 50",
        "sky color 14 18 24",
        "sun from -1 0.75 0.15  color 90 80 66  angle 0.53",
        "material plaster lambertian color 0.75 0.73 0.68",
        "material boards lambertian color 0.55 0.42 0.3",
        "material oak lambertian color 0.4 0.25 0.12",
        "material steel metal color 0.8 0.8 0.8  fuzz 0.3",
        *(
            f"material cloth{i} lambertian color {to_text(*rng.uniform(0.05, 0.6, 3))}"
            for i in range(6)
        ),
        make_box("boards", -0.2, -0.2, -0.2, 5.2, 0, 6.2),
        make_box("plaster", -0.2, 2.7, -0.2, 5.2, 2.9, 6.2),
        make_box("plaster", -0.2, 0, -0.2, 5.2, 2.7, 0),
        make_box("plaster", -0.2, 0, 6, 5.2, 2.7, 6.2),
        make_box("plaster", 5, 0, 0, 5.2, 2.7, 6),
        make_box("plaster", -0.2, 0, 0, 0, 2.7, 2.2),
        make_box("plaster", -0.2, 0, 3, 0, 2.7, 6),
        make_box("plaster", -0.2, 0, 2.2, 0, 1.3, 3),
        make_box("plaster", -0.2, 2.1, 2.2, 0, 2.7, 3),
        make_box("oak", -0.12, 1.3, 2.585, -0.09, 2.1, 2.615),
        make_box("cloth0", 0.3, 0, 0.05, 2.2, 0.42, 0.95),
        make_box("cloth0", 0.3, 0.42, 0.05, 2.2, 0.9, 0.3),
        make_box("cloth1", 0.01, 1.2, 0.8, 0.04, 2, 1.6),
        *make_table(2.9, 1.5, 1.3, 0.8, 0.72),
        *make_table(3.3, 2.5, 0.4, 0.4, 0.42),
        *make_table(0.1, 3.3, 0.5, 1, 0.8),
        *make_bookcase(rng),
        "sphere steel center 3.3 0.91 1.9  radius 0.15",
        "sphere cloth2 center 1 0.25 1.6  radius 0.25",
    ]
    return "\n".join(lines) + "\n"


def make_windows(x: float, z: float, floor_count: int) -> list[str]:
    """Return the quad options of the outward-facing windows of a tower 12 units wide."""
    walls = [(0, 12.005, 1, 0), (12.005, 12, 0, -1), (12, -0.005, -1, 0), (-0.005, 0, 0, 1)]
    return [
        f"corner {to_text(x + a + dx * offset, 3 * floor + 1.2, z + b + dz * offset)}"
        f"  u {to_text(dx, 0, dz)}  v 0 1.2 0"
        for a, b, dx, dz in walls
        for floor in range(floor_count)
        for offset in (1, 4, 7, 10)
    ]


def generate_lights(rng: Random, count: int = 10_000) -> str:
    """A town at night, lit only by its windows."""
    tints = [(1, 0.6, 0.25), (1, 0.8, 0.5), (0.7, 0.85, 1), (1, 0.45, 0.15)]
    colors = [np.multiply(tint, power) for tint in tints for power in (3, 12)]
    lines = [
        "size 960 540",
        "samples 16",
        "depth 50",
        "camera from 55 75 -45  at 130 5 90  fov 38",
        "sky color 0 0 0",
        "material street lambertian color 0.3 0.3 0.3",
        "material wall lambertian color 0.55 0.5 0.45",
        *(f"material lit{i} light color {to_text(*c)}  sides 1" for i, c in enumerate(colors)),
        "quad street corner -500 0 900  u 1400 0 0  v 0 0 -1400",
    ]
    quads = []
    for x in range(0, 16 * 24, 24):
        for z in range(0, 16 * 24, 24):
            floor_count = int(3 + rng.gamma(2, 2))
            lines.append(make_box("wall", x, 0, z, x + 12, 3 * floor_count + 1, z + 12))
            quads += make_windows(x, z, floor_count)
    for index in rng.choice(len(quads), count, replace=False):
        lines.append(f"quad lit{rng.integers(len(colors))} {quads[index]}")
    return "\n".join(lines) + "\n"


def make_branch(start: Array, end: Array, radius: float) -> Array:
    """Return the triangle vertices of a tapered six-sided cylinder."""
    tangent = normalize(np.cross(end - start, [1, 0.1, 0.2]))
    bitangent = normalize(np.cross(end - start, tangent))
    angle = np.linspace(0, 2 * np.pi, 7)[:, None]
    ring = radius * (np.cos(angle) * tangent + np.sin(angle) * bitangent)
    return np.asarray(np.concatenate([start + ring, end + 0.6 * ring])[triangulate_grid(2, 7)])


def write_tree(rng: Random, wood_file: Path, leaf_file: Path) -> None:
    """Write a tree of 121 branches and 8,100 leaves."""
    wood, leaves = [], []

    def grow_branch(start: Array, axis: Array, length: float, depth: int) -> None:
        end = start + axis * length
        wood.append(make_branch(start, end, 0.2 * 0.6 ** (4 - depth)))
        if depth:
            for offset in rng.normal(0, 0.55, (3, 3)):
                grow_branch(end, normalize(axis + offset + [0, 0.2, 0]), 0.7 * length, depth - 1)
        else:
            leaves.append(end + rng.normal(0, 0.35, (100, 1, 3)) + rng.normal(0, 0.08, (100, 3, 3)))

    grow_branch(np.zeros(3), np.array([0, 1.0, 0]), 3, 4)
    for path, parts in (wood_file, wood), (leaf_file, leaves):
        vertices = np.concatenate(parts).reshape(-1, 3)
        write_ply(path, vertices, np.arange(len(vertices)).reshape(-1, 3))


def generate_forest(rng: Random, directory: Path, size: int = 100) -> str:
    """10,000 instances of four trees: 95 million triangles, under a sun and a blue sky."""
    foliage = ["0.12 0.3 0.06", "0.2 0.38 0.08", "0.1 0.24 0.1", "0.5 0.35 0.07"]
    lines = [
        "size 640 360",
        "samples 16",
        "depth 50",
        "camera from 0 22 10  at 0 4 -45  fov 42",
        "sky color 0.45 0.6 0.9",
        "sun from -1 0.9 0.4  color 5 4.6 4  angle 0.53",
        "material soil lambertian color 0.25 0.22 0.12",
        "material bark lambertian color 0.25 0.18 0.12",
        "quad soil corner -1000 0 1000  u 2000 0 0  v 0 0 -2000",
    ]
    for index, color in enumerate(foliage):
        wood, leaves = directory / f"tree{index}-wood.ply", directory / f"tree{index}-leaves.ply"
        write_tree(rng, wood, leaves)
        lines += [
            f"material leaf{index} lambertian color {color}",
            f"object tree{index}",
            f"    mesh bark file {wood.name}",
            f"    mesh leaf{index} file {leaves.name}",
            "end",
        ]
    for cell in range(size * size):
        x, z = 6 * (np.array(divmod(cell, size)) + rng.random(2) - [size / 2, size - 2])
        lines.append(
            f"instance tree{rng.integers(len(foliage))}  scale {rng.uniform(0.7, 1.3):.3f}"
            f"  rotate y {rng.uniform(0, 360):.1f}  translate {to_text(x, 0, z)}"
        )
    return "\n".join(lines) + "\n"
