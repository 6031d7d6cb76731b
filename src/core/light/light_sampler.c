#include "core/light/light_sampler.h"

#include "core/geometry/bvh_split.h"
#include "util/memory.h"

#include <stdlib.h>

enum { EQUAL_SPLIT_DEPTH = 40 };

static Light make_shape_light(const DeviceScene *world, ShapeId shape, Material material)
{
    const FlatScene *scene = &world->scene;
    uint32_t index = shape_get_index(shape);
    Light light = {.shape = shape,
                   .emitting_sides = material.emitting_sides,
                   .radiance = device_scene_get_emission(world, material)};
    if (shape_is(shape, SHAPE_SPHERE)) {
        light.position = scene->spheres[index].center;
        light.radius = scene->spheres[index].radius;
        light.area_pdf = 1.0f / (4.0f * TR_PI * light.radius * light.radius);
        return light;
    }
    if (shape_is(shape, SHAPE_TRIANGLE)) {
        TriangleVertices triangle = triangle_get_vertices(scene->vertices, scene->triangles[index]);
        light.position = triangle.a;
        light.u = vec3_sub(triangle.b, triangle.a);
        light.v = vec3_sub(triangle.c, triangle.a);
    } else {
        light.position = scene->quads[index].corner;
        light.u = scene->quads[index].u;
        light.v = scene->quads[index].v;
    }
    Vec3 normal = vec3_cross(light.u, light.v);
    light.area_pdf = (shape_is(shape, SHAPE_TRIANGLE) ? 2.0f : 1.0f) /
                     vec3_dot(normal, vec3_normalize_robust(normal));
    return light;
}

/* Up to a common factor. A sphere counts one side, as it is never sampled from inside. */
static double light_compute_power(const Light *light)
{
    double power = vec3_sum(light->radiance) / (double)light->area_pdf;
    if (shape_is(light->shape, LIGHT_POINT))
        return 4.0 * power; /* spot lights too: the tree does not store their cones */
    return shape_is(light->shape, SHAPE_SPHERE) ? power : power * light->emitting_sides;
}

static uint32_t light_get_features(const DeviceScene *world, const Light *light)
{
    if (shape_is(light->shape, LIGHT_POINT))
        return FEATURE_POINT_LIGHTS;
    const FlatScene *scene = &world->scene;
    bool is_sphere = shape_is(light->shape, SHAPE_SPHERE);
    bool is_textured = device_scene_get_material(world, light->shape).params_index ||
                       (is_sphere ? scene->sphere_colors : scene->vertex_colors);
    return (is_sphere ? FEATURE_SPHERE_LIGHTS : FEATURE_AREA_LIGHTS) |
           (is_textured ? FEATURE_MATERIAL_EVAL : 0);
}

static uint32_t append_light(Light light, Light *lights, uint32_t count)
{
    if (!(light_compute_power(&light) > 0.0))
        return count;
    if (lights)
        lights[count] = light;
    return count + 1;
}

/* Returns the count, and stores the lights unless `lights` is nullptr. */
static uint32_t collect_local_lights(const DeviceScene *world, Light *lights)
{
    uint32_t count = 0;
    for (int kind = SHAPE_SPHERE; kind <= SHAPE_QUAD && (world->features & FEATURE_EMISSION);
         kind++) {
        const IndexRange candidates = world->scene.emissive_shapes[kind];
        for (uint32_t i = candidates.first; i < candidates.end; i++) {
            ShapeId shape = shape_id_make(kind, i);
            Material material = device_scene_get_material(world, shape);
            const MaterialParams *params = device_scene_get_params(world, material);
            /* A light sample cannot reach the far side of a sphere through its cutout. */
            const bool is_cut_sphere =
                kind == SHAPE_SPHERE && params && material_has_cutout(params);
            if (material.emitting_sides > 0 && !is_cut_sphere && count < MAX_SHAPE_LIGHTS)
                count = append_light(make_shape_light(world, shape, material), lights, count);
        }
    }
    for (uint32_t i = 0; i < world->scene.point_light_count; i++) {
        const PointLight *point = &world->scene.point_lights[i];
        Light light = {point->position,
                       point->axis,
                       {point->cos_inner, point->cos_outer, 0.0f},
                       .shape = shape_id_make(LIGHT_POINT, i),
                       .radiance = point->intensity,
                       .area_pdf = 1.0f};
        count = append_light(light, lights, count);
    }
    return count;
}

static PrimRef make_light_ref(const Light *light, uint32_t index)
{
    Vec3 low = vec3_sub(light->position, vec3_splat(light->radius)),
         high = vec3_add(light->position, vec3_splat(light->radius));
    if (!shape_is(light->shape, LIGHT_POINT)) {
        Vec3 zero = vec3_splat(0.0f);
        low = vec3_add(low, vec3_add(vec3_min(light->u, zero), vec3_min(light->v, zero)));
        high = vec3_add(high, vec3_add(vec3_max(light->u, zero), vec3_max(light->v, zero)));
    }
    return prim_ref_make(low, high, index);
}

static Vec3 light_get_axis(const Light *light, bool are_dynamic)
{
    bool is_flat = shape_is(light->shape, SHAPE_TRIANGLE) || shape_is(light->shape, SHAPE_QUAD);
    return is_flat && light->emitting_sides == 1 && !are_dynamic
               ? vec3_normalize_robust(vec3_cross(light->u, light->v))
               : vec3_splat(0.0f);
}

typedef struct LightTreeBuilder {
    LightSampler *sampler;
    PrimRef *refs;
    double total_power;
    uint32_t node_count;
    bool has_dynamic_lights;
} LightTreeBuilder;

/* The centre is the power-weighted centroid, which is robust against dim outliers. */
static LightBounds build_light_node(LightTreeBuilder *builder, const PrimRange *range,
                                    uint32_t link, int depth)
{
    Float4 center = 0.5f * (range->bounds.low + range->bounds.high),
           half_size = range->bounds.high - center;
    LightBounds bounds = {{center[0], center[1], center[2]},
                          .radius =
                              vec3_length(vec3_make(half_size[0], half_size[1], half_size[2]))};
    if (range->count == 1) {
        uint32_t index = builder->refs[range->first].id;
        builder->sampler->parent_links[index] = link;
        bounds.power = max_float(
            (float)(light_compute_power(&builder->sampler->lights[index]) / builder->total_power),
            1e-20f);
        bounds.axis = light_get_axis(&builder->sampler->lights[index], builder->has_dynamic_lights);
        bounds.axis_length = min_float(vec3_length(bounds.axis), 1.0f);
        bounds.child = LIGHT_LEAF | index;
        return bounds;
    }
    bounds.child = builder->node_count++;
    LightTreeNode *node = &builder->sampler->nodes[bounds.child];
    node->parent_link = link;
    PrimRange halves[2];
    prim_range_split(builder->refs, range, 1, depth >= EQUAL_SPLIT_DEPTH, halves);
    for (uint32_t side = 0; side < 2; side++)
        node->bounds[side] =
            build_light_node(builder, &halves[side], 2 * bounds.child + side, depth + 1);
    bounds.power = node->bounds[0].power + node->bounds[1].power;
    float t = node->bounds[1].power / bounds.power;
    bounds.center = vec3_lerp(node->bounds[0].center, node->bounds[1].center, t);
    bounds.axis = vec3_lerp(node->bounds[0].axis, node->bounds[1].axis, t);
    bounds.axis_length = min_float(vec3_length(bounds.axis), 1.0f);
    return bounds;
}

static bool build_light_tree(LightSampler *sampler, bool are_dynamic)
{
    uint32_t count = sampler->local_count;
    if (count < 2)
        return true;
    sampler->nodes = array_allocate(count - 1, sizeof(LightTreeNode));
    sampler->parent_links = array_allocate(count, sizeof(uint32_t));
    LightTreeBuilder builder = {sampler, array_allocate(count, sizeof(PrimRef)), 0.0, 0,
                                are_dynamic};
    bool allocated = sampler->nodes && sampler->parent_links && builder.refs;
    if (allocated) {
        for (uint32_t i = 0; i < count; i++) {
            builder.refs[i] = are_dynamic ? prim_ref_make(vec3_splat(-1.0f), vec3_splat(1.0f), i)
                                          : make_light_ref(&sampler->lights[i], i);
            builder.total_power += light_compute_power(&sampler->lights[i]);
        }
        PrimRange range = prim_range_make(builder.refs, 0, count);
        build_light_node(&builder, &range, 0, 0);
    }
    free(builder.refs);
    return allocated;
}

/* Every interval gets at least one value, so no probability is zero. Returns the total weight. */
static double build_cdf(uint32_t *cdf, uint16_t *guide, const float *weights, uint32_t count)
{
    double total = 0.0, prefix_sum = 0.0;
    for (uint32_t i = 0; i < count; i++)
        total += weights[i];
    double scale = total > 0.0 ? (0x1p32 - count) / total : 0.0;
    for (uint32_t i = 0; i < count; i++) {
        cdf[i] = (uint32_t)(prefix_sum * scale) + i;
        prefix_sum += weights[i];
    }
    cdf[count] = 0;
    for (uint64_t n = 0, interval = 0; n < GUIDE_TABLE_SIZE; n++) {
        while (interval + 1 < count && cdf[interval + 1] <= n << (32 - GUIDE_TABLE_BITS))
            interval++;
        guide[n] = (uint16_t)interval;
    }
    return total;
}

/* The mean of environment_eval's bilinear filter over one texel. */
static float compute_texel_brightness(const Environment *map, uint32_t column, uint32_t row)
{
    const uint32_t rows[3] = {row - (row > 0), row, row + (row + 1 < map->height)};
    const uint32_t left = (column ? column : map->width) - 1,
                   right = column + 1 < map->width ? column + 1 : 0;
    float sum = 0.0f;
    for (int i = 0; i < 3; i++) {
        const Vec3 *texels = map->texels + (size_t)rows[i] * map->width;
        sum += (i == 1 ? 6.0f : 1.0f) *
               (vec3_sum(texels[left]) + 6.0f * vec3_sum(texels[column]) + vec3_sum(texels[right]));
    }
    return sum / 64.0f;
}

/* Weighted by solid angle. */
static float compute_mean_brightness(const Environment *map)
{
    double sum = 0.0, area = 0.0;
    for (size_t row = 0; row < map->height; row++) {
        double sine = sin(M_PI * ((double)row + 0.5) / map->height);
        float row_sum = 0.0f;
        for (size_t column = 0; column < map->width; column++)
            row_sum += vec3_sum(map->texels[row * map->width + column]);
        sum += sine * row_sum;
        area += sine * map->width;
    }
    return (float)(sum / area);
}

/* BSDF sampling covers the dim regions well, so light sampling favours the others (Karlik et al.,
 * "MIS Compensation", 2019). Disabled with a shadow catcher, which has no BSDF samples. */
static bool build_environment_distribution(LightSampler *sampler, const Environment *map,
                                           bool has_shadow_catcher)
{
    const float compensation = has_shadow_catcher ? 0.0f : compute_mean_brightness(map);
    Distribution2D *distribution = &sampler->environment_distribution;
    distribution->marginal_cdf = array_allocate(map->height + 1, sizeof(uint32_t));
    distribution->conditional_cdfs =
        array_allocate((size_t)map->height * (map->width + 1), sizeof(uint32_t));
    distribution->guide_tables =
        array_allocate((size_t)(map->height + 1) * GUIDE_TABLE_SIZE, sizeof(uint16_t));
    float *weights = array_allocate(map->width + map->height, sizeof(float));
    bool allocated = distribution->marginal_cdf && distribution->conditional_cdfs &&
                     distribution->guide_tables && weights;
    for (uint32_t row = 0; allocated && row < map->height; row++) {
        for (uint32_t column = 0; column < map->width; column++) {
            float brightness = compute_texel_brightness(map, column, row);
            weights[column] = max_float(brightness - compensation, 0.05f * brightness);
        }
        double mean = build_cdf(distribution->conditional_cdfs + (size_t)row * (map->width + 1),
                                distribution->guide_tables + (size_t)row * GUIDE_TABLE_SIZE,
                                weights, map->width) /
                      map->width;
        double top = cos(M_PI * row / map->height), bottom = cos(M_PI * (row + 1) / map->height);
        weights[map->width + row] = (float)(mean * (top - bottom));
        top = fmax(top, 0.0), bottom = fmax(bottom, 0.0);
        sampler->floor_irradiance +=
            (float)(map->strength * mean * M_PI * (top * top - bottom * bottom));
    }
    if (allocated)
        build_cdf(distribution->marginal_cdf,
                  distribution->guide_tables + (size_t)map->height * GUIDE_TABLE_SIZE,
                  weights + map->width, map->height);
    free(weights);
    return allocated;
}

static Light make_sun_light(Sun sun, uint32_t index)
{
    double angle = sun.angular_radius, sine = sin(angle), half_sine = sin(0.5 * angle);
    return (Light){.u = sun.direction,
                   .radius = (float)(2.0 * half_sine * half_sine),
                   .shape = shape_id_make(LIGHT_SUN, index),
                   .radiance = vec3_scale(sun.irradiance, (float)(1.0 / (M_PI * sine * sine))),
                   .area_pdf = 1.0f};
}

static void free_lights(LightSampler *sampler)
{
    free(sampler->lights);
    free(sampler->nodes);
    free(sampler->parent_links);
}

static void free_distribution(Distribution2D *distribution)
{
    free(distribution->marginal_cdf);
    free(distribution->conditional_cdfs);
    free(distribution->guide_tables);
    *distribution = (Distribution2D){};
}

bool light_sampler_update_lights(DeviceScene *world)
{
    const FlatScene *scene = &world->scene;
    LightSampler *sampler = &world->light_sampler;
    free_lights(sampler);
    *sampler = (LightSampler){.environment_distribution = sampler->environment_distribution,
                              .floor_irradiance = sampler->floor_irradiance};
    sampler->count = sampler->local_count = collect_local_lights(world, nullptr);
    sampler->lights = array_allocate(sampler->local_count + scene->sun_count + 1, sizeof(Light));
    if (!sampler->lights)
        return false;
    collect_local_lights(world, sampler->lights);
    for (uint32_t i = 0; i < sampler->local_count; i++)
        sampler->features |= light_get_features(world, &sampler->lights[i]);

    for (uint32_t i = 0; i < scene->sun_count; i++) {
        sampler->lights[sampler->count++] = make_sun_light(scene->suns[i], i);
        sampler->features |= FEATURE_SUNS;
    }
    if (scene->environment.texels) {
        sampler->lights[sampler->count++] =
            (Light){.shape = shape_id_make(LIGHT_ENVIRONMENT, 0), .area_pdf = 1.0f};
        sampler->features |= FEATURE_ENVIRONMENT;
    }
    for (const Light *light = sampler->lights; light < sampler->lights + sampler->count; light++) {
        Vec3 *maximum =
            shape_is(light->shape, LIGHT_POINT) ? &sampler->max_intensity : &sampler->max_radiance;
        *maximum = vec3_max(*maximum, light->radiance);
    }
    sampler->group_pmf =
        1.0f /
        (float)max_u32(sampler->count - sampler->local_count + (sampler->local_count > 0), 1);
    return build_light_tree(sampler, scene->has_dynamic_lights);
}

bool light_sampler_update_environment(DeviceScene *world)
{
    LightSampler *sampler = &world->light_sampler;
    free_distribution(&sampler->environment_distribution);
    sampler->floor_irradiance = 0.0f;
    return !world->scene.environment.texels ||
           build_environment_distribution(sampler, &world->scene.environment,
                                          world->features & FEATURE_SHADOW_CATCHER);
}

void light_sampler_free(LightSampler *sampler)
{
    free_lights(sampler);
    free_distribution(&sampler->environment_distribution);
}
