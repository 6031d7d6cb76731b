#include "render/fixture.h"
#include "square_gltf.h"

/* Each of the four pixels covers the center of one quadrant of the square. */
#define VIEW "size 2 2\nsamples 16\ndepth 1\nsky color 0 0 0\ncamera from 0 0 100 at 0 0 0 fov 1\n"
#define EMISSIVE_SQUARE(map)                                                                       \
    WITH_MATERIAL("'emissiveFactor':[1,1,1],'emissiveTexture':{'index':0" map "}")                 \
    "'textures':[{'source':0,'sampler':0}],'samplers':[{'magFilter':9728}],'images':[{'uri':'"     \
    "quarters.tga'}],"

static TestImage render_square(const char *properties, const char *options)
{
    write_quadrant_texture("quarters.tga");
    write_square_gltf(properties);
    return render_scene(VIEW "model file square.gltf %s", options);
}

static void assert_pixel(const TestImage *image, uint32_t x, uint32_t y, Vec3 color)
{
    assert_near(image_get_value(image, x, y, 0), color.x, 0.005);
    assert_near(image_get_value(image, x, y, 1), color.y, 0.005);
    assert_near(image_get_value(image, x, y, 2), color.z, 0.005);
}

static void gltf_texture_is_upright_and_srgb_decoded_once(void **)
{
    TestImage image = render_square(EMISSIVE_SQUARE(""), "");
    assert_pixel(&image, 0, 0, vec3_make(1, 0, 0));
    assert_pixel(&image, 1, 0, vec3_make(0, 1, 0));
    assert_pixel(&image, 1, 1, vec3_splat(0.503f));
}

/* (u, v) becomes (v, -u) and then (v + 0.5, -u), so the top left, (0.25, 0.25), reads (0.75, 0.75).
 */
static void gltf_texture_transform_rotates_then_offsets(void **)
{
    TestImage image = render_square(
        EMISSIVE_SQUARE(
            ",'extensions':{'KHR_texture_transform':{'rotation':1.5707963,'offset':[0.5,0]}}"),
        "");
    assert_pixel(&image, 0, 0, vec3_splat(0.503f));
    assert_pixel(&image, 1, 0, vec3_make(0, 1, 0));
    assert_pixel(&image, 0, 1, vec3_make(0, 0, 1));
}

static void gltf_mirrored_one_sided_emitter_preserves_front_face(void **)
{
    const char *mirrored = NODES("0", "{'mesh':0,'scale':[-1,1,1]}")
        MESH(SQUARE(",'material':0")) "'materials':[{'emissiveFactor':[1,1,1]}],";
    assert_mean(render_square(mirrored, ""), 1, 1e-5);
    assert_black(render_square(mirrored, "rotate y 180"));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gltf_texture_is_upright_and_srgb_decoded_once),
        cmocka_unit_test(gltf_texture_transform_rotates_then_offsets),
        cmocka_unit_test(gltf_mirrored_one_sided_emitter_preserves_front_face),
    };
    return run_in_all_modes(tests);
}
