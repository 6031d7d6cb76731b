/* Tiled matrix multiplication. A result tile stays in registers, its rows of A in L1, and a block
 * of B, packed into tile-wide panels, in L2. */
#include "demos/matrix/matrix_cpu.h"

#include "cpu/simd.h"
#include "util/memory.h"

#include <stdlib.h>

enum {
    TILE_ROWS = 6,
    TILE_VECTORS = SIMD_WIDTH == 16 ? 4 : 2, /* a tile takes three quarters of the registers */
    TILE_COLUMNS = TILE_VECTORS * SIMD_WIDTH,
    BLOCK_DEPTH = 512,
    BLOCK_COLUMNS = 16 * SIMD_WIDTH,
};

/* The rows of B from `first_row`, which multiply the same range of columns of A. */
typedef struct PackedBlock {
    uint32_t first_row, depth, first_column, columns;
    float *panels;
} PackedBlock;

static void combine_entries(MatrixOperation operation, const float *restrict a,
                            const float *restrict b, float *restrict result, size_t count)
{
    for (size_t i = 0; i < count; i++) /* vectorised */
        result[i] = matrix_combine(operation, a[i], b[i]);
}

/* The full width is a constant, so that copy compiles to a few vector moves. */
TR_HOST_DEVICE void copy_tile_row(float *dst, const float *src, uint32_t columns)
{
    if (columns >= TILE_COLUMNS)
        memcpy(dst, src, TILE_COLUMNS * sizeof *dst);
    else
        memcpy(dst, src, columns * sizeof *dst);
}

static void pack_block(const Matrix *b, const PackedBlock *block)
{
    for (size_t k = 0; k < block->depth; k++) {
        const float *row = b->entries + (block->first_row + k) * b->columns + block->first_column;
        for (size_t column = 0; column < block->columns; column += TILE_COLUMNS) {
            float *dst = block->panels + column * block->depth + k * TILE_COLUMNS;
            memset(dst, 0, TILE_COLUMNS * sizeof *dst);
            copy_tile_row(dst, row + column, block->columns - column);
        }
    }
}

/* Not inlined, because the sums stay in registers only with `restrict`. */
__attribute__((noinline)) static void add_products(float sums[restrict TILE_ROWS][TILE_COLUMNS],
                                                   const float *const rows[TILE_ROWS],
                                                   const float *restrict panel, size_t depth)
{
    for (size_t k = 0; k < depth; k++, panel += TILE_COLUMNS) {
        TR_UNROLL for (size_t row = 0; row < TILE_ROWS; row++)
        {
            float a = rows[row][k];
            TR_UNROLL for (size_t column = 0; column < TILE_COLUMNS; column += SIMD_WIDTH)
            {
                FOR_EACH_LANE(lane) /* vectorised */
                    sums[row][column + lane] =
                        mul_add(a, panel[column + lane], sums[row][column + lane]);
            }
        }
    }
}

static void multiply_strip(const MatrixTask *task, const PackedBlock *block, uint32_t first_row)
{
    const size_t stride = task->result.columns;
    const uint32_t row_count = min_u32(TILE_ROWS, task->a.rows - first_row);
    const float *rows[TILE_ROWS]; /* clamped to the last row */
    for (uint32_t row = 0; row < TILE_ROWS; row++)
        rows[row] = task->a.entries + block->first_row +
                    (size_t)(first_row + min_u32(row, row_count - 1)) * task->a.columns;

    for (size_t column = 0; column < block->columns; column += TILE_COLUMNS) {
        float *tile_origin =
            task->result.entries + first_row * stride + block->first_column + column;
        alignas(64) float sums[TILE_ROWS][TILE_COLUMNS] = {};
        for (size_t row = 0; block->first_row > 0 && row < row_count; row++)
            copy_tile_row(sums[row], tile_origin + row * stride, block->columns - column);
        add_products(sums, rows, block->panels + column * block->depth, block->depth);
        for (size_t row = 0; row < row_count; row++)
            copy_tile_row(tile_origin + row * stride, sums[row], block->columns - column);
    }
}

static bool multiply_matrices(const MatrixTask *task)
{
    const Matrix *b = &task->b;
    size_t panel_count = divide_ceil(min_u32(b->columns, BLOCK_COLUMNS), TILE_COLUMNS);
    float *panels =
        array_allocate(panel_count * TILE_COLUMNS * min_u32(b->rows, BLOCK_DEPTH), sizeof(float));
    if (!panels)
        return false;
    for (uint32_t k = 0; k < b->rows; k += BLOCK_DEPTH) {
        for (uint32_t column = 0; column < b->columns; column += BLOCK_COLUMNS) {
            PackedBlock block = {k, min_u32(BLOCK_DEPTH, b->rows - k), column,
                                 min_u32(BLOCK_COLUMNS, b->columns - column), panels};
            pack_block(b, &block);
            for (uint32_t row = 0; row < task->a.rows; row += TILE_ROWS)
                multiply_strip(task, &block, row);
        }
    }
    free(panels);
    return true;
}

bool FOR_THIS_ISA(MATRIX_KERNEL)(const MatrixTask *task)
{
    if (task->operation == MATRIX_MUL)
        return multiply_matrices(task);
    combine_entries(task->operation, task->a.entries, task->b.entries, task->result.entries,
                    matrix_entry_count(&task->result));
    return true;
}
