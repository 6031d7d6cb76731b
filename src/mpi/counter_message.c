#include "mpi/counter_message.h"

enum { BLOCK_LENGTH = 256 };

static size_t get_block_length(size_t first, size_t count)
{
    return count - first < BLOCK_LENGTH ? count - first : BLOCK_LENGTH;
}

static size_t compute_byte_width(const uint64_t *counters, size_t count)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= counters[i];
    return bits ? 8 - (size_t)__builtin_clzll(bits) / 8 : 0;
}

Message *counter_message_encode(const uint64_t *counters, size_t count)
{
    size_t size = 0;
    for (size_t first = 0; first < count; first += BLOCK_LENGTH)
        size += 1 + get_block_length(first, count) *
                        compute_byte_width(counters + first, get_block_length(first, count));
    Message *message = message_create(TAG_COUNTERS, nullptr, 0, size);
    uint8_t *restrict cursor = (uint8_t *)message->body;
    for (size_t first = 0; first < count; first += BLOCK_LENGTH) {
        const size_t length = get_block_length(first, count),
                     width = compute_byte_width(counters + first, length);
        *cursor++ = (uint8_t)width;
        for (size_t plane = 0; plane < width; plane++)
            for (size_t i = 0; i < length; i++)
                *cursor++ = (uint8_t)(counters[first + i] >> 8 * plane);
    }
    return message;
}

void counter_message_decode(const Message *message, size_t count, CounterCallback *callback,
                            void *context)
{
    const uint8_t *cursor = (const uint8_t *)message->body;
    for (size_t first = 0; first < count; first += BLOCK_LENGTH) {
        const size_t length = get_block_length(first, count), width = *cursor++;
        uint64_t counters[BLOCK_LENGTH] = {};
        for (size_t plane = 0; plane < width; plane++)
            for (size_t i = 0; i < length; i++)
                counters[i] |= (uint64_t)*cursor++ << 8 * plane;
        if (width > 0)
            callback(context, first, length, counters);
    }
}
