#include "mesh_queries.h"
#include "square_gltf.h"

#include <locale.h>

static LoadResult load_square(const char *properties, const char *options)
{
    write_square_gltf(properties);
    return load_text(format_text(GREY "model file square.gltf %s", options));
}

static void gltf_strides_index_widths_and_escaped_uris_load(void **)
{
    for (int accessor = 3; accessor <= 5; accessor++) {
        FlatScene scene =
            load_square(
                format_text(ONE_NODE MESH("{'attributes':{'POSITION':0},'indices':%d}"), accessor),
                "")
                .scene;
        assert_int_equal(scene.triangle_count, 2);
        assert_vector(get_triangle_vertex(&scene, 1, 2), -1, 1, 0, 1e-6);
        assert_near(compute_total_area(&scene), 4, 1e-5);
        assert_null(scene.normals);
        assert_null(get_source(&scene)->warnings);
    }
}

static void gltf_nested_transforms_compose_from_root(void **)
{
    FileInfo info =
        load_square(
            NODES("0",
                  "{'children':[1],'translation':[10,0,0],'rotation':[0,0,0.70710678,0.70710678]},"
                  "{'mesh':0,'translation':[3,0,0],'scale':[2,1,1]}") MESH(SQUARE("")),
            "scale 2 translate 0 0 1")
            .info;
    assert_bounds(&info, (Vec3d){18, 2, 1}, (Vec3d){22, 10, 1});
}

static void gltf_mirrored_nonuniform_scale_preserves_winding_and_normals(void **)
{
    FlatScene scene =
        load_square(NODES("0", "{'mesh':0,'scale':[-2,1,1]}") MESH(SQUARE("")), "").scene;
    assert_vector(compute_area_vector(&scene, 0), 0, 0, 4, 1e-5);
    Vec3d normal = vec3d_normalize((Vec3d){0.6 / -2, 0, 0.8});
    assert_vector(scene.normals[scene.triangles[0].vertex[0]], normal.x, normal.y, normal.z, 1e-6);
}

/* A 1,000-triangle mesh at 100 nodes; the first is scaled non-uniformly and the second is
 * mirrored. */
static LoadResult load_repeated_mesh(const char *material_json, const char *scene_text)
{
    static float points[3000][3];
    for (int i = 0; i < 3000; i++)
        points[i][i % 3] = 1.0f;
    write_temp_bytes("repeated.bin", points, sizeof points);
    const char *roots = "0,1", *nodes = "{\"mesh\":0,\"scale\":[1,3,1]},{\"mesh\":0,\"matrix\":[-2,"
                                        "0,0,0,0,2,0,0,0,0,2,0,0,0,0,1]}";
    for (int i = 2; i < 100; i++) {
        roots = format_text("%s,%d", roots, i);
        nodes = format_text("%s,{\"mesh\":0,\"translation\":[%d,0,0]}", nodes, i);
    }
    write_temp_text(
        "repeated.gltf",
        format_text(
            "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[%s]}],\"nodes\":[%s],"
            "\"materials\":[{%s}],"
            "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"material\":0}]}],"
            "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3000,\"type\":"
            "\"VEC3\"}],"
            "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36000}],"
            "\"buffers\":[{\"uri\":\"repeated.bin\",\"byteLength\":36000}]}",
            roots, nodes, material_json));
    LoadResult result = load_text(scene_text);
    assert_int_equal(result.info.triangle_count, 100000);
    assert_bounds(&result.info, (Vec3d){-2, 0, 0}, (Vec3d){100, 3, 2});
    return result;
}

static void gltf_repeated_mesh_is_instanced_unless_stretched_or_emissive(void **)
{
    FlatScene scene = load_repeated_mesh("", "model file repeated.gltf").scene;
    assert_int_equal(scene.instance_count, 99);
    assert_int_equal(scene.triangle_count, 2000);
    assert_int_equal(load_repeated_mesh("\"emissiveFactor\":[1,1,1]", "model file repeated.gltf")
                         .scene.instance_count,
                     0);
    load_repeated_mesh("", "object repeated\nmodel file repeated.gltf\nend\ninstance repeated");
}

static void gltf_material_in_any_locale_preserves_all_parameters(void **)
{
    const char *properties = WITH_MATERIAL(
        "'pbrMetallicRoughness':{'baseColorFactor':[0.1,0.2,0.3,0.75],'metallicFactor':0.25,'"
        "roughnessFactor':0.5},"
        "'alphaMode':'MASK','alphaCutoff':0.125,'emissiveFactor':[1,0.5,0],'doubleSided':true,"
        "'extensions':{'KHR_materials_emissive_strength':{'emissiveStrength':8},'KHR_materials_ior'"
        ":{'ior':1.25},"
        "'KHR_materials_transmission':{'transmissionFactor':0.375},"
        "'KHR_materials_clearcoat':{'clearcoatFactor':0.625,'clearcoatRoughnessFactor':0.875},"
        "'KHR_materials_volume':{'thicknessFactor':1,'attenuationDistance':2,'attenuationColor':[1,"
        "0.5,0.25]}}");
    FlatScene scene = load_square(properties, "").scene;
    Material base = get_triangle_material(&scene, 0);
    MaterialParams params = get_triangle_params(&scene, 0);
    assert_true(base.kind == MATERIAL_PBR && base.is_solid && base.emitting_sides == 2 &&
                base.ior == 1.25f);
    assert_vector(base.color, 0.1, 0.2, 0.3, 1e-7);
    assert_true(params.metallic == 0.25f && params.roughness == 0.5f &&
                params.transmission == 0.375f);
    assert_true(params.coat == 0.625f && params.coat_roughness == 0.875f);
    assert_true(params.alpha == 0.75f && params.alpha_cutoff == 0.125f);
    assert_vector(params.emission, 8, 4, 0, 0);
    assert_vector(params.absorption, 0, log(2) / 2, log(4) / 2, 1e-6);

    use_decimal_comma_locale();
    FlatScene reloaded = load_square(properties, "").scene;
    setlocale(LC_NUMERIC, "C");
    assert_same_scene(&scene, &reloaded);
}

static void gltf_material_extensions_set_parameters_and_maps(void **)
{
    write_quadrant_texture("map.tga");
    const FlatScene scene =
        load_square(
            WITH_MATERIAL(
                "'extensions':{'KHR_materials_specular':{'specularFactor':0.5,'specularColorFactor'"
                ":[2,1,0],'specularColorTexture':{'index':0}},"
                "'KHR_materials_sheen':{'sheenColorFactor':[0,0.5,1]},"
                "'KHR_materials_anisotropy':{'anisotropyStrength':0.25,'anisotropyRotation':7."
                "853982},"
                "'KHR_materials_iridescence':{'iridescenceFactor':1,'iridescenceThicknessMaximum':"
                "700,'iridescenceThicknessTexture':{'index':0}},"
                "'KHR_materials_diffuse_transmission':{'diffuseTransmissionFactor':0.75},"
                "'KHR_materials_dispersion':{'dispersion':0.125},"
                "'KHR_materials_clearcoat':{'clearcoatFactor':1,'clearcoatNormalTexture':{'index':"
                "0,'scale':3}}}") "'textures':[{'source':0}],'images':[{'uri':'map.tga'}],",
            "")
            .scene;
    const MaterialParams params = get_triangle_params(&scene, 0);
    const MaterialExtension extension = params.extension;
    assert_true(extension.flags & EXTENSION_BSDF);
    assert_vector(extension.specular_color, 2, 1, 0, 0);
    assert_vector(extension.sheen_color, 0, 0.5, 1, 0);
    assert_near(extension.anisotropy_rotation, 90, 1e-3);
    assert_true(extension.specular == 0.5f && extension.sheen_roughness == 0 &&
                extension.anisotropy == 0.25f && extension.diffuse_transmission == 0.75f &&
                extension.dispersion == 0.125f && extension.coat_normal_strength == 3);
    assert_true(extension.iridescence == 1 && extension.iridescence_ior == 1.3f &&
                extension.iridescence_min_thickness == 100 &&
                extension.iridescence_thickness == 700);
    assert_true(scene.textures[params.textures[SLOT_SPECULAR_COLOR] - 1].is_srgb);
    assert_false(scene.textures[params.textures[SLOT_COAT_NORMAL] - 1].is_srgb);
    assert_int_equal(scene.textures[params.textures[SLOT_IRIDESCENCE_THICKNESS] - 1].channel, 1);

    const FlatScene unlit =
        load_square(WITH_MATERIAL("'extensions':{'KHR_materials_unlit':{}}"), "").scene;
    assert_int_equal(get_triangle_params(&unlit, 0).extension.flags, EXTENSION_UNLIT);
    const FlatScene neutral =
        load_square(
            WITH_MATERIAL("'extensions':{'KHR_materials_specular':{},'KHR_materials_sheen':{}}"),
            "")
            .scene;
    assert_int_equal(get_triangle_params(&neutral, 0).extension.flags, 0);
}

static void gltf_maps_sharing_image_preserve_channels_and_wrap_modes(void **)
{
    write_quadrant_texture("my map.tga");
    FlatScene scene =
        load_square(
            WITH_MATERIAL(
                "'pbrMetallicRoughness':{'baseColorTexture':{'index':0},'metallicRoughnessTexture':"
                "{'index':0}}") "'textures':[{'source':0,'sampler':0}],'images':[{'uri':'my%20map."
                                "tga'}],'samplers':[{'wrapS':33071,'wrapT':33648}],",
            "")
            .scene;
    MaterialParams params = get_triangle_params(&scene, 0);
    Texture color = scene.textures[params.textures[SLOT_COLOR] - 1],
            metal = scene.textures[params.textures[SLOT_METALLIC] - 1];
    assert_int_equal(scene.texel_count, 4);
    assert_true(color.is_srgb && color.wrap[0] == WRAP_CLAMP && color.wrap[1] == WRAP_MIRROR);
    assert_true(!metal.is_srgb && metal.channel == 2);
    assert_int_equal(scene.textures[params.textures[SLOT_ROUGHNESS] - 1].channel, 1);
}

static void gltf_vertex_colors_convert_to_srgb_unless_overridden(void **)
{
    const char *properties = ONE_NODE MESH("{'attributes':{'POSITION':0,'COLOR_0':7},'indices':3}");
    assert_int_equal(load_square(properties, "").scene.vertex_colors[0], 0xff00ff00U | 188);
    FlatScene scene = load_square(properties, "material grey").scene;
    assert_null(scene.vertex_colors);
    assert_vector(get_triangle_material(&scene, 0).color, 0.5, 0.5, 0.5, 0);
}

static void gltf_camera_is_overridden_by_scene_camera_in_any_order(void **)
{
    write_square_gltf(NODES("0", "{'mesh':0,'children':[1],'translation':[1,0,0]},{'camera':0,'"
                                 "translation':[0,0,5]}")
                          MESH(SQUARE("")) "'cameras':[{'type':'perspective','perspective':{'yfov':"
                                           "1,'aspectRatio':3}}],");
    FlatScene scene = load_text("model file square.gltf rotate y 90").scene;
    assert_vector(to_file_position(&scene, scene.view.position), 5, 0, -1, 1e-5);
    assert_vector(scene.view.forward, -1, 0, 0, 1e-6);
    assert_near(scene.view.fov * RADIANS_PER_DEGREE, 1, 1e-6);
    assert_near(
        load_text("camera from 0 0 1 at 0 0 0 fov 9\nmodel file square.gltf").scene.view.fov, 9, 0);
    assert_near(
        load_text("model file square.gltf\ncamera from 0 0 1 at 0 0 0 fov 9").scene.view.fov, 9, 0);
    assert_true(load_text("model file square.gltf camera none").scene.view.fov != scene.view.fov);
    assert_contains(get_text_error("model file square.gltf camera 1"), "no camera 1");
}

static void gltf_lights_inherit_node_transforms(void **)
{
    FlatScene scene =
        load_square(
            NODES("0,1,2", "{'mesh':0},{'translation':[0,0,3],'extensions':{'KHR_lights_punctual':{"
                           "'light':0}}},"
                           "{'rotation':[-0.70710678,0,0,0.70710678],'extensions':{'KHR_lights_"
                           "punctual':{'light':1}}}")
                MESH(SQUARE("")) "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','"
                                 "intensity':5,'color':[1,0.5,0],'spot':{'outerConeAngle':0.5}},"
                                 "{'type':'directional','intensity':3}]}},",
            "scale 2")
            .scene;
    assert_true(scene.point_light_count == 1 && scene.sun_count == 1);
    assert_vector(to_file_position(&scene, scene.point_lights[0].position), 0, 0, 6, 1e-5);
    assert_vector(scene.point_lights[0].intensity, 20, 10, 0, 0);
    assert_vector(scene.point_lights[0].axis, 0, 0, -1, 0);
    assert_near(scene.point_lights[0].cos_outer, cos(0.5), 1e-7);
    assert_vector(scene.suns[0].direction, 0, 1, 0, 1e-6);
    assert_vector(scene.suns[0].irradiance, 3, 3, 3, 0);
}

static void gltf_unsupported_features_produce_warnings(void **)
{
    static const char *const cases[][2] = {
        {WITH_MATERIAL("") "'extensionsUsed':['KHR_materials_variants'],",
         "KHR_materials_variants"},
        {WITH_MATERIAL("") "'animations':[{}],", "animations"},
        {WITH_MATERIAL("") "'skins':[{}],", "skins"},
        {ONE_NODE MESH(SQUARE(",'targets':[{'POSITION':0}]")), "morph targets"},
        {ONE_NODE MESH(SQUARE("") "," SQUARE(",'mode':1")), "lines and points"},
        {WITH_MATERIAL("'normalTexture':{'index':0,'texCoord':1}"), "TEXCOORD_1"},
        {WITH_MATERIAL("'extensions':{'KHR_materials_volume':{'thicknessTexture':{'index':0}}}"),
         "thickness maps"},
        {WITH_MATERIAL("'normalTexture':{'index':0}") "'textures':[{'source':0}],'images':[{'uri':'"
                                                      "lost.png'}],",
         "lost.png"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        FlatScene scene = load_square(cases[i][0], "").scene;
        assert_contains(get_warnings(&scene), cases[i][1]);
    }
}

static void gltf_invalid_files_are_rejected_with_cause(void **)
{
    static const char *const cases[][2] = {
        {WITH_MATERIAL("") "'extensionsRequired':['EXT_meshopt_compression'],",
         "EXT_meshopt_compression"},
        {ONE_NODE MESH("{'attributes':{'POSITION':0},'indices':6}"), "accessor 6"},
        {ONE_NODE MESH(SQUARE(",'material':2")), "material"},
        {ONE_NODE MESH(SQUARE(",'mode':0")), "expected triangles"},
        {ONE_NODE MESH("{'attributes':{'POSITION':99}}"), "99"},
        {ONE_NODE MESH("{'attributes':{'POSITION':2}}"), "accessor 2, for POSITION: its type"},
        {ONE_NODE MESH("{'attributes':{'POSITION':0},'indices':1}"), "for indices: its type"},
        {ONE_NODE MESH(SQUARE(",'mode':7")), "mode"},
        {NODES("0", "{'children':[1]},{'mesh':0,'children':[0]}") MESH(SQUARE("")), "own ancestor"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const char *message = get_file_error(write_square_gltf(cases[i][0]));
        assert_contains(message, "square.gltf");
        assert_contains(message, cases[i][1]);
    }
}

static void gltf_accessor_with_invalid_count_is_rejected(void **)
{
    const char *text = read_file(write_square_gltf(WITH_MATERIAL("")), nullptr);
    const char *count = strstr(text, "\"count\":4") + strlen("\"count\":");
    static const char *const cases[][2] = {{"5", "needs 188 bytes, but its buffer view has 176"},
                                           {"400000000", "its buffer view has 176"},
                                           {"3", "4 items, but POSITION has 3"}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const char *modified =
            format_text("%.*s%s%s", (int)(count - text), text, cases[i][0], count + 1);
        assert_contains(get_file_error(write_temp_text("claim.gltf", modified)), cases[i][1]);
    }
}

static void gltf_truncated_json_buffer_or_glb_is_rejected(void **)
{
    size_t size = 0;
    const char *path = write_square_gltf(WITH_MATERIAL("")), *text = read_file(path, &size);
    for (size_t length = 1; length < size; length += 7)
        assert_contains(get_file_error(write_temp_bytes("short.gltf", text, length)),
                        "short.gltf: line ");

    uint32_t glb[512] = {0x46546c67, 2, (uint32_t)size + 20, (uint32_t)size, 0x4e4f534a};
    memcpy(glb + 5, text, size);
    assert_int_equal(load_file(write_temp_bytes("whole.glb", glb, size + 20)).info.triangle_count,
                     2);
    for (size_t length = 4; length < size + 20; length += 7)
        assert_contains(get_file_error(write_temp_bytes("short.glb", glb, length)), "truncated");

    write_temp_bytes("a square.bin", glb, 200);
    assert_contains(get_file_error(path), "a square.bin: expected 228 bytes, found 200");
}

static void gltf_corrupted_file_loads_valid_scene_or_fails(void **)
{
    size_t size = 0;
    const char *text = read_file(write_square_gltf(WITH_MATERIAL("")), &size);
    assert_mutations_handled("damaged.gltf", text, size);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gltf_strides_index_widths_and_escaped_uris_load),
        cmocka_unit_test(gltf_nested_transforms_compose_from_root),
        cmocka_unit_test(gltf_mirrored_nonuniform_scale_preserves_winding_and_normals),
        cmocka_unit_test(gltf_repeated_mesh_is_instanced_unless_stretched_or_emissive),
        cmocka_unit_test(gltf_material_in_any_locale_preserves_all_parameters),
        cmocka_unit_test(gltf_material_extensions_set_parameters_and_maps),
        cmocka_unit_test(gltf_maps_sharing_image_preserve_channels_and_wrap_modes),
        cmocka_unit_test(gltf_vertex_colors_convert_to_srgb_unless_overridden),
        cmocka_unit_test(gltf_camera_is_overridden_by_scene_camera_in_any_order),
        cmocka_unit_test(gltf_lights_inherit_node_transforms),
        cmocka_unit_test(gltf_unsupported_features_produce_warnings),
        cmocka_unit_test(gltf_invalid_files_are_rejected_with_cause),
        cmocka_unit_test(gltf_accessor_with_invalid_count_is_rejected),
        cmocka_unit_test(gltf_truncated_json_buffer_or_glb_is_rejected),
        cmocka_unit_test(gltf_corrupted_file_loads_valid_scene_or_fails),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
