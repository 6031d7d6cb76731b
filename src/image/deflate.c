/* libdeflate only produces complete streams. A single-block stream can be concatenated with others
 * if its BFINAL bit is cleared and an empty stored block pads it to a byte boundary. */
#include "image/deflate.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { COMPRESSION_LEVEL = 1, LAST_BLOCK_BIT = 1 };
enum { BLOCK_BYTES = 60000, CHUNK_BYTES = 8 * BLOCK_BYTES, CHUNK_CAPACITY = 2 * CHUNK_BYTES };
enum { MIN_PARALLEL_BYTES = 8 * CHUNK_BYTES };

static const uint8_t ZLIB_HEADER[] = {0x78, 0x01};
static const uint8_t EMPTY_BLOCK[] = {0, 0, 0, 0xFF, 0xFF};
static const uint8_t EMPTY_LAST_BLOCK[] = {LAST_BLOCK_BIT, 0, 0, 0xFF, 0xFF};

typedef struct Compressor {
    struct libdeflate_compressor *compressor;
    struct libdeflate_decompressor *decompressor;
    uint8_t *next, *end;
    uint8_t scratch[BLOCK_BYTES];
} Compressor;

/* Each chunk is compressed into a separate buffer. */
typedef struct ChunkSet {
    const uint8_t *data;
    size_t size;
    uint8_t *chunk_buffers;
    size_t *compressed_sizes; /* 0 if out of memory */
} ChunkSet;

static size_t min_byte_count(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The empty block's three header bits either fit in the previous block's padding or need another
 * byte. Only a trial decompression can determine which. */
static void join_block(Compressor *state, size_t compressed_size, size_t size)
{
    state->next[0] &= ~LAST_BLOCK_BIT;
    uint8_t *block_end = state->next + compressed_size;
    uint8_t *short_end = mempcpy(block_end, EMPTY_BLOCK + 1, sizeof EMPTY_BLOCK - 1);
    uint8_t *trial_end = mempcpy(short_end, EMPTY_LAST_BLOCK, sizeof EMPTY_LAST_BLOCK);
    bool ends_in_three_zeros = block_end[-1] >> 5 == 0;
    bool fits = ends_in_three_zeros &&
                libdeflate_deflate_decompress(state->decompressor, state->next,
                                              (size_t)(trial_end - state->next), state->scratch,
                                              size, nullptr) == LIBDEFLATE_SUCCESS;
    state->next = fits ? short_end : mempcpy(block_end, EMPTY_BLOCK, sizeof EMPTY_BLOCK);
}

/* Halves `block_size` until libdeflate emits a single block. */
static bool compress_blocks(Compressor *state, const uint8_t *data, size_t size)
{
    for (size_t block_size = BLOCK_BYTES; size > 0;) {
        block_size = min_byte_count(block_size, size);
        size_t compressed_size = libdeflate_deflate_compress(
            state->compressor, data, block_size, state->next, (size_t)(state->end - state->next));
        if (compressed_size == 0)
            return false;
        if (state->next[0] & LAST_BLOCK_BIT) {
            join_block(state, compressed_size, block_size);
            data += block_size;
            size -= block_size;
        } else {
            block_size /= 2;
        }
    }
    return true;
}

static void compress_chunk(void *context, size_t index)
{
    const ChunkSet *chunks = context;
    uint8_t *buffer = chunks->chunk_buffers + index * CHUNK_CAPACITY;
    Compressor state = {.compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL),
                        .decompressor = libdeflate_alloc_decompressor(),
                        .next = buffer,
                        .end =
                            buffer + CHUNK_CAPACITY - sizeof EMPTY_BLOCK - sizeof EMPTY_LAST_BLOCK};
    size_t start = index * CHUNK_BYTES;
    bool ok = state.compressor && state.decompressor &&
              compress_blocks(&state, chunks->data + start,
                              min_byte_count(CHUNK_BYTES, chunks->size - start));
    chunks->compressed_sizes[index] = ok ? (size_t)(state.next - buffer) : 0;
    libdeflate_free_compressor(state.compressor);
    libdeflate_free_decompressor(state.decompressor);
}

/* Compacts the chunk buffers. Returns the stream's size, or 0 if a chunk failed. */
static size_t concatenate_chunks(const ChunkSet *chunks, size_t count, uint8_t *stream)
{
    uint8_t *next = mempcpy(stream, ZLIB_HEADER, sizeof ZLIB_HEADER);
    for (size_t i = 0; i < count; next += chunks->compressed_sizes[i++]) {
        if (chunks->compressed_sizes[i] == 0)
            return 0;
        memmove(next, chunks->chunk_buffers + i * CHUNK_CAPACITY, chunks->compressed_sizes[i]);
    }
    next = mempcpy(next, EMPTY_LAST_BLOCK, sizeof EMPTY_LAST_BLOCK);
    uint32_t checksum = libdeflate_adler32(1, chunks->data, chunks->size);
    for (int shift = 24; shift >= 0; shift -= 8)
        *next++ = (uint8_t)(checksum >> shift);
    return (size_t)(next - stream);
}

static uint8_t *compress_parallel(const uint8_t *data, size_t size, ThreadPool *thread_pool,
                                  size_t *compressed_size)
{
    size_t count = (size + CHUNK_BYTES - 1) / CHUNK_BYTES;
    uint8_t *stream = malloc((count + 1) * CHUNK_CAPACITY);
    size_t *compressed_sizes = malloc(count * sizeof *compressed_sizes);
    *compressed_size = 0;
    if (stream && compressed_sizes) {
        ChunkSet chunks = {data, size, stream + sizeof ZLIB_HEADER, compressed_sizes};
        thread_pool_run(thread_pool, count, compress_chunk, &chunks);
        *compressed_size = concatenate_chunks(&chunks, count, stream);
    }
    free(compressed_sizes);
    if (*compressed_size > 0)
        return stream;
    free(stream);
    return nullptr;
}

static uint8_t *compress_serial(const uint8_t *data, size_t size, size_t *compressed_size)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor)
        return nullptr;
    size_t capacity = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *stream = malloc(capacity);
    if (stream)
        *compressed_size = libdeflate_zlib_compress(compressor, data, size, stream, capacity);
    libdeflate_free_compressor(compressor);
    return stream;
}

uint8_t *deflate_to_zlib(const uint8_t *data, size_t size, ThreadPool *thread_pool,
                         size_t *compressed_size)
{
    return thread_pool && size >= MIN_PARALLEL_BYTES
               ? compress_parallel(data, size, thread_pool, compressed_size)
               : compress_serial(data, size, compressed_size);
}
