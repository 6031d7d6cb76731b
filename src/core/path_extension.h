/* The steps of FEATURE_MATERIAL_EXTENSIONS. They run only for the paths that hit a material with a
 * MaterialExtension, and replace the results of the common steps. */
#pragma once

#include "core/bsdf/layered_models.h"
#include "core/bsdf/shading_frame.h"
#include "core/path_light.h"
#include "core/path_surface.h"

/* Above the dimensions of every bounce. */
enum {
    DIMENSION_WAVELENGTH = 3 << 28,
    DIMENSION_COLOR_CHANNEL,
    DIMENSION_FIRST_MIX, /* plus the depth */
};

TR_HOST_DEVICE void path_clear_extension(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    p->extension.flags = 0;
}

TR_HOST_DEVICE bool path_has_material_params(const Path *p)
{
    return p->material.params_index != 0;
}

TR_HOST_DEVICE bool path_has_extension(const Path *p, uint32_t flags)
{
    return (p->extension.flags & flags) != 0;
}

/* Mixes. */

typedef struct MixSelection {
    struct Material material;
    Vec3 emission; /* of the mix */
} MixSelection;

/* `u` is in [0, 1), and is reused for nested mixes. */
TR_HOST_DEVICE_NOINLINE MixSelection mix_select_material(const DeviceScene *world, Material mix,
                                                         ShapeId shape, Vec3 point, float u)
{
    const MaterialParams *params = device_scene_get_params(world, mix);
    const TextureContext context = texture_context_make(world, shape, point, params);
    MixSelection selection = {mix, material_eval_emission(world, mix, &context)};
    while (params && params->extension.model == MODEL_MIX) {
        const float weight =
            saturate_float(params->extension.mix_weight *
                           texture_slot_eval_float(world, params, SLOT_MIX, &context));
        const bool is_second = u < weight;
        u = min_float(is_second ? u / weight : (u - weight) / (1.0f - weight), 0x1.fffffep-1f);
        selection.material = world->scene.materials[params->extension.mix_materials[is_second]];
        params = device_scene_get_params(world, selection.material);
    }
    selection.material.color = vec3_mul(selection.material.color, mix.color);
    selection.material.emitting_sides = 0;
    return selection;
}

/* Replaces a mix with one of its materials. The mix's own emission applies, since that is what
 * light sampling evaluates. */
TR_HOST_DEVICE void path_resolve_mix(Path *p, const DeviceScene *world)
{
    if (device_scene_get_params(world, p->material)->extension.model != MODEL_MIX)
        return;
    const MixSelection selection =
        mix_select_material(world, p->material, p->hit.shape, p->surface.point,
                            path_get_sample_1d(p, world, DIMENSION_FIRST_MIX + p->state.depth));
    p->extension.flags = EXTENSION_MIX;
    p->extension.emitting_sides = p->material.emitting_sides;
    p->material = selection.material;
    p->emission = selection.emission;
    if (world->features & FEATURE_VERTEX_NORMALS) { /* the normal's validity depends on the kind */
        p->shading_normal = path_get_geometric_normal(p);
        path_interpolate_normal(p, world);
    }
}

/* Dispersion. A path keeps one colour channel from its first dispersive hit on. The channel and a
 * sample that is constant along the path give its wavelength, so the path stores none. */

/* In nanometres. Each channel's sensitivity is a triangle, which overlaps its neighbours. */
TR_HOST_DEVICE float sample_channel_wavelength(int channel, float u)
{
    const float offset = copysignf(1.0f - sqrtf(1.0f - fabsf(2.0f * u - 1.0f)), u - 0.5f);
    return mul_add(offset, 65.0f, channel == 0 ? 612.0f : channel == 1 ? 545.0f : 460.0f);
}

/* Cauchy's equation, relative to the IOR at 587.6 nm. */
TR_HOST_DEVICE float dispersion_compute_ior_scale(float relative_dispersion, float wavelength)
{
    return max_float(
        mul_add(relative_dispersion, 523655.0f / (wavelength * wavelength) - 1.5168f, 1.0f), 0.1f);
}

TR_HOST_DEVICE void path_disperse(Path *p, const DeviceScene *world, float relative_dispersion)
{
    const Vec3 throughput = p->state.throughput;
    const float total = vec3_sum(throughput),
                u = total * path_get_sample_1d(p, world, DIMENSION_COLOR_CHANNEL);
    const int channel = u < throughput.x ? 0 : u < throughput.x + throughput.y ? 1 : 2;
    p->state.throughput = vec3_make(channel == 0 ? total : 0.0f, channel == 1 ? total : 0.0f,
                                    channel == 2 ? total : 0.0f);
    p->material.ior *= dispersion_compute_ior_scale(
        relative_dispersion,
        sample_channel_wavelength(channel, path_get_sample_1d(p, world, DIMENSION_WAVELENGTH)));
}

/* Call once the material's IOR is relative. */
TR_HOST_DEVICE void path_fetch_extension(Path *p, const DeviceScene *world)
{
    const MaterialExtension *extension = &device_scene_get_params(world, p->material)->extension;
    p->extension.flags |= extension->flags;
    if ((extension->flags & EXTENSION_DISPERSION) && !(world->features & FEATURE_AOV))
        path_disperse(p, world, extension->relative_dispersion);
}

/* The shading frame, in world space. */

TR_HOST_DEVICE const Instance *path_get_instance(const Path *p, const DeviceScene *world)
{
    return (world->features & FEATURE_INSTANCES) && path_is_in_instance(p)
               ? &world->scene.instances[p->hit_instance]
               : nullptr;
}

/* The shading normal before normal and bump mapping, on the ray's side. */
TR_HOST_DEVICE Vec3 path_get_unmapped_normal(const Path *p, const DeviceScene *world)
{
    if (!(world->features & FEATURE_VERTEX_NORMALS) || !path_hit_is(p, SHAPE_TRIANGLE))
        return path_get_geometric_normal(p);
    const Instance *instance = path_get_instance(p, world);
    const bool is_local = instance && !world->scene.instance_inverses && !(p->smooth_height > 0.0f);
    return is_local ? instance_rotate(instance, p->smooth_normal) : p->smooth_normal;
}

/* Rotates the tangent from dpdu toward dpdv, as KHR_materials_anisotropy does. */
TR_HOST_DEVICE void path_set_anisotropy(Path *p, const DeviceScene *world,
                                        const MaterialParams *params, const TextureContext *context)
{
    const Vec3 texel = params->textures[SLOT_ANISOTROPY]
                           ? texture_slot_eval_color(world, params, SLOT_ANISOTROPY, context)
                           : vec3_make(1.0f, 0.5f, 1.0f);
    const float turns = params->extension.anisotropy_rotation / 360.0f + 0.5f;
    const CirclePoint rotation = sample_unit_circle(turns - (float)floor_to_int(turns));
    const float x = texel.x - 0.5f, y = texel.y - 0.5f;
    const ShadingFrame frame = shading_frame_make(p->shading_normal, context->dpdu);
    const float handedness = copysignf(1.0f, vec3_dot(frame.bitangent, context->dpdv));
    p->extension.tangent = shading_frame_to_world(
        frame, vec3_make(rotation.x * x - rotation.y * y,
                         handedness * (rotation.y * x + rotation.x * y), 0.0f));
    p->extension.anisotropy = saturate_float(params->extension.anisotropy * texel.z);
}

TR_HOST_DEVICE void path_compute_shading_frame(Path *p, const DeviceScene *world)
{
    const MaterialParams *params = device_scene_get_params(world, p->material);
    const Instance *instance = path_get_instance(p, world);
    const float side = path_get_hit_side(p);
    TextureContext context = p->texture_context;
    const SurfacePartials local = shape_compute_partials(world, p->hit.shape, context.point);
    SurfacePartials partials = local;
    if (instance) {
        partials.dpdu = vec3_scale(instance_rotate(instance, local.dpdu), instance->scale);
        partials.dpdv = vec3_scale(instance_rotate(instance, local.dpdv), instance->scale);
    }
    context.dpdu = partials.dpdu;
    context.dpdv = partials.dpdv;
    if (path_has_extension(p, EXTENSION_BUMP)) {
        const float height = params->extension.bump_height;
        path_set_shading_normal(
            p, bump_compute_normal(
                   vec3_scale(p->shading_normal, side), partials,
                   height * bump_map_differentiate(world, params, context, local.dpdu, 0),
                   height * bump_map_differentiate(world, params, context, local.dpdv, 1)));
    }
    p->extension.coat_normal = p->shading_normal;
    if (params->textures[SLOT_COAT_NORMAL])
        p->extension.coat_normal = vec3_scale(
            normal_map_eval(world, params, SLOT_COAT_NORMAL, params->extension.coat_normal_strength,
                            &context, vec3_scale(path_get_unmapped_normal(p, world), side)),
            side);
    path_set_anisotropy(p, world, params, &context);
}

TR_HOST_DEVICE void path_recompute_lobes(Path *p, const DeviceScene *world)
{
    path_compute_lobes(p, world);
    if (path_is_on_rough_solid_glass(p))
        path_compensate_glass(p, world);
}

/* Call once the surface point is in world space. */
TR_HOST_DEVICE void path_apply_extension(Path *p, const DeviceScene *world)
{
    if (path_has_extension(p, EXTENSION_MIX))
        p->material.emitting_sides = p->extension.emitting_sides;
    if (path_has_extension(p, EXTENSION_UNLIT)) { /* an emitter that is not sampled as a light */
        p->material.kind = MATERIAL_LIGHT;
        p->material.emitting_sides = 2;
    }
    if (p->material.kind != MATERIAL_PBR)
        p->extension.flags &= ~(uint32_t)EXTENSION_BSDF;
    if (path_has_extension(p, EXTENSION_BSDF | EXTENSION_BUMP))
        path_compute_shading_frame(p, world);
    if (!path_has_extension(p, EXTENSION_BSDF)) {
        if (p->material.kind == MATERIAL_PBR && path_has_extension(p, EXTENSION_BUMP))
            path_recompute_lobes(p, world);
        return;
    }
    const MaterialExtension *extension = &device_scene_get_params(world, p->material)->extension;
    if (conductor_has_ior(extension)) /* for the albedo AOV */
        p->material.color =
            vec3_mul(p->material.color, fresnel_conductor_rgb(extension->eta, extension->k, 1.0f));
    if (path_has_extension(p, EXTENSION_DIFFUSE_TRANSMISSION))
        p->smooth_height = 0.0f;
}

/* Scattering. */

TR_HOST_DEVICE void path_select_lights_on_both_sides(Path *p,
                                                     [[maybe_unused]] const DeviceScene *world)
{
    p->light_traversal.normal = vec3_splat(0.0f);
}

/* As path_eval_bsdf, for a `wi` and a `horizon_normal` in the shading frame. */
TR_HOST_DEVICE BsdfEval layered_eval_folded(const LayeredBsdf *bsdf, Vec3 horizon_normal, Vec3 wi)
{
    const float side = vec3_dot(wi, horizon_normal);
    BsdfEval total = {vec3_splat(0.0f), 0.0f};
    for (int mirrored = 0; mirrored < 2; mirrored++, wi = reflect(wi, horizon_normal))
        if (wi.z * side > 0.0f) {
            const BsdfEval term = bsdf_eval_layered(bsdf, wi);
            bsdf_eval_add_lobe(&total, term.value, 1.0f, term.pdf);
        }
    return total;
}

/* Evaluates the BSDF for the light sample, if the scene has lights, and samples it. */
TR_HOST_DEVICE void path_shade_layered(Path *p, const DeviceScene *world)
{
    const ShadingFrame frame = shading_frame_make(p->shading_normal, p->extension.tangent);
    LayeredInput input = {world,
                          device_scene_get_params(world, p->material),
                          p->texture_context,
                          p->principled,
                          p->extension.anisotropy,
                          shading_frame_to_local(frame, vec3_negate(p->state.ray.direction)),
                          shading_frame_to_local(frame, p->extension.coat_normal)};
    input.wo.z = max_float(input.wo.z, 1e-6f);
    LayeredBsdf bsdf;
    layered_bsdf_init(&bsdf, &input);
    const Vec3 horizon_normal = shading_frame_to_local(frame, path_get_horizon_normal(p));
    if (world->features & FEATURE_LIGHTS)
        path_connect_light_sample(
            p, world,
            layered_eval_folded(&bsdf, horizon_normal,
                                shading_frame_to_local(frame, p->light_sample.direction)));

    const LayeredSample result = bsdf_sample_layered(
        &bsdf, p->samples.direction,
        path_get_sample_1d(p, world, path_get_dimension(p, DIMENSION_LOBE_SELECT)));
    Vec3 wi = result.sample.direction;
    if (vec3_dot(wi, horizon_normal) * result.sample.side < 0.0f)
        wi = reflect(wi, horizon_normal);
    p->extension.sample.direction = vec3_normalize(shading_frame_to_world(frame, wi));
    p->extension.sample.side = result.sample.side;
    p->extension.weight = result.delta_weight;
    p->extension.pdf = 0.0f;
    if (result.is_delta || result.sample.side == 0.0f)
        return;
    const BsdfEval sampled = layered_eval_folded(&bsdf, horizon_normal, wi);
    if (sampled.pdf > 0.0f) {
        p->extension.weight = vec3_scale(sampled.value, 1.0f / sampled.pdf);
        p->extension.pdf = sampled.pdf;
    }
}

/* Call once, after emission is added and lights are sampled. Shadow rays do not cross these
 * materials, and a bsdf_pdf of 0 keeps the path from treating them as panes. */
TR_HOST_DEVICE void path_shade_extension(Path *p, const DeviceScene *world)
{
    p->state.bsdf_pdf = 0.0f;
    if (path_has_extension(p, EXTENSION_BSDF))
        path_shade_layered(p, world);
}

TR_HOST_DEVICE void path_scatter_layered(Path *p, [[maybe_unused]] const DeviceScene *world)
{
    p->bsdf_sample = p->extension.sample;
    p->bsdf_weight = p->extension.weight;
    p->state.bsdf_pdf = p->extension.pdf;
}
