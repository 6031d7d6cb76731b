#include "sequence/job_image.h"

#include "util/memory.h"

#include <stdlib.h>

static void *allocate_pixels(Image *image, RenderJob *job, size_t pixel_bytes)
{
    image->width = render_get_region(job).width;
    image->height = render_get_region(job).height;
    return array_allocate((size_t)image->width * image->height, pixel_bytes);
}

bool image_read_job_linear(Image *image, RenderJob *job, Error *error)
{
    if (!image->linear && (image->linear = allocate_pixels(image, job, sizeof(float[3]))))
        render_read_linear(job, image->linear);
    return image->linear || error_set_out_of_memory(error);
}

bool image_read_job_srgb(Image *image, RenderJob *job, bool with_alpha, Error *error)
{
    if (image->srgb && image->has_alpha == with_alpha)
        return true;
    free(image->srgb);
    image->has_alpha = with_alpha;
    image->srgb = allocate_pixels(image, job, (size_t)image_get_channel_count(image));
    if (image->srgb)
        render_read_srgb(job, image->srgb, image_get_channel_count(image));
    return image->srgb || error_set_out_of_memory(error);
}

/* nullptr if the AOV was not rendered, or if out of memory, which also clears `ok`. */
static void *read_aov(Image *image, RenderJob *job, Aov aov, bool *ok)
{
    if (!render_has_aov(job, aov))
        return nullptr;
    void *values = allocate_pixels(image, job, (aov_is_unfiltered(aov) ? 1 : 3) * sizeof(float));
    *ok &= values != nullptr;
    if (values)
        render_read_aov(job, aov, values);
    return values;
}

static bool read_aovs(Image *image, RenderJob *job, Error *error)
{
    if (image->alpha)
        return true;
    image->alpha = allocate_pixels(image, job, sizeof(float));
    if (!image->alpha)
        return error_set_out_of_memory(error);
    render_read_alpha(job, image->alpha);
    bool ok = true;
    image->albedo = read_aov(image, job, AOV_ALBEDO, &ok);
    image->normal = read_aov(image, job, AOV_NORMAL, &ok);
    image->depth = read_aov(image, job, AOV_DEPTH, &ok);
    image->object_ids = read_aov(image, job, AOV_OBJECT_ID, &ok);
    return ok || error_set_out_of_memory(error);
}

bool image_read_job(Image *image, RenderJob *job, const ImageFormat *format, Error *error)
{
    if (!format->is_linear)
        return image_read_job_srgb(image, job,
                                   format->supports_alpha && render_has_transparency(job), error);
    return image_read_job_linear(image, job, error) &&
           (!format->supports_aovs || read_aovs(image, job, error));
}

void image_free_buffers(Image *image)
{
    free(image->linear);
    free(image->srgb);
    free(image->alpha);
    free(image->albedo);
    free(image->normal);
    free(image->depth);
    free(image->object_ids);
}
