#include "mpi/counter_message.h"
#include "support/support.h"

#include <stdlib.h>

enum { COUNT = 5000 };

static void accumulate_counters(void *context, size_t first, size_t count, const uint64_t *counters)
{
    for (size_t i = 0; i < count; i++)
        ((uint64_t *)context)[first + i] += counters[i];
}

static void counters_of_every_width_round_trip_in_minimal_bytes(void **)
{
    TestRng random = {3};
    for (size_t bits = 0; bits <= 64; bits++) {
        uint64_t sent[COUNT] = {}, received[COUNT] = {};
        const size_t count = COUNT - bits;
        for (size_t i = 1000; bits > 0 && i < count; i++) {
            const uint64_t high = rng_next_u32(&random);
            sent[i] = (high << 32 | rng_next_u32(&random)) >> (64 - bits);
        }
        Message *message = counter_message_encode(sent, count);
        const size_t max_size = count * ((bits + 7) / 8) + count / 200;
        assert_between(message->size, 1, max_size);
        counter_message_decode(message, count, accumulate_counters, received);
        assert_memory_equal(received, sent, sizeof sent);
        free(message);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_of_every_width_round_trip_in_minimal_bytes)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
