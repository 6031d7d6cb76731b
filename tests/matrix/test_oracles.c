/* Each test runs on every supported instruction set and on the GPU. */
#include "support/support.h"

#include "demos/matrix/matrix_gpu.h"

typedef float EntryGenerator(TestRng *rng);

/* The state is the name of an instruction set, or nullptr for the GPU. */
static void compute_task(void **state, const MatrixTask *task)
{
    Error error;
    Isa isa = ISA_BASELINE;
    MatrixGpu gpu;
    if (*state ? !isa_select(*state, &isa, &error) : !matrix_gpu_init(&gpu, &error))
        skip_test(error.message);
    if (*state ? !matrix_cpu_compute(task, isa, &error) : !matrix_gpu_compute(task, &error))
        fail_test("%s", error.message);
}

static Matrix make_matrix(uint32_t rows, uint32_t columns, EntryGenerator *generate, uint64_t seed)
{
    Error error;
    Matrix m;
    TestRng rng = {seed};
    assert_true(matrix_allocate(&m, rows, columns, &error));
    free_at_exit(m.entries);
    for (size_t i = 0; i < matrix_entry_count(&m); i++)
        m.entries[i] = generate(&rng);
    return m;
}

static float generate_sequential(TestRng *rng)
{
    return (float)rng->state++;
}

static float generate_small_integer(TestRng *rng)
{
    return (float)(rng_next_u32(rng) % 17) - 8.0f;
}

static float generate_uniform(TestRng *rng)
{
    return (float)rng_uniform(rng, -1.0, 1.0);
}

static float generate_with_denormals(TestRng *rng)
{
    float fraction = generate_uniform(rng);
    return ldexpf(fraction, rng_next_u32(rng) % 2 ? -126 : (int)(rng_next_u32(rng) % 30));
}

static const float *compute_result(void **state, MatrixOperation operation, Matrix a, Matrix b)
{
    MatrixTask task = {operation, a, b, make_matrix(a.rows, b.columns, generate_sequential, 7)};
    compute_task(state, &task);
    return task.result.entries;
}

static double compute_exact_entry(const Matrix *a, const Matrix *b, size_t index)
{
    size_t row = index / b->columns, column = index % b->columns;
    double sum = 0.0;
    for (size_t k = 0; k < a->columns; k++)
        sum += (double)a->entries[row * a->columns + k] * b->entries[k * b->columns + column];
    return sum;
}

static void sequential_matrix_gives_known_results(void **state)
{
    Matrix a = make_matrix(5, 5, generate_sequential, 0);
    const float first[] = {150, 160, 170, 180, 190}, last[] = {1150, 1260, 1370, 1480, 1590};
    const float *square = compute_result(state, MATRIX_MUL, a, a);
    assert_memory_equal(square, first, sizeof first);
    assert_memory_equal(square + 20, last, sizeof last);
    const float *sum = compute_result(state, MATRIX_ADD, a, a);
    const float *difference = compute_result(state, MATRIX_SUB, a, a);
    for (int i = 0; i < 25; i++) {
        assert_near(sum[i], 2 * i, 0.0);
        assert_near(difference[i], 0.0, 0.0);
    }
}

static void sums_and_differences_match_scalar_code_bit_for_bit(void **state)
{
    for (uint32_t rows = 1; rows < 200; rows += 37) {
        Matrix a = make_matrix(rows, 67, generate_with_denormals, 1),
               b = make_matrix(rows, 67, generate_with_denormals, 2);
        const float *sum = compute_result(state, MATRIX_ADD, a, b);
        const float *difference = compute_result(state, MATRIX_SUB, a, b);
        for (size_t i = 0; i < matrix_entry_count(&a); i++) {
            assert_int_equal(float_to_bits(sum[i]), float_to_bits(a.entries[i] + b.entries[i]));
            assert_int_equal(float_to_bits(difference[i]),
                             float_to_bits(a.entries[i] - b.entries[i]));
        }
    }
}

static void assert_exact_product(void **state, uint32_t rows, uint32_t depth, uint32_t columns)
{
    Matrix a = make_matrix(rows, depth, generate_small_integer, 3),
           b = make_matrix(depth, columns, generate_small_integer, 4);
    const float *product = compute_result(state, MATRIX_MUL, a, b);
    for (size_t i = 0; i < (size_t)rows * columns; i++)
        assert_near(product[i], compute_exact_entry(&a, &b, i), 0.0);
}

static void small_integer_products_are_exact_at_any_shape(void **state)
{
    for (uint32_t size = 1; size <= 19; size++)
        assert_exact_product(state, size, size, size);
    assert_exact_product(state, 128, 16, 256);
    assert_exact_product(state, 131, 515, 261);
    assert_exact_product(state, 300, 1, 300);
    assert_exact_product(state, 2, 70001, 3); /* needs several launches */
    TestRng rng = {5};
    for (int i = 0; i < 10; i++) {
        uint32_t bits = rng_next_u32(&rng);
        assert_exact_product(state, 1 + bits % 150, 1 + (bits >> 10) % 70, 1 + (bits >> 20) % 300);
    }
}

/* The error depends only on the depth, so the CPU uses fewer rows and columns. */
static void random_product_of_depth_4096_has_error_below_2e_6(void **state)
{
    const uint32_t side = *state ? 64 : 4096, sample_count = 2000;
    Matrix a = make_matrix(side, 4096, generate_uniform, 6),
           b = make_matrix(4096, side, generate_uniform, 7);
    const float *product = compute_result(state, MATRIX_MUL, a, b);
    TestRng rng = {8};
    double squared_error = 0.0, squared_norm = 0.0;
    for (uint32_t n = 0; n < sample_count; n++) {
        size_t i = rng_next_u32(&rng) % (side * side);
        double exact = compute_exact_entry(&a, &b, i);
        squared_error += (product[i] - exact) * (product[i] - exact);
        squared_norm += exact * exact;
    }
    print_message("relative error %.3g\n", sqrt(squared_error / squared_norm));
    assert_near(sqrt(squared_error / squared_norm), 0.0, 2e-6);
}

static void fma_devices_are_bit_identical(void **state)
{
    Matrix a = make_matrix(9, 1100, generate_uniform, 9),
           b = make_matrix(1100, 70, generate_uniform, 10);
    const float *product = compute_result(state, MATRIX_MUL, a, b);
    for (size_t i = 0; i < (size_t)a.rows * b.columns; i++) {
        float sum = 0.0f;
        for (size_t k = 0; k < a.columns; k++)
            sum = fmaf(a.entries[i / b.columns * a.columns + k],
                       b.entries[k * b.columns + i % b.columns], sum);
        assert_int_equal(float_to_bits(product[i]), float_to_bits(sum));
    }
}

static void gpu_is_chosen_only_for_large_products(void **)
{
    Matrix small = {512, 512, nullptr}, large = {8192, 8192, nullptr};
    assert_false(
        matrix_should_use_gpu(&(MatrixTask){MATRIX_MUL, small, small, small}, ISA_BASELINE));
    assert_false(
        matrix_should_use_gpu(&(MatrixTask){MATRIX_ADD, large, large, large}, ISA_BASELINE));
    assert_true(matrix_should_use_gpu(&(MatrixTask){MATRIX_MUL, large, large, large}, ISA_AVX512));
}

#define ON_DEVICE(test, device) {#test " on " #device, test, nullptr, nullptr, device}
#define ON_FMA_DEVICES(test)                                                                       \
    ON_DEVICE(test, "avx2"), ON_DEVICE(test, "avx512"), ON_DEVICE(test, GPU)
#define ON_ALL_DEVICES(test) ON_DEVICE(test, "baseline"), ON_FMA_DEVICES(test)
#define GPU nullptr

int main()
{
    const struct CMUnitTest tests[] = {
        ON_ALL_DEVICES(sequential_matrix_gives_known_results),
        ON_ALL_DEVICES(sums_and_differences_match_scalar_code_bit_for_bit),
        ON_ALL_DEVICES(small_integer_products_are_exact_at_any_shape),
        ON_ALL_DEVICES(random_product_of_depth_4096_has_error_below_2e_6),
        ON_FMA_DEVICES(fma_devices_are_bit_identical),
        cmocka_unit_test(gpu_is_chosen_only_for_large_products),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
