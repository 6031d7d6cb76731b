#include "cpu/isa.h"

#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <pmmintrin.h>
#endif

static const char *const ISA_NAMES[ISA_COUNT] = {"baseline", "avx2", "avx512"};

static Isa detect_best_isa()
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return ISA_AVX2;
#endif
    return ISA_BASELINE;
}

bool isa_select(const char *name, Isa *selected, Error *error)
{
    Isa best = *selected = detect_best_isa();
    if (!name)
        return true;
    for (*selected = ISA_BASELINE; *selected < ISA_COUNT; ++*selected)
        if (strcmp(name, ISA_NAMES[*selected]) == 0)
            return *selected <= best ||
                   error_set(error, "this CPU does not support %s, only up to %s", name,
                             ISA_NAMES[best]);
    return error_set(error, "unknown instruction set '%s'; expected baseline, avx2 or avx512",
                     name);
}

void isa_describe_processor(Isa selected, char *text, size_t size)
{
    char brand[49] = "CPU";
#ifdef __x86_64__
    unsigned registers[4];
    for (size_t i = 0; i < 3; i++)
        if (__get_cpuid(0x80000002 + i, &registers[0], &registers[1], &registers[2], &registers[3]))
            memcpy(brand + i * sizeof registers, registers, sizeof registers);
#endif
    const char *start = brand + strspn(brand, " ");
    int length = (int)strlen(start);
    while (length > 0 && start[length - 1] == ' ')
        length--;
    snprintf(text, size, "%.*s (%s)", length, start, ISA_NAMES[selected]);
}

unsigned isa_flush_denormals()
{
#ifdef __x86_64__
    unsigned saved_csr = _mm_getcsr();
    _mm_setcsr(saved_csr | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return saved_csr;
#else
    return 0;
#endif
}

void isa_restore_denormals([[maybe_unused]] unsigned saved_csr)
{
#ifdef __x86_64__
    _mm_setcsr(saved_csr);
#endif
}
