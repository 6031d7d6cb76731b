"""The scene `model`: a textured glTF still life under an HDR sky with a small sun."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from assets import Array, Random, generate_noise, normalize, triangulate_grid, write_hdr, write_png

TEXTURE_SIZE = 1024
Floats = list[float]
FLOAT, UNSIGNED_INT = 5126, 5125


class GltfWriter:
    """Builds a glTF file. Each node has its own mesh, material and three textures."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.buffer = bytearray()
        self.tables: dict[str, list[Any]] = {}

    def add(self, table: str, **entry: object) -> int:
        self.tables.setdefault(table, []).append(entry)
        return len(self.tables[table]) - 1

    def add_accessor(self, values: Array) -> int:
        is_index = values.ndim == 1
        values = values.astype("<u4" if is_index else "<f4")
        view = self.add(
            "bufferViews", buffer=0, byteOffset=len(self.buffer), byteLength=values.nbytes
        )
        self.buffer += values.tobytes()
        return self.add(
            "accessors",
            bufferView=view,
            componentType=UNSIGNED_INT if is_index else FLOAT,
            type="SCALAR" if is_index else f"VEC{values.shape[1]}",
            count=len(values),
            min=np.atleast_1d(values.min(axis=0)).tolist(),
            max=np.atleast_1d(values.max(axis=0)).tolist(),
        )

    def add_texture(self, pixels: Array) -> dict[str, int]:
        name = f"model-{len(self.tables.get('images', []))}.png"
        write_png(self.directory / name, pixels)
        return {"index": self.add("textures", source=self.add("images", uri=name))}

    def add_material(self, color: Array, roughness: Array, metallic: Array, height: Array) -> int:
        dy, dx = np.gradient(height)
        normals = normalize(np.dstack([-dx, dy, np.ones_like(height)]))
        base_color = self.add_texture(color)
        packed = self.add_texture(np.dstack([0 * height, roughness, metallic]))
        maps = {"baseColorTexture": base_color, "metallicRoughnessTexture": packed}
        normal_map = self.add_texture((normals + 1) / 2)
        return self.add("materials", pbrMetallicRoughness=maps, normalTexture=normal_map)

    def add_mesh(self, material: int, points: Array) -> None:
        """`points` is a grid whose rows go up and whose columns go right, seen from outside."""
        rows, columns, _ = points.shape
        up, right = np.gradient(points, axis=(0, 1))
        uvs = np.dstack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows)))
        attributes = {
            "POSITION": self.add_accessor(points.reshape(-1, 3)),
            "NORMAL": self.add_accessor(normalize(np.cross(right, up)).reshape(-1, 3)),
            "TEXCOORD_0": self.add_accessor(uvs.reshape(-1, 2)),
        }
        indices = self.add_accessor(triangulate_grid(rows, columns).ravel())
        primitive = {"attributes": attributes, "indices": indices, "material": material}
        self.add("nodes", mesh=self.add("meshes", primitives=[primitive]))

    def write(self) -> None:
        self.add("buffers", uri="model.bin", byteLength=len(self.buffer))
        self.add("scenes", nodes=list(range(len(self.tables["nodes"]))))
        (self.directory / "model.bin").write_bytes(self.buffer)
        document = {"asset": {"version": "2.0"}, "scene": 0, **self.tables}
        (self.directory / "model.gltf").write_text(json.dumps(document))


def lerp(first: Floats, second: Floats, t: Array) -> Array:
    return np.asarray(first + t.clip(0, 1)[..., None] * np.subtract(second, first))


def revolve(radii: Floats, heights: Floats, origin: Floats, flutes: float = 0) -> Array:
    """Return the surface of revolution of a smoothed profile about the vertical at `origin`."""
    steps, kernel = np.linspace(0, len(radii) - 1, 200), np.hanning(21) / 10
    radius, height = (
        np.convolve(np.interp(steps, range(len(knots)), knots), kernel, "valid")[:, None]
        for knots in (radii, heights)
    )
    angle = np.linspace(0, 2 * np.pi, 193) + np.pi
    radius = radius * (1 + flutes * np.cos(16 * angle))
    points = np.dstack([radius * np.sin(angle), height + 0 * angle, radius * np.cos(angle)])
    return np.asarray(points + origin)


def write_still_life(rng: Random, directory: Path) -> None:
    gltf = GltfWriter(directory)
    v, u = np.mgrid[0:TEXTURE_SIZE, 0:TEXTURE_SIZE] / TEXTURE_SIZE
    coarse, fine = (generate_noise(rng, TEXTURE_SIZE, TEXTURE_SIZE, falloff) for falloff in (2, 1))
    zeros = np.zeros_like(u)

    grain, gaps = np.sin(300 * v + 4 * coarse) / 2 + 0.5, np.exp(-((v * 10 % 1 - 0.5) ** 2) * 3e3)
    planks = lerp([0.62, 0.44, 0.27], [0.45, 0.29, 0.16], grain) * (1 - 0.7 * gaps[..., None])
    wood = gltf.add_material(planks, 0.5 + 0.15 * grain, zeros, 0.2 * grain - 2 * gaps)
    x, z = np.meshgrid(np.linspace(-4, 4, 9), np.linspace(3, -3, 9))
    gltf.add_mesh(wood, np.dstack([x, 0 * x, z]))

    petals = 6 * (np.sin(24 * np.pi * u) * np.sin(50 * v) + 0.3 * coarse - 0.2)
    gilt = (np.sin(7 * np.pi * v) > 0.96).astype(float)
    glaze = lerp([0.92, 0.92, 0.88], [0.1, 0.2, 0.6], petals)
    glaze[gilt > 0] = 1, 0.85, 0.55
    china = gltf.add_material(glaze, 0.15 + 0.15 * gilt, gilt, coarse)
    vase = [0.1, 0.45, 0.4, 0.75, 0.85, 0.6, 0.25, 0.25, 0.5, 0.2, 0.15]
    heights = [0, 0, 0.2, 0.7, 1.3, 1.8, 2, 2.4, 2.7, 2.4, 2]
    gltf.add_mesh(china, revolve(vase, heights, [-0.3, 0, -0.6]))

    patina = (2 * (coarse + 0.4 * fine - 0.9)).clip(0, 1)
    copper = lerp([0.95, 0.7, 0.55], [0.3, 0.55, 0.48], patina)
    metal = gltf.add_material(copper, 0.3 + 0.45 * patina, 1 - patina, 0.1 * fine)
    bowl = [0.1, 0.4, 0.35, 0.8, 1, 1.05, 0.92, 0.7, 0.3, 0.01]
    heights = [0, 0, 0.1, 0.25, 0.55, 0.8, 0.55, 0.3, 0.18, 0.16]
    gltf.add_mesh(metal, revolve(bowl, heights, [1.6, 0, 0.6], flutes=0.03))

    fired = lerp([0.72, 0.4, 0.26], [0.55, 0.3, 0.2], 0.5 + 0.3 * fine)
    clay = gltf.add_material(fired, zeros + 0.85, zeros, 0.2 * fine + np.sin(200 * v))
    pot = [0.1, 0.35, 0.65, 0.7, 0.4, 0.5, 0.33, 0.3]
    gltf.add_mesh(clay, revolve(pot, [0, 0, 0.35, 0.8, 1.1, 1.35, 1.1, 0.7], [-1.9, 0, 0.6]))
    gltf.write()


def write_sky(rng: Random, path: Path, rows: int = 1024) -> None:
    polar, azimuth = np.mgrid[0.5:rows, 0.5 : 2 * rows] * np.pi / rows
    height = np.cos(polar)
    sky = lerp([0.7, 0.75, 0.8], [0.15, 0.3, 0.65], np.sqrt(abs(height)))
    coverage = (generate_noise(rng, rows, 2 * rows) - 0.4).clip(0, 1)[..., None]
    sky += coverage * (0.95 - sky)
    sky[height < 0] = 0.2, 0.19, 0.15
    sun_polar, sun_azimuth = np.radians([52, 55])
    horizontal_dot = np.sin(polar) * np.sin(sun_polar) * np.cos(azimuth - sun_azimuth)
    sun_angle = np.degrees(np.arccos((height * np.cos(sun_polar) + horizontal_dot).clip(-1, 1)))
    sky += (3 * np.exp(-sun_angle / 5) + 12000 * (sun_angle < 0.5))[..., None] * [1, 0.92, 0.8]
    write_hdr(path, sky)


def generate_model(rng: Random, directory: Path) -> str:
    write_still_life(rng, directory)
    write_sky(rng, directory / "sky.hdr")
    return """size 960 540
samples 16
depth 50
camera from 0.8 2 6.5  at 0 1.2 0  fov 31
sky image file sky.hdr
model file model.gltf
"""
