/* Kernels are compiled once for each instruction set, and one is chosen at run time. */
#pragma once

#include "util/error.h"

#include <stddef.h>

typedef enum Isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

/* If `name` is nullptr, selects the best that this CPU supports. */
bool isa_select(const char *name, Isa *selected, Error *error);

/* For example "AMD EPYC (avx512)". */
void isa_describe_processor(Isa selected, char *text, size_t size);

/* Makes this thread flush denormals to zero, as the GPU does: they are slow and do not affect the
 * image. Returns the state to pass to isa_restore_denormals. */
unsigned isa_flush_denormals();
void isa_restore_denormals(unsigned saved_csr);

/* A kernel's file defines FOR_THIS_ISA(NAME), its header declares ISA_VERSIONS(NAME), and a table
 * initialised with ISA_ADDRESSES(NAME) is indexed by Isa. */
#if defined(__AVX512F__)
#define FOR_THIS_ISA(name) name##_AVX512
#elif defined(__AVX2__)
#define FOR_THIS_ISA(name) name##_AVX2
#else
#define FOR_THIS_ISA(name) name##_BASELINE
#endif

#ifdef __x86_64__
#define ISA_VERSIONS(name) name##_BASELINE, name##_AVX2, name##_AVX512
#define ISA_ADDRESSES(name) &name##_BASELINE, &name##_AVX2, &name##_AVX512
#else
#define ISA_VERSIONS(name) name##_BASELINE
#define ISA_ADDRESSES(name) &name##_BASELINE
#endif
