/* A job's device memory is laid out first and allocated as one block, so a job that exceeds the
 * GPU's memory fails immediately and reports the required size. */
#pragma once

#include "util/error.h"

#include <stddef.h>

typedef struct DeviceArray {
    void *pointer_address; /* of the pointer to set */
    const void *host_data; /* to upload, or nullptr to leave the array uninitialised */
    size_t bytes;
    size_t changed_begin, changed_end; /* the bytes that device_storage_update uploads again */
} DeviceArray;

#define DEVICE_UPDATE(pointer, count, first, end)                                                  \
    {&(pointer), pointer, (pointer) ? (size_t)(count) * sizeof *(pointer) : 0,                     \
     (size_t)(first) * sizeof *(pointer), (size_t)(end) * sizeof *(pointer)}
#define DEVICE_COPY(pointer, count) DEVICE_UPDATE(pointer, count, 0, 0)
#define DEVICE_RESERVE(pointer, count)                                                             \
    {&(pointer), nullptr, (size_t)(count) * sizeof *(pointer), 0, 0}

/* Allocates one block, to release with device_free, and sets each array's pointer into it, or to
 * nullptr if the array is empty. */
bool device_allocate(void **block, const DeviceArray *arrays, size_t count, Error *error);
void device_free(void *block);

enum { MAX_STORAGE_ARRAYS = 48 };

/* Arrays that persist across updates. They start in one block; one that outgrows its capacity moves
 * to a block of its own. Starts zeroed. */
typedef struct DeviceStorage {
    void *block;
    struct {
        char *data;
        size_t capacity;
        void *block; /* or nullptr */
    } arrays[MAX_STORAGE_ARRAYS];
} DeviceStorage;

/* Like device_allocate at first. Later calls, with the arrays in the same order, keep the contents
 * and upload only the changed bytes. */
bool device_storage_update(DeviceStorage *storage, const DeviceArray *arrays, size_t count,
                           Error *error);
void device_storage_free(DeviceStorage *storage);

/* From any device to the current one. */
bool device_copy(void *destination, const void *source, size_t bytes, Error *error);

/* Both return when the copy is complete. */
bool device_write(void *device_data, const void *host_data, size_t bytes, Error *error);
bool device_read(void *host_data, const void *device_data, size_t bytes, Error *error);
