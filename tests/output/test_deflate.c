#include "image/deflate.h"
#include "support/support.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_INPUT_SIZE = 4000000 };

/* Constant, low-entropy and random runs, which produce every DEFLATE block type. */
static uint8_t *make_data(TestRng *random, size_t size)
{
    static const uint32_t MASKS[] = {0, 1, 3, 15, 255};
    uint8_t *data = free_at_exit(malloc(size));
    for (size_t i = 0; i < size;) {
        uint32_t mask = MASKS[rng_next_u32(random) % 5];
        for (size_t remaining = rng_next_u32(random) % 200000; remaining > 0 && i < size;
             remaining--)
            data[i++] = (uint8_t)(rng_next_u32(random) & mask);
    }
    return data;
}

static const uint8_t *compress_with_threads(const uint8_t *data, size_t size, int thread_count,
                                            size_t *compressed_size)
{
    ThreadPool *thread_pool = thread_pool_create(thread_count);
    uint8_t *compressed = deflate_to_zlib(data, size, thread_pool, compressed_size);
    thread_pool_destroy(thread_pool);
    assert_non_null(compressed);
    return free_at_exit(compressed);
}

static void deflate_at_any_thread_count_produces_same_valid_stream(void **)
{
    TestRng random = {5};
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    for (int trial = 0; trial < 3; trial++) {
        size_t size = MIN_INPUT_SIZE + rng_next_u32(&random) % 500000, serial_size = 0,
               parallel_size = 0;
        uint8_t *data = make_data(&random, size), *decompressed = free_at_exit(malloc(size));
        const uint8_t *serial = compress_with_threads(data, size, 1, &serial_size);
        const uint8_t *parallel = compress_with_threads(data, size, 3, &parallel_size);
        assert_int_equal(parallel_size, serial_size);
        assert_int_equal(memcmp(parallel, serial, serial_size), 0);
        assert_int_equal(libdeflate_zlib_decompress(decompressor, parallel, parallel_size,
                                                    decompressed, size, nullptr),
                         LIBDEFLATE_SUCCESS);
        assert_int_equal(memcmp(decompressed, data, size), 0);
    }
    libdeflate_free_decompressor(decompressor);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deflate_at_any_thread_count_produces_same_valid_stream),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
