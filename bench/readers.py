"""Read the meshes, atoms and images of the generated scenes. Other layouts are not supported."""

import json
import re
import struct
import zlib
from pathlib import Path

import numpy as np

from assets import PLY_FACE, Array, make_ply_header
from scene import Faces, Floats, Material, Mesh, Spheres

# tracer's sRGB colour and van der Waals radius for each element.
ELEMENTS = {
    "C": ("858585", 1.70),
    "N": ("3858f0", 1.55),
    "O": ("f02820", 1.52),
    "S": ("f5d530", 1.80),
}


def read_ply(path: Path) -> tuple[Floats, Faces]:
    data = path.read_bytes()
    header = re.match(make_ply_header(r"(\d+)", r"(\d+)"), data)
    if not header:
        raise ValueError(f"{path}: only binary PLY with plain x, y, z vertices is supported")
    vertices = np.frombuffer(data, "<f4", 3 * int(header[1]), header.end())
    faces = np.frombuffer(data, PLY_FACE, int(header[2]), header.end() + vertices.nbytes)
    if (faces["count"] != 3).any():
        raise ValueError(f"{path}: only triangles are supported")
    return vertices.reshape(-1, 3).astype(np.float64), faces["indices"].astype(np.int32)


def read_gltf(path: Path) -> list[Mesh]:
    gltf = json.loads(path.read_text())
    buffer = (path.parent / gltf["buffers"][0]["uri"]).read_bytes()

    def get_array(index: int, dtype: str, columns: int) -> Array:
        view = gltf["bufferViews"][gltf["accessors"][index]["bufferView"]]
        flat = np.frombuffer(buffer, dtype, view["byteLength"] // 4, view["byteOffset"])
        return flat.reshape(-1, columns)

    def get_path(texture: dict[str, int]) -> Path:
        source = gltf["textures"][texture["index"]]["source"]
        return path.parent / str(gltf["images"][source]["uri"])

    meshes = []
    for node in gltf["nodes"]:
        (primitive,) = gltf["meshes"][node["mesh"]]["primitives"]
        desc, attributes = gltf["materials"][primitive["material"]], primitive["attributes"]
        material = Material(
            "pbr",
            np.ones(3),
            color_map=get_path(desc["pbrMetallicRoughness"]["baseColorTexture"]),
            metal_rough_map=get_path(desc["pbrMetallicRoughness"]["metallicRoughnessTexture"]),
            normal_map=get_path(desc["normalTexture"]),
        )
        vertices, normals = (get_array(attributes[k], "<f4", 3) for k in ("POSITION", "NORMAL"))
        uvs = get_array(attributes["TEXCOORD_0"], "<f4", 2)
        faces = get_array(primitive["indices"], "<i4", 3)
        meshes.append(Mesh(material, vertices, faces, normals, uvs))
    return meshes


def read_atoms(path: Path, material: Material) -> list[Spheres]:
    """Read a PDB file as one set of spheres per element."""
    centers: dict[str, list[list[float]]] = {}
    for line in path.read_text().splitlines():
        if line.startswith("ATOM"):
            point = [float(line[start : start + 8]) for start in (30, 38, 46)]
            centers.setdefault(line[76:78].strip(), []).append(point)
    sets = []
    for element, points in centers.items():
        hex_color, radius = ELEMENTS[element]
        srgb = np.array(list(bytes.fromhex(hex_color))) / 255
        color = np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
        tinted = Material(material.kind, material.color * color)
        sets.append(Spheres(tinted, np.array(points), radius))
    return sets


def read_png(path: Path) -> Array:
    """Return 8-bit RGB, top row first."""
    data = path.read_bytes()
    width, height, layout, length, chunk = struct.unpack_from(">2I5s4xI4s", data, 16)
    if layout == b"\x08\x02\0\0\0" and chunk == b"IDAT":
        rows = np.frombuffer(zlib.decompress(data[41 : 41 + length]), np.uint8).reshape(height, -1)
        if not rows[:, 0].any():
            return rows[:, 1:].reshape(height, width, 3)
    raise ValueError(f"{path}: only unfiltered 8-bit RGB is supported")


def read_hdr(path: Path) -> Array:
    """Return linear radiance, top row first."""
    data = path.read_bytes()
    size = re.search(rb"\n\n-Y (\d+) \+X (\d+)\n", data)
    if not size or len(data) - size.end() != 4 * int(size[1]) * int(size[2]):
        raise ValueError(f"{path}: only RGBE without run-length encoding is supported")
    texels = np.frombuffer(data, np.uint8, offset=size.end()).reshape(int(size[1]), -1, 4)
    exponent = texels[..., 3:].astype(int) - 136
    return np.asarray(np.ldexp(texels[..., :3].astype(np.float32), exponent))
