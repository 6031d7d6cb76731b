/* Fixed-radius neighbor search for bonds. */
#pragma once

#include "import/trajectory/particles.h"

enum { MAX_BONDS_PER_PARTICLE = 32 };

typedef struct Bond {
    uint32_t first, second;
} Bond;

typedef struct BondList {
    Bond *pairs; /* the order is independent of the thread count */
    size_t count;
    bool exceeds_max_bonds; /* the search was aborted at MAX_BONDS_PER_PARTICLE */
} BondList;

/* Bonds particles up to `max_length` apart or, if that is 0, atoms within their covalent radii
 * unless both are metals. Ignores periodic boundaries. Returns false if out of memory; free
 * `bonds->pairs` in either case. */
bool bonds_find(const Particles *atoms, double max_length, ThreadPool *thread_pool,
                BondList *bonds);
