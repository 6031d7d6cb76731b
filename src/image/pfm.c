/* Portable float map: a text header, then raw rows from the bottom up. */
#include "image/encoders.h"

bool pfm_encode(const Image *image, FILE *stream)
{
    const char *byte_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "-1.0" : "1.0";
    fprintf(stream, "PF\n%u %u\n%s\n", image->width, image->height, byte_order);
    size_t row_length = 3 * (size_t)image->width;
    for (size_t row = image->height; row-- > 0 && !ferror(stream);)
        fwrite(image->linear + row * row_length, sizeof(float), row_length, stream);
    return true;
}
