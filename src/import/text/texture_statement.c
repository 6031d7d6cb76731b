#include "import/text/texture_statement.h"

#include "image/image_file.h"
#include "import/text/medium_statements.h"
#include "import/text/shape_statements.h"
#include "import/text/value_parsers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool read_image(Parser *p, const char *path, Texture *image)
{
    ByteImage decoded;
    bool ok = texture_image_read(path, &decoded, p->error) &&
              scene_add_image_with_format(p->scene, decoded.texels, decoded.format, decoded.width,
                                          decoded.height, image, p->error);
    image->channel = decoded.has_transparency ? CHANNEL_AUTO : CHANNEL_RED;
    free(decoded.texels);
    return ok;
}

/* Loaded files are cached in the symbol table, under a key that no scene token can match. */
static bool get_cached_image(Parser *p, const char *path, Texture *image)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return error_set(p->error, "%s: cannot open it: %m", path);
    char key[64];
    snprintf(key, sizeof key, "\nfile %ju %ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    const Symbol *symbol = symbol_table_find(&p->scene->texture_names, string_view_make(key));
    if (symbol) {
        *image = p->scene->textures[symbol->value - 1];
        return true;
    }
    uint32_t index = read_image(p, path, image) ? scene_add_texture(p->scene, *image, p->error) : 0;
    return index && (symbol_table_insert(&p->scene->texture_names, string_view_make(key),
                                         p->reader.line_number, index) ||
                     error_set_out_of_memory(p->error));
}

/* Returns the texture's 1-based index; 0 on failure. */
static uint32_t parse_surface_texture(Parser *p, TextureKind kind)
{
    TextureDesc desc = {};
    parameters_init(&desc.set, &TEXTURE_PARAMETERS, kind);
    char path[PATH_MAX];
    const StatementOption file = {"file", OPTION_REQUIRED, parse_path, path};
    Texture image = {};
    if (!parse_parameters(p, &desc.set, kind == TEXTURE_IMAGE ? &file : nullptr) ||
        (kind == TEXTURE_IMAGE && !get_cached_image(p, path, &image)))
        return 0;
    return scene_add_texture_desc(p->scene, &desc, image, p->error);
}

bool parse_texture(Parser *p)
{
    StringView token;
    if (!parse_new_name(p, &p->scene->texture_names, "texture", &token))
        return false;
    int kind = parse_keyword(p, TEXTURE_PARAMETERS.kinds, "a kind of texture after its name");
    if (kind < 0)
        return false;
    const uint32_t index =
        kind == TEXTURE_GRID ? parse_grid_texture(p) : parse_surface_texture(p, (TextureKind)kind);
    return index &&
           (symbol_table_insert(&p->scene->texture_names, token, p->reader.line_number, index) ||
            error_set_out_of_memory(p->error));
}
