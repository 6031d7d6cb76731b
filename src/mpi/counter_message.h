/* The body of TAG_COUNTERS. Few counters need 64 bits, so each block is encoded as a width in
 * bytes, followed by that many byte planes, least significant first. */
#pragma once

#include "mpi/cluster.h"

Message *counter_message_encode(const uint64_t *counters, size_t count);

typedef void CounterCallback(void *context, size_t first, size_t count, const uint64_t *counters);

/* Calls `callback` for every block that is not all zeros. `count` is the total number of
 * counters. */
void counter_message_decode(const Message *message, size_t count, CounterCallback *callback,
                            void *context);
