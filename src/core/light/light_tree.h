/* Light selection by stochastic descent of a binary tree: each child is chosen in proportion to its
 * estimated contribution (after Conty and Kulla, "Importance Sampling of Many Lights with Adaptive
 * Tree Splitting", 2018). No probability is zero.
 *
 * A path does not store the previous vertex's normal. So `pmf`, which depends on the normal, is
 * accompanied by `mis_pmf`, which does not and is used for MIS weights. */
#pragma once

#include "util/vec3.h"

#define LIGHT_LEAF 0x80000000U

/* Keeps node word indices within 32 bits. Further emitters are reached by BSDF sampling only. */
enum { MAX_SHAPE_LIGHTS = 1 << 26 };

typedef struct LightBounds {
    Vec3 center;
    float radius;
    Vec3 axis; /* power-weighted mean normal of the one-sided lights; others add zero */
    float axis_length;
    float power;    /* fraction of the total */
    uint32_t child; /* a node index, or LIGHT_LEAF | a light index */
} LightBounds;

typedef struct LightTreeNode {
    LightBounds bounds[2];
    uint32_t parent_link; /* 2 * parent index + side; unused in the root, node 0 */
} __attribute__((aligned(16))) LightTreeNode;

typedef struct LightTreeTraversal {
    Vec3 point;
    Vec3 normal; /* zero if light from both sides counts */
    float u;     /* in [0, 1) */
    float pmf, mis_pmf;
    uint32_t node; /* encoded as LightBounds.child */
} LightTreeTraversal;

/* Loads word by word, which the compiler vectorises as gathers. */
TR_HOST_DEVICE LightBounds light_tree_load_bounds(const LightTreeNode *nodes, int32_t node,
                                                  size_t side)
{
    enum {
        NODE_WORDS = sizeof(LightTreeNode) / sizeof(float),
        WORDS = sizeof(LightBounds) / sizeof(float)
    };
    const int32_t first_word = node * NODE_WORDS;
    LightBounds bounds;
    TR_UNROLL
    for (size_t k = 0; k < WORDS; k++) {
        float word = ((const float *)nodes + side * WORDS + k)[first_word];
        memcpy((float *)&bounds + k, &word, sizeof word);
    }
    return bounds;
}

/* Approximates the mean of max(cosine, 0) over cosine +- spread. */
TR_HOST_DEVICE float smooth_clamped_cosine(float cosine, float spread)
{
    return mul_add(0.7f, max_float(cosine, 0.0f),
                   mul_add(0.3f, max_float(cosine + spread, 0.0f), 0.005f));
}

typedef struct LightImportance {
    float incident, cosine; /* light arriving at the point; the receiver's cosine factor */
} LightImportance;

TR_HOST_DEVICE LightImportance compute_importance(LightBounds bounds, Vec3 point, Vec3 normal)
{
    const Vec3 offset = vec3_sub(bounds.center, point);
    const float inv_distance =
        inverse_sqrt(mul_add(0.25f * bounds.radius, bounds.radius, vec3_dot(offset, offset)));
    const float spread = bounds.radius * inv_distance;
    const float emitter_cosine = smooth_clamped_cosine(
        -vec3_dot(bounds.axis, offset) * inv_distance, bounds.axis_length * spread);
    LightImportance importance = {
        bounds.power * inv_distance * inv_distance *
            mul_add(0.25f, 1.0f - bounds.axis_length, emitter_cosine),
        vec3_dot(normal, normal) > 0.0f
            ? smooth_clamped_cosine(vec3_dot(normal, offset) * inv_distance, spread)
            : 1.0f};
    return importance;
}

TR_HOST_DEVICE float compute_left_probability(float left, float right)
{
    return mul_add(saturate_float(left / (left + right)), 0.998f, 0.001f);
}

TR_HOST_DEVICE bool light_tree_is_inner_node(uint32_t node)
{
    return !(node & LIGHT_LEAF);
}

/* Descends one level, to a child of state.node. A finished traversal is unchanged. */
TR_HOST_DEVICE LightTreeTraversal light_tree_descend(LightTreeTraversal state, LightBounds left,
                                                     LightBounds right)
{
    const LightImportance a = compute_importance(left, state.point, state.normal),
                          b = compute_importance(right, state.point, state.normal);
    const float p_left = compute_left_probability(a.incident * a.cosine, b.incident * b.cosine),
                mis_p_left = compute_left_probability(a.incident, b.incident);
    const bool is_inner = light_tree_is_inner_node(state.node), is_right = state.u >= p_left;
    const float p_child = is_right ? 1.0f - p_left : p_left;
    state.u = (is_right ? state.u - p_left : state.u) / p_child;
    state.pmf *= is_inner ? p_child : 1.0f;
    state.mis_pmf *= is_inner ? (is_right ? 1.0f - mis_p_left : mis_p_left) : 1.0f;
    state.node = is_inner ? (is_right ? right.child : left.child) : state.node;
    return state;
}

/* The MIS probability of selecting the light whose parent link is `link`. */
TR_HOST_DEVICE float light_tree_mis_pmf(const LightTreeNode *nodes, Vec3 point, uint32_t link)
{
    for (float pmf = 1.0f;; link = nodes[link / 2].parent_link) {
        const LightBounds *bounds = nodes[link / 2].bounds;
        float p_left = compute_left_probability(
            compute_importance(bounds[0], point, vec3_splat(0.0f)).incident,
            compute_importance(bounds[1], point, vec3_splat(0.0f)).incident);
        pmf *= link % 2 ? 1.0f - p_left : p_left;
        if (link / 2 == 0)
            return pmf;
    }
}
