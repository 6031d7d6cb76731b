"""Drive Mitsuba 3."""

import tempfile
import time
from pathlib import Path
from typing import Any

import drjit as dr  # type: ignore[import-not-found]
import mitsuba as mi  # type: ignore[import-not-found]
import numpy as np

import avx2
from job import Job, Result, UnsupportedSceneError
from readers import read_hdr
from scene import Floats, Group, Material, Mesh, Scene, Spheres

DEFAULTS = {"variant": "llvm_ad_rgb", "sampler": "multijitter", "roulette": "5"}
# Mitsuba's sphere has its image's top toward +z, and its seam toward +x.
SPHERE_AXES = [[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
MAX_JIT_INSTANCES = 1000  # a JIT variant traces code per instance, which is too slow above this

Node = dict[str, Any]


def make_rgb(color: Floats) -> Node:
    return {"type": "rgb", "value": color.tolist()}


def make_bitmap(path: Path | None, linear: bool) -> Node:
    return {"type": "bitmap", "filename": str(path), "raw": linear}


def make_principled(material: Material) -> Node:
    packed = np.array(mi.Bitmap(str(material.metal_rough_map)))

    def extract_channel(index: int) -> Node:
        texels = mi.Bitmap(np.ascontiguousarray(packed[..., index]))
        return {"type": "bitmap", "bitmap": texels, "raw": True}

    # Mitsuba's v increases downward, so the normal map's green channel is inverted.
    normals = np.array(mi.Bitmap(str(material.normal_map)))
    normals[..., 1] = 255 - normals[..., 1]
    return {
        "type": "normalmap",
        "normalmap": {"type": "bitmap", "bitmap": mi.Bitmap(normals), "raw": True},
        "bsdf": {
            "type": "principled",
            "base_color": make_bitmap(material.color_map, linear=False),
            "roughness": extract_channel(1),
            "metallic": extract_channel(2),
            "eta": material.ior,
        },
    }


def make_bsdf(material: Material) -> Node:
    path = material.color_map
    color = make_bitmap(path, linear=False) if path else make_rgb(material.color)
    match material.kind:
        case "lambertian":
            return {"type": "diffuse", "reflectance": color}
        case "metal" if material.fuzz:
            lobe = {"distribution": "ggx", "alpha": material.roughness**2}
            return {"type": "roughconductor", "specular_reflectance": color, **lobe}
        case "metal":
            return {"type": "conductor", "specular_reflectance": color}
        case "dielectric":
            return {"type": "dielectric", "int_ior": material.ior, "ext_ior": 1.0}
        case "pbr":
            return make_principled(material)
        case "medium":
            return {"type": "null"}
        case _:
            return {"type": "diffuse", "reflectance": 0.0}


def create_medium(material: Material) -> Any:
    node = {"type": "homogeneous", "sigma_t": material.density, "albedo": make_rgb(material.color)}
    return mi.load_dict(node)


def make_emitter(material: Material, area: float) -> Node:
    power = float(area * material.color.mean())
    return {"type": "area", "radiance": make_rgb(material.color), "sampling_weight": power}


def create_mesh(mesh: Mesh) -> Any:
    material, vertices, faces = mesh.material, mesh.vertices, mesh.faces
    if faces.shape[1] == 4:
        faces = faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    properties, surface = mi.Properties(), make_bsdf(material)
    if material.kind == "light":
        a, b, c = vertices[faces].transpose(1, 0, 2)
        area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
        properties["emitter"] = mi.load_dict(make_emitter(material, area))
    elif material.kind != "dielectric":
        surface = {"type": "twosided", "bsdf": surface}
    properties["bsdf"] = mi.load_dict(surface)
    smooth = mesh.normals is not None
    created = mi.Mesh("mesh", len(vertices), len(faces), properties, smooth, mesh.uvs is not None)
    parameters = mi.traverse(created)
    parameters["faces"] = faces.astype(np.uint32).ravel()
    arrays = {"positions": vertices, "normals": mesh.normals, "texcoords": mesh.uvs}
    for name, values in arrays.items():
        if values is not None:
            parameters[f"vertex_{name}"] = values.astype(np.float32).ravel()
    parameters.update()
    return created


def make_back_face(light: Mesh) -> Mesh:
    """Return a reversed, offset copy of `light`: Mitsuba's area lights are one-sided."""
    a, b, c = light.vertices[light.faces[0, :3]]
    normal = np.cross(b - a, c - a)
    gap = 1e-4 * np.abs(light.vertices).max() / np.linalg.norm(normal)
    return Mesh(light.material, light.vertices - gap * normal, light.faces[:, ::-1])


def create_particles(centers: Floats, radius: float, shape: Node) -> Any:
    """Use round curves of near-zero length: `ellipsoids` gives wrong hits on small spheres."""
    radii = np.full((len(centers), 1), radius)
    ends = np.hstack([centers, radii, np.add(centers, [radius / 100, 0, 0]), radii])
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        np.savetxt(file.name, ends, fmt="%.7g %.7g %.7g %g\n" * 2)
        return mi.load_dict({"type": "linearcurve", "filename": file.name, **shape})


def create_spheres(spheres: Spheres, media: dict[Material, Any], exterior: Material | None) -> Any:
    """Mitsuba has no motion blur, so a moving sphere is fixed at the midpoint of its motion."""
    material, centers = spheres.material, spheres.centers + spheres.motion / 2
    shape: Node = {"bsdf": make_bsdf(material)}
    if len(centers) > 1:
        return create_particles(centers, spheres.radius, shape)
    if material.kind == "light":
        shape["emitter"] = make_emitter(material, 4 * np.pi * spheres.radius**2)
    if interior := material.medium:
        shape["interior"] = media[interior]
        if exterior and exterior is not interior:
            shape["exterior"] = media[exterior]
    to_world = mi.ScalarTransform4f().translate(centers[0].tolist()).scale(spheres.radius)
    return {"type": "sphere", "to_world": to_world @ mi.ScalarTransform4f(SPHERE_AXES), **shape}


def index_nodes(nodes: list[Any]) -> Node:
    return {f"node{index}": node for index, node in enumerate(nodes)}


def create_shapes(group: Group, media: dict[Material, Any], exterior: Material | None) -> list[Any]:
    lights = [m for m in group.meshes if m.material.kind == "light" and m.material.sides == 2]
    meshes = [create_mesh(mesh) for mesh in [*group.meshes, *map(make_back_face, lights)]]
    return meshes + [create_spheres(spheres, media, exterior) for spheres in group.spheres]


def make_distant_lights(scene: Scene) -> list[Node]:
    suns = [((-sun.direction).tolist(), make_rgb(sun.irradiance)) for sun in scene.suns]
    lights: list[Node] = [{"type": "directional", "direction": d, "irradiance": e} for d, e in suns]
    if scene.sky_image:
        texels = read_hdr(scene.sky_image)
    elif scene.has_gradient():
        texels = scene.make_gradient_texels(np.linspace(0, np.pi, 256))
    else:
        sky = {"type": "constant", "radiance": make_rgb(scene.sky_top)}
        return [*lights, sky] if scene.sky_top.any() else lights
    to_world = mi.ScalarTransform4f().rotate([0, 1, 0], 180)
    image = mi.Bitmap(texels.astype(np.float32))
    return [*lights, {"type": "envmap", "bitmap": image, "to_world": to_world}]


def make_sensor(scene: Scene, sampler: str) -> Node:
    camera = scene.camera
    view = [v.tolist() for v in (camera.origin, camera.origin + camera.focus * camera.forward)]
    lens = {"aperture_radius": camera.lens_radius, "focus_distance": camera.focus}
    size = {"width": scene.width, "height": scene.height}
    return {
        **({"type": "thinlens", **lens} if camera.lens_radius else {"type": "perspective"}),
        "to_world": mi.ScalarTransform4f().look_at(*view, camera.up.tolist()),
        "fov": camera.fov,
        "fov_axis": "y",
        "far_clip": camera.focus * 1e6,
        "film": {"type": "hdrfilm", "rfilter": {"type": "box"}, **size},
        "sampler": {"type": sampler, "sample_count": scene.samples},
    }


def find_camera_medium(scene: Scene) -> Material | None:
    for spheres in scene.world.spheres:
        distance = np.linalg.norm(spheres.centers[0] - scene.camera.origin)
        if spheres.material.kind == "medium" and distance < spheres.radius:
            return spheres.material
    return None


def make_scene_dict(scene: Scene, tuning: dict[str, str]) -> Node:
    media = {m.medium: create_medium(m.medium) for m in scene.get_materials() if m.medium}
    exterior = find_camera_medium(scene)
    nodes = create_shapes(scene.world, media, exterior) + make_distant_lights(scene)
    for group in scene.objects:
        shapes = index_nodes(create_shapes(group, media, exterior))
        shape_group = mi.load_dict({"type": "shapegroup", **shapes})
        nodes.append(shape_group)
        for matrix in group.transforms:
            to_world = mi.ScalarTransform4f(matrix.tolist())
            nodes.append({"type": "instance", "group": shape_group, "to_world": to_world})
    camera_medium = {"medium": media[exterior]} if exterior else {}
    limits = {"max_depth": scene.depth, "rr_depth": int(tuning["roulette"])}
    return {
        "type": "scene",
        "integrator": {"type": "volpath" if media else "path", **limits},
        "sensor": make_sensor(scene, tuning["sampler"]) | camera_medium,
        **index_nodes(nodes),
    }


def time_render(loaded: Any, seed: int) -> tuple[Any, float]:
    """Return (image, seconds). A JIT variant's time excludes tracing and compiling its kernels."""
    if mi.variant().startswith("scalar"):
        start = time.perf_counter()
        return mi.render(loaded, seed=seed), time.perf_counter() - start
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory):
        image = mi.render(loaded, seed=seed)
        dr.eval(image)
        dr.sync_thread()
    return image, sum(kernel["execution_time"] for kernel in dr.kernel_history()) / 1000


def render_job(job: Job) -> Result:
    tuning, on_gpu = DEFAULTS | job.tuning, job.device == "cuda"
    variant = "cuda_ad_rgb" if on_gpu else tuning["variant"]
    instances = sum(len(group.transforms) for group in job.scene.objects)
    if instances > MAX_JIT_INSTANCES and not variant.startswith("scalar"):
        raise UnsupportedSceneError(f"{variant} takes too long to compile {instances} instances")
    mi.set_variant(variant)
    if job.avx2:
        avx2.limit_embree()
        if mi.variant().startswith("llvm"):
            avx2.limit_drjit()
    mi.set_log_level(mi.LogLevel.Error)
    # Dr.Jit aborts the process when LLVM is older than 16.
    if variant.startswith("llvm") and dr.detail.llvm_version() < (16,):
        raise ImportError("LLVM 15 is too old; set DRJIT_LIBLLVM_PATH to a later one")
    dr.set_thread_count(job.threads)
    description = make_scene_dict(job.scene, tuning)
    start = time.perf_counter()
    loaded = mi.load_dict(description)
    dr.sync_thread()
    build_s = time.perf_counter() - start
    if on_gpu:
        time_render(loaded, job.seed)  # warm up
    image, render_s = time_render(loaded, job.seed)
    samples = loaded.sensors()[0].sampler().sample_count()  # rounded up to fit its strata
    columns: dict[str, float | str] = {"device": mi.variant()}
    if on_gpu:
        columns["gpu_s"] = render_s
    return Result(np.array(image, np.float32), mi.__version__, samples, build_s, render_s, columns)
