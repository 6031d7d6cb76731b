/* Represents the formats whose materials, nodes and cameras are all imported through assimp. */
#include "mesh_queries.h"

static const char z_up_triangle[] =
    "<COLLADA version='1.4.1'><asset><up_axis>Z_UP</up_axis></asset><library_cameras>"
    "<camera id='eye' name='eye'><optics><technique_common><perspective><xfov>90</xfov>"
    "<aspect_ratio>2</aspect_ratio></perspective></technique_common></optics></camera>"
    "</library_cameras><library_geometries><geometry id='shape'><mesh><source id='points'>"
    "<float_array id='numbers' count='9'>0 0 0 1 0 0 0 0 2</float_array><technique_common>"
    "<accessor source='#numbers' count='3' stride='3'><param name='X'/><param name='Y'/>"
    "<param name='Z'/></accessor></technique_common></source><vertices id='corners'>"
    "<input semantic='POSITION' source='#points'/></vertices><triangles count='1'>"
    "<input semantic='VERTEX' source='#corners' offset='0'/><p>0 1 2</p></triangles></mesh>"
    "</geometry></library_geometries><library_visual_scenes><visual_scene id='all'>"
    "<node id='thing'><instance_geometry url='#shape'/></node><node id='viewer'>"
    "<translate>0 -5 1</translate><rotate>1 0 0 90</rotate><instance_camera url='#eye'/></node>"
    "</visual_scene></library_visual_scenes><scene><instance_visual_scene url='#all'/></scene>"
    "</COLLADA>";

static void collada_z_up_file_converts_mesh_and_camera_to_y_up(void **)
{
    write_temp_text("standing.dae", z_up_triangle);
    FlatScene scene = load_text("model file standing.dae").scene;
    assert_vector(get_triangle_vertex(&scene, 0, 2), 0, 2, 0, 1e-5);
    assert_vector(to_file_position(&scene, scene.view.position), 0, 1, 5, 1e-5);
    assert_vector(scene.view.forward, 0, 0, -1, 1e-5);
    assert_near(scene.view.fov * RADIANS_PER_DEGREE, 2 * atan(0.5), 1e-5);
}

static void collada_truncated_file_is_rejected(void **)
{
    assert_contains(
        get_file_error(write_temp_bytes("short.dae", z_up_triangle, sizeof z_up_triangle - 20)),
        "short.dae: ");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collada_z_up_file_converts_mesh_and_camera_to_y_up),
        cmocka_unit_test(collada_truncated_file_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
