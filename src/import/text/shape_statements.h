/* Shape statements: a material name, then options and transforms. */
#pragma once

#include "import/text/parser.h"

enum { MAX_SHAPE_OPTIONS = 24 };

typedef struct ShapeAttributes {
    uint32_t material;
    Transform transform;
} ShapeAttributes;

/* Returns the total option count. */
size_t options_concat(StatementOption joined[MAX_SHAPE_OPTIONS], const StatementOption *first,
                      size_t first_count, const StatementOption *second, size_t second_count);

/* Parses the rest of the line: the material, then transforms and the `extra` options. */
bool parse_shape(Parser *p, const StatementOption *extra, size_t extra_count,
                 ShapeAttributes *attributes);

/* Like parse_shape, without a material. `move` applies to everything that the statement adds. */
bool parse_transform_options(Parser *p, const StatementOption *extra, size_t extra_count,
                             Transform *transform);

bool parse_material_name(Parser *p, uint32_t *index);

/* Into a buffer of PATH_MAX bytes. Relative paths resolve against the scene file's directory. */
ValueParser parse_path;

bool parse_sphere(Parser *p);
bool parse_quad(Parser *p);
bool parse_box(Parser *p);
bool parse_disk(Parser *p);
bool parse_cylinder(Parser *p);
