/* glTF cameras and lights. Both point along their node's -z axis. */
#include "import/models/gltf_file.h"

#define SUN_ANGULAR_RADIUS 0.00465f

ImportedCamera gltf_find_camera(const Importer *importer, int camera_index)
{
    ImportedCamera camera = {.forward = {0, 0, -1}, .up = {0, 1, 0}};
    const json_t *source = nullptr;
    size_t min_index = SIZE_MAX;
    for (size_t i = 0; i < importer->node_count; i++) {
        const json_t *index =
            json_object_get(gltf_get_node(importer, importer->nodes[i].node), "camera");
        size_t candidate = json_to_size(index, SIZE_MAX);
        if (candidate < min_index &&
            (camera_index == MODEL_CAMERA_FIRST || candidate == (size_t)camera_index)) {
            min_index = candidate;
            source = json_get_item(importer->gltf->root, "cameras", index);
            camera.node = &importer->nodes[i];
        }
    }
    camera.fov = json_get_number(json_object_get(source, "perspective"), "yfov", 0.0);
    camera.half_height =
        fabs(json_get_number(json_object_get(source, "orthographic"), "ymag", 0.0));
    return camera;
}

static bool add_light(Importer *importer, const json_t *source, const Transform *transform)
{
    const char *type = json_get_string(source, "type");
    Vec3d power = vec3d_scale(json_get_color(source, "color", 1.0),
                              json_get_number(source, "intensity", 1.0));
    Vec3d z_axis = vec3d_normalize(transform->basis[2]);
    if (vec3d_length(z_axis) == 0.0)
        z_axis.z = 1.0;
    if (strcmp(type, "directional") == 0)
        return scene_add_sun(
            importer->scene,
            (Sun){vec3d_to_float(z_axis), sanitize_radiance(power), SUN_ANGULAR_RADIUS},
            importer->error);
    if (strcmp(type, "point") != 0 && strcmp(type, "spot") != 0)
        return error_set(importer->error,
                         "expected a point, spot or directional light, found \"%s\"", type);
    if (json_object_get(source, "range"))
        IMPORT_WARN(importer, "light ranges are ignored");

    /* Scaling the model preserves its irradiance. */
    double scale = transform_length(&importer->options->transform, 1.0);
    PointLight light = {.intensity = sanitize_radiance(vec3d_scale(power, scale * scale)),
                        .axis = vec3d_to_float(vec3d_scale(z_axis, -1.0)),
                        .cos_inner = -2.0f,
                        .cos_outer = -2.0f};
    if (strcmp(type, "spot") == 0) {
        const json_t *cone = json_object_get(source, "spot");
        light.cos_outer = (float)cos(json_get_number(cone, "outerConeAngle", M_PI / 4));
        light.cos_inner =
            fmaxf((float)cos(json_get_number(cone, "innerConeAngle", 0.0)), light.cos_outer);
    }
    return scene_add_point_light(importer->scene, (ScenePointLight){transform->offset, light},
                                 importer->error);
}

bool gltf_add_lights(Importer *importer)
{
    const json_t *extension = json_get_extension(importer->gltf->root, "KHR_lights_punctual");
    for (size_t i = 0; i < importer->node_count; i++) {
        const json_t *reference = json_get_extension(
            gltf_get_node(importer, importer->nodes[i].node), "KHR_lights_punctual");
        if (reference && importer->scene->objects.is_open)
            IMPORT_WARN(importer, "lights inside an object are ignored");
        else if (reference &&
                 !add_light(importer,
                            json_get_item(extension, "lights", json_object_get(reference, "light")),
                            &importer->nodes[i].transform))
            return false;
    }
    return true;
}
