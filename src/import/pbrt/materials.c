#include "import/pbrt/importer.h"

#include "import/spectrum.h"
#include "util/arrays.h"

#include <stdio.h>

void pbrt_assign_color(MaterialDesc *desc, const char *name, Vec3d color)
{
    parameters_assign(&desc->set, parameters_find(&desc->set, name),
                      (double[]){color.x, color.y, color.z});
}

static void assign_number(MaterialDesc *desc, const char *name, double value)
{
    pbrt_assign_color(desc, name, vec3d_splat(value));
}

void pbrt_assign_value(const PbrtReader *reader, MaterialDesc *desc, const char *name,
                       PbrtValue value, PbrtTransfer transfer)
{
    Vec3d factor;
    desc->set.maps[parameters_find(&desc->set, name)->slot] =
        pbrt_add_texture(reader, value, transfer, &factor);
    pbrt_assign_color(desc, name, factor);
}

typedef struct ParameterKey {
    char text[32];
} ParameterKey;

static ParameterKey join_key(const char *prefix, const char *name)
{
    ParameterKey key;
    snprintf(key.text, sizeof key.text, "%s%s", prefix, name);
    return key;
}

/* pbrt's alpha is its roughness, or the root of that if remapped. Ours is our roughness squared.
 * `v_name` is nullptr for a lobe that cannot be anisotropic. */
static void assign_roughness(const PbrtReader *reader, MaterialDesc *desc, const char *prefix,
                             const char *name, const char *v_name)
{
    const PbrtTransfer transfer =
        pbrt_get_bool(reader, "remaproughness", true) ? TRANSFER_FOURTH_ROOT : TRANSFER_SQUARE_ROOT;
    const ParameterKey common = join_key(prefix, "roughness");
    PbrtValue axes[2];
    for (int i = 0; i < 2; i++) {
        const ParameterKey key = join_key(prefix, i ? "vroughness" : "uroughness");
        axes[i] = pbrt_get_float_value(
            reader, pbrt_find_parameter(reader, key.text) ? key.text : common.text, 0.0);
    }
    pbrt_skip_parameters(reader, common.text);
    const bool is_anisotropic =
        axes[0].node != axes[1].node || axes[0].factor.x != axes[1].factor.x;
    if (is_anisotropic && v_name) {
        pbrt_assign_value(reader, desc, v_name, axes[1], transfer);
    } else if (is_anisotropic) {
        pbrt_warn(reader, nullptr,
                  "the anisotropic roughness of a coating is replaced by its mean");
        axes[0] =
            pbrt_mix_values(reader, axes[0], axes[1], (PbrtValue){.factor = vec3d_splat(0.5)});
    }
    pbrt_assign_value(reader, desc, name, axes[0], transfer);
}

static void assign_scaled_color(const PbrtReader *reader, MaterialDesc *desc, const char *name,
                                const char *pbrt_name, double fallback, double scale)
{
    PbrtValue value = pbrt_get_color_value(reader, pbrt_name, vec3d_splat(fallback));
    value.factor = vec3d_scale(value.factor, scale);
    pbrt_assign_value(reader, desc, name, value, TRANSFER_COLOR);
}

static double get_ior(const PbrtReader *reader, const char *name, double fallback)
{
    return pbrt_get_color(reader, name, vec3d_splat(fallback)).y;
}

Vec3d pbrt_get_constant_color(const PbrtReader *reader, const char *name, Vec3d fallback)
{
    return pbrt_compute_mean_value(reader, pbrt_get_color_value(reader, name, fallback), name);
}

static MaterialDesc make_diffuse(const PbrtReader *reader)
{
    MaterialDesc desc = material_desc_make(MATERIAL_LAMBERTIAN);
    assign_scaled_color(reader, &desc, "color", "reflectance", 0.5, 1.0);
    return desc;
}

static MaterialDesc make_diffuse_transmission(const PbrtReader *reader)
{
    MaterialDesc desc = material_desc_make(MATERIAL_LAMBERTIAN);
    const double scale = pbrt_get_float(reader, "scale", 1.0);
    assign_scaled_color(reader, &desc, "color", "reflectance", 0.25, scale);
    assign_scaled_color(reader, &desc, "transmittance", "transmittance", 0.25, scale);
    return desc;
}

/* The k at which a conductor with eta 1 has this reflectance at normal incidence. */
static double compute_extinction(double reflectance)
{
    reflectance = fmin(reflectance, 0.9999);
    return 2.0 * sqrt(reflectance / (1.0 - reflectance));
}

static MaterialDesc make_metal(const PbrtReader *reader, const char *prefix)
{
    MaterialDesc desc = material_desc_make(MATERIAL_CONDUCTOR);
    assign_roughness(reader, &desc, prefix, "roughness", "roughness_v");
    const PbrtValue color = pbrt_get_color_value(reader, "reflectance", (Vec3d){});
    if (color.node) {
        pbrt_assign_value(reader, &desc, "color", color, TRANSFER_COLOR);
        return desc;
    }
    Vec3d eta = vec3d_splat(1.0),
          k = {compute_extinction(color.factor.x), compute_extinction(color.factor.y),
               compute_extinction(color.factor.z)};
    if (!pbrt_find_parameter(reader, "reflectance"))
        spectrum_find_conductor(string_view_make("Cu"), &eta, &k);
    pbrt_assign_color(&desc, "eta",
                      pbrt_get_constant_color(reader, join_key(prefix, "eta").text, eta));
    pbrt_assign_color(&desc, "k", pbrt_get_constant_color(reader, join_key(prefix, "k").text, k));
    return desc;
}

static MaterialDesc make_conductor(const PbrtReader *reader)
{
    return make_metal(reader, "");
}

/* Refraction out of a coating magnifies the base's slopes by the IOR, and each of the two crossings
 * deflects a ray by (IOR - 1) times the coating's slope, whereas a reflection doubles a slope. */
static float widen_roughness(float roughness, float coat_roughness)
{
    const double alpha = hypot(DEFAULT_IOR * roughness * roughness,
                               M_SQRT1_2 * (DEFAULT_IOR - 1.0) * coat_roughness * coat_roughness);
    return (float)fmin(sqrt(alpha), 1.0);
}

static MaterialDesc make_coated_conductor(const PbrtReader *reader)
{
    MaterialDesc desc = make_metal(reader, "conductor.");
    assign_number(&desc, "coat", 1.0);
    assign_roughness(reader, &desc, "interface.", "coat_roughness", nullptr);
    MaterialParams *params = &desc.params;
    params->roughness = widen_roughness(params->roughness, params->coat_roughness);
    if (params->extension.roughness_v >= 0.0f)
        params->extension.roughness_v =
            widen_roughness(params->extension.roughness_v, params->coat_roughness);
    pbrt_skip_parameters(reader, "interface.eta thickness maxdepth nsamples");
    pbrt_warn(reader, nullptr, "\"coatedconductor\" is approximated by a clear coat of IOR 1.5");
    return desc;
}

static MaterialDesc make_coated_diffuse(const PbrtReader *reader)
{
    /* pbrt's coating has an extinction of 1, and light crosses about three times its thickness. */
    const double thickness =
        pbrt_compute_mean_value(reader, pbrt_get_float_value(reader, "thickness", 0.01),
                                "thickness")
            .x;
    MaterialDesc desc = material_desc_make(MATERIAL_PLASTIC);
    assign_scaled_color(reader, &desc, "color", "reflectance", 0.5,
                        exp(-3.0 * fmax(thickness, 0.0)));
    assign_roughness(reader, &desc, "", "roughness", nullptr);
    assign_number(&desc, "ior", get_ior(reader, "eta", 1.5));
    assign_number(&desc, "nonlinear", 1.0);
    pbrt_skip_parameters(reader, "maxdepth nsamples");
    return desc;
}

static MaterialDesc make_dielectric(const PbrtReader *reader)
{
    MaterialDesc desc = material_desc_make(MATERIAL_DIELECTRIC);
    assign_roughness(reader, &desc, "", "roughness", "roughness_v");
    assign_number(&desc, "single_scattering",
                  desc.params.roughness > 0.0f || parameters_is_assigned(&desc.set, "roughness_v"));
    assign_number(&desc, "ior", get_ior(reader, "eta", 1.5));
    return desc;
}

static MaterialDesc make_thin_dielectric(const PbrtReader *reader)
{
    MaterialDesc desc = material_desc_make(MATERIAL_PBR);
    assign_number(&desc, "transmission", 1.0);
    assign_number(&desc, "thin", 1.0);
    assign_number(&desc, "roughness", 0.0);
    /* Our sheet has one interface, whose IOR gives the reflectance of two at normal incidence. */
    const double ior = get_ior(reader, "eta", 1.5),
                 reflectance = pow((ior - 1.0) / (ior + 1.0), 2.0),
                 amplitude = sqrt(2.0 * reflectance / (1.0 + reflectance));
    assign_number(&desc, "ior", (1.0 + amplitude) / (1.0 - amplitude));
    pbrt_warn(reader, nullptr, "\"thindielectric\" is approximated by a single interface");
    return desc;
}

static MaterialDesc make_subsurface(const PbrtReader *reader)
{
    MaterialDesc desc = material_desc_make(MATERIAL_PBR);
    assign_roughness(reader, &desc, "", "roughness", nullptr);
    assign_number(&desc, "ior", get_ior(reader, "eta", 1.33));
    pbrt_assign_subsurface(reader, &desc);
    return desc;
}

static MaterialDesc make_unsupported(const PbrtReader *reader)
{
    const StringView type = reader->statement->type.begin ? reader->statement->type
                                                          : pbrt_get_string(reader, "type", "");
    pbrt_warn(reader, nullptr, "the material \"%.*s\" is replaced by \"diffuse\"",
              STRING_VIEW_ARGS(type));
    return make_diffuse(reader);
}

void pbrt_store_material(const PbrtReader *reader, PbrtMaterial material)
{
    PbrtImporter *importer = reader->importer;
    if (pbrt_check(reader, nullptr,
                   ARRAY_APPEND(importer->materials, importer->material_count,
                                importer->material_capacity, material) ||
                       error_set_out_of_memory(reader->cause)))
        reader->statement->result = (uint32_t)importer->material_count;
}

static PbrtMaterial get_material(const PbrtReader *reader);

/* References between materials are bounded by pbrt_select_definition. */
/* NOLINTBEGIN(misc-no-recursion) */
static MaterialDesc make_mix(const PbrtReader *reader)
{
    const PbrtParameter *parameter = pbrt_find_parameter(reader, "materials");
    StringView text = parameter ? parameter->values : string_view_make("");
    MaterialDesc desc = material_desc_make(MATERIAL_MIX);
    for (int i = 0; i < 2; i++) {
        StringView name = pbrt_next_token(&text);
        pbrt_check(reader, nullptr,
                   pbrt_unquote(&name, "the names of two materials", reader->cause));
        const PbrtReader definition = pbrt_select_definition(reader, NAMESPACE_MATERIALS, name);
        PbrtMaterial component = get_material(&definition);
        if (pbrt_is_ok(reader))
            pbrt_check(
                &definition, nullptr,
                scene_add_material_desc(reader->importer->scene, &component.desc, reader->cause));
        desc.params.extension.mix_materials[i] = component.desc.index;
    }
    pbrt_assign_value(reader, &desc, "weight", pbrt_get_float_value(reader, "amount", 0.5),
                      TRANSFER_LINEAR);
    return desc;
}

/* A normal map takes precedence over a displacement, which pbrt applies as a bump map. */
static void assign_normals(const PbrtReader *reader, MaterialDesc *desc)
{
    const bool has_displacement = pbrt_find_parameter(reader, "displacement");
    if (pbrt_find_parameter(reader, "normalmap"))
        pbrt_assign_value(reader, desc, "normal_strength",
                          pbrt_get_image_value(reader, "normalmap", false), TRANSFER_LINEAR);
    else if (has_displacement)
        pbrt_assign_value(reader, desc, "bump_height",
                          pbrt_get_float_value(reader, "displacement", 0.0), TRANSFER_HEIGHT);
}

static PbrtMaterial import_material(const PbrtReader *reader)
{
    static const struct {
        const char *type;
        MaterialDesc (*make)(const PbrtReader *reader);
    } types[] = {{"diffuse", make_diffuse},
                 {"coateddiffuse", make_coated_diffuse},
                 {"conductor", make_conductor},
                 {"coatedconductor", make_coated_conductor},
                 {"dielectric", make_dielectric},
                 {"thindielectric", make_thin_dielectric},
                 {"diffusetransmission", make_diffuse_transmission},
                 {"subsurface", make_subsurface},
                 {"mix", make_mix},
                 {"hair", make_unsupported},
                 {"measured", make_unsupported},
                 {"interface", nullptr},
                 {"none", nullptr}};
    const StringView type = reader->statement->type;
    const int row = type.begin && string_view_is_empty(type)
                        ? (int)TR_COUNT_OF(types) - 1
                        : pbrt_find_type(reader, KEYWORD_TABLE(types));
    if (row < 0 || !types[row].make)
        return (PbrtMaterial){make_diffuse(reader), true};
    MaterialDesc desc = types[row].make(reader);
    if (desc.set.kind != MATERIAL_MIX)
        assign_normals(reader, &desc);
    if (types[row].make != make_unsupported)
        pbrt_warn_unused_parameters(reader);
    return (PbrtMaterial){desc, false};
}

/* The empty statement gives pbrt's default material. */
static PbrtMaterial get_material(const PbrtReader *reader)
{
    PbrtImporter *importer = reader->importer;
    if (reader->statement->kind != PBRT_MATERIAL)
        return (PbrtMaterial){make_diffuse(reader), false};
    if (reader->statement->result)
        return importer->materials[reader->statement->result - 1];
    const PbrtMaterial material = import_material(reader);
    pbrt_store_material(reader, material);
    return material;
}
/* NOLINTEND(misc-no-recursion) */

static void assign_emission(const PbrtReader *light, MaterialDesc *desc, double area)
{
    bool is_two_sided = false;
    const PbrtValue emission = pbrt_get_emission(light, area, &is_two_sided);
    const bool is_black =
        desc->set.kind == MATERIAL_LAMBERTIAN &&
        vec3_sum(vec3_add(desc->base.color, desc->params.extension.transmittance)) == 0.0f;
    if (is_black)
        *desc = material_desc_make(MATERIAL_LIGHT);
    pbrt_assign_value(light, desc, is_black ? "color" : "emission", emission, TRANSFER_EMISSION);
    assign_number(desc, "sides", is_two_sided ? 2 : 1);
}

bool pbrt_get_shape_material(const PbrtReader *reader, double light_area, uint32_t *material)
{
    PbrtImporter *importer = reader->importer;
    const PbrtState *state = &reader->statement->state;
    PbrtReader definition = pbrt_select_statement(reader, state->material);
    if (definition.statement->kind == PBRT_MATERIAL_REFERENCE)
        definition =
            pbrt_select_definition(reader, NAMESPACE_MATERIALS, definition.statement->name);
    const PbrtValue alpha = pbrt_get_float_value(reader, "alpha", 1.0);
    const double fields[] = {(double)(definition.statement - importer->document.statements),
                             state->area_light,
                             state->media,
                             alpha.node,
                             alpha.factor.x,
                             light_area};
    const StringView key = {(const char *)fields, (const char *)fields + sizeof fields};
    const Symbol *symbol = symbol_table_find(&importer->shape_materials, key);
    if (symbol) {
        *material = symbol->value;
        return pbrt_is_ok(reader);
    }

    PbrtMaterial result = get_material(&definition);
    MaterialDesc *desc = &result.desc;
    const PbrtReader light = pbrt_select_statement(reader, state->area_light),
                     interface = pbrt_select_statement(reader, state->media);
    pbrt_assign_media(&interface, &result);
    const bool is_medium = desc->set.kind == MATERIAL_MEDIUM,
               is_invisible = result.is_interface || alpha.factor.x <= 0.0;
    if (is_invisible && !state->area_light)
        return false;
    if (state->area_light && (is_invisible || is_medium)) {
        pbrt_warn(reader, nullptr, "an area light on an invisible surface is visible and opaque");
        *desc = material_desc_make(MATERIAL_LAMBERTIAN);
        assign_number(desc, "color", 0.0);
    }
    if (state->area_light)
        assign_emission(&light, desc, light_area);
    if (!is_invisible && !is_medium)
        pbrt_assign_value(reader, desc, "alpha", alpha, TRANSFER_LINEAR);
    *material = (uint32_t)importer->scene->material_count;
    return pbrt_is_ok(reader) &&
           pbrt_check(&definition, nullptr,
                      scene_add_material_desc(importer->scene, desc, reader->cause) &&
                          (symbol_table_insert(&importer->shape_materials, key, 0, *material) ||
                           error_set_out_of_memory(reader->cause)));
}
