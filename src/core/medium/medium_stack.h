/* The media that contain a ray. Where shapes overlap, the one that the ray entered last applies. */
#pragma once

#include "util/portability.h"

/* Four 1-based medium indices, innermost in the low bits. It is two words, because a CPU batch
 * stores only 32-bit words. */
typedef struct MediumStack {
    uint32_t low, high;
} MediumStack;

static constexpr uint32_t MEDIUM_INDEX_BITS = 16;
static constexpr uint32_t MEDIUM_INDEX_MASK = (1U << MEDIUM_INDEX_BITS) - 1;

/* The entry for solid glass without a medium, which displaces the surrounding one. */
static constexpr uint32_t MEDIUM_VACUUM = MEDIUM_INDEX_MASK;

TR_HOST_DEVICE MediumStack medium_stack_make(uint64_t bits)
{
    const MediumStack stack = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return stack;
}

TR_HOST_DEVICE uint64_t medium_stack_get_bits(MediumStack stack)
{
    return (uint64_t)stack.high << 32 | stack.low;
}

TR_HOST_DEVICE MediumStack medium_stack_select(bool condition, MediumStack a, MediumStack b)
{
    const MediumStack result = {condition ? a.low : b.low, condition ? a.high : b.high};
    return result;
}

/* 0 if the stack is empty. */
TR_HOST_DEVICE uint32_t medium_stack_get_top(MediumStack stack)
{
    return stack.low & MEDIUM_INDEX_MASK;
}

TR_HOST_DEVICE bool medium_stack_is_full(MediumStack stack)
{
    return stack.high >> MEDIUM_INDEX_BITS != 0;
}

/* The bit offset of the innermost entry that equals `index`; 64 if there is none. */
TR_HOST_DEVICE uint32_t medium_stack_find(MediumStack stack, uint32_t index)
{
    uint32_t shift = 0;
    while (shift < 64 && (medium_stack_get_bits(stack) >> shift & MEDIUM_INDEX_MASK) != index)
        shift += MEDIUM_INDEX_BITS;
    return shift;
}

TR_HOST_DEVICE bool medium_stack_contains(MediumStack stack, uint32_t index)
{
    return medium_stack_find(stack, index) < 64;
}

/* Adds an outermost entry, unless the stack is full. */
TR_HOST_DEVICE MediumStack medium_stack_append(MediumStack stack, uint32_t index)
{
    const uint32_t shift = medium_stack_find(stack, 0);
    return shift < 64 ? medium_stack_make(medium_stack_get_bits(stack) | (uint64_t)index << shift)
                      : stack;
}

/* Entering pushes `index`, and a full stack loses its outermost entry. Leaving removes the
 * innermost occurrence, if there is one. */
TR_HOST_DEVICE MediumStack medium_stack_cross(MediumStack stack, uint32_t index, bool is_entering)
{
    const uint64_t bits = medium_stack_get_bits(stack);
    if (is_entering)
        return medium_stack_make(bits << MEDIUM_INDEX_BITS | index);
    const uint32_t shift = medium_stack_find(stack, index);
    return shift < 64 ? medium_stack_make((bits >> shift >> MEDIUM_INDEX_BITS << shift) |
                                          (bits & (((uint64_t)1 << shift) - 1)))
                      : stack;
}
