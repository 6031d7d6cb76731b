/* A mock CUDA runtime with one GPU, whose memory is host memory and whose streams are
 * synchronous. */
#pragma once

#include <stddef.h>

enum { MOCK_CLOCK_KHZ = 1500000, MOCK_MEMORY_BYTES = 1000000 };

/* Cumulative; cudaFree does not decrease it. */
extern size_t mock_allocated_bytes;
