#!/usr/bin/env python3
"""Write scenes/cloud.vol: a union of ever smaller spheres, as a Mitsuba grid of bytes."""

import struct
from pathlib import Path

import numpy as np

SIZE = (80, 48, 48)
LOW, HIGH = (-1.0, -0.5, -0.6), (1.0, 0.7, 0.6)
BASE_HEIGHT = -0.35


def make_spheres() -> list[tuple[np.ndarray, float]]:
    """Each sphere carries eight smaller ones on its surface, for three generations."""
    rng = np.random.default_rng(4)
    trunks = [(-0.52, -0.2, 0.2), (-0.1, 0.0, 0.33), (0.3, -0.13, 0.27), (0.62, -0.25, 0.16)]
    generation = [(np.array([x, y, 0.0]), radius) for x, y, radius in trunks]
    spheres = list(generation)
    for _ in range(3):
        directions = rng.normal(size=(len(generation), 8, 3))
        directions /= np.linalg.norm(directions, axis=2, keepdims=True)
        generation = [
            (center + 0.9 * radius * direction, radius * rng.uniform(0.35, 0.55))
            for (center, radius), children in zip(generation, directions, strict=True)
            for direction in children
        ]
        spheres += generation
    return spheres


def main() -> None:
    axes = [LOW[i] + (np.arange(n) + 0.5) / n * (HIGH[i] - LOW[i]) for i, n in enumerate(SIZE)]
    z, y, x = np.meshgrid(*reversed(axes), indexing="ij")
    depth = np.full(x.shape, -1.0)
    for (cx, cy, cz), radius in make_spheres():
        depth = np.maximum(depth, radius - np.sqrt((x - cx) ** 2 + (y - cy) ** 2 + (z - cz) ** 2))
    density = np.clip(depth / 0.04 + 0.2, 0, 1) * np.clip((y - BASE_HEIGHT) / 0.15, 0, 1)
    header = struct.pack("<3sB5i6f", b"VOL", 3, 3, *SIZE, 1, *LOW, *HIGH)
    path = Path(__file__).resolve().parent.parent / "scenes/cloud.vol"
    path.write_bytes(header + (255 * density).round().astype(np.uint8).tobytes())


if __name__ == "__main__":
    main()
