#include "sequence/output_memory.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>

/* Subject to RLIMIT_AS, RLIMIT_DATA and strict overcommit. No page is touched. */
static bool can_map_bytes(size_t byte_count)
{
    void *mapping = mmap(nullptr, byte_count, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return mapping != MAP_FAILED && munmap(mapping, byte_count) == 0;
}

static size_t get_physical_bytes()
{
    struct sysinfo info;
    return sysinfo(&info) == 0 ? (info.totalram + info.totalswap) * info.mem_unit : SIZE_MAX;
}

bool check_output_memory(const char *const *paths, int path_count, OutputMemoryParams params,
                         Error *error)
{
    /* All in bytes per pixel. The formats share the sRGB and the linear buffers. */
    size_t srgb_bytes = 0, linear_bytes = 0, encoder_bytes = 0, max_total_bytes = 0;
    const char *largest_path = nullptr;
    for (int i = 0; i < path_count; i++) {
        const ImageFormat *format = image_format_from_path(paths[i], error);
        if (!format)
            return false;
        const size_t channel_count =
            format->supports_aovs ? 4 + params.aov_channel_count : 3U + format->supports_alpha;
        const size_t pixel_bytes = channel_count * (format->is_linear ? sizeof(float) : 1);
        const size_t copy_bytes = format->encoder_copy_count * pixel_bytes;
        size_t *buffer_bytes = format->is_linear ? &linear_bytes : &srgb_bytes;
        *buffer_bytes = pixel_bytes > *buffer_bytes ? pixel_bytes : *buffer_bytes;
        encoder_bytes = copy_bytes > encoder_bytes ? copy_bytes : encoder_bytes;
        if (pixel_bytes + copy_bytes > max_total_bytes) {
            max_total_bytes = pixel_bytes + copy_bytes;
            largest_path = paths[i];
        }
    }
    const size_t pixel_count = (size_t)params.width * params.height;
    const size_t resident_bytes =
        pixel_count * (params.film_bytes_per_pixel + srgb_bytes + linear_bytes);
    const size_t peak_bytes = resident_bytes + pixel_count * encoder_bytes;
    return !largest_path || (resident_bytes <= get_physical_bytes() && can_map_bytes(peak_bytes)) ||
           error_set(error,
                     "out of memory: rendering and writing %s at %ux%u needs up to %zu bytes",
                     largest_path, params.width, params.height, peak_bytes);
}
