"""Read the subset of the scene format that the benchmark scenes use."""

import dataclasses
import math
import shlex
from pathlib import Path
from typing import Any

import numpy as np

from readers import read_atoms, read_gltf, read_ply
from scene import Camera, Floats, Group, Material, Mesh, Scene, Spheres, Sun, join_meshes, normalize

Options = list[tuple[str, list[str]]]

VECTOR_OPTIONS = ("from", "at", "up", "color", "center", "corner", "u", "v", "min", "max")
SCALAR_OPTIONS = ("fov", "defocus", "focus", "fuzz", "ior", "sides", "radius", "file", "scale")
ARITY = {
    **dict.fromkeys(VECTOR_OPTIONS, 3),
    **dict.fromkeys(SCALAR_OPTIONS, 1),
    **dict.fromkeys(("angle", "density", "texture", "style"), 1),
    **dict.fromkeys(("translate", "move"), 3),
    "rotate": 2,
}
# Corner i of a box takes `max` on axis k where bit k of i is set. Counter-clockwise outside.
BOX_FACES = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]


def to_floats(tokens: list[str]) -> Floats:
    return np.array([float(token) for token in tokens])


def split_options(tokens: list[str]) -> Options:
    options = []
    while tokens:
        name, end = tokens[0], 1 + ARITY[tokens[0]]
        if len(tokens) < end:
            raise ValueError(f"`{name}` needs {end - 1} values")
        options.append((name, tokens[1:end]))
        tokens = tokens[end:]
    return options


def get_number(params: dict[str, list[str]], name: str, default: float) -> float:
    return float(params[name][0]) if name in params else default


def parse_camera(params: dict[str, list[str]]) -> Camera:
    origin = to_floats(params["from"])
    forward = to_floats(params["at"]) - origin
    right = np.cross(forward, to_floats(params.get("up", ["0", "1", "0"])))
    focus = get_number(params, "focus", math.hypot(*forward))
    lens_radius = focus * math.tan(math.radians(get_number(params, "defocus", 0) / 2))
    up = normalize(np.cross(right, forward))
    return Camera(origin, normalize(forward), up, float(params["fov"][0]), focus, lens_radius)


def parse_transform(options: Options) -> Floats:
    matrix = np.eye(4)
    for name, tokens in options:
        step = np.eye(4)
        if name == "scale":
            step[:3] *= float(tokens[0])
        elif name == "translate":
            step[:3, 3] = to_floats(tokens)
        elif name == "rotate":
            axis, angle = "xyz".index(tokens[0]), math.radians(float(tokens[1]))
            i, j = (axis + 1) % 3, (axis + 2) % 3
            step[i, i] = step[j, j] = math.cos(angle)
            step[i, j], step[j, i] = -math.sin(angle), math.sin(angle)
        matrix = step @ matrix
    return matrix


def transform(points: Floats, matrix: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def parse_spheres(kind: str, material: Material, options: Options, base_dir: Path) -> list[Spheres]:
    params, matrix = dict(options), parse_transform(options)
    if params.get("style") == ["spacefill"]:
        sets = read_atoms(base_dir / params["file"][0], material)
    elif kind == "particles":
        points = np.loadtxt(base_dir / params["file"][0], skiprows=2, usecols=(1, 2, 3), ndmin=2)
        sets = [Spheres(material, points, float(params["radius"][0]))]
    else:
        sets = [Spheres(material, to_floats(params["center"])[None], float(params["radius"][0]))]
    scale, move = math.hypot(*matrix[0, :3]), to_floats(params.get("move", ["0"] * 3))
    return [Spheres(s.material, transform(s.centers, matrix), s.radius * scale, move) for s in sets]


def parse_mesh(kind: str, material: Material, options: Options, base_dir: Path) -> Mesh:
    params = dict(options)
    if "move" in params or material.kind == "medium":
        raise ValueError("only spheres support `move` and medium materials")
    if kind == "quad":
        corner, u, v = (to_floats(params[name]) for name in ("corner", "u", "v"))
        points = np.array([corner, corner + u, corner + u + v, corner + v])
        faces = np.array([[0, 1, 2, 3]], np.int32)
    elif kind == "box":
        bounds = to_floats(params["min"]), to_floats(params["max"])
        points = np.array([[bounds[i >> k & 1][k] for k in range(3)] for i in range(8)])
        faces = np.array(BOX_FACES, np.int32)
    else:
        points, faces = read_ply(base_dir / params["file"][0])
    return Mesh(material, transform(points, parse_transform(options)), faces)


def merge_by_material(group: Group) -> None:
    """Every peer is faster with a few large meshes than with many small ones."""
    batches: dict[object, list[Mesh]] = {}
    for mesh in group.meshes:
        key = (mesh.material, mesh.faces.shape[1]) if mesh.uvs is None else id(mesh)
        batches.setdefault(key, []).append(mesh)
    group.meshes = [join_meshes(meshes) for meshes in batches.values()]


class SceneReader:
    def __init__(self) -> None:
        self.scene = Scene()
        self.group = self.scene.world
        self.materials: dict[str, Material] = {}
        self.textures: dict[str, dict[str, Any]] = {}  # the fields of Material that each one sets
        self.objects: dict[str, Group] = {}

    def read_file(self, path: Path) -> None:
        for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            try:
                self.parse_statement(shlex.split(line, comments=True), path.parent)
            except KeyError as error:
                raise ValueError(f"{path}:{line_number}: {error} is missing or unknown") from error
            except ValueError as error:
                raise ValueError(f"{path}:{line_number}: {error}") from error

    def parse_statement(self, statement: list[str], base_dir: Path) -> None:
        scene = self.scene
        match statement:
            case []:
                pass
            case ["size", width, height]:
                scene.width, scene.height = int(width), int(height)
            case ["samples", samples]:
                scene.samples = int(samples)
            case ["depth", depth]:
                scene.depth = int(depth)
            case ["include", file]:
                self.read_file(base_dir / file)
            case ["camera", *tokens]:
                scene.camera = parse_camera(dict(split_options(tokens)))
            case ["sky", "color", *tokens] if len(tokens) == 3:
                scene.sky_bottom = scene.sky_top = to_floats(tokens)
            case ["sky", "gradient", *tokens] if len(tokens) == 6:
                scene.sky_bottom, scene.sky_top = to_floats(tokens[:3]), to_floats(tokens[3:])
            case ["sky", "image", "file", file]:
                scene.sky_image = base_dir / file
            case ["sun", *tokens]:
                params = dict(split_options(tokens))
                direction = normalize(to_floats(params["from"]))
                degrees = get_number(params, "angle", 0.53)
                scene.suns.append(Sun(direction, to_floats(params["color"]), degrees))
            case ["texture", name, "image", "file", file]:
                self.textures[name] = {"color": np.ones(3), "color_map": base_dir / file}
            case ["texture", name, "marble", "size", size]:
                self.textures[name] = {"color": np.full(3, 0.5), "marble_size": float(size)}
            case ["material", name, kind, *tokens]:
                self.materials[name] = self.parse_material(kind, dict(split_options(tokens)))
            case ["sphere" | "particles" as kind, name, *tokens]:
                material = self.materials[name]
                for spheres in parse_spheres(kind, material, split_options(tokens), base_dir):
                    self.add_spheres(spheres)
            case ["quad" | "box" | "mesh" as kind, name, *tokens]:
                mesh = parse_mesh(kind, self.materials[name], split_options(tokens), base_dir)
                self.group.meshes.append(mesh)
            case ["model", "file", file]:
                self.group.meshes += read_gltf(base_dir / file)
            case ["object", name]:
                self.group = self.objects[name] = Group()
            case ["end"]:
                self.group = scene.world
            case ["instance", name, *tokens] if self.group is scene.world:
                self.objects[name].transforms.append(parse_transform(split_options(tokens)))
            case _:
                raise ValueError(f"the peers' reader does not support `{shlex.join(statement)}`")

    def parse_material(self, kind: str, params: dict[str, list[str]]) -> Material:
        if kind not in ("lambertian", "metal", "dielectric", "light", "medium"):
            raise ValueError(f"unknown material `{kind}`")
        if "texture" in params:
            fields = self.textures[params["texture"][0]]
        else:
            fields = {"color": np.ones(3) if kind == "dielectric" else to_floats(params["color"])}
        return Material(
            kind,
            fuzz=get_number(params, "fuzz", 0),
            ior=get_number(params, "ior", 1.5),
            sides=int(get_number(params, "sides", 2)),
            density=get_number(params, "density", 0),
            **fields,
        )

    def add_spheres(self, spheres: Spheres) -> None:
        """Merge a medium with its coincident glass sphere: peers represent both as one shape."""
        if spheres.material.kind == "medium":
            for shell in self.group.spheres:
                is_concentric = np.array_equal(shell.centers, spheres.centers)
                if is_concentric and shell.radius == spheres.radius:
                    shell.material = dataclasses.replace(shell.material, interior=spheres.material)
                    return
        self.group.spheres.append(spheres)


def load_scene(path: Path) -> Scene:
    reader = SceneReader()
    reader.read_file(path)
    scene = reader.scene
    if not hasattr(scene, "camera"):
        raise ValueError(f"{path}: no camera")
    scene.objects = [group for group in reader.objects.values() if group.transforms]
    for group in scene.world, *scene.objects:
        merge_by_material(group)
    return scene
