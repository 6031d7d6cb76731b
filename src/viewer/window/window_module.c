#include "viewer/window/window_module.h"

#include "util/clock.h"
#include "viewer/window/text_raster.h"
#include "viewer/window/window_internal.h"

#include <fcntl.h>
#include <iconv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SCREEN_PERCENT = 90, MIN_SIDE = 64, MAX_TITLE_LENGTH = 256, WIDTH_PER_TEXT_SCALE = 700 };

/* CSFML does not report expose events, so the window is repainted periodically. */
static constexpr double REPAINT_SECONDS = 0.25;
static constexpr double REPAINT_DUTY_CYCLE = 0.01;

AppWindow *window_connect(Error *error)
{
    AppWindow *window = calloc(1, sizeof *window);
    if (!window) {
        error_set_out_of_memory(error);
        return nullptr;
    }
    window->display = display_connect(error);
    if (window->display)
        return window;
    free(window);
    return nullptr;
}

/* The image's size if it fits the screen, with a margin for panels and a title bar. */
static ImageSize choose_window_size(ImageSize image)
{
    const ImageSize desktop = get_desktop_size();
    ImageSize bounds = {desktop.width * SCREEN_PERCENT / 100,
                        desktop.height * SCREEN_PERCENT / 100};
    bool is_known = bounds.width > 0 && bounds.height > 0;
    bool fits = image.width <= bounds.width && image.height <= bounds.height;
    return fits || !is_known ? image : image_size_fit(image, bounds);
}

/* Without a window manager, CSFML 2.5 and 3 position a window partly off screen. */
static void move_onto_screen(sfRenderWindow *handle)
{
    const ImageSize desktop = get_desktop_size();
    const sfVector2u size = sfRenderWindow_getSize(handle);
    const sfVector2i margin = {(int)desktop.width - (int)size.x, (int)desktop.height - (int)size.y};
    const sfVector2i position = sfRenderWindow_getPosition(handle);
    /* A window entirely to the right is on another monitor. */
    const bool overflows_right =
        margin.x >= 0 && position.x > margin.x && position.x < (int)desktop.width;
    if (margin.y >= 0 && position.y > margin.y)
        sfRenderWindow_setPosition(
            handle, (sfVector2i){overflows_right ? margin.x / 2 : position.x, margin.y / 2});
}

/* Suppresses SFML's irrelevant stderr message that a display has no vertical sync. */
static sfRenderWindow *create_window_silently(ImageSize size)
{
    int saved_stderr = dup(STDERR_FILENO), null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool is_muted = saved_stderr >= 0 && null_fd >= 0 && dup2(null_fd, STDERR_FILENO) >= 0;
    sfRenderWindow *handle = create_render_window(size, "tracer");
    if (is_muted)
        dup2(saved_stderr, STDERR_FILENO);
    close(saved_stderr);
    close(null_fd);
    return handle;
}

ImageSize window_get_size(const AppWindow *window)
{
    sfVector2u size = sfRenderWindow_getSize(window->handle);
    return (ImageSize){size.x, size.y};
}

/* In solid colour if `texture` is nullptr. */
static void draw_quad(AppWindow *window, sfTexture *texture, sfColor color, sfVector2f corner,
                      sfVector2f size)
{
    const sfRenderStates opaque = make_opaque_states();
    sfRectangleShape_setTexture(window->quad, texture, true);
    sfRectangleShape_setFillColor(window->quad, color);
    sfRectangleShape_setPosition(window->quad, corner);
    sfRectangleShape_setSize(window->quad, size);
    sfRenderWindow_drawRectangleShape(window->handle, window->quad,
                                      texture == window->image ? &opaque : nullptr);
}

static uint32_t get_caption_scale(const AppWindow *window)
{
    return 1 + window_get_size(window).width / WIDTH_PER_TEXT_SCALE;
}

static void draw_overlay(AppWindow *window, sfVector2f viewport)
{
    if (window->caption) {
        const sfVector2u size = sfTexture_getSize(window->caption);
        const float scale = (float)get_caption_scale(window);
        draw_quad(window, window->caption, sfWhite, (sfVector2f){0, 0},
                  (sfVector2f){scale * (float)size.x, scale * (float)size.y});
    }
    if (window->timeline >= 0.0) {
        const sfVector2f corner = {0, viewport.y - TIMELINE_HEIGHT};
        draw_quad(window, nullptr, (sfColor){0, 0, 0, 170}, corner,
                  (sfVector2f){viewport.x, TIMELINE_HEIGHT});
        draw_quad(window, nullptr, (sfColor){255, 255, 255, 170}, corner,
                  (sfVector2f){viewport.x * (float)window->timeline, TIMELINE_HEIGHT});
    }
}

static void repaint(AppWindow *window)
{
    const double start = clock_get_seconds();
    const ImageSize bounds = window_get_size(window);
    ImageSize fitted = image_size_fit(window->image_size, bounds);
    /* A small image only approximates the window's aspect ratio. */
    const uint32_t tolerance = 2 * (fitted.height / window->image_size.height);
    if (fitted.width + tolerance >= bounds.width && fitted.height + tolerance >= bounds.height)
        fitted = bounds;
    const sfVector2f viewport = {(float)bounds.width, (float)bounds.height},
                     size = {(float)fitted.width, (float)fitted.height};
    sfView *view = sfView_create();
    sfView_setSize(view, viewport);
    sfView_setCenter(view, (sfVector2f){0.5f * viewport.x, 0.5f * viewport.y});
    sfRenderWindow_setView(window->handle, view);
    sfView_destroy(view);
    sfRenderWindow_clear(window->handle, sfBlack);
    draw_quad(window, window->image, sfWhite,
              (sfVector2f){floorf((viewport.x - size.x) / 2), floorf((viewport.y - size.y) / 2)},
              size);
    draw_overlay(window, viewport);
    sfRenderWindow_display(window->handle);
    double end = clock_get_seconds();
    window->next_repaint_time = end + fmax(REPAINT_SECONDS, (end - start) / REPAINT_DUTY_CYCLE);
}

/* Keeps the old texture on failure. */
static bool resize_texture(sfTexture **texture, ImageSize size, bool is_smooth)
{
    if (*texture && sfTexture_getSize(*texture).x == size.width &&
        sfTexture_getSize(*texture).y == size.height)
        return true;
    sfTexture *resized = create_sf_texture(size);
    if (!resized)
        return false;
    sfTexture_setSmooth(resized, is_smooth);
    sfTexture_destroy(*texture);
    *texture = resized;
    return true;
}

bool window_open(AppWindow *window, ImageSize image, Error *error)
{
    if (!display_is_alive(window->display))
        return error_set(error, "the display connection was lost");
    const ImageSize size = window->image_size = choose_window_size(image);
    window->timeline = -1.0;
    window->handle =
        create_window_silently((ImageSize){size.width > MIN_SIDE ? size.width : MIN_SIDE,
                                           size.height > MIN_SIDE ? size.height : MIN_SIDE});
    window->quad = sfRectangleShape_create();
    if (!window->handle || !window->quad || !resize_texture(&window->image, size, true))
        return error_set(error, "cannot open a window of %ux%u", size.width, size.height);
    move_onto_screen(window->handle);
    return true;
}

void window_set_overlay(AppWindow *window, const char *caption, double timeline)
{
    if (!display_is_alive(window->display))
        return;
    window->timeline = timeline;
    ImageSize size;
    uint8_t *rgba =
        text_rasterize(caption, window_get_size(window).width / get_caption_scale(window), &size);
    if (rgba && resize_texture(&window->caption, size, false)) {
        update_sf_texture(window->caption, rgba);
    } else {
        sfTexture_destroy(window->caption);
        window->caption = nullptr;
    }
    free(rgba);
}

void window_set_title(AppWindow *window, const char *utf8)
{
    if (!display_is_alive(window->display))
        return;
    uint32_t title[MAX_TITLE_LENGTH + 1] = {};
    char *input = (char *)utf8, *output = (char *)title;
    size_t input_size = strlen(utf8), output_size = MAX_TITLE_LENGTH * sizeof *title;
    iconv_t decoder = iconv_open("WCHAR_T//IGNORE", "UTF-8");
    iconv(decoder, &input, &input_size, &output, &output_size);
    iconv_close(decoder);
    sfRenderWindow_setUnicodeTitle(window->handle, title);
}

void window_show_image(AppWindow *window, const uint8_t *rgba, ImageSize size)
{
    if (!display_is_alive(window->display))
        return;
    /* A large image may exceed the maximum texture size, and bilinear minification would alias. */
    const ImageSize bounds = window_get_size(window);
    const bool is_oversized = size.width > bounds.width || size.height > bounds.height;
    const ImageSize texture_size = is_oversized ? image_size_fit(size, bounds) : size;
    uint8_t *downsampled =
        is_oversized ? malloc(4 * (size_t)texture_size.width * texture_size.height) : nullptr;
    if (downsampled)
        downsample_box(rgba, size, downsampled, texture_size);
    if ((downsampled || !is_oversized) && resize_texture(&window->image, texture_size, true)) {
        window->image_size = size;
        update_sf_texture(window->image, is_oversized ? downsampled : rgba);
        repaint(window);
    }
    free(downsampled);
}

WindowEvent window_poll_event(AppWindow *window)
{
    if (!display_is_alive(window->display))
        return (WindowEvent){.kind = WINDOW_LOST};
    for (sfEvent event; sfRenderWindow_pollEvent(window->handle, &event);) {
        WindowEvent input = window_translate_event(window, &event);
        if (input.kind != WINDOW_IDLE)
            return input;
    }
    if (clock_get_seconds() >= window->next_repaint_time)
        repaint(window);
    return (WindowEvent){.kind = WINDOW_IDLE};
}

void window_close(AppWindow *window)
{
    /* Even releasing the resources of a lost display would exit the process. */
    if (display_is_alive(window->display)) {
        sfRectangleShape_destroy(window->quad);
        sfTexture_destroy(window->image);
        sfTexture_destroy(window->caption);
        sfRenderWindow_destroy(window->handle);
        display_disconnect(window->display);
    }
    free(window);
}

const WindowModule tracer_module = {window_connect,     window_open,      window_get_size,
                                    window_set_overlay, window_set_title, window_show_image,
                                    window_poll_event,  window_close};
