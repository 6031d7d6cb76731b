/* BSDFs and area emitters as materials. */
#include "import/mitsuba/importer.h"

#include "import/spectrum.h"
#include "util/arrays.h"
#include "util/number.h"

#define AIR_IOR 1.000277
#define BK7_IOR 1.5046 /* Mitsuba's, which is at 1.1 micrometres */

typedef struct Bsdf {
    MaterialDesc desc;
    bool has_vertex_colors, is_textured;
} Bsdf;

static Bsdf read_bsdf(MitsubaImporter *importer, XmlNode *node);

static Bsdf make_bsdf(MaterialKind kind)
{
    return (Bsdf){.desc = material_desc_make(kind)};
}

static void set_value(Bsdf *bsdf, const char *name, TextureValue value)
{
    ParameterSet *set = &bsdf->desc.set;
    const Parameter *parameter = parameters_find(set, name);
    parameters_assign_vector(set, name, value.factor);
    if (parameter->map_name)
        set->maps[parameter->slot] = value.texture;
    bsdf->has_vertex_colors |= value.has_vertex_colors;
    bsdf->is_textured |= value.texture != 0;
}

static void set_color(Bsdf *bsdf, const char *name, Vec3d color)
{
    set_value(bsdf, name, (TextureValue){.factor = color});
}

static void set_number(Bsdf *bsdf, const char *name, double number)
{
    set_color(bsdf, name, vec3d_splat(number));
}

static TextureValue get_texture(MitsubaImporter *importer, XmlNode *node, const char *name,
                                TextureUsage usage, double fallback)
{
    return mitsuba_read_texture(importer, xml_find_property(node, name), usage, fallback);
}

static double get_scalar(MitsubaImporter *importer, XmlNode *node, const char *name,
                         double fallback)
{
    return mitsuba_get_color(importer, node, name, USAGE_SCALAR, fallback).x;
}

/* A property that tracer supports only at one value. */
static void expect_value(MitsubaImporter *importer, XmlNode *node, const char *name,
                         double expected)
{
    const Vec3d value = mitsuba_get_color(importer, node, name, USAGE_COLOR, expected);
    if (!vec3d_is_within(vec3d_sub(value, vec3d_splat(expected)), 1e-4))
        xml_warn(importer, xml_find_property(node, name), "%s of \"%s\" is replaced by %g", name,
                 node->type, expected);
}

/* A number, or the name of a material. */
static double get_ior(MitsubaImporter *importer, XmlNode *node, const char *name, double fallback)
{
    const XmlNode *property = xml_find_property(node, name);
    if (!property || !xml_has_tag(property, "string"))
        return xml_get_in_range(importer, node, name, fallback, 0.001, 1000.0);
    const StringView material = string_view_make(xml_get_string(importer, node, name, ""));
    double ior = BK7_IOR;
    if (!string_view_is_keyword(material, "bk7") && !spectrum_find_ior(material, &ior) &&
        !(number_parse(material, &ior) && ior >= 0.001 && ior <= 1000.0))
        xml_fail(importer, property,
                 "expected a number or a material such as \"water\" for %s, found \"%.*s\"",
                 property->name, STRING_VIEW_ARGS(material));
    return ior;
}

static void read_relative_ior(MitsubaImporter *importer, XmlNode *node, double interior, Bsdf *bsdf)
{
    interior = get_ior(importer, node, "int_ior", interior);
    set_number(bsdf, "ior", interior / get_ior(importer, node, "ext_ior", AIR_IOR));
}

static bool is_rough(const XmlNode *node)
{
    return strncmp(node->type, "rough", strlen("rough")) == 0 || xml_has_type(node, "pplastic") ||
           xml_has_type(node, "ward") || xml_has_type(node, "phong");
}

static void read_roughness(MitsubaImporter *importer, XmlNode *node, Bsdf *bsdf)
{
    static const char *const DISTRIBUTIONS[] = {
        [DISTRIBUTION_GGX] = "ggx", [DISTRIBUTION_BECKMANN] = "beckmann", "phong", "as"};
    if (!is_rough(node))
        return;
    const int distribution = xml_get_keyword(importer, node, "distribution",
                                             KEYWORD_TABLE(DISTRIBUTIONS), DISTRIBUTION_BECKMANN);
    if (distribution > DISTRIBUTION_BECKMANN)
        xml_warn(importer, node, "the distribution %s is approximated by beckmann",
                 DISTRIBUTIONS[distribution]);
    bsdf->desc.params.extension.distribution =
        min_u32((uint32_t)distribution, DISTRIBUTION_BECKMANN);
    xml_ignore_properties(node, "sample_visible");
    set_number(bsdf, "roughness_exponent", 1.0);
    if (bsdf->desc.set.kind == MATERIAL_DIELECTRIC)
        set_number(bsdf, "single_scattering", 1.0);
    const bool is_anisotropic =
        bsdf->desc.set.kind != MATERIAL_PLASTIC && xml_find_property(node, "alpha_u");
    set_value(bsdf, "roughness",
              get_texture(importer, node, is_anisotropic ? "alpha_u" : "alpha", USAGE_SCALAR, 0.1));
    if (is_anisotropic)
        set_value(bsdf, "roughness_v", get_texture(importer, node, "alpha_v", USAGE_SCALAR, 0.1));
    bsdf->is_textured |= is_anisotropic; /* the tangent follows u */
}

static Bsdf read_diffuse(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf bsdf = make_bsdf(MATERIAL_LAMBERTIAN);
    const char *name =
        xml_find_property(node, "diffuse_reflectance") ? "diffuse_reflectance" : "reflectance";
    set_value(&bsdf, "color", get_texture(importer, node, name, USAGE_COLOR, 0.5));
    if (node && is_rough(node)) {
        xml_warn(importer, node, "\"roughdiffuse\" is approximated by diffuse");
        xml_ignore_properties(node, "alpha use_fast_approx");
    }
    return bsdf;
}

static Bsdf read_diffuse_transmitter(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf bsdf = make_bsdf(MATERIAL_LAMBERTIAN);
    set_number(&bsdf, "color", 0.0);
    set_value(&bsdf, "transmittance",
              get_texture(importer, node, "transmittance", USAGE_COLOR, 0.5));
    return bsdf;
}

static Bsdf read_conductor(MitsubaImporter *importer, XmlNode *node)
{
    const char *name =
        xml_get_string(importer, node, "material", node->major_version ? "none" : "Cu");
    const char *source = strstr(name, "_palik");
    Vec3d eta = {}, k = vec3d_splat(1.0);
    if (strcmp(name, "none") != 0 &&
        !spectrum_find_conductor(source ? (StringView){name, source} : string_view_make(name), &eta,
                                 &k))
        xml_warn(importer, node, "the conductor \"%s\" is unknown, so it is a perfect mirror",
                 name);
    if (xml_find_property(node, "eta"))
        eta = mitsuba_get_color(importer, node, "eta", USAGE_COLOR, 0.0);
    if (xml_find_property(node, "k"))
        k = mitsuba_get_color(importer, node, "k", USAGE_COLOR, 1.0);
    const double inverse = 1.0 / get_ior(importer, node, "ext_eta", 1.0);
    const bool is_mirror = vec3d_length(eta) == 0.0;
    Bsdf bsdf = make_bsdf(is_mirror && !is_rough(node) ? MATERIAL_METAL : MATERIAL_CONDUCTOR);
    set_value(&bsdf, "color",
              get_texture(importer, node, "specular_reflectance", USAGE_COLOR, 1.0));
    if (bsdf.desc.set.kind == MATERIAL_METAL)
        return bsdf;
    set_color(&bsdf, "eta", vec3d_scale(eta, inverse));
    set_color(&bsdf, "k", vec3d_scale(k, inverse));
    read_roughness(importer, node, &bsdf);
    return bsdf;
}

static double reflectance_to_ior(double reflectance)
{
    const double root = sqrt(fmin(fmax(reflectance, 0.0), 0.99));
    return (1.0 + root) / (1.0 - root);
}

static Bsdf read_dielectric(MitsubaImporter *importer, XmlNode *node)
{
    const bool is_thin = xml_has_type(node, "thindielectric");
    Bsdf bsdf = make_bsdf(is_thin ? MATERIAL_PBR : MATERIAL_DIELECTRIC);
    read_relative_ior(importer, node, BK7_IOR, &bsdf);
    read_roughness(importer, node, &bsdf);
    set_value(&bsdf, "color",
              get_texture(importer, node, "specular_transmittance", USAGE_COLOR, 1.0));
    expect_value(importer, node, "specular_reflectance", 1.0);
    if (is_thin) { /* a sheet has two faces, which reflect 2 R / (1 + R) together */
        const double reflectance =
            pow((bsdf.desc.base.ior - 1.0) / (bsdf.desc.base.ior + 1.0), 2.0);
        xml_warn(importer, node,
                 "\"thindielectric\" is approximated by one face of equal reflectance at normal "
                 "incidence");
        set_number(&bsdf, "ior", reflectance_to_ior(2.0 * reflectance / (1.0 + reflectance)));
        set_number(&bsdf, "roughness", 0.0);
        set_number(&bsdf, "transmission", 1.0);
        set_number(&bsdf, "thin", 1.0);
    }
    return bsdf;
}

static Bsdf read_plastic(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf bsdf = make_bsdf(MATERIAL_PLASTIC);
    if (xml_has_type(node, "pplastic"))
        xml_warn(importer, node, "\"pplastic\" is approximated by roughplastic");
    read_relative_ior(importer, node, 1.49, &bsdf);
    read_roughness(importer, node, &bsdf);
    set_number(&bsdf, "nonlinear", xml_get_boolean(importer, node, "nonlinear", false));
    set_value(&bsdf, "color", get_texture(importer, node, "diffuse_reflectance", USAGE_COLOR, 0.5));
    set_value(&bsdf, "specular_color",
              get_texture(importer, node, "specular_reflectance", USAGE_COLOR, 1.0));
    return bsdf;
}

/* Adds both parts to the scene. `weight` is that of the second. */
static Bsdf mix_bsdfs(MitsubaImporter *importer, const XmlNode *node, Bsdf parts[2],
                      TextureValue weight)
{
    Bsdf bsdf = make_bsdf(MATERIAL_MIX);
    set_value(&bsdf, "weight", weight);
    for (int i = 0; i < 2 && !importer->has_failed; i++) {
        MaterialDesc *desc = &parts[i].desc;
        if (desc->params.alpha < 1.0f || desc->set.maps[SLOT_ALPHA])
            xml_warn(importer, node, "a mask or null inside \"%s\" is opaque", node->type);
        xml_check(importer, node, scene_add_material_desc(importer->scene, desc, importer->error));
        bsdf.desc.params.extension.mix_materials[i] = desc->index;
        bsdf.is_textured |= parts[i].is_textured;
        bsdf.has_vertex_colors |= parts[i].has_vertex_colors;
    }
    return bsdf;
}

/* Mitsuba 0.6's phong and ward. */
static Bsdf read_glossy(MitsubaImporter *importer, XmlNode *node)
{
    xml_warn(importer, node, "the highlight of \"%s\" is approximated by a Beckmann lobe",
             node->type);
    xml_ignore_properties(node, "variant");
    TextureValue diffuse = get_texture(importer, node, "diffuse_reflectance", USAGE_COLOR, 0.5),
                 specular = get_texture(importer, node, "specular_reflectance", USAGE_COLOR, 0.2);
    const double weight = fmin(
        fmax(vec3_max_component(vec3d_to_float(texture_value_get_mean(specular))), 1e-6), 0.999);
    diffuse.factor = vec3d_scale(diffuse.factor, 1.0 / (1.0 - weight));
    Bsdf parts[] = {make_bsdf(MATERIAL_LAMBERTIAN), make_bsdf(MATERIAL_CONDUCTOR)};
    set_value(&parts[0], "color", diffuse);
    set_color(&parts[1], "color", vec3d_scale(texture_value_get_mean(specular), 1.0 / weight));
    set_number(&parts[1], "k", 1.0); /* with an eta of 0, it reflects everything */
    read_roughness(importer, node, &parts[1]);
    if (xml_has_type(node, "phong")) /* the exponent is 4 times as large about the half vector */
        set_number(&parts[1], "roughness",
                   sqrt(2.0 / (4.0 * get_scalar(importer, node, "exponent", 30.0) + 2.0)));
    return mix_bsdfs(importer, node, parts, (TextureValue){.factor = vec3d_splat(weight)});
}

static Bsdf read_principled(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf bsdf = make_bsdf(MATERIAL_PBR);
    xml_warn(importer, node, "\"%s\" is approximated by glTF's material", node->type);
    set_value(&bsdf, "color", get_texture(importer, node, "base_color", USAGE_COLOR, 0.5));
    set_value(&bsdf, "roughness", get_texture(importer, node, "roughness", USAGE_SCALAR, 0.5));
    set_value(&bsdf, "metallic", get_texture(importer, node, "metallic", USAGE_SCALAR, 0.0));
    set_value(&bsdf, "transmission", get_texture(importer, node, "spec_trans", USAGE_SCALAR, 0.0));
    set_number(&bsdf, "thin", xml_has_type(node, "principledthin"));
    set_number(&bsdf, "ior",
               get_scalar(importer, node, "eta",
                          reflectance_to_ior(0.08 * get_scalar(importer, node, "specular", 0.5))));
    TextureValue coat = get_texture(importer, node, "clearcoat", USAGE_SCALAR, 0.0);
    coat.factor = vec3d_scale(coat.factor, 0.25);
    set_value(&bsdf, "coat", coat);
    set_number(&bsdf, "coat_roughness",
               sqrt(0.1 - 0.099 * get_scalar(importer, node, "clearcoat_gloss", 0.0)));
    const double anisotropic = get_scalar(importer, node, "anisotropic", 0.0);
    if (anisotropic > 0.0) { /* Disney's alphas are alpha / aspect and alpha * aspect */
        const double aspect = sqrt(1.0 - 0.9 * fmin(anisotropic, 1.0)),
                     alpha = pow(bsdf.desc.params.roughness, 2.0);
        set_number(&bsdf, "anisotropy",
                   sqrt((alpha / aspect - alpha * aspect) / (1.0 - alpha * aspect)));
        bsdf.desc.params.roughness *= (float)sqrt(aspect);
        bsdf.is_textured = true;
    }
    const double transmission = 0.5 * get_scalar(importer, node, "diff_trans", 0.0);
    set_number(&bsdf, "diffuse_transmission", transmission);
    if (transmission > 0.0)
        set_value(&bsdf, "diffuse_transmission_color",
                  get_texture(importer, node, "base_color", USAGE_COLOR, 0.5));
    expect_value(importer, node, "sheen", 0.0);
    expect_value(importer, node, "spec_tint", 0.0);
    expect_value(importer, node, "flatness", 0.0);

    xml_ignore_properties(node, "sheen_tint main_specular_sampling_rate clearcoat_sampling_rate "
                                "diffuse_reflectance_sampling_rate");
    return bsdf;
}

static Bsdf read_null(MitsubaImporter *importer, XmlNode *)
{
    Bsdf bsdf = read_diffuse(importer, nullptr);
    set_number(&bsdf, "alpha", 0.0);
    return bsdf;
}

/* NOLINTBEGIN(misc-no-recursion): XML_MAX_DEPTH bounds it */
static Bsdf read_nested(MitsubaImporter *importer, XmlNode *node, size_t index)
{
    XmlNode *nested = xml_find_child(node, "bsdf", index);
    if (!nested)
        xml_fail(importer, node, "expected %zu or more nested bsdfs in \"%s\"", index + 1,
                 node->type);
    return read_bsdf(importer, nested);
}

/* Every material has two sides. A second bsdf, for the back, gets the warning of unused elements.
 */
static Bsdf read_two_sided(MitsubaImporter *importer, XmlNode *node)
{
    return read_nested(importer, node, 0);
}

static Bsdf read_mask(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf bsdf = read_nested(importer, node, 0);
    TextureValue opacity = get_texture(importer, node, "opacity", USAGE_SCALAR, 0.5);
    opacity.factor.x *= bsdf.desc.params.alpha;
    opacity.texture = opacity.texture ? opacity.texture : bsdf.desc.set.maps[SLOT_ALPHA];
    set_value(&bsdf, "alpha", opacity);
    return bsdf;
}

static void set_surface_map(MitsubaImporter *importer, XmlNode *node, Bsdf *bsdf, const char *name,
                            TextureValue map)
{
    if (bsdf->desc.set.kind == MATERIAL_MIX)
        xml_warn(importer, node, "\"%s\" around a blend is ignored; put it inside", node->type);
    else if (map.texture)
        set_value(bsdf, name, map);
    xml_ignore_properties(node, "flip_invalid_normals use_shadowing_function");
}

static Bsdf read_normal_map(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf bsdf = read_nested(importer, node, 0);
    TextureValue map =
        mitsuba_read_texture(importer, xml_find_child(node, "texture", 0), USAGE_NORMAL, 0.0);
    map.factor = vec3d_splat(1.0);
    set_surface_map(importer, node, &bsdf, "normal_strength", map);
    return bsdf;
}

static Bsdf read_bump_map(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf bsdf = read_nested(importer, node, 0);
    TextureValue map =
        mitsuba_read_texture(importer, xml_find_child(node, "texture", 0), USAGE_SCALAR, 0.0);
    map.factor.x *= xml_get_number(importer, node, "scale", 1.0);
    set_surface_map(importer, node, &bsdf, "bump_height", map);
    return bsdf;
}

static Bsdf read_blend(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf parts[2];
    for (size_t i = 0; i < 2; i++)
        parts[i] = read_nested(importer, node, i);
    XmlNode *weight = xml_find_property(node, "weight");
    return mix_bsdfs(importer, node, parts,
                     mitsuba_read_texture(importer,
                                          weight ? weight : xml_find_child(node, "texture", 0),
                                          USAGE_SCALAR, 0.5));
}

/* Mitsuba 0.6's. What the weights leave of 1 is absorbed. */
static Bsdf read_mixture(MitsubaImporter *importer, XmlNode *node)
{
    double weights[15], sum = 0.0;
    const size_t count =
        xml_parse_numbers(importer, node, xml_get_string(importer, node, "weights", ""), weights,
                          TR_COUNT_OF(weights));
    for (size_t i = 0; i < count; i++)
        sum += weights[i] = fmax(weights[i], 0.0);
    sum = fmax(1.0 - sum, 0.0);
    Bsdf parts[2] = {make_bsdf(MATERIAL_LAMBERTIAN)};
    set_number(&parts[0], "color", 0.0);
    for (size_t i = 0; i < count; i++) {
        parts[1] = read_nested(importer, node, i);
        sum += weights[i];
        parts[0] = sum == weights[i]
                       ? parts[1]
                       : mix_bsdfs(importer, node, parts,
                                   (TextureValue){.factor = vec3d_splat(weights[i] / sum)});
    }
    return parts[0];
}

/* Mitsuba 0.6's clear layer. */
static Bsdf read_coating(MitsubaImporter *importer, XmlNode *node)
{
    Bsdf bsdf = read_nested(importer, node, 0), plastic = make_bsdf(MATERIAL_PLASTIC);
    const MaterialDesc *desc = &bsdf.desc;
    read_relative_ior(importer, node, BK7_IOR, &plastic);
    read_roughness(importer, node, &plastic);
    if (desc->set.kind == MATERIAL_LAMBERTIAN && desc->params.alpha == 1.0f) {
        xml_warn(importer, node, "\"%s\" over diffuse is approximated by plastic", node->type);
        set_value(&plastic, "color",
                  (TextureValue){vec3d_from_float(desc->base.color),
                                 .texture = desc->set.maps[SLOT_COLOR],
                                 .has_vertex_colors = bsdf.has_vertex_colors});
        return plastic;
    }
    if (desc->set.kind != MATERIAL_CONDUCTOR && desc->set.kind != MATERIAL_PBR) {
        xml_warn(importer, node, "\"%s\" is ignored except over diffuse and conductors",
                 node->type);
        return bsdf;
    }
    xml_warn(importer, node, "\"%s\" is approximated by a coat of IOR 1.5", node->type);
    set_number(&bsdf, "coat", 1.0);
    set_number(&bsdf, "coat_roughness", sqrtf(plastic.desc.params.roughness));
    return bsdf;
}

static Bsdf read_bsdf(MitsubaImporter *importer, XmlNode *node)
{
    static const struct {
        const char *type;
        Bsdf (*read)(MitsubaImporter *importer, XmlNode *node);
    } READERS[] = {
        {"diffuse", read_diffuse},
        {"difftrans", read_diffuse_transmitter},
        {"roughdiffuse", read_diffuse},
        {"conductor", read_conductor},
        {"roughconductor", read_conductor},
        {"dielectric", read_dielectric},
        {"roughdielectric", read_dielectric},
        {"thindielectric", read_dielectric},
        {"plastic", read_plastic},
        {"roughplastic", read_plastic},
        {"pplastic", read_plastic},
        {"phong", read_glossy},
        {"ward", read_glossy},
        {"principled", read_principled},
        {"principledthin", read_principled},
        {"null", read_null},
        {"twosided", read_two_sided},
        {"mask", read_mask},
        {"normalmap", read_normal_map},
        {"bumpmap", read_bump_map},
        {"bump", read_bump_map},
        {"blendbsdf", read_blend},
        {"mixturebsdf", read_mixture},
        {"coating", read_coating},
        {"roughcoating", read_coating},
    };
    for (size_t i = 0; node && i < TR_COUNT_OF(READERS); i++)
        if (xml_has_type(node, READERS[i].type))
            return READERS[i].read(importer, node);
    if (node)
        xml_warn_unsupported(importer, node, "it is diffuse grey");
    return read_diffuse(importer, nullptr);
}
/* NOLINTEND(misc-no-recursion) */

static void add_emission(MitsubaImporter *importer, XmlNode *emitter, bool has_bsdf, Bsdf *bsdf)
{
    if (!xml_has_type(emitter, "area")) {
        xml_warn_unsupported(importer, emitter, "its shape does not emit");
        return;
    }
    const MaterialDesc *desc = &bsdf->desc;
    const bool is_black =
        desc->set.kind == MATERIAL_LAMBERTIAN && desc->params.alpha == 1.0f &&
        vec3_sum(vec3_add(desc->base.color, desc->params.extension.transmittance)) == 0.0f;
    if (!has_bsdf || is_black)
        *bsdf = make_bsdf(MATERIAL_LIGHT);
    set_value(bsdf, !has_bsdf || is_black ? "color" : "emission",
              get_texture(importer, emitter, "radiance", USAGE_RADIANCE, 1.0));
    set_number(bsdf, "sides", xml_get_boolean(importer, emitter, "twosided", false) ? 2.0 : 1.0);
    xml_ignore_properties(emitter, "sampling_weight sample_texture");
}

ShapeMaterial mitsuba_add_material(MitsubaImporter *importer, XmlNode *shape, bool is_inside_out)
{
    XmlNode *node = xml_find_child(shape, "bsdf", 0),
            *emitter = xml_find_child(shape, "emitter", 0);
    XmlNode *interior = xml_find_property(shape, "interior");
    const bool has_medium = xml_find_property(shape, "exterior") || interior,
               is_shared = node && !emitter && !interior && !is_inside_out;

    /* In Mitsuba 0.6, a boundary between media is invisible by default. */
    const bool is_null =
        !emitter && (node ? xml_has_type(node, "null") : has_medium && shape->major_version == 0);
    if (is_null && !has_medium)
        return (ShapeMaterial){.is_invisible = true};
    if (is_shared && node->scene_index)
        return importer->materials[node->scene_index - 1];
    Bsdf bsdf = is_null ? make_bsdf(MATERIAL_MEDIUM) : read_bsdf(importer, node);
    const MaterialDesc *desc = &bsdf.desc;
    const bool is_solid = desc->set.kind == MATERIAL_DIELECTRIC ||
                          (desc->params.transmission > 0.0f && !desc->is_thin);
    if (is_null || (interior && is_solid))
        mitsuba_assign_medium(importer, interior, &bsdf.desc);
    else if (interior)
        xml_warn(importer, interior,
                 "an interior medium is ignored unless its bsdf is null or refracts");
    if (emitter)
        add_emission(importer, emitter, node != nullptr, &bsdf);
    if (is_inside_out && !is_null) {
        set_number(&bsdf, "sides", 2.0);
        if (bsdf.desc.set.kind == MATERIAL_DIELECTRIC)
            set_number(&bsdf, "ior", 1.0 / bsdf.desc.base.ior);
    }
    ShapeMaterial material = {(uint32_t)importer->scene->material_count,
                              .is_textured = bsdf.is_textured,
                              .has_vertex_colors = bsdf.has_vertex_colors};
    if (!importer->has_failed &&
        xml_check(importer, node ? node : shape,
                  scene_add_material_desc(importer->scene, &bsdf.desc, importer->error) &&
                      (ARRAY_APPEND(importer->materials, importer->material_count,
                                    importer->material_capacity, material) ||
                       error_set_out_of_memory(importer->error))) &&
        is_shared)
        node->scene_index = (uint32_t)importer->material_count;
    return material;
}
