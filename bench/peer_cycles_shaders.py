"""Convert materials and skies to Cycles node trees."""

from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]
import numpy as np

from scene import Material, Scene

Inputs = dict[str | int, Any]

# Blender's latitude-longitude images have their top toward +z and their middle toward +x.
SKY_AXES: Inputs = {"Rotation": (np.pi / 2, 0, np.pi / 2), "Scale": (-1, 1, -1)}
SPHERE_AXES: Inputs = {"Rotation": (np.pi / 2, 0, 0), "Scale": (1, 1, -1)}


def add_node(tree: Any, node_type: str, inputs: Inputs, **properties: object) -> Any:
    """Add a node; each input is a constant or another node's output."""
    node = tree.nodes.new(f"ShaderNode{node_type}")
    for name, setting in properties.items():
        setattr(node, name, setting)
    for key, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[key])
        else:
            node.inputs[key].default_value = value
    return node


def clear_node_tree(owner: Any) -> Any:
    owner.node_tree.nodes.clear()
    return owner.node_tree


def add_image_map(tree: Any, path: Path | None, linear: bool) -> Any:
    image = bpy.data.images.load(str(path))
    if linear:
        image.colorspace_settings.name = "Non-Color"
    return add_node(tree, "TexImage", {}, image=image).outputs[0]


def add_spherical_map(tree: Any, path: Path, direction: Any, axes: Inputs) -> Any:
    rotated = add_node(tree, "Mapping", {0: direction, **axes}, vector_type="VECTOR").outputs[0]
    image = bpy.data.images.load(str(path))
    return add_node(tree, "TexEnvironment", {0: rotated}, image=image).outputs[0]


def add_diffuse_color(tree: Any, material: Material) -> Any:
    if not (material.color_map or material.marble_size):
        return (*material.color, 1)
    geometry = add_node(tree, "NewGeometry", {}).outputs
    if material.color_map:
        return add_spherical_map(tree, material.color_map, geometry["Normal"], SPHERE_AXES)
    bands: Inputs = {0: geometry["Position"], "Scale": 0.2 / material.marble_size, "Distortion": 10}
    return add_node(tree, "TexWave", bands | {"Detail Scale": 5}, bands_direction="Z").outputs[0]


def add_principled(tree: Any, material: Material) -> Any:
    packed = add_image_map(tree, material.metal_rough_map, linear=True)
    channels = add_node(tree, "SeparateColor", {0: packed}).outputs
    normals = add_image_map(tree, material.normal_map, linear=True)
    inputs: Inputs = {
        "Base Color": add_image_map(tree, material.color_map, linear=False),
        "Roughness": channels[1],
        "Metallic": channels[2],
        "Normal": add_node(tree, "NormalMap", {"Color": normals}).outputs[0],
    }
    return add_node(tree, "BsdfPrincipled", inputs)


def add_surface(tree: Any, material: Material) -> Any:
    color: Inputs = {"Color": (*material.color, 1)}
    match material.kind:
        case "lambertian":
            return add_node(tree, "BsdfDiffuse", {"Color": add_diffuse_color(tree, material)})
        case "metal":
            rough = color | {"Roughness": material.roughness}
            return add_node(tree, "BsdfAnisotropic", rough, distribution="GGX")
        case "dielectric":
            smooth = color | {"IOR": material.ior, "Roughness": 0}
            return add_node(tree, "BsdfGlass", smooth, distribution="GGX")
        case "pbr":
            return add_principled(tree, material)
    if material.sides == 1:
        back = add_node(tree, "NewGeometry", {}).outputs["Backfacing"]
        color["Strength"] = add_node(tree, "Math", {0: 1, 1: back}, operation="SUBTRACT").outputs[0]
    return add_node(tree, "Emission", color)


def add_volume(tree: Any, medium: Material) -> Any:
    inputs: Inputs = {"Color": (*medium.color, 1), "Density": medium.density}
    return add_node(tree, "VolumePrincipled", inputs)


def create_material(material: Material) -> Any:
    created = bpy.data.materials.new("material")
    tree = clear_node_tree(created)
    outputs: Inputs = {}
    if material.kind != "medium":
        outputs["Surface"] = add_surface(tree, material).outputs[0]
    if material.medium:
        outputs["Volume"] = add_volume(tree, material.medium).outputs[0]
    if material.kind == "light":
        created.cycles.emission_sampling = "FRONT" if material.sides == 1 else "FRONT_BACK"
    add_node(tree, "OutputMaterial", outputs)
    return created


def set_sky(scene: Scene) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("sky")
    world.cycles.sampling_method = "AUTOMATIC" if scene.sky_image else "NONE"
    tree = clear_node_tree(world)
    direction = add_node(tree, "TexCoord", {}).outputs["Generated"]
    color = (*scene.sky_top, 1)
    if scene.sky_image:
        color = add_spherical_map(tree, scene.sky_image, direction, SKY_AXES)
    elif scene.has_gradient():
        top, bottom = scene.sky_top, scene.sky_bottom
        y = add_node(tree, "SeparateXYZ", {0: direction}).outputs["Y"]
        terms: Inputs = {0: y, 1: (top - bottom) / 2, 2: (top + bottom) / 2}
        color = add_node(tree, "VectorMath", terms, operation="MULTIPLY_ADD").outputs[0]
    background = add_node(tree, "Background", {"Color": color})
    add_node(tree, "OutputWorld", {"Surface": background.outputs[0]})
