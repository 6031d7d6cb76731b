#include "viewer/window/text_raster.h"

#include <stb_easy_font.h>
#include <stdlib.h>
#include <string.h>

enum {
    MARGIN = 3,
    LINE_HEIGHT = 12,
    MAX_CHARACTERS = 1500,
    MAX_GLYPH_QUADS = 32,
    BACKGROUND_ALPHA = 170
};

typedef struct FontVertex {
    float x, y, z;
    uint32_t color;
} FontVertex;

static void draw_glyph(char *glyph, uint32_t left, uint32_t top, uint8_t *rgba, ImageSize size)
{
    FontVertex quads[MAX_GLYPH_QUADS][4];
    int count = stb_easy_font_print((float)left, (float)top, glyph, nullptr, quads, sizeof quads);
    for (int i = 0; i < count; i++)
        for (size_t y = (size_t)quads[i][0].y; y < (size_t)quads[i][2].y && y < size.height; y++)
            for (size_t x = (size_t)quads[i][0].x; x < (size_t)quads[i][2].x && x < size.width; x++)
                memset(rgba + 4 * (y * size.width + x), UINT8_MAX, 4);
}

/* Returns the size of the text, and draws it unless `rgba` is nullptr. */
static ImageSize layout_text(const char *text, uint32_t max_width, uint8_t *rgba, ImageSize size)
{
    ImageSize text_size = {0, LINE_HEIGHT + MARGIN};
    uint32_t left = MARGIN;
    for (size_t i = 0; text[i] && i < MAX_CHARACTERS; i++) {
        char glyph[2] = {(char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?')};
        uint32_t width = (uint32_t)stb_easy_font_width(glyph);
        if (text[i] == '\n' || left + width + MARGIN > max_width) {
            left = MARGIN;
            text_size.height += LINE_HEIGHT;
        }
        if (text[i] == '\n')
            continue;
        if (rgba)
            draw_glyph(glyph, left, text_size.height - LINE_HEIGHT, rgba, size);
        left += width;
        text_size.width = left + MARGIN > text_size.width ? left + MARGIN : text_size.width;
    }
    return text_size;
}

uint8_t *text_rasterize(const char *text, uint32_t max_width, ImageSize *size)
{
    (void)stb_easy_font_height, (void)stb_easy_font_spacing;
    *size = layout_text(text, max_width, nullptr, (ImageSize){});
    const size_t pixel_count = (size_t)size->width * size->height;
    uint8_t *rgba = pixel_count > 0 ? calloc(pixel_count, 4) : nullptr;
    for (size_t i = 0; rgba && i < pixel_count; i++)
        rgba[4 * i + 3] = BACKGROUND_ALPHA;
    if (rgba)
        layout_text(text, max_width, rgba, *size);
    return rgba;
}
