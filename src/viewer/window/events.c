/* Translates CSFML events to gestures. */
#include "viewer/window/window_internal.h"

#include <ctype.h>
#include <stdlib.h>

enum { DRAG_THRESHOLD = 2 }; /* pixels */

static const WindowEvent NO_EVENT = {.kind = WINDOW_IDLE};

static ImageOffset to_image_offset(const AppWindow *window, sfVector2i position)
{
    const ImageSize size = window_get_size(window);
    double height = image_size_fit(window->image_size, size).height;
    return (ImageOffset){(position.x + 0.5 - 0.5 * size.width) / height,
                         (0.5 * size.height - position.y - 0.5) / height};
}

static WindowEvent make_scrub_event(const AppWindow *window, sfVector2i position)
{
    return (WindowEvent){WINDOW_SCRUB,
                         .fraction = (position.x + 0.5) / window_get_size(window).width};
}

static WindowEvent handle_button_press(AppWindow *window, sfMouseButton button, sfVector2i position)
{
    PointerState *pointer = &window->pointer;
    pointer->position = position;
    pointer->has_moved = false;
    pointer->gesture = button == sfMouseLeft && !pointer->shift_is_down ? WINDOW_DRAG : WINDOW_PAN;
    if (window->timeline < 0.0 ||
        position.y < (int)window_get_size(window).height - TIMELINE_HEIGHT)
        return NO_EVENT;
    pointer->gesture = WINDOW_SCRUB;
    return make_scrub_event(window, position);
}

static WindowEvent handle_button_release(AppWindow *window)
{
    PointerState *pointer = &window->pointer;
    bool is_click = pointer->gesture == WINDOW_DRAG && !pointer->has_moved;
    pointer->gesture = WINDOW_IDLE;
    return is_click
               ? (WindowEvent){WINDOW_CLICK, .pointer = to_image_offset(window, pointer->position)}
               : NO_EVENT;
}

static WindowEvent handle_mouse_move(AppWindow *window, sfVector2i position)
{
    PointerState *pointer = &window->pointer;
    int distance = abs(position.x - pointer->position.x) + abs(position.y - pointer->position.y);
    if (pointer->gesture == WINDOW_SCRUB)
        return make_scrub_event(window, position);
    if (pointer->gesture == WINDOW_IDLE || distance <= (pointer->has_moved ? 0 : DRAG_THRESHOLD))
        return NO_EVENT;
    const ImageOffset from = to_image_offset(window, pointer->position),
                      to = to_image_offset(window, position);
    pointer->position = position;
    pointer->has_moved = true;
    return (WindowEvent){pointer->gesture, .pointer = to,
                         .drag_delta = {to.right - from.right, to.up - from.up}};
}

static WindowEvent handle_key(AppWindow *window, sfKeyCode code, bool is_down)
{
    if (code == sfKeyLShift || code == sfKeyRShift)
        window->pointer.shift_is_down = is_down;
    if (is_down && (code == sfKeyEscape || code == sfKeyQ))
        return (WindowEvent){.kind = WINDOW_CLOSED};
    uint32_t key = code == sfKeyRight  ? WINDOW_RIGHT_ARROW
                   : code == sfKeyLeft ? WINDOW_LEFT_ARROW
                   : code == sfKeyHome ? WINDOW_HOME
                                       : 0;
    return is_down && key ? (WindowEvent){WINDOW_KEY, .key = key} : NO_EVENT;
}

WindowEvent window_translate_event(AppWindow *window, const sfEvent *event)
{
    const sfMouseWheelScrollEvent *wheel = &event->mouseWheelScroll;
    switch (event->type) {
    case sfEvtClosed:
        return (WindowEvent){.kind = WINDOW_CLOSED};
    case sfEvtTextEntered: {
        uint32_t key = event->text.unicode;
        return (WindowEvent){WINDOW_KEY, .key = isascii(key) ? (uint32_t)tolower((int)key) : key};
    }
    case sfEvtKeyPressed:
    case sfEvtKeyReleased:
        return handle_key(window, event->key.code, event->type == sfEvtKeyPressed);
    case sfEvtMouseWheelScrolled:
        if (wheel->wheel != sfMouseVerticalWheel)
            return NO_EVENT;
        return (WindowEvent){WINDOW_WHEEL, .wheel_delta = wheel->delta,
                             .pointer = to_image_offset(window, EVENT_POSITION(*wheel))};
    case sfEvtMouseButtonPressed:
        return handle_button_press(window, event->mouseButton.button,
                                   EVENT_POSITION(event->mouseButton));
    case sfEvtMouseButtonReleased:
        return handle_button_release(window);
    case sfEvtMouseMoved:
        return handle_mouse_move(window, EVENT_POSITION(event->mouseMove));
    case sfEvtLostFocus:
        window->pointer.shift_is_down = false;
        return NO_EVENT;
    case sfEvtResized:
    case sfEvtGainedFocus:
        window->next_repaint_time = 0.0;
        return NO_EVENT;
    default:
        return NO_EVENT;
    }
}
