#include "demos/nbody/direct_kernel.h"

#include "cpu/simd.h"

/* Target bodies that share each load and store of a source: as many as fit in registers. */
enum { GROUP_SIZE = SIMD_WIDTH == 16 ? 4 : 2 };

typedef float FloatVector __attribute__((vector_size(4 * SIMD_WIDTH)));

/* One body's acceleration, as a partial sum per lane. */
typedef struct LaneAccelerations {
    FloatVector x, y, z, potential;
} LaneAccelerations;

/* Twice the inverse square root: the hardware estimate and one Newton step without its factor of
 * 0.5, which POTENTIAL_SCALE and FORCE_SCALE apply instead. */
TR_HOST_DEVICE FloatVector twice_inverse_sqrt(FloatVector x)
{
#if SIMD_WIDTH == 16
    FloatVector estimate = _mm512_rsqrt14_ps(x);
    return estimate * _mm512_fnmadd_ps(x * estimate, estimate, _mm512_set1_ps(3.0f));
#elif SIMD_WIDTH == 8
    FloatVector estimate = _mm256_rsqrt_ps(x);
    return estimate * _mm256_fnmadd_ps(x * estimate, estimate, _mm256_set1_ps(3.0f));
#else
    FOR_EACH_LANE(lane)
        x[lane] = 2.0f / sqrtf(x[lane]);
    return x;
#endif
}

static constexpr float POTENTIAL_SCALE = 0.5f;
static constexpr float FORCE_SCALE = 0.125f;

#define SWAP_HALVES(v, d) ((FloatVector)SIMD_SHUFFLE_XOR((SimdInt)(v), d))

TR_HOST_DEVICE float sum_lanes(FloatVector v)
{
#if SIMD_WIDTH >= 16
    v += SWAP_HALVES(v, 8);
#endif
#if SIMD_WIDTH >= 8
    v += SWAP_HALVES(v, 4);
#endif
    v += SWAP_HALVES(v, 2);
    return v[0] + v[1];
}

/* For any struct with members x, y and z that can be indexed. */
#define VEC3_AT(columns, i) vec3_make((columns)->x[i], (columns)->y[i], (columns)->z[i])
#define SET_VEC3_AT(columns, i, v)                                                                 \
    ((columns)->x[i] = (v).x, (columns)->y[i] = (v).y, (columns)->z[i] = (v).z)

TR_HOST_DEVICE FloatVector twice_inverse_distances(Vec3 origin, const ChunkPoints *source,
                                                   size_t first, float softening_squared)
{
    FloatVector squares;
    FOR_EACH_LANE(lane) /* vectorised */
        squares[lane] = pair_distance_squared(vec3_sub(VEC3_AT(source, first + lane), origin),
                                              softening_squared);
    return twice_inverse_sqrt(squares);
}

TR_HOST_DEVICE void accumulate_group(const ChunkPoints *restrict target, size_t first,
                                     const ChunkPoints *restrict source, float softening_squared,
                                     bool with_potentials, ChunkAccelerations *restrict action,
                                     ChunkAccelerations *restrict reaction)
{
    LaneAccelerations sums[GROUP_SIZE] = {};
    /* Two short dependency chains overlap better than one long one. */
    FloatVector inverses[CHUNK_SIZE / SIMD_WIDTH][GROUP_SIZE];
    for (size_t j = 0; j < source->count; j += SIMD_WIDTH) {
        TR_UNROLL
        for (size_t k = 0; k < GROUP_SIZE; k++)
            inverses[j / SIMD_WIDTH][k] =
                twice_inverse_distances(VEC3_AT(target, first + k), source, j, softening_squared);
    }
    for (size_t j = 0; j < source->count; j += SIMD_WIDTH) {
        FOR_EACH_LANE(lane) { /* vectorised */
            Vec3 reaction_sum = VEC3_AT(reaction, j + lane);
            TR_UNROLL
            for (size_t k = 0; k < GROUP_SIZE; k++) {
                Vec3 offset = vec3_sub(VEC3_AT(source, j + lane), VEC3_AT(target, first + k));
                float inverse = inverses[j / SIMD_WIDTH][k][lane];
                float source_mass = source->mass[j + lane], target_mass = target->mass[first + k];
                Vec3 sum =
                    pair_add_acceleration(VEC3_AT(&sums[k], lane), offset, inverse, source_mass);
                SET_VEC3_AT(&sums[k], lane, sum);
                reaction_sum = pair_add_acceleration(reaction_sum, offset, inverse,
                                                     -FORCE_SCALE * target_mass);
                if (with_potentials) {
                    sums[k].potential[lane] =
                        pair_add_potential(sums[k].potential[lane], offset, inverse, source_mass);
                    reaction->potential[j + lane] =
                        pair_add_potential(reaction->potential[j + lane], offset, inverse,
                                           POTENTIAL_SCALE * target_mass);
                }
            }
            SET_VEC3_AT(reaction, j + lane, reaction_sum);
        }
    }
    TR_UNROLL
    for (size_t k = 0; k < GROUP_SIZE; k++) {
        action->x[first + k] = FORCE_SCALE * sum_lanes(sums[k].x);
        action->y[first + k] = FORCE_SCALE * sum_lanes(sums[k].y);
        action->z[first + k] = FORCE_SCALE * sum_lanes(sums[k].z);
        action->potential[first + k] = POTENTIAL_SCALE * sum_lanes(sums[k].potential);
    }
}

void FOR_THIS_ISA(compute_chunk_pair)(const ChunkPoints *target, const ChunkPoints *source,
                                      float softening_squared, bool with_potentials,
                                      ChunkAccelerations *action, ChunkAccelerations *reaction)
{
    memset(reaction, 0, sizeof *reaction);
    for (size_t first = 0; first < target->count; first += GROUP_SIZE) {
        if (with_potentials)
            accumulate_group(target, first, source, softening_squared, true, action, reaction);
        else
            accumulate_group(target, first, source, softening_squared, false, action, reaction);
    }
}
