/* Compatibility layer for CSFML 2 and 3. */
#pragma once

#include "viewer/window/resize.h"

#if __has_include(<CSFML/Graphics.h>)

#include <CSFML/Graphics.h>

#define sfEvtLostFocus sfEvtFocusLost
#define sfEvtGainedFocus sfEvtFocusGained
#define EVENT_POSITION(event) ((event).position)

static inline ImageSize get_desktop_size()
{
    sfVector2u size = sfVideoMode_getDesktopMode().size;
    return (ImageSize){size.x, size.y};
}

static inline sfRenderWindow *create_render_window(ImageSize size, const char *title)
{
    return sfRenderWindow_create((sfVideoMode){{size.width, size.height}, 32}, title,
                                 sfDefaultStyle, sfWindowed, nullptr);
}

static inline sfTexture *create_sf_texture(ImageSize size)
{
    return sfTexture_create((sfVector2u){size.width, size.height});
}

static inline void update_sf_texture(sfTexture *texture, const uint8_t *rgba)
{
    sfTexture_updateFromPixels(texture, rgba, sfTexture_getSize(texture), (sfVector2u){0, 0});
}

static inline sfRenderStates make_opaque_states()
{
    sfRenderStates states = sfRenderStates_default;
    states.blendMode = sfBlendNone;
    return states;
}

#else

#include <SFML/Graphics.h>

#define EVENT_POSITION(event) ((sfVector2i){(event).x, (event).y})

static inline ImageSize get_desktop_size()
{
    sfVideoMode mode = sfVideoMode_getDesktopMode();
    return (ImageSize){mode.width, mode.height};
}

static inline sfRenderWindow *create_render_window(ImageSize size, const char *title)
{
    return sfRenderWindow_create((sfVideoMode){size.width, size.height, 32}, title, sfDefaultStyle,
                                 nullptr);
}

static inline sfTexture *create_sf_texture(ImageSize size)
{
    return sfTexture_create(size.width, size.height);
}

static inline void update_sf_texture(sfTexture *texture, const uint8_t *rgba)
{
    sfVector2u size = sfTexture_getSize(texture);
    sfTexture_updateFromPixels(texture, rgba, size.x, size.y, 0, 0);
}

static inline sfRenderStates make_opaque_states()
{
    return (sfRenderStates){.blendMode = sfBlendNone, .transform = sfTransform_Identity};
}

#endif
