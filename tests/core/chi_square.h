/* Pearson's chi-square test of sampled directions against their pdf. */
#pragma once

#include "core/sampler.h"
#include "support/support.h"
#include "util/vec3.h"

/* Returns false if the sample is rejected. */
typedef bool SampleDirectionFunction(const void *context, TestRng *random, Vec3 *direction);
typedef double DirectionPdfFunction(const void *context, Vec3 direction);

void assert_samples_match_pdf(const void *context, SampleDirectionFunction *sample,
                              DirectionPdfFunction *pdf);

RandomPair generate_random_pair(TestRng *random);
