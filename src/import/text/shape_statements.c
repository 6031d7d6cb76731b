#include "import/text/shape_statements.h"

#include "scene/media.h"
#include "scene/revolution.h"

#include <limits.h>
#include <stdio.h>

static bool append_matrix(Parser *p, Transform *transform, const double matrix[12])
{
    Transform next;
    if (!transform_from_matrix(matrix, &next, p->error))
        return false;
    *transform = transform_compose(transform, &next);
    return true;
}

static bool parse_scale(Parser *p, void *target)
{
    double x = 0.0;
    if (!parse_number(p, &x))
        return false;
    double y = x, z = x;
    if (parser_has_number(p) && !(parse_number(p, &y) && parse_number(p, &z)))
        return false;
    if (y != x || z != x)
        return append_matrix(p, target, (double[12]){[0] = x, [5] = y, [10] = z});
    transform_scale(target, x);
    return isnormal(((const Transform *)target)->scale) ||
           error_set(p->error, "expected a combined scale that is non-zero and finite");
}

static bool parse_matrix(Parser *p, void *target)
{
    double m[16] = {[15] = 1.0};
    size_t count = 0;
    while (count < TR_COUNT_OF(m) && parser_has_number(p))
        if (!parse_number(p, &m[count++]))
            return false;
    if (count != 12 && count != 16)
        return error_set(p->error, "expected 12 or 16 numbers for matrix, found %zu", count);
    if (m[12] != 0.0 || m[13] != 0.0 || m[14] != 0.0 || m[15] != 1.0)
        return error_set(
            p->error,
            "expected 0 0 0 1 as the last row of matrix, which is row-major, found %g %g %g %g",
            m[12], m[13], m[14], m[15]);
    return append_matrix(p, target, m);
}

static bool parse_rotate(Parser *p, void *target)
{
    static const char *const axes[] = {"x", "y", "z"};
    const char *keyword = p->keyword;
    int axis = parse_keyword(p, KEYWORD_TABLE(axes), "an axis to rotate about");
    p->keyword = keyword;
    double degrees = 0.0;
    if (axis < 0 || !parse_number(p, &degrees))
        return false;
    transform_rotate(target, axis, degrees);
    return true;
}

static bool parse_translate(Parser *p, void *target)
{
    Vec3d offset = {};
    if (!parse_vector(p, &offset))
        return false;
    transform_translate(target, offset);
    return true;
}

bool parse_material_name(Parser *p, uint32_t *index)
{
    return parse_defined_name(p, &p->scene->material_names, "the name of a material", index);
}

size_t options_concat(StatementOption joined[MAX_SHAPE_OPTIONS], const StatementOption *first,
                      size_t first_count, const StatementOption *second, size_t second_count)
{
    assert(first_count + second_count <= MAX_SHAPE_OPTIONS);
    if (first_count > 0)
        memcpy(joined, first, first_count * sizeof(StatementOption));
    memcpy(joined + first_count, second, second_count * sizeof(StatementOption));
    return first_count + second_count;
}

bool parse_transform_options(Parser *p, const StatementOption *extra, size_t extra_count,
                             Transform *transform)
{
    *transform = transform_identity();
    Vec3d motion = {};
    const StatementOption transform_options[] = {
        {"scale", OPTION_REPEATABLE, parse_scale, transform},
        {"rotate", OPTION_REPEATABLE, parse_rotate, transform},
        {"translate", OPTION_REPEATABLE, parse_translate, transform},
        {"matrix", OPTION_REPEATABLE, parse_matrix, transform},
        {"move", OPTION_OPTIONAL, parse_vector, &motion},
    };
    StatementOption options[MAX_SHAPE_OPTIONS];
    if (!parse_options(p, options,
                       options_concat(options, extra, extra_count, transform_options,
                                      TR_COUNT_OF(transform_options))) ||
        !transform_resolve(transform, p->error))
        return false;
    Transform identity = transform_identity();
    if (vec3d_length(motion) > 0.0)
        scene_begin_implicit_instance(p->scene, &identity, motion);
    return true;
}

bool parse_shape(Parser *p, const StatementOption *extra, size_t extra_count,
                 ShapeAttributes *attributes)
{
    return parse_material_name(p, &attributes->material) &&
           parse_transform_options(p, extra, extra_count, &attributes->transform);
}

static bool add_volume(Parser *p, const ShapeAttributes *attributes, Vec3d center,
                       Vec3d half_extent, bool is_box)
{
    float density = p->scene->materials[attributes->material].density;
    return scene_add_volume(p->scene,
                            (SceneVolume){center, half_extent, is_box, attributes->transform,
                                          density, attributes->material},
                            p->error);
}

/* Moves the transform to an implicit instance if the shape cannot represent it. */
static void instance_if_needed(Parser *p, ShapeKind kind, ShapeAttributes *attributes)
{
    Scene *scene = p->scene;
    if (!scene_shape_needs_instance(scene, kind, attributes->material, &attributes->transform))
        return;
    if (scene->implicit_instance.is_open)
        scene->implicit_instance.transform = attributes->transform;
    else
        scene_begin_implicit_instance(scene, &attributes->transform, (Vec3d){});
    attributes->transform = transform_identity();
}

static bool parse_sphere_radius(Parser *p, void *target)
{
    if (parse_length(p, target))
        return true;
    if (*(const double *)target < 0.0) /* the Ray Tracing in One Weekend idiom */
        error_set(p->error,
                  "%s; for hollow glass, give the inner sphere a positive radius and a "
                  "dielectric of ior 1/1.5, written 0.6667",
                  p->error->message);
    return false;
}

bool parse_sphere(Parser *p)
{
    SceneSphere shape = {};
    const StatementOption options[] = {
        {"center", OPTION_REQUIRED, parse_vector, &shape.center},
        {"radius", OPTION_REQUIRED, parse_sphere_radius, &shape.radius},
    };
    ShapeAttributes attributes;
    if (!parse_shape(p, options, TR_COUNT_OF(options), &attributes))
        return false;
    if (scene_should_use_volume(p->scene, attributes.material))
        return add_volume(p, &attributes, shape.center,
                          (Vec3d){shape.radius, shape.radius, shape.radius}, false);
    instance_if_needed(p, SHAPE_SPHERE, &attributes);
    shape.material = attributes.material;
    return scene_add_sphere(p->scene, shape, &attributes.transform, p->error);
}

bool parse_quad(Parser *p)
{
    SceneQuad shape = {};
    const StatementOption options[] = {
        {"corner", OPTION_REQUIRED, parse_vector, &shape.corner},
        {"u", OPTION_REQUIRED, parse_vector, &shape.u},
        {"v", OPTION_REQUIRED, parse_vector, &shape.v},
    };
    ShapeAttributes attributes;
    if (!parse_shape(p, options, TR_COUNT_OF(options), &attributes))
        return false;
    instance_if_needed(p, SHAPE_QUAD, &attributes);
    shape.material = attributes.material;
    return scene_add_quad(p->scene, shape, &attributes.transform, p->error);
}

bool parse_box(Parser *p)
{
    Aabb3d shape = {};
    const StatementOption options[] = {
        {"min", OPTION_REQUIRED, parse_vector, &shape.min},
        {"max", OPTION_REQUIRED, parse_vector, &shape.max},
    };
    ShapeAttributes attributes;
    if (!parse_shape(p, options, TR_COUNT_OF(options), &attributes))
        return false;
    Vec3d half_extent = vec3d_scale(vec3d_sub(shape.max, shape.min), 0.5);
    if (!(half_extent.x > 0.0 && half_extent.y > 0.0 && half_extent.z > 0.0))
        return error_set(p->error, "expected the box's max to be above its min on every axis");
    if (scene_should_use_volume(p->scene, attributes.material))
        return add_volume(p, &attributes, vec3d_add(shape.min, half_extent), half_extent, true);
    instance_if_needed(p, SHAPE_QUAD, &attributes);
    return scene_add_box(p->scene, shape, attributes.material, &attributes.transform, p->error);
}

bool parse_cylinder(Parser *p)
{
    SceneCylinder shape = {};
    double radius = 0.0;
    const StatementOption options[] = {
        {"from", OPTION_REQUIRED, parse_vector, &shape.start},
        {"to", OPTION_REQUIRED, parse_vector, &shape.end},
        {"radius", OPTION_REQUIRED, parse_length, &radius},
    };
    ShapeAttributes attributes;
    if (!parse_shape(p, options, TR_COUNT_OF(options), &attributes) ||
        !scene_check_length(radius, "the radius", p->error))
        return false;
    if (p->scene->materials[attributes.material].emitting_sides > 0)
        scene_add_warning(p->scene,
                          "cylinders that emit are not sampled directly, so their light will "
                          "be noisy");
    instance_if_needed(p, SHAPE_CYLINDER, &attributes);
    shape.radius = (float)radius;
    shape.material = attributes.material;
    return scene_add_cylinder(p->scene, shape, &attributes.transform, p->error);
}

bool parse_disk(Parser *p)
{
    SceneDisk shape = {};
    Transform frame = transform_identity();
    Vec3d normal = {};
    const StatementOption options[] = {
        {"center", OPTION_REQUIRED, parse_vector, &frame.offset},
        {"normal", OPTION_REQUIRED, parse_vector, &normal},
        {"radius", OPTION_REQUIRED, parse_length, &shape.radius},
        {"inner", OPTION_OPTIONAL, parse_length, &shape.inner_radius},
    };
    ShapeAttributes attributes;
    if (!parse_shape(p, options, TR_COUNT_OF(options), &attributes) ||
        !scene_check_length(vec3d_length(normal), "the length of normal", p->error))
        return false;
    normal = vec3d_normalize(normal);
    const Vec3d up = {0, 1, 0};
    frame.basis[0] = vec3d_are_parallel(up, normal) ? (Vec3d){1, 0, 0}
                                                    : vec3d_normalize(vec3d_cross(up, normal));
    frame.basis[1] = vec3d_cross(normal, frame.basis[0]);
    frame.basis[2] = normal;
    frame.is_modified = true;
    frame = transform_compose(&frame, &attributes.transform);
    shape.material = attributes.material;
    return scene_add_disk(p->scene, shape, &frame, p->error);
}

bool parse_path(Parser *p, void *target)
{
    StringView token;
    if (!parse_token(p, "a path", &token))
        return false;
    const char *last_slash = strrchr(p->reader.path, '/');
    size_t directory_length =
        last_slash && *token.begin != '/' ? (size_t)(last_slash + 1 - p->reader.path) : 0;
    if (directory_length + string_view_length(token) >= PATH_MAX)
        return error_set(p->error, "expected a path shorter than %d bytes", PATH_MAX);
    char *end = mempcpy(target, p->reader.path, directory_length);
    for (const char *c = token.begin; c < token.end; c++) {
        *end++ = *c;
        c += c[0] == '"' && c + 1 < token.end && c[1] == '"';
    }
    *end = '\0';
    return scene_add_source(p->scene, target, p->error);
}
