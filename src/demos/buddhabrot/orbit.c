#include "demos/buddhabrot/orbit.h"

/* Pixel 0 begins at `start`; a negative `pixel_size` reverses the axis. */
static BinAxis axis_create(double start, double pixel_size, uint32_t length)
{
    double nearest = fmin(fmax(floor(-start / pixel_size), 0.0), length - 1);
    return (BinAxis){(float)(start + (nearest + 0.5) * pixel_size), ROUNDING_BIAS + (float)nearest,
                     (float)(1.0 / pixel_size), length};
}

static void sort_limits(BinGrid *grid, const uint32_t channel_limits[3])
{
    for (uint32_t previous = 0;;) {
        uint32_t next = UINT32_MAX;
        for (int channel = 0; channel < 3; channel++)
            if (channel_limits[channel] > previous)
                next = min_u32(next, channel_limits[channel]);
        if (next == UINT32_MAX)
            return;
        grid->limits[grid->band_count++] = previous = next;
    }
}

BinGrid bin_grid_create(const BuddhabrotView *view, uint32_t width, uint32_t height)
{
    double pixel_height = view->height / height,
           pixel_width = view->width > 0.0 ? view->width / width : pixel_height;
    double top = view->center_re - view->height / 2, half_width = pixel_width * width / 2;
    double near = fabs(view->center_im) - half_width, far = fabs(view->center_im) + half_width;
    BinGrid grid = {
        .rows = axis_create(top, pixel_height, height),
        .is_folded = view->center_im == 0.0,
        .is_two_sided = view->center_im != 0.0 && near < 0.0,
        .low = {(float)top, (float)fmax(near, 0.0)},
        .high = {(float)(top + view->height), (float)far},
        .pixel_area = pixel_height * pixel_width,
    };
    if (grid.is_folded)
        grid.columns =
            axis_create(width % 2 ? -pixel_width / 2 : 0.0, pixel_width, divide_ceil(width, 2));
    else if (view->center_im > 0.0)
        grid.columns = axis_create(near, pixel_width, width);
    else
        grid.columns = axis_create(far, -pixel_width, width);
    sort_limits(&grid, view->iterations);
    return grid;
}
