/* Shapes, shape groups and instances. */
#include "import/mitsuba/importer.h"

#include "import/mitsuba/serialized.h"
#include "import/models/obj_mesh.h"
#include "import/models/ply.h"
#include "scene/revolution.h"
#include "util/memory.h"

#include <stdlib.h>

typedef struct ShapeDesc {
    XmlNode *node;
    Transform to_world;
    ShapeMaterial material;
    bool flip_normals;
} ShapeDesc;

/* Each face is weighted by its angle at the vertex. */
static bool compute_vertex_normals(Mesh *mesh, Error *error)
{
    if (!(mesh->normals = calloc(mesh->point_count, sizeof *mesh->normals)))
        return error_set_out_of_memory(error);
    for (const Triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        const Vec3d normal =
            vec3d_normalize(mesh_compute_face_normal(mesh, (uint32_t)(t - mesh->triangles)));
        for (int i = 0; i < 3; i++) {
            const Vec3d corner = mesh->points[t->vertex[i]],
                        a = vec3d_normalize(
                            vec3d_sub(mesh->points[t->vertex[(i + 1) % 3]], corner)),
                        b = vec3d_normalize(
                            vec3d_sub(mesh->points[t->vertex[(i + 2) % 3]], corner));
            const double angle = acos(fmin(fmax(vec3d_dot(a, b), -1.0), 1.0));
            Vec3 *sum = &mesh->normals[t->vertex[i]];
            *sum = vec3_add(*sum, vec3d_to_float(vec3d_scale(normal, angle)));
        }
    }
    for (uint32_t i = 0; i < mesh->point_count; i++)
        mesh->normals[i] = vec3d_to_float(vec3d_normalize(vec3d_from_float(mesh->normals[i])));
    return true;
}

#define RELEASE(array) (free(array), (array) = nullptr)

/* Takes ownership of `mesh`. Without normals, it gets them if `is_smooth`. */
static bool add_mesh(MitsubaImporter *importer, const ShapeDesc *shape, Mesh mesh, bool is_smooth)
{
    ThreadPool *thread_pool = importer->context->thread_pool;
    if (!shape->material.is_textured)
        RELEASE(mesh.uvs);
    if (!shape->material.has_vertex_colors)
        RELEASE(mesh.colors);
    if (!shape->to_world.is_modified)
        mesh_update_bounds(&mesh, thread_pool);
    mesh_transform(&mesh, &shape->to_world, thread_pool);
    if (is_smooth && !mesh.normals && !compute_vertex_normals(&mesh, importer->error)) {
        mesh_free(&mesh);
        return false;
    }
    mesh_orient_faces(&mesh, shape->flip_normals);
    for (uint32_t i = 0; shape->flip_normals && mesh.normals && i < mesh.point_count; i++)
        mesh.normals[i] = vec3_scale(mesh.normals[i], -1.0f);
    const Transform identity = transform_identity();
    return scene_add_geometry(importer->scene, (Geometry){mesh, .material = shape->material.index},
                              &identity, importer->error);
}

static bool add_mesh_file(MitsubaImporter *importer, ShapeDesc *shape)
{
    XmlNode *node = shape->node;
    const bool is_obj = xml_has_type(node, "obj"), is_ply = xml_has_type(node, "ply");
    const bool is_smooth = !xml_get_boolean(importer, node, "face_normals", false),
               flip_v = xml_get_boolean(importer, node, "flip_tex_coords", is_obj);
    const uint32_t shape_index =
        is_obj || is_ply ? 0 : xml_get_integer(importer, node, "shape_index", 0, 0, UINT32_MAX);
    xml_ignore_properties(node, "collapse load_materials");
    char path[PATH_MAX];
    Mesh mesh;
    if (!xml_get_file(importer, node, path) ||
        !(is_obj   ? obj_mesh_read(path, &mesh, importer->error)
          : is_ply ? ply_read(path, importer->context, &mesh, importer->error)
                   : serialized_read(path, shape_index, &mesh, importer->error)))
        return false;
    if (mesh.triangle_count == 0) {
        xml_warn(importer, node, "%s has no faces, so it is ignored", path);
        mesh_free(&mesh);
        return true;
    }
    if (is_obj && mesh.warning && node->major_version == 0 && !xml_find_child(node, "bsdf", 0))
        xml_warn(importer, node, "the materials of OBJ files are ignored");
    if (!is_smooth)
        RELEASE(mesh.normals);
    for (uint32_t i = 0; flip_v && mesh.uvs && i < mesh.point_count; i++)
        mesh.uvs[i].v = 1.0f - mesh.uvs[i].v;
    return add_mesh(importer, shape, mesh, is_smooth);
}

/* Each quad gets the texture coordinates of the unit square. */
static bool add_quads(MitsubaImporter *importer, const ShapeDesc *shape, const SceneQuad *quads,
                      uint32_t count)
{
    Mesh mesh = {4 * count, 2 * count, array_allocate((size_t)4 * count, sizeof(Vec3d)),
                 .uvs = array_allocate((size_t)4 * count, sizeof(TexCoord)),
                 .triangles = array_allocate((size_t)2 * count, sizeof(Triangle))};
    if (!mesh.points || !mesh.uvs || !mesh.triangles) {
        mesh_free(&mesh);
        return error_set_out_of_memory(importer->error);
    }
    for (uint32_t i = 0; i < mesh.point_count; i++) {
        const SceneQuad *quad = &quads[i / 4];
        const TexCoord uv = mesh.uvs[i] = (TexCoord){(float)(i & 1), (float)(i >> 1 & 1)};
        mesh.points[i] = vec3d_add(
            quad->corner, vec3d_add(vec3d_scale(quad->u, uv.u), vec3d_scale(quad->v, uv.v)));
    }
    for (uint32_t i = 0; i < mesh.triangle_count; i++) {
        const uint32_t first = i / 2 * 4;
        mesh.triangles[i] =
            (Triangle){.vertex = {first, first + (i & 1 ? 3 : 1), first + (i & 1 ? 2 : 3)}};
    }
    return add_mesh(importer, shape, mesh, false);
}

static bool add_rectangle(MitsubaImporter *importer, ShapeDesc *shape)
{
    const Vec3d u = {2.0, 0.0, 0.0}, v = {0.0, 2.0, 0.0};
    const SceneQuad quad = {{-1.0, -1.0, 0.0}, u, v, .material = shape->material.index};
    if (shape->material.is_textured &&
        (shape->flip_normals || transform_is_mirrored(&shape->to_world)))
        return add_quads(importer, shape, &quad, 1); /* a quad's uvs determine its front */
    return scene_add_quad(
        importer->scene,
        shape->flip_normals ? (SceneQuad){quad.corner, v, u, .material = quad.material} : quad,
        &shape->to_world, importer->error);
}

static bool add_cube(MitsubaImporter *importer, ShapeDesc *shape)
{
    /* The corner and edges that match Mitsuba's texture coordinates. Their u x v points inward. */
    static const SceneQuad FACES[] = {
        {{1, -1, 1}, .u = {0, 2, 0}, .v = {0, 0, -2}},
        {{-1, -1, -1}, .u = {0, 2, 0}, .v = {0, 0, 2}},
        {{1, 1, 1}, .u = {-2, 0, 0}, .v = {0, 0, -2}},
        {{-1, -1, -1}, .u = {0, 0, 2}, .v = {2, 0, 0}},
        {{-1, -1, 1}, .u = {0, 2, 0}, .v = {2, 0, 0}},
        {{-1, 1, -1}, .u = {0, -2, 0}, .v = {2, 0, 0}},
    };
    shape->flip_normals = !shape->flip_normals;
    return add_quads(importer, shape, FACES, TR_COUNT_OF(FACES));
}

static bool add_disk(MitsubaImporter *importer, ShapeDesc *shape)
{
    Mesh mesh;
    return mesh_create_disk((SceneDisk){1.0, .mapping = DISK_UV_RADIUS_ANGLE}, &mesh,
                            importer->error) &&
           add_mesh(importer, shape, mesh, false);
}

/* Moves the transform to an implicit instance if the shape cannot represent it. */
static void instance_if_needed(Scene *scene, ShapeKind kind, ShapeDesc *shape)
{
    if (!scene_shape_needs_instance(scene, kind, shape->material.index, &shape->to_world))
        return;
    scene_begin_implicit_instance(scene, &shape->to_world, (Vec3d){});
    shape->to_world = transform_identity();
}

static bool add_sphere(MitsubaImporter *importer, ShapeDesc *shape)
{
    /* Maps tracer's texture coordinates to Mitsuba's, whose poles are on z. */
    const Transform poles = {-1.0, {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}, .is_modified = true};
    Transform local = shape->material.is_textured ? poles : transform_identity();
    transform_translate(&local, xml_get_vector(importer, shape->node, "center", (Vec3d){}));
    shape->to_world = transform_compose(&local, &shape->to_world);
    const SceneSphere sphere = {.radius = xml_get_number(importer, shape->node, "radius", 1.0),
                                .material = shape->material.index};
    instance_if_needed(importer->scene, SHAPE_SPHERE, shape);
    return scene_check_length(sphere.radius, "the radius", importer->error) &&
           scene_add_sphere(importer->scene, sphere, &shape->to_world, importer->error) &&
           scene_end_implicit_instance(importer->scene, importer->error);
}

static bool add_cylinder(MitsubaImporter *importer, ShapeDesc *shape)
{
    Scene *scene = importer->scene;
    const Vec3d start = xml_get_vector(importer, shape->node, "p0", (Vec3d){}),
                end = xml_get_vector(importer, shape->node, "p1", (Vec3d){0.0, 0.0, 1.0}),
                axis = vec3d_sub(end, start);
    const double radius = xml_get_number(importer, shape->node, "radius", 1.0);
    if (!scene_check_length(radius, "the radius", importer->error) ||
        !scene_check_length(vec3d_length(axis), "the cylinder's length", importer->error))
        return false;

    /* tracer's cylinders have no texture coordinates and are not sampled as lights. */
    const Material *material = &scene->materials[shape->material.index];
    if (!material->params_index && !material->emitting_sides && !shape->flip_normals) {
        instance_if_needed(scene, SHAPE_CYLINDER, shape);
        return scene_add_cylinder(
                   scene,
                   (SceneCylinder){start, end, (float)radius, .material = shape->material.index},
                   &shape->to_world, importer->error) &&
               scene_end_implicit_instance(scene, importer->error);
    }
    const ProfilePoint profile[] = {{radius, 0.0, 1.0, .v = 0.0f},
                                    {radius, vec3d_length(axis), 1.0, .v = 1.0f}};
    const Transform frame = mitsuba_make_frame(start, vec3d_normalize(axis));
    shape->to_world = transform_compose(&frame, &shape->to_world);
    Mesh mesh;
    return mesh_revolve_profile(profile, TR_COUNT_OF(profile), 360.0, &mesh, importer->error) &&
           add_mesh(importer, shape, mesh, true);
}

/* NOLINTBEGIN(misc-no-recursion): XML_MAX_DEPTH bounds it */
static void add_children(MitsubaImporter *importer, XmlNode *group)
{
    for (XmlNode *child = group->first_child; child && !importer->has_failed; child = child->next)
        if (xml_has_tag(child, "shape"))
            mitsuba_add_shape(importer, child);
}

/* A group becomes an object at its first instance. */
static bool add_instance(MitsubaImporter *importer, XmlNode *node)
{
    enum { EMPTY_GROUP = INT_MAX };
    Scene *scene = importer->scene;
    XmlNode *group = xml_find_child(node, "shape", 0);
    if (!group || !xml_has_type(group, "shapegroup"))
        return error_set(importer->error, "expected a reference to a shapegroup in the instance");
    if (scene->objects.is_open)
        return error_set(importer->error, "a shapegroup cannot contain an instance");
    if (!group->scene_index) {
        const uint64_t shape_count = scene->shape_count;
        if (!scene_begin_object(scene, importer->error))
            return false;
        add_children(importer, group);
        const bool is_empty = scene->shape_count == shape_count;
        if (importer->has_failed || !(scene_end_object(scene, importer->error) || is_empty))
            return false;
        group->scene_index = is_empty ? EMPTY_GROUP : (uint32_t)scene->objects.count;
    }
    const Transform to_world = xml_get_to_world(importer, node);
    return group->scene_index == EMPTY_GROUP ||
           scene_add_object_instance(scene, group->scene_index - 1, &to_world, nullptr,
                                     importer->error);
}

void mitsuba_add_shape(MitsubaImporter *importer, XmlNode *node)
{
    static const struct {
        const char *type;
        bool (*add)(MitsubaImporter *importer, ShapeDesc *shape);
    } SHAPES[] = {
        {"obj", add_mesh_file},       {"ply", add_mesh_file},     {"serialized", add_mesh_file},
        {"rectangle", add_rectangle}, {"cube", add_cube},         {"disk", add_disk},
        {"sphere", add_sphere},       {"cylinder", add_cylinder},
    };
    node->is_used = true;
    if (xml_has_type(node, "instance")) {
        xml_check(importer, node, add_instance(importer, node));
        return;
    }
    if (xml_has_type(node, "merge")) {
        add_children(importer, node);
        return;
    }
    for (size_t i = 0; i < TR_COUNT_OF(SHAPES); i++) {
        if (!xml_has_type(node, SHAPES[i].type))
            continue;
        ShapeDesc shape = {node, xml_get_to_world(importer, node),
                           .flip_normals = xml_get_boolean(importer, node, "flip_normals", false)};
        shape.material = mitsuba_add_material(importer, node,
                                              shape.flip_normals && xml_has_type(node, "sphere"));

        if (shape.material.is_invisible)
            xml_ignore_children(node);
        else if (!importer->has_failed)
            xml_check(importer, node, SHAPES[i].add(importer, &shape));
        return;
    }
    xml_warn_unsupported(importer, node, "it is ignored");
}
/* NOLINTEND(misc-no-recursion) */
