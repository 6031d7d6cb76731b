/* The syntax, diagnostics and limits of Mitsuba scenes. tests/mitsuba compares their images. */
#include "load_fixture.h"

#include "import/mitsuba/document.h"
#include "import/mitsuba/serialized.h"

#include <sys/stat.h>

#define SPHERE "<shape type='sphere'/>"
#define SENSOR(properties) "<sensor type='perspective'>" properties "</sensor>"
#define DIFFUSE(properties)                                                                        \
    "<shape type='sphere'><bsdf type='diffuse'>" properties "</bsdf></shape>"
#define TRANSFORM(steps)                                                                           \
    "<shape type='cube'><transform name='to_world'>" steps "</transform></shape>"
#define MESH(type, name) "<shape type='" type "'><string name='filename' value='" name "'/></shape>"

/* `body` begins on line 2. */
static const char *write_scene(const char *name, const char *body)
{
    return write_temp_text(name, format_text("<scene version='3.0.0'>\n%s\n</scene>", body));
}

static LoadResult load_xml(const char *body)
{
    return load_file(write_scene("scene.xml", body));
}

static const char *get_xml_error(const char *body)
{
    return get_file_error(write_scene("scene.xml", body));
}

static const char *copy_test_asset(const char *name, size_t *size)
{
    const char *bytes =
        read_file(get_source_path(format_text("tests/mitsuba/scenes/%s", name)), size);
    write_temp_bytes(name, bytes, *size);
    return bytes;
}

static void settings_come_from_sensor_and_integrator(void **)
{
    const Scene *scene =
        load_xml(
            "<integrator type='aov'><integrator type='custom'><integer name='maxDepth' value='7'/>"
            "<integer name='photons' value='9'/></integrator></integrator>" SENSOR(
                "<sampler type='halton'><integer name='sample_count' value='12'/></sampler>"
                "<film type='hdrfilm'><integer name='width' value='30'/></film>") SPHERE)
            .source;
    assert_true(scene->depth == 7 && scene->samples == 12 && scene->width == 30 &&
                scene->height == 576);
    assert_null(scene->warnings);
}

static void fov_axis_selects_measured_extent(void **)
{
    const struct {
        const char *axis;
        double extent; /* of a film that is 3 wide and 4 high */
    } cases[] = {{"x", 3}, {"y", 4}, {"diagonal", 5}, {"smaller", 3}, {"larger", 4}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const LoadResult result = load_xml(format_text(
            SENSOR("<float name='fov' value='90'/><string name='fov_axis' value='%s'/><film "
                   "type='hdrfilm'>"
                   "<integer name='width' value='30'/><integer name='height' value='40'/></film>")
                SPHERE,
            cases[i].axis));
        assert_near(tan(result.scene.view.fov * M_PI / 360), 4 / cases[i].extent, 1e-6);
    }
}

static void rotation_about_diagonal_permutes_axes(void **)
{
    TestRng rng = {5};
    for (int i = 0; i < 20; i++) {
        const Vec3d size = {rng_uniform(&rng, 1, 9), rng_uniform(&rng, 1, 9),
                            rng_uniform(&rng, 1, 9)};
        const FileInfo info =
            load_xml(format_text(TRANSFORM("<scale x='%f' y='%f' z='%f'/><rotate value='2' "
                                           "angle='120'/><translate y='1'/>"),
                                 size.x, size.y, size.z))
                .info;
        assert_bounds(&info, (Vec3d){-size.z, 1 - size.x, -size.y},
                      (Vec3d){size.z, 1 + size.x, size.y});
    }
}

static void sensor_determines_up_axis_and_target(void **)
{
    const Scene *scene = load_xml(SENSOR("<transform name='to_world'><lookat origin='3 4 0' "
                                         "target='0' up='0 0 1'/></transform>") SPHERE)
                             .source;
    assert_true(scene->is_z_up);
    assert_vector(scene->camera.at, 0, 0, 0, 1e-9);
    assert_false(load_xml(SENSOR("") SPHERE).source->is_z_up);
}

/* Mitsuba's falloff is linear in the angle, and tracer's is quadratic in its cosine. */
static void spot_keeps_cutoff_and_power(void **)
{
    const PointLight light =
        load_xml(SPHERE "<emitter type='spot'><float name='cutoff_angle' value='40'/></emitter>")
            .scene.point_lights[0];
    double expected = 0;
    for (int step = 0; step < 4000; step++) {
        const double degrees = (step + 0.5) / 100;
        expected += fmin((40 - degrees) / 10, 1) * sin(degrees * RADIANS_PER_DEGREE) *
                    RADIANS_PER_DEGREE / 100;
    }
    assert_near(light.cos_outer, cos(40 * RADIANS_PER_DEGREE), 1e-6);
    assert_near(1 - light.cos_inner + (light.cos_inner - light.cos_outer) / 3, expected, 1e-5);
}

/* The expected directions are Mitsuba 3's, whose zenith is +z. */
static void sun_direction_follows_time_and_location(void **)
{
    assert_vector(load_xml(SPHERE "<emitter type='sunsky'/>").scene.suns[0].direction, 0.0514,
                  0.6917, 0.7203, 0.002);
    const Sun sun =
        load_xml(
            SPHERE
            "<emitter type='sunsky'><float name='hour' value='9'/><integer name='month' value='3'/>"
            "<float name='latitude' value='-20'/><float name='longitude' value='10'/><float "
            "name='timezone' value='1'/></emitter>")
            .scene.suns[0];
    assert_vector(sun.direction, -0.1395, -0.7923, 0.5940, 0.002);
}

static void spectrum_notations_give_same_color(void **)
{
    const char *cases[][2] = {
        {"<spectrum name='reflectance' value='400:0.2, 550:0.9, 700:0.1'/>",
         "<spectrum name='reflectance' type='regular'><float name='wavelength_min' "
         "value='400'/><float name='wavelength_max' value='700'/><string name='values' value='0.2, "
         "0.9, 0.1'/></spectrum>"},
        {"<spectrum name='reflectance' value='400:0.2, 450:0.9, 700:0.1'/>",
         "<spectrum name='reflectance' type='irregular'><string name='wavelengths' value='400 450 "
         "700'/><string name='values' value='0.2, 0.9, 0.1'/></spectrum>"},
        {"<blackbody name='reflectance' temperature='1500K'/>",
         "<spectrum name='reflectance' type='blackbody'><float name='temperature' "
         "value='1500'/></spectrum>"},
        {"<srgb name='reflectance' value='#ff8000'/>",
         "<rgb name='reflectance' value='1 0.2158605 0'/>"},
        {"<texture name='reflectance' type='scale'><float name='scale' value='0.5'/><rgb "
         "name='value' value='1 0.4 0'/></texture>",
         "<rgb name='reflectance' value='0.5 0.2 0'/>"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const Vec3 a = load_xml(format_text(DIFFUSE("%s"), cases[i][0])).scene.materials[0].color,
                   b = load_xml(format_text(DIFFUSE("%s"), cases[i][1])).scene.materials[0].color;
        assert_true(a.x != a.y);
        assert_vector(a, b.x, b.y, b.z, 1e-6);
    }
}

static void version_0_6_medium_fills_shape_without_bsdf(void **)
{
    copy_test_asset("smoke.vol", &(size_t){});
    const LoadResult result = load_file(write_temp_text(
        "media.xml", "<scene version='0.6.0'><medium type='homogeneous' id='a'><rgb name='sigmaS' "
                     "value='1 2 3'/>"
                     "<spectrum name='sigmaA' value='4'/><float name='scale' value='2'/></medium>"
                     "<shape type='cube'><ref name='interior' id='a'/></shape>"
                     "<shape type='sphere'><medium name='interior' type='heterogeneous'><volume "
                     "name='density' type='gridvolume'>"
                     "<string name='filename' value='smoke.vol'/></volume></medium></shape>" SENSOR(
                         "<ref id='a'/>") "</scene>"));
    const FlatScene *scene = &result.scene;
    assert_null(result.source->warnings);
    assert_true(scene->medium_count == 2 && scene->exterior_medium == 0);
    assert_int_equal(scene->materials[scene->media[0].material].kind, MATERIAL_MEDIUM);
    assert_vector(scene->media[0].scattering, 2, 4, 6, 0);
    assert_vector(scene->media[0].absorption, 8, 8, 8, 0);

    /* The centres of the outermost of 18 x 12 x 10 voxels lie on the unit cube. */
    assert_vector(to_file_position(scene, scene->media[1].grid.corner), -0.5 / 17, -0.5 / 11,
                  -0.5 / 9, 1e-6);
    assert_near(scene->media[1].grid.inverse_axes[0].x, 17, 1e-5);
}

static const FlatScene *load_bsdf(const char *bsdf)
{
    return &load_xml(format_text("<shape type='sphere'>%s</shape>", bsdf)).source->flat;
}

static void approximated_bsdf_keeps_reflectance(void **)
{
    const float ior = load_bsdf("<bsdf type='thindielectric'><float name='int_ior' value='3'/>"
                                "<float name='ext_ior' value='1'/></bsdf>")
                          ->materials[0]
                          .ior;
    assert_near(pow((ior - 1) / (ior + 1), 2), 0.25 + 0.75 * 0.25 * 0.75 / (1 - 0.25 * 0.25), 1e-6);

    const FlatScene *scene =
        load_bsdf("<bsdf type='phong'><rgb name='diffuseReflectance' value='0.3'/>"
                  "<rgb name='specularReflectance' value='0.4 0.2 0'/></bsdf>");
    const float weight =
        scene->material_params[scene->materials[2].params_index - 1].extension.mix_weight;
    assert_vector(vec3_scale(scene->materials[0].color, 1 - weight), 0.3, 0.3, 0.3, 1e-6);
    assert_vector(vec3_scale(scene->materials[1].color, weight), 0.4, 0.2, 0, 1e-6);

    scene = load_bsdf("<bsdf type='principled'><float name='specular' value='0.5'/><float "
                      "name='metallic' value='0.3'/></bsdf>");
    assert_near(scene->materials[0].ior, 1.5, 1e-6);
    assert_near(scene->material_params[0].metallic, 0.3, 1e-6);

    scene = load_bsdf("<bsdf type='coating'><bsdf type='diffuse'><rgb name='reflectance' "
                      "value='0.7'/></bsdf></bsdf>");
    assert_int_equal(scene->material_params[0].extension.model, MODEL_PLASTIC);
    assert_near(scene->materials[0].color.x, 0.7, 1e-6);
}

static void mixture_absorbs_remainder_of_weights(void **)
{
    const FlatScene *scene =
        load_bsdf("<bsdf type='mixturebsdf'><string name='weights' value='0.2, 0.5'/>"
                  "<bsdf type='diffuse'/><bsdf type='difftrans'/></bsdf>");
    const MaterialExtension
        *outer = &scene->material_params[scene->materials[4].params_index - 1].extension,
        *inner = &scene->material_params[scene->materials[outer->mix_materials[0]].params_index - 1]
                      .extension;
    assert_near(outer->mix_weight, 0.5, 1e-6);
    assert_near((1 - outer->mix_weight) * inner->mix_weight, 0.2, 1e-6);
    assert_vector(scene->materials[inner->mix_materials[0]].color, 0, 0, 0, 0);
}

static void includes_share_defaults_ids_and_search_paths(void **)
{
    mkdir(make_temp_path("parts"), 0700);
    mkdir(make_temp_path("meshes"), 0700);
    write_temp_text("meshes/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    write_temp_text("parts/b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf -1 -2 -3");
    write_temp_text("parts/red.xml", "<bsdf version='3.0.0' type='diffuse' id='red'><rgb "
                                     "name='reflectance' value='1 0 0'/></bsdf>");
    write_scene(
        "parts/part.xml",
        "<default name='r' value='1'/><default name='r_2' value='$r.5'/>"
        "<shape type='sphere'><float name='radius' value='$r_20'/><ref id='red'/></shape>" MESH(
            "obj", "a.obj") MESH("obj", "b.obj"));
    const LoadResult result =
        load_xml("<default name='r' value='3'/><path value='meshes'/>"
                 "<include filename='parts/part.xml'/><include filename='parts/red.xml'/>");
    assert_near(result.scene.spheres[0].radius, 3.5, 0);
    assert_vector(result.scene.materials[0].color, 1, 0, 0, 0);
    assert_int_equal(result.info.triangle_count, 3);
    const char *sources[] = {"scene.xml\n", "parts/part.xml\n", "parts/red.xml\n", "meshes/a.obj\n",
                             "parts/b.obj\n"};
    for (size_t i = 0; i < TR_COUNT_OF(sources); i++)
        assert_contains(result.source->sources, sources[i]);
}

static void exported_scene_text_loads_same_scene(void **)
{
    const char *path =
        write_scene("exported.xml", SENSOR("") SPHERE TRANSFORM("<translate z='5'/>"));
    const LoadResult direct = load_file(path);
    Error error;
    const char *text =
        free_at_exit(scene_export_text(path, &(LoadOptions){}, direct.source->thread_pool, &error));
    const LoadResult included = load_text(text);
    assert_same_scene(&direct.scene, &included.scene);
    assert_contains(get_text_error("object a\ninclude exported.xml\nend"),
                    "cannot be included in an object");
}

static void unsupported_feature_warns_once_with_line(void **)
{
    const LoadResult result =
        load_xml("<shape type='bsplinecurve'><string name='filename' value='a'/></shape>\n<shape "
                 "type='bsplinecurve'/>\n"
                 "<shape type='sphere'>\n<bsdf type='measured'/>\n<integer name='subdiv' "
                 "value='2'/></shape>\n"
                 "<shape type='shapegroup' id='g'><shape type='bsplinecurve'/></shape><shape "
                 "type='instance'><ref id='g'/></shape><mode/>");
    const char *path = make_temp_path("scene.xml");
    assert_string_equal(
        result.source->warnings,
        format_text("%s:2: the shape \"bsplinecurve\" is unsupported, so it is ignored\n"
                    "%s:5: the bsdf \"measured\" is unsupported, so it is diffuse grey\n"
                    "%s:7: <mode> in <scene> is ignored\n"
                    "%s:6: the shape property subdiv is ignored\n",
                    path, path, path, path));
    assert_int_equal(result.info.sphere_count, 1);
}

static void invalid_scene_reports_file_and_line(void **)
{
    write_temp_text("bad.obj", "v 0 0 0\nv 1 0 0\nf 1 2 3");
    write_temp_text("bad.serialized", "text");
    write_scene("bad.xml", "\n<shape");
    const char *cases[][2] = {
        {"<shape type='sphere'></bsdf>", "scene.xml:2: invalid XML: mismatched tag"},
        {"<include filename='bad.xml'/>", "bad.xml:4: invalid XML"},
        {"<include filename='scene.xml'/>", "includes itself"},
        {"<include/>", "scene.xml:2: <include> needs the attribute filename"},
        {"<shape type='$kind'/>", "scene.xml:2: $kind is undefined"},
        {"<shape/>", "scene.xml:2: <shape> needs the attribute type"},
        {"<bsdf id='wood'/><shape type='cube'>\n<ref id='wod'/></shape>",
         "scene.xml:3: no element has the id \"wod\"; did you mean"},
        {"<bsdf id='a'/>\n<bsdf id='a'/>", "scene.xml:3: the id \"a\" is already defined"},
        {"<bsdf type='twosided' id='a'><ref id='a'/></bsdf>",
         "scene.xml:2: references form a cycle"},
        {"<shape type='cube'><bsdf type='twosided'/></shape>",
         "scene.xml:2: expected 1 or more nested bsdfs"},
        {"<shape type='instance'/>", "scene.xml:2: expected a reference to a shapegroup"},
        {"<shape type='sphere'><float name='radius' value='-1'/></shape>",
         "scene.xml:2: the radius"},
        {"<shape type='sphere'><string name='radius' value='1'/></shape>",
         "scene.xml:2: expected <float>"},
        {DIFFUSE("\n<rgb name='reflectance' value='1 nan 1'/>"),
         "scene.xml:3: expected a finite number for reflectance"},
        {DIFFUSE("<rgb name='reflectance' value='1 1'/>"), "scene.xml:2: expected 1 or 3 numbers"},
        {DIFFUSE("<srgb name='reflectance' value='#12'/>"), "scene.xml:2: expected #RRGGBB"},
        {DIFFUSE("<spectrum name='reflectance' value='500:1, 400:1'/>"),
         "scene.xml:2: expected increasing wavelengths"},
        {DIFFUSE("<texture name='reflectance' type='bitmap'/>"),
         "scene.xml:2: the texture \"bitmap\" needs a filename"},
        {TRANSFORM("<scale x='0'/>"), "scene.xml:2: expected an invertible transform"},
        {TRANSFORM("<matrix value='1 2 3'/>"), "scene.xml:2: expected 9 or 16 numbers"},
        {TRANSFORM("<lookat origin='1' target='1' up='0 1 0'/>"),
         "scene.xml:2: the target of <lookat>"},
        {SENSOR("<float name='fov' value='180'/>"), "scene.xml:2: fov is 180"},
        {SENSOR("<film><integer name='width' value='0'/></film>"), "scene.xml:2: expected"},
        {MESH("ply", "absent.ply"), "absent.ply: cannot open it"},
        {MESH("obj", "bad.obj"), "bad.obj:3: the face has the index \"3\""},
        {MESH("serialized", "bad.serialized"), "bad.serialized: expected a serialized mesh"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_contains(get_xml_error(cases[i][0]), cases[i][1]);
    assert_contains(get_file_error(write_temp_text("page.xml", "<html/>")),
                    "page.xml:1: expected a Mitsuba file");
}

/* Repeats `format` with the arguments i + 1, i and i. */
static const char *repeat_text(const char *format, int count)
{
    TextBuilder builder;
    text_builder_begin(&builder);
    for (int i = 0; i < count; i++)
        fprintf(builder.stream, format, i + 1, i, i);
    return text_builder_end(&builder);
}

static void excessive_nesting_or_expansion_is_rejected(void **)
{
    assert_contains(get_xml_error(repeat_text("<bsdf type='twosided'>", XML_MAX_DEPTH)),
                    "nested at most 32 deep");
    assert_contains(
        get_xml_error(format_text("<default name='a0' value='xx'/>%s",
                                  repeat_text("<default name='a%d' value='$a%d $a%d'/>", 40))),
        "defaults may expand to at most");
    assert_contains(get_xml_error(format_text(
                        "<bsdf id='b0'/>%s",
                        repeat_text("<bsdf id='b%d'><ref id='b%d'/><ref id='b%d'/></bsdf>", 14))),
                    "a bsdf may have at most 4096 elements");
    for (int i = 0; i < 20; i++)
        write_scene(format_text("level%d.xml", i),
                    format_text("<include filename='level%d.xml'/>", i + 1));
    assert_contains(get_file_error(make_temp_path("level0.xml")), "nested at most");
}

static void asset_root_restricts_every_kind_of_file(void **)
{
    const char *root = make_temp_path("root");
    mkdir(root, 0700);
    const char *names[] = {"roof.obj", "tent.ply",  "tents.serialized", "colors.png",
                           "sky.hdr",  "green.spd", "view.inc"};
    const char *bodies[] = {
        MESH("obj", "../roof.obj"),
        MESH("ply", "../tent.ply"),
        MESH("serialized", "../tents.serialized"),
        DIFFUSE("<texture name='reflectance' type='bitmap'><string name='filename' "
                "value='../colors.png'/></texture>"),
        "<emitter type='envmap'><string name='filename' value='../sky.hdr'/></emitter>",
        DIFFUSE("<spectrum name='reflectance' filename='../green.spd'/>"),
        "<path value='..'/><include filename='view.inc'/>"};
    for (size_t i = 0; i < TR_COUNT_OF(names); i++) {
        copy_test_asset(names[i], &(size_t){});
        const char *path = write_scene("root/scene.xml", format_text(SPHERE "%s", bodies[i]));
        assert_contains(load_file(path).source->sources, names[i]);
        Error error;
        assert_false(
            try_load(nullptr, path, (LoadOptions){.asset_root = root}, &(LoadResult){}, &error));
        assert_contains(error.message, "is outside");
    }
}

static void truncated_serialized_file_is_rejected(void **)
{
    size_t size = 0;
    const char *bytes = copy_test_asset("tents.serialized", &size);
    Mesh mesh;
    Error error;
    assert_false(serialized_read(make_temp_path("tents.serialized"), 2, &mesh, &error));
    assert_contains(error.message, "shape_index is 2; expected less than 2");
    for (size_t length = 0; length < size; length++) {
        assert_false(
            serialized_read(write_temp_bytes("short.serialized", bytes, length), 1, &mesh, &error));
        assert_contains(error.message, "short.serialized: ");
    }
}

static void mutated_scene_is_valid_or_rejected(void **)
{
    const char *text =
        "<scene version='0.6.0'><default name='n' value='2'/>"
        "<bsdf type='roughplastic' id='a'><srgb name='diffuseReflectance' value='#8040ff'/></bsdf>"
        "<shape type='cylinder'><point name='p1' x='1' y='$n'/><ref id='a'/></shape>"
        "<emitter type='spot'><blackbody name='intensity' temperature='3000K'/></emitter>" SENSOR(
            "<transform name='toWorld'><rotate y='1' angle='30'/><lookAt origin='1,2,3' "
            "target='0,0,0'/></transform>") "</scene>";
    assert_int_equal(load_file(write_temp_text("damaged.xml", text)).scene.point_light_count, 1);
    assert_mutations_handled("damaged.xml", text, strlen(text));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_come_from_sensor_and_integrator),
        cmocka_unit_test(fov_axis_selects_measured_extent),
        cmocka_unit_test(rotation_about_diagonal_permutes_axes),
        cmocka_unit_test(sensor_determines_up_axis_and_target),
        cmocka_unit_test(spot_keeps_cutoff_and_power),
        cmocka_unit_test(sun_direction_follows_time_and_location),
        cmocka_unit_test(spectrum_notations_give_same_color),
        cmocka_unit_test(version_0_6_medium_fills_shape_without_bsdf),
        cmocka_unit_test(approximated_bsdf_keeps_reflectance),
        cmocka_unit_test(mixture_absorbs_remainder_of_weights),
        cmocka_unit_test(includes_share_defaults_ids_and_search_paths),
        cmocka_unit_test(exported_scene_text_loads_same_scene),
        cmocka_unit_test(unsupported_feature_warns_once_with_line),
        cmocka_unit_test(invalid_scene_reports_file_and_line),
        cmocka_unit_test(excessive_nesting_or_expansion_is_rejected),
        cmocka_unit_test(asset_root_restricts_every_kind_of_file),
        cmocka_unit_test(truncated_serialized_file_is_rejected),
        cmocka_unit_test(mutated_scene_is_valid_or_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
