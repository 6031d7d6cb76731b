#include "sequence/checkpoint.h"

#include "util/atomic_file.h"
#include "util/memory.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "tracer checkpnt\n"

enum { FORMAT_VERSION = 1, ALIGNMENT = 16, MAX_CELL_SIZE = 65536 };

typedef struct CheckpointHeader {
    [[gnu::nonstring]] char magic[16];
    uint32_t version;
    uint32_t checksum; /* CRC-32 of the rest of the file */
    uint32_t scene_hash, frame_hash, display_hash, first_frame, frame;
    uint32_t cell_width, cell_height;
    float fixed_point_scale;
    uint64_t reserved;
    uint64_t sizes[SNAPSHOT_SECTION_COUNT];
} CheckpointHeader;
static_assert(sizeof(CheckpointHeader) == 112 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "header must match the file format");

enum { CHECKSUM_START = offsetof(CheckpointHeader, scene_hash) };

static const char PADDING[ALIGNMENT];

static size_t get_padding(uint64_t size)
{
    return -size % ALIGNMENT;
}

bool checkpoint_write(const char *path, const Checkpoint *state, Error *error)
{
    const FrameSnapshot *snapshot = &state->snapshot;
    CheckpointHeader header = {MAGIC,
                               FORMAT_VERSION,
                               0,
                               state->scene_hash,
                               state->frame_hash,
                               state->display_hash,
                               state->first_frame,
                               state->frame,
                               snapshot->cell_width,
                               snapshot->cell_height,
                               .fixed_point_scale = snapshot->fixed_point_scale};
    for (int section = 0; section < SNAPSHOT_SECTION_COUNT; section++)
        header.sizes[section] = snapshot->sections[section].size;
    header.checksum =
        libdeflate_crc32(0, (char *)&header + CHECKSUM_START, sizeof header - CHECKSUM_START);
    for (const ByteRange *section = snapshot->sections;
         section < snapshot->sections + SNAPSHOT_SECTION_COUNT; section++)
        if (section->size > 0)
            header.checksum =
                libdeflate_crc32(libdeflate_crc32(header.checksum, section->start, section->size),
                                 PADDING, get_padding(section->size));

    AtomicFile file;
    if (!atomic_file_open_durable(&file, path, error))
        return false;
    fwrite(&header, sizeof header, 1, file.stream);
    for (const ByteRange *section = snapshot->sections;
         section < snapshot->sections + SNAPSHOT_SECTION_COUNT; section++)
        if (section->size > 0) {
            fwrite(section->start, 1, section->size, file.stream);
            fwrite(PADDING, 1, get_padding(section->size), file.stream);
        }
    return atomic_file_commit(&file, error);
}

static bool set_corrupt_error(Error *error)
{
    return error_set(error, "the checkpoint is corrupt or truncated");
}

static bool validate_header(const CheckpointHeader *header, uint64_t file_size, Error *error)
{
    if (memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
        return error_set(error, "this is not a checkpoint");
    if (file_size >= sizeof *header && header->version != FORMAT_VERSION)
        return error_set(error, "the checkpoint has format %u, and this tracer reads format %d",
                         header->version, FORMAT_VERSION);
    uint64_t size = sizeof *header;
    for (int section = 0; section < SNAPSHOT_SECTION_COUNT; section++) {
        if (header->sizes[section] > file_size)
            return set_corrupt_error(error);
        size += header->sizes[section] + get_padding(header->sizes[section]);
    }
    return (size == file_size && header->cell_width - 1 < MAX_CELL_SIZE &&
            header->cell_height - 1 < MAX_CELL_SIZE && header->first_frame <= header->frame) ||
           set_corrupt_error(error);
}

static bool read_stream(FILE *stream, Checkpoint *state, Error *error)
{
    struct stat status;
    CheckpointHeader header = {};
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode) ||
        fread(&header, 1, sizeof header, stream) == 0)
        return error_set(error, "this is not a checkpoint");
    if (!validate_header(&header, (uint64_t)status.st_size, error))
        return false;
    const size_t size = (size_t)status.st_size - sizeof header;
    char *next = state->buffer = array_allocate(size, 1);
    if (!next)
        return error_set_out_of_memory(error);
    uint32_t checksum =
        libdeflate_crc32(0, (char *)&header + CHECKSUM_START, sizeof header - CHECKSUM_START);
    if (ferror(stream) || feof(stream) || fread(next, 1, size, stream) != size ||
        libdeflate_crc32(checksum, next, size) != header.checksum)
        return set_corrupt_error(error);
    *state = (Checkpoint){
        header.scene_hash,
        header.frame_hash,
        header.display_hash,
        header.first_frame,
        header.frame,
        {header.cell_width, header.cell_height, .fixed_point_scale = header.fixed_point_scale},
        next};
    for (int section = 0; section < SNAPSHOT_SECTION_COUNT; section++) {
        state->snapshot.sections[section] = (ByteRange){next, header.sizes[section]};
        next += header.sizes[section] + get_padding(header.sizes[section]);
    }
    return true;
}

bool checkpoint_read(const char *path, Checkpoint *state, Error *error)
{
    *state = (Checkpoint){};
    /* Without O_NONBLOCK, opening a FIFO would block until it has a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return errno == ENOENT || error_set(error, "cannot open it: %m");
    FILE *stream = fdopen(descriptor, "r");
    if (!stream) {
        close(descriptor);
        return error_set_out_of_memory(error);
    }
    bool ok = read_stream(stream, state, error);
    fclose(stream);
    return ok;
}

void checkpoint_free(Checkpoint *state)
{
    free(state->buffer);
    state->buffer = nullptr;
}

bool checkpoint_read_scene_hash(const char *path, uint32_t *scene_hash)
{
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    CheckpointHeader header = {};
    const bool is_read = pread(descriptor, &header, sizeof header, 0) == sizeof header;
    close(descriptor);
    *scene_hash = header.scene_hash;
    return is_read && memcmp(header.magic, MAGIC, sizeof header.magic) == 0;
}
