"""The tiny meshes and images of the scenes that are compared with Mitsuba. None is symmetric."""

import struct
import zlib
from pathlib import Path
from typing import Any

import mitsuba as mi  # type: ignore[import-not-found]
import numpy as np
from numpy.typing import NDArray


def write_ply(path: Path, names: str, vertices: NDArray[Any], faces: NDArray[Any]) -> None:
    lines = [
        "ply",
        "format ascii 1.0",
        f"element vertex {len(vertices)}",
        *(f"property float {name}" for name in names.split()),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header",
        *(" ".join(f"{value:.4g}" for value in vertex) for vertex in vertices),
        *(f"3 {a} {b} {c}" for a, b, c in faces),
    ]
    path.write_text("\n".join(lines) + "\n")


def write_serialized(path: Path, meshes: list[tuple[int, list[NDArray[Any]]]]) -> None:
    """Version 4. Each mesh has its flags, then its vertex arrays and its faces."""
    data, offsets = b"", []
    for flags, (*arrays, faces) in meshes:
        offsets.append(len(data))
        body = struct.pack("<I5sQQ", flags, b"name", len(arrays[0]), len(faces))
        body += b"".join(a.astype("<f8" if flags & 0x2000 else "<f4").tobytes() for a in arrays)
        data += struct.pack("<HH", 0x041C, 4) + zlib.compress(body + faces.astype("<u4").tobytes())
    path.write_bytes(data + struct.pack(f"<{len(offsets)}QI", *offsets, len(offsets)))


def write_pyramid(path: Path, serialized_path: Path) -> None:
    """A low pyramid, whose vertex normals differ strongly from its four face normals."""
    points = np.array([[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1], [0.2, 0.15, -0.1]])
    normals = points * [0.3, 0, 0.3] + [0, 1, 0]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    uvs = points[:, [0, 2]] * [0.6, -0.5] + 0.5  # u exceeds [0, 1] to test texture wrapping
    faces = np.array([[corner, (corner + 1) % 4, 4] for corner in range(4)])
    write_ply(path, "x y z nx ny nz u v", np.hstack([points, normals, uvs]), faces)
    without_normals = 0x1002, [points * [1, 3, 1], uvs, faces]
    write_serialized(serialized_path, [without_normals, (0x2003, [points, normals, uvs, faces])])


def write_triangle_soup(path: Path) -> None:
    """100 small triangles of random size and orientation."""
    rng = np.random.default_rng(1)
    centers = rng.uniform(-1, 1, (100, 1, 3)) * [1, 0.3, 2]
    offsets = rng.uniform(-1, 1, (100, 3, 3)) * rng.uniform(0.03, 0.25, (100, 1, 1))
    write_ply(path, "x y z", (centers + offsets).reshape(-1, 3), np.arange(300).reshape(-1, 3))


def write_png(path: Path, values: NDArray[Any]) -> None:
    mi.Bitmap(values.round().astype(np.uint8)).write(str(path))


def write_sky(path: Path) -> None:
    """An environment map with most of its power in one of its 2048 texels."""
    v, u = np.mgrid[0:1:32j, 0:1:64j]
    texels = np.stack([0.1 + 0.8 * u, 0.1 + v**2, 0.9 - 0.8 * v], axis=-1)
    texels[9, 52] = 4000, 3200, 2000
    mi.Bitmap(texels.astype(np.float32)).write(str(path))


def write_smoke(path: Path) -> None:
    """A density grid of 18 x 12 x 10 voxels, half of them empty."""
    z, y, x = np.mgrid[0:10, 0:12, 0:18]
    density = np.maximum(np.sin(0.6 * x + 0.3 * z) * np.cos(0.45 * y - 0.2 * z), 0)
    mi.VolumeGrid(density.astype(np.float32)[..., np.newaxis]).write(str(path))


def write_assets(directory: Path) -> None:
    rng = np.random.default_rng(2)
    write_smoke(directory / "smoke.vol")
    write_pyramid(directory / "tent.ply", directory / "tents.serialized")
    write_triangle_soup(directory / "swarm.ply")
    write_png(directory / "colors.png", rng.uniform(20, 240, (4, 4, 3)))
    normals = np.dstack([rng.uniform(-0.4, 0.4, (3, 3, 2)), np.ones((3, 3))])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    write_png(directory / "normals.png", (normals + 1) * 127.5)
    write_sky(directory / "sky.hdr")
