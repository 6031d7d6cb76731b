/* Free-flight sampling and transmittance in a medium with coloured coefficients. Each decision is
 * made in proportion to the path's throughput, so its sum over the channels never grows. */
#pragma once

#include "core/medium/density_grid.h"
#include "core/medium/interiors.h"

/* A ray that needs more tentative collisions in one grid is absorbed, which bounds its time. */
enum { MAX_TRACKING_STEPS = 1 << 16 };

/* Two stratified numbers, and a pseudorandom stream for the steps that follow. */
typedef struct TrackingSamples {
    float distance, channel;
    uint32_t state;
} TrackingSamples;

TR_HOST_DEVICE float tracking_generate_sample(TrackingSamples *samples)
{
    samples->state += 0x9e3779b9U;
    return bits_to_float01(hash_bits(samples->state));
}

TR_HOST_DEVICE float sample_exponential(float u, float rate)
{
    return -fast_log(1.0f - u) / rate;
}

TR_HOST_DEVICE Vec3 medium_get_extinction(const Medium *medium)
{
    return vec3_add(medium->absorption, medium->scattering);
}

/* Spectral and ratio tracking share this loop condition. */
TR_HOST_DEVICE bool tracking_find_collision(MajorantTraversal *traversal, const Medium *medium,
                                            const float *voxels, TrackingSamples *samples)
{
    const float amount =
        sample_exponential(samples->distance, vec3_max_component(medium_get_extinction(medium)));
    samples->distance = tracking_generate_sample(samples);
    return majorant_traversal_advance(traversal, &medium->grid, voxels, amount);
}

/* Exact if the medium is homogeneous, else an unbiased estimate by ratio tracking. */
TR_HOST_DEVICE_NOINLINE Vec3 medium_eval_transmittance(const Medium *medium, const float *voxels,
                                                       Ray r, float t_max, TrackingSamples samples)
{
    const Vec3 extinction = medium_get_extinction(medium);
    if (!medium->grid.size[0] || vec3_max_component(extinction) == 0.0f)
        return absorption_eval_transmittance(extinction, t_max);
    const Vec3 relative = vec3_scale(extinction, 1.0f / vec3_max_component(extinction));
    MajorantTraversal traversal = majorant_traversal_make(&medium->grid, r, t_max);
    Vec3 transmittance = vec3_splat(1.0f);
    for (int step = 0; step < MAX_TRACKING_STEPS; step++) {
        if (!tracking_find_collision(&traversal, medium, voxels, &samples))
            return transmittance;
        const float ratio = majorant_traversal_eval_ratio(&traversal, &medium->grid, voxels);
        transmittance =
            vec3_mul(transmittance, vec3_max(vec3_add_scaled(vec3_splat(1.0f), relative, -ratio),
                                             vec3_splat(0.0f)));
        const float survival = min_float(10.0f * vec3_max_component(transmittance), 1.0f);
        if (!(tracking_generate_sample(&samples) < survival))
            break;
        transmittance = vec3_scale(transmittance, 1.0f / survival);
    }
    return vec3_splat(0.0f);
}

typedef struct FreeFlight {
    float distance;  /* MISS_DISTANCE if there is no collision */
    Vec3 throughput; /* at a collision, it must still be multiplied by a coefficient */
} FreeFlight;

/* Samples the extinction of one channel, and combines the three by the balance heuristic. */
TR_HOST_DEVICE FreeFlight homogeneous_sample_flight(Vec3 extinction, float t_max, Vec3 throughput,
                                                    TrackingSamples samples)
{
    const Vec3 pmf = vec3_scale(throughput, 1.0f / vec3_sum(throughput));
    const float rate = samples.channel < pmf.x          ? extinction.x
                       : samples.channel < 1.0f - pmf.z ? extinction.y
                                                        : extinction.z;
    const float distance = rate > 0.0f ? sample_exponential(samples.distance, rate) : TR_FAR;
    const bool is_collision = rate > 0.0f && distance < t_max;
    const Vec3 transmittance =
        absorption_eval_transmittance(extinction, is_collision ? distance : t_max);
    const float pdf =
        vec3_dot(pmf, is_collision ? vec3_mul(transmittance, extinction) : transmittance);
    const FreeFlight flight = {
        is_collision ? distance : MISS_DISTANCE,
        vec3_scale(vec3_mul(throughput, transmittance), pdf > 0.0f ? 1.0f / pdf : 0.0f)};
    return flight;
}

/* Kutz et al., "Spectral and Decomposition Tracking for Rendering Heterogeneous Volumes", 2017. */
TR_HOST_DEVICE FreeFlight grid_sample_flight(const Medium *medium, const float *voxels, Ray r,
                                             float t_max, Vec3 throughput, TrackingSamples samples)
{
    const Vec3 extinction = medium_get_extinction(medium);
    const Vec3 relative = vec3_scale(extinction, 1.0f / vec3_max_component(extinction));
    const float total = vec3_sum(throughput);
    MajorantTraversal traversal = majorant_traversal_make(&medium->grid, r, t_max);
    FreeFlight flight = {MISS_DISTANCE, throughput};
    for (int step = 0; step < MAX_TRACKING_STEPS; step++) {
        if (!tracking_find_collision(&traversal, medium, voxels, &samples))
            return flight;
        const float ratio = majorant_traversal_eval_ratio(&traversal, &medium->grid, voxels);
        const Vec3 null_part = vec3_mul(
            flight.throughput,
            vec3_max(vec3_add_scaled(vec3_splat(1.0f), relative, -ratio), vec3_splat(0.0f)));
        if (!(samples.channel * total < vec3_sum(null_part))) {
            const float real_sum = vec3_dot(flight.throughput, extinction);
            flight.distance = traversal.t_enter + traversal.t;
            flight.throughput =
                vec3_scale(flight.throughput, real_sum > 0.0f ? total / real_sum : 0.0f);
            return flight;
        }
        flight.throughput = vec3_scale(null_part, total / vec3_sum(null_part));
        samples.channel = tracking_generate_sample(&samples);
    }
    flight.throughput = vec3_splat(0.0f);
    return flight;
}

/* A medium that only absorbs needs no collisions. */
TR_HOST_DEVICE_NOINLINE FreeFlight medium_sample_flight(const Medium *medium, const float *voxels,
                                                        Ray r, float t_max, Vec3 throughput,
                                                        TrackingSamples samples)
{
    if (vec3_sum(medium->scattering) + vec3_dot(medium->absorption, medium->emission) == 0.0f ||
        !(vec3_sum(throughput) > 0.0f)) {
        const FreeFlight flight = {
            MISS_DISTANCE,
            vec3_mul(throughput, medium_eval_transmittance(medium, voxels, r, t_max, samples))};
        return flight;
    }
    return medium->grid.size[0] ? grid_sample_flight(medium, voxels, r, t_max, throughput, samples)
                                : homogeneous_sample_flight(medium_get_extinction(medium), t_max,
                                                            throughput, samples);
}
