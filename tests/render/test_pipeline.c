/* Tests the host side of the GPU pipeline against the mock CUDA runtime. */
#include "cuda/device_memory.h"
#include "cuda/gpu.h"
#include "mock_cuda.h"
#include "support/support.h"

enum { TILE_SIDE = 8, CYCLES_PER_SAMPLE = 1000000 };

typedef struct SlowKernel {
    double max_seconds;
} SlowKernel;

/* Each sample adds its index to its pixel. */
static bool launch_slow_kernel(void *state, const GpuLaunch *launch, [[maybe_unused]] Error *error)
{
    SlowKernel *kernel = state;
    uint32_t *claimed = &launch->counters->samples_claimed;
    double cycles = 0.0;
    while (*claimed < tile_count_samples(&launch->tile) && cycles < launch->cycle_budget) {
        const PixelSample sample = tile_decode_sample(&launch->tile, (*claimed)++);
        launch->tile.sums[sample.y * TILE_SIDE + sample.x] += sample.sample;
        cycles += CYCLES_PER_SAMPLE;
    }
    kernel->max_seconds = fmax(kernel->max_seconds, cycles / (1e3 * MOCK_CLOCK_KHZ));
    return true;
}

static void slow_tiles_use_short_launches_and_constant_memory(void **)
{
    Error error;
    SlowKernel kernel = {};
    Gpu *gpu = gpu_open(0, &error);
    assert_true(gpu_begin(gpu, (GpuWorkload){&kernel, launch_slow_kernel, .channel_count = 1},
                          TILE_SIDE * TILE_SIDE, 128, 1.0, &error));
    const size_t allocated = mock_allocated_bytes;
    for (uint32_t samples = 1; samples <= 4096; samples *= 4) { /* the last simulates 3 minutes */
        GpuResult result;
        assert_true(
            gpu_submit(gpu, &(Tile){0, 0, TILE_SIDE, TILE_SIDE, .sample_count = samples}, &error));
        assert_true(gpu_collect(gpu, &result, &error));
        for (int pixel = 0; pixel < TILE_SIDE * TILE_SIDE; pixel++)
            assert_int_equal(result.tile.sums[pixel], samples * (samples - 1) / 2);
    }
    assert_true(kernel.max_seconds < 0.5);
    assert_int_equal(mock_allocated_bytes, allocated);
    gpu_close(gpu);
}

static void oversized_allocation_reports_required_and_free_bytes(void **)
{
    Error error;
    void *block;
    float *first, *second;
    const DeviceArray arrays[] = {DEVICE_RESERVE(first, 128000), DEVICE_RESERVE(second, 192000)};
    assert_false(device_allocate(&block, arrays, 2, &error));
    assert_contains(error.message, "1280000 bytes are needed and 1000000 are free");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slow_tiles_use_short_launches_and_constant_memory),
        cmocka_unit_test(oversized_allocation_reports_required_and_free_bytes)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
