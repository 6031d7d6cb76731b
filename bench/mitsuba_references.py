#!/usr/bin/env python3
"""Render tests/mitsuba/references with Mitsuba 3, and write the meshes and images that they use.

Each case has an equivalent scene file in tests/mitsuba/scenes, or is an XML file there, which both
renderers read. No tracer code is run.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import mitsuba as mi  # type: ignore[import-not-found]
import numpy as np

import mitsuba_assets
import pfm
from pfm import Image

TEST_DIRECTORY = Path(__file__).resolve().parent.parent / "tests/mitsuba"
SCENES = TEST_DIRECTORY / "scenes"
IMAGE_SIZE = 64
SAMPLES = 4096

Node = dict[str, Any]
Vec3 = tuple[float, float, float]


def make_rgb(*value: float) -> Node:
    return {"type": "rgb", "value": list(value)}


def make_transform() -> Any:
    """Unlike in a scene file, the last chained operation is applied first."""
    return mi.ScalarTransform4f()


def make_diffuse(reflectance: Node) -> Node:
    return {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": reflectance}}


def make_emitter(*radiance: float) -> Node:
    emitter = {"type": "area", "radiance": make_rgb(*radiance)}
    return {"bsdf": make_diffuse(make_rgb(0, 0, 0)), "emitter": emitter}


def make_sky(*radiance: float) -> Node:
    return {"type": "constant", "radiance": make_rgb(*radiance)}


def make_sphere(center: Vec3, radius: float, **params: Node) -> Node:
    return {"type": "sphere", "center": list(center), "radius": radius, **params}


def make_mesh(name: str, **params: Any) -> Node:
    return {"type": "ply", "filename": str(SCENES / name), **params}


def make_floor() -> Node:
    matrix = make_transform().rotate([1, 0, 0], -90).scale(4)
    return {"type": "rectangle", "to_world": matrix, "bsdf": make_diffuse(make_rgb(0.6, 0.6, 0.6))}


def make_texture(name: str, linear: bool) -> Node:
    """Flips v, which increases downward in Mitsuba."""
    flip = mi.ScalarTransform3f().translate([0, 1]).scale([1, -1])
    return {"type": "bitmap", "filename": str(SCENES / name), "raw": linear, "to_uv": flip}


def make_camera(origin: Vec3, target: Vec3, fov: float) -> Node:
    sensor = make_transform().look_at(list(origin), list(target), [0, 1, 0])
    return {"type": "perspective", "to_world": sensor, "fov": fov, "fov_axis": "y"}


def render_scene(sensor: Node, nodes: list[Node], method: str = "path", split: int = 1) -> Image:
    """Each pixel's samples are divided among `split` x `split` subpixels."""
    size = IMAGE_SIZE * split
    film = {"type": "hdrfilm", "width": size, "height": size, "rfilter": {"type": "box"}}
    sampler = {"type": "multijitter", "sample_count": SAMPLES // split**2}
    scene = {
        "type": "scene",
        "integrator": {"type": method, "max_depth": 50},
        "sensor": {**sensor, "film": film, "sampler": sampler},
        **{f"node{index}": node for index, node in enumerate(nodes)},
    }
    return np.array(mi.render(mi.load_dict(scene)), np.float32)


def render_rough_metal() -> Image:
    """Mitsuba's microfacets are single-scattering; tracer compensates by 1 + F0 (1/E - 1).

    E depends only on the view direction, and is the radiance of a white sphere under a white sky. A
    path hits a convex shape once, so the factor applies per pixel. It is 1 outside the sphere.
    """
    sensor, color, split = make_camera((0, 0, 5), (0, 0, 0), 22), (0.9, 0.5, 0.1), 4

    def make_metal_sphere(*f0: float) -> Node:
        bsdf = {"type": "principled", "metallic": 1.0, "roughness": 0.6}
        return make_sphere((0, 0, 0), 1, bsdf={**bsdf, "base_color": make_rgb(*f0)})

    lights = [
        make_sky(0.1, 0.1, 0.1),
        make_sphere((3, 3, 3), 1, **make_emitter(20, 20, 20)),
        make_sphere((-4, -1, -3), 1, **make_emitter(10, 20, 40)),
    ]
    single = render_scene(sensor, [make_metal_sphere(*color), *lights], split=split)
    albedo = render_scene(sensor, [make_metal_sphere(1, 1, 1), make_sky(1, 1, 1)], split=split)
    subpixels = single * (1 + np.array(color, np.float32) * (1 / albedo - 1))
    pixels: Image = subpixels.reshape(IMAGE_SIZE, split, IMAGE_SIZE, split, 3).mean((1, 3))
    return pixels


def render_rough_glass() -> Image:
    """Mitsuba's microfacets are single-scattering; tracer divides by their albedo E.

    The two coplanar interfaces face opposite ways, and a path hits only one. So E is the radiance
    under a white sky, per pixel. The transmittance cancels Mitsuba's scaling of radiance by the
    squared ratio of the indices.
    """
    sensor, split = make_camera((0, 4, 4), (0, 0, 0), 30), 4

    def make_interface(side: int) -> Node:
        bsdf = {
            "type": "roughdielectric",
            "distribution": "ggx",
            "alpha": 0.4**2,
            "int_ior": 1.5,
            "ext_ior": 1.0,
            "specular_transmittance": {"type": "uniform", "value": 1.5 ** (2 * side)},
        }
        matrix = make_transform().translate([-2 * side, 0, 0]).rotate([1, 0, 0], -90 * side)
        return {"type": "rectangle", "to_world": matrix.scale([2, 4, 1]), "bsdf": bsdf}

    interfaces = [make_interface(1), make_interface(-1)]
    lights = [
        make_sky(0.1, 0.1, 0.1),
        make_sphere((0, 4, -5), 1.5, **make_emitter(8, 6, 4)),
        make_sphere((0, -5, -3), 1.5, **make_emitter(8, 6, 4)),
    ]
    single = render_scene(sensor, [*interfaces, *lights], split=split)
    albedo = render_scene(sensor, [*interfaces, make_sky(1, 1, 1)], split=split)
    pixels: Image = (single / albedo).reshape(IMAGE_SIZE, split, IMAGE_SIZE, split, 3).mean((1, 3))
    return pixels


def render_medium() -> Image:
    def make_volume(density: float, *albedo: float) -> Node:
        interior = {"type": "homogeneous", "sigma_t": density, "albedo": make_rgb(*albedo)}
        return {"bsdf": {"type": "null"}, "interior": interior}

    matrix = make_transform().translate([0.9, 0.85, 0]).rotate([0, 1, 0], 30).scale([0.5, 0.8, 0.5])
    nodes = [
        make_sky(0.1, 0.1, 0.1),
        make_floor(),
        make_sphere((-0.8, 0.85, 0), 0.8, **make_volume(3.0, 0.95, 0.7, 0.4)),
        {"type": "cube", "to_world": matrix, **make_volume(1.0, 0.2, 0.5, 0.9)},
        make_sphere((-2, 4, -1), 1, **make_emitter(15, 15, 15)),
    ]
    return render_scene(make_camera((0, 2.5, 5), (0, 0.7, 0), 34), nodes, "volpath")


def render_under_sphere_light(shapes: list[Node]) -> Image:
    lights = [make_sky(0.1, 0.1, 0.1), make_sphere((-2, 4, -1), 1, **make_emitter(15, 15, 15))]
    sensor = make_camera((0, 2.5, 5), (0, 0.7, 0), 28)
    return render_scene(sensor, [*shapes, make_floor(), *lights], "volpath")


def render_colored_media() -> Image:
    def make_interior(sigma_a: Vec3, sigma_s: Vec3, asymmetry: float) -> Node:
        sigma_t = np.add(sigma_a, sigma_s)
        return {
            "type": "homogeneous",
            "sigma_t": make_rgb(*(sigma_t / sigma_t.max())),
            "scale": float(sigma_t.max()),
            "albedo": make_rgb(*(sigma_s / sigma_t)),
            "phase": {"type": "hg", "g": asymmetry},
        }

    mist = make_interior((0.1, 0.3, 0.6), (1, 2, 3), 0.6)
    juice = make_interior((0.1, 0.5, 1), (2, 1.5, 1), -0.3)
    glass = {"type": "dielectric", "int_ior": 1.33, "ext_ior": 1.0}
    return render_under_sphere_light(
        [
            make_sphere((-0.7, 0.85, 0), 0.8, bsdf={"type": "null"}, interior=mist),
            make_sphere((0.8, 0.65, 0), 0.6, bsdf=glass, interior=juice),
        ]
    )


def render_density_grid() -> Image:
    matrix = make_transform().translate([0, 0.1, 0]).rotate([0, 1, 0], 30).scale([2, 1.5, 1])
    matrix = matrix.translate([-0.5, 0, -0.5])
    smoke = {
        "type": "heterogeneous",
        "sigma_t": {
            "type": "gridvolume",
            "filename": str(SCENES / "smoke.vol"),
            "to_world": matrix,
        },
        "scale": 6.0,
        "albedo": make_rgb(0.95, 0.8, 0.5),
        "phase": {"type": "hg", "g": 0.3},
    }
    cube = matrix.scale(0.5).translate([1, 1, 1])
    return render_under_sphere_light(
        [{"type": "cube", "to_world": cube, "bsdf": {"type": "null"}, "interior": smoke}]
    )


def render_pyramid(bsdf: Node) -> Image:
    """The light is high because renderers treat shading normals differently at grazing angles."""
    light = make_sphere((3, 4, 2), 0.5, **make_emitter(100, 100, 100))
    nodes = [make_mesh("tent.ply", bsdf=bsdf), light]
    return render_scene(make_camera((0, 4, 1.5), (0, 0, 0), 28), nodes)


def render_textured_mesh() -> Image:
    return render_pyramid(make_diffuse(make_texture("colors.png", linear=False)))


def render_normal_map() -> Image:
    bsdf = {
        "type": "normalmap",
        "normalmap": make_texture("normals.png", linear=True),
        "use_shadowing_function": False,
        "bsdf": {"type": "diffuse", "reflectance": make_rgb(0.7, 0.7, 0.7)},
    }
    return render_pyramid(bsdf)


def make_environment(name: str, strength: float, degrees: float) -> Node:
    """Mitsuba puts the image's edge toward -z, not its middle, and its outer rows on the poles.

    Resampling to a row every half texel exactly reproduces tracer's texel-centred interpolation.
    """
    rows = np.array(mi.Bitmap(str(SCENES / name)))
    doubled = np.pad(rows.repeat(2, axis=0), ((1, 1), (0, 0), (0, 0)), mode="edge")
    return {
        "type": "envmap",
        "bitmap": mi.Bitmap((doubled[1:] + doubled[:-1]) / 2),
        "scale": strength,
        "to_world": make_transform().rotate([0, 1, 0], 180 + degrees),
    }


def render_environment() -> Image:
    nodes = [
        make_environment("sky.hdr", 0.1, 40),
        make_floor(),
        make_sphere((0, 1, 0), 1, bsdf=make_diffuse(make_rgb(0.8, 0.8, 0.8))),
    ]
    return render_scene(make_camera((0, 2.5, 6), (0, 1, 0), 45), nodes)


def render_lit_sphere(lights: list[Node]) -> Image:
    sphere = make_sphere((0, 0.6, 0), 0.6, bsdf=make_diffuse(make_rgb(0.8, 0.8, 0.8)))
    return render_scene(make_camera((0, 4, 5), (0, 0.3, 0), 35), [make_floor(), sphere, *lights])


def render_point_spot_and_sun() -> Image:
    """The spot's edge is sharp, because the two renderers use different falloff curves."""
    spot = {
        "type": "spot",
        "to_world": make_transform().look_at([2, 3, 1], [0.3, 0, 0], [0, 1, 0]),
        "intensity": make_rgb(2, 20, 4),
        "cutoff_angle": 20.01,
        "beam_width": 19.99,
    }
    point = {"type": "point", "position": [-1.5, 1.5, 0.5], "intensity": make_rgb(6, 1, 1)}
    sun = {"type": "directional", "direction": [-1, -2, 2], "irradiance": make_rgb(0.3, 0.3, 1.5)}
    return render_lit_sphere([spot, point, sun])


def render_many_lights() -> Image:
    def make_mesh_light(matrix: Any, *radiance: float) -> Node:
        return make_mesh("swarm.ply", face_normals=True, to_world=matrix, **make_emitter(*radiance))

    left = make_mesh_light(make_transform().translate([-2.5, 2.6, -1]), 60, 20, 5)
    right = make_mesh_light(make_transform().translate([3, 1, 0]).scale(0.5), 20, 60, 200)
    top = make_sphere((-1, 4, 1.5), 0.2, **make_emitter(20, 60, 20))
    return render_lit_sphere([left, right, top])


def render_instances() -> Image:
    group = {
        "type": "shapegroup",
        "id": "toy",
        "body": {"type": "cube", "bsdf": make_diffuse(make_rgb(0.8, 0.3, 0.2))},
        "head": make_sphere((1, 1.8, 0), 0.8, bsdf=make_diffuse(make_rgb(0.2, 0.4, 0.8))),
    }
    transforms = [
        make_transform().translate([-1, 0.55, 0]).rotate([0, 1, 0], 40).scale(0.5),
        make_transform().translate([1.2, 0.6, 0.8]).rotate([0, 0, 1], 30).scale(0.3),
        make_transform().translate([1, 1.2, -1]).scale(-0.4),
    ]
    instances = [
        {"type": "instance", "group": {"type": "ref", "id": "toy"}, "to_world": transform}
        for transform in transforms
    ]
    lights = [make_sky(0.2, 0.2, 0.2), make_sphere((3, 5, 2), 1, **make_emitter(30, 30, 30))]
    nodes = [group, *instances, make_floor(), *lights]
    return render_scene(make_camera((0, 3, 5), (0, 0.6, 0), 36), nodes)


def render_file(path: Path) -> Image:
    return np.array(mi.render(mi.load_file(str(path)), spp=SAMPLES), np.float32)


CASES: dict[str, Callable[[], Image]] = {
    "rough_metal": render_rough_metal,
    "rough_glass": render_rough_glass,
    "medium": render_medium,
    "colored_media": render_colored_media,
    "density_grid": render_density_grid,
    "textured_mesh": render_textured_mesh,
    "normal_map": render_normal_map,
    "environment": render_environment,
    "point_spot_and_sun": render_point_spot_and_sun,
    "many_lamps": render_many_lights,
    "instances": render_instances,
    **{path.name: partial(render_file, path) for path in sorted(SCENES.glob("*.xml"))},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    mi.set_variant("scalar_rgb")
    mitsuba_assets.write_assets(SCENES)
    for name in args.only:
        pfm.write(TEST_DIRECTORY / "references" / f"{name}.pfm", CASES[name]())
        print(name, flush=True)


if __name__ == "__main__":
    main()
