"""Helpers for the scene generators: number formatting, grids, noise and file writers."""

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Random = np.random.Generator


def to_text(*values: float) -> str:
    return " ".join(f"{v:.6g}" for v in values)


def normalize(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def triangulate_grid(rows: int, columns: int) -> Array:
    """Index a `rows` x `columns` vertex grid; counter-clockwise with rows up and columns right."""
    first_index = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    offsets = [0, 1, columns + 1, 0, columns + 1, columns]
    return np.asarray(first_index + offsets).reshape(-1, 3)


def generate_noise(rng: Random, rows: int, columns: int, falloff: float = 1.6) -> Array:
    """Return tileable fractal noise with mean 0 and standard deviation 1."""
    frequency = np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns))
    frequency[0, 0] = np.inf
    spectrum = np.fft.rfft2(rng.normal(size=(rows, columns))) / (frequency + 0.004) ** falloff
    noise = np.fft.irfft2(spectrum, (rows, columns))
    return np.asarray(noise / noise.std())


def write_png(path: Path, pixels: Array) -> None:
    """Write `pixels` (RGB in [0, 1], top row first) with no transfer function."""

    def encode_chunk(chunk_type: bytes, data: bytes) -> bytes:
        checksum = struct.pack(">I", zlib.crc32(chunk_type + data))
        return struct.pack(">I", len(data)) + chunk_type + data + checksum

    height, width, _ = pixels.shape
    rows = (pixels.clip(0, 1) * 255).round().astype(np.uint8).reshape(height, -1)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + encode_chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0))
        + encode_chunk(b"IDAT", zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes(), 1))
        + encode_chunk(b"IEND", b"")
    )


def write_hdr(path: Path, radiance: Array) -> None:
    """Write `radiance` (top row first) as RGBE without run-length encoding."""
    height, width, _ = radiance.shape
    _, exponent = np.frexp(radiance.max(axis=-1, keepdims=True))
    texels = np.concatenate([np.ldexp(radiance, 8 - exponent), exponent + 128], axis=-1)
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n"
    path.write_bytes(header.encode() + texels.astype(np.uint8).tobytes())


PLY_FACE = np.dtype([("count", "u1"), ("indices", "<i4", 3)])


def make_ply_header(vertex_count: object, face_count: object) -> bytes:
    return (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {vertex_count}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {face_count}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()


def write_ply(path: Path, vertices: Array, triangles: Array) -> None:
    faces = np.empty(len(triangles), PLY_FACE)
    faces["count"], faces["indices"] = 3, triangles
    header = make_ply_header(len(vertices), len(faces))
    path.write_bytes(header + vertices.astype("<f4").tobytes() + faces.tobytes())
