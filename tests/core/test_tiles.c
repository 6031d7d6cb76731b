/* The tile queue and the film, driven with random sample budgets. */
#include "render/film.h"
#include "render/tile_queue.h"
#include "support/support.h"

#include <stdlib.h>

/* Each sample adds its 1-based index and that squared, so a duplicate cannot mask a gap. */
static void sum_sample_indices(const Tile *tile)
{
    memset(tile->sums, 0, 2 * sizeof(uint64_t) * tile_count_pixels(tile));
    for (uint32_t index = 0; index < tile_count_samples(tile); index++) {
        PixelSample position = tile_decode_sample(tile, index);
        uint64_t *sums =
            tile->sums + 2 * (size_t)((position.y - tile->y) * tile->width + position.x - tile->x);
        sums[0] += position.sample + 1;
        sums[1] += (uint64_t)(position.sample + 1) * (position.sample + 1);
    }
}

typedef struct PixelCheck {
    uint64_t sample_count, correct_count;
} PixelCheck;

static void count_correct_pixels(void *context, FilmSpan span)
{
    PixelCheck *check = context;
    uint64_t n = check->sample_count;
    for (size_t i = 0; i < span.length; i++)
        check->correct_count += span.sample_count == n && span.sums[2 * i] == n * (n + 1) / 2 &&
                                span.sums[2 * i + 1] == n * (n + 1) * (2 * n + 1) / 6;
}

static uint32_t random_up_to(TestRng *random, uint32_t max_value)
{
    return 1 + rng_next_u32(random) % max_value;
}

static void tile_queue_random_schedule_merges_each_sample_once(void **)
{
    TestRng random = {3};
    ThreadPool *thread_pool = thread_pool_create(1);
    static uint64_t sums[2 * 40 * 40];
    for (int trial = 0; trial < 100; trial++) {
        uint32_t width = random_up_to(&random, 40), height = random_up_to(&random, 40);
        uint32_t cell_width = random_up_to(&random, 12), samples = random_up_to(&random, 300);
        Rectangle area = {random_up_to(&random, 9) - 1, random_up_to(&random, 9) - 1, width,
                          height};
        TileGrid grid = grid_create(area, cell_width, random_up_to(&random, 12));
        TileQueue queue;
        assert_true(tile_queue_init(&queue, grid, trial % 2));
        Film film;
        Error error;
        assert_true(film_create(&film, grid, 2, &error));
        int remaining_iterations = 1 + trial % 3;
        for (Tile tile;;) {
            /* Uneven iterations, some of them interrupted, and then a complete one. */
            if (remaining_iterations > 0 && !tile_queue_has_requeued(&queue) &&
                (tile_queue_is_empty(&queue) || rng_next_u32(&random) % 50 == 0)) {
                remaining_iterations--;
                for (uint32_t cell = 0; cell < grid_count_cells(&grid); cell++)
                    queue.target_samples[cell] =
                        remaining_iterations > 0 ? samples / random_up_to(&random, 3) : samples;
                tile_queue_fill(&queue, film.cell_samples, INFINITY);
                continue;
            }
            double sample_budget = exp(rng_uniform(&random, 0, 12));
            uint32_t max_pixels = rng_next_u32(&random) % 2 ? random_up_to(&random, 1600) : 0;
            if (!tile_queue_take_cells(&queue, sample_budget, max_pixels, &tile))
                break;
            assert_between(tile_count_pixels(&tile), 1,
                           max_u32(max_pixels, grid_count_full_cell_pixels(&grid)));
            assert_true(tile_count_samples(&tile) <=
                        fmax(sample_budget, grid_count_full_cell_pixels(&grid)));
            if (rng_next_u32(&random) % 20 == 0) { /* as when a GPU fails */
                assert_true(tile_queue_requeue(&queue, &tile));
                continue;
            }
            tile.sums = sums;
            sum_sample_indices(&tile);
            film_merge(&film, &tile, false, thread_pool);
        }
        PixelCheck check = {samples, 0};
        film_read(&film, thread_pool, count_correct_pixels, &check);
        assert_int_equal(check.correct_count, width * height);
        film_free(&film);
        tile_queue_destroy(&queue);
    }
    thread_pool_destroy(thread_pool);
}

static void tile_queue_total_above_32_bits_does_not_overflow(void **)
{
    TileQueue queue;
    static const uint32_t zeros[128 * 128];
    assert_true(tile_queue_init(&queue, grid_create((Rectangle){0, 0, 4096, 4096}, 32, 32), false));
    for (size_t cell = 0; cell < TR_COUNT_OF(zeros); cell++)
        queue.target_samples[cell] = 100000;
    tile_queue_fill(&queue, zeros, INFINITY);
    uint64_t total = 0;
    for (Tile tile; tile_queue_take_cells(&queue, 1e12, 1 << 24, &tile);)
        total += tile_count_samples(&tile);
    assert_true(total == 4096ULL * 4096 * 100000);
    tile_queue_destroy(&queue);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tile_queue_random_schedule_merges_each_sample_once),
        cmocka_unit_test(tile_queue_total_above_32_bits_does_not_overflow),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
