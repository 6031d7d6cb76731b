/* Tables that define the named parameters of materials, textures and lights. The text format, the
 * importers and the C API all fill a descriptor struct through its table. */
#pragma once

#include "core/flat_scene.h"
#include "scene/vec3d.h"
#include "util/keyword_match.h"

#include <float.h>

/* An inclusive range; `description` completes "expected ...". */
typedef struct NumberRange {
    double min, max;
    const char *description;
} NumberRange;

#define FINITE_RANGE {-DBL_MAX, DBL_MAX, "a finite number"}
#define FRACTION_RANGE {0.0, 1.0, "a number from 0 to 1"}
#define REFLECTANCE_RANGE {0.0, 1.0, "a reflectance from 0 to 1"}
#define RADIANCE_RANGE {0.0, 1e18, "a radiance from 0 to 1e18"}
#define STRENGTH_RANGE {0.0, 1e9, "a factor from 0 to 1e9"}
#define EXTENT_RANGE {1e-18, 1e18, "a number from 1e-18 to 1e18"}

enum { MAX_PARAMETERS = 64, MAX_PARAMETER_VALUES = 6 };

typedef enum ParameterType {
    PARAMETER_FLOAT,
    PARAMETER_DOUBLE,
    PARAMETER_INTEGER, /* uint32_t */
    PARAMETER_FLAG,    /* bool; takes no value in the text format */
} ParameterType;

typedef struct Parameter {
    const char *name;
    uint32_t kinds; /* a bit for each kind that takes it; rows of disjoint kinds may share a name */
    ParameterType type;
    size_t offset, size; /* of its field in the descriptor */
    NumberRange range;
    double default_value;
    uint32_t required_kinds;

    /* The name of a texture that multiplies it. With one, the default is at least 1. */
    const char *map_name;
    TextureSlot slot;

    KeywordTable keywords; /* if not empty, the integer is given as one of these */
} Parameter;

/* Initializes `type`, `offset` and `size`. */
#define PARAMETER_FIELD(Descriptor, field)                                                         \
    .type = _Generic(((Descriptor *)nullptr)->field,                                               \
        double: PARAMETER_DOUBLE,                                                                  \
        Vec3d: PARAMETER_DOUBLE,                                                                   \
        double *: PARAMETER_DOUBLE,                                                                \
        uint32_t: PARAMETER_INTEGER,                                                               \
        uint32_t *: PARAMETER_INTEGER,                                                             \
        bool: PARAMETER_FLAG,                                                                      \
        default: PARAMETER_FLOAT),                                                                 \
    offsetof(Descriptor, field), sizeof(((Descriptor *)nullptr)->field)

#define PARAMETER_KEYWORDS(names) {names, TR_COUNT_OF(names), sizeof *(names)}

typedef struct ParameterTable {
    const Parameter *rows;
    size_t count;
    KeywordTable kinds; /* their names */
} ParameterTable;

/* The first member of every descriptor. */
typedef struct ParameterSet {
    const ParameterTable *table;
    uint32_t kind;
    uint64_t assigned_rows;          /* a bit for each */
    uint32_t maps[SLOT_DENSITY + 1]; /* 1-based texture indices; 0 for none */
} ParameterSet;

/* A name that a descriptor accepts: a parameter's own, or its map's. */
typedef struct ParameterName {
    const char *name;
    ParameterSet *set;
    const Parameter *parameter;
    bool is_map;
} ParameterName;

/* Sets the defaults in a zeroed descriptor. */
void parameters_init(ParameterSet *set, const ParameterTable *table, uint32_t kind);

/* Returns the number of names that the descriptor's kind accepts. */
size_t parameters_list_names(ParameterSet *set, ParameterName names[2 * MAX_PARAMETERS]);

/* `name` must be in the table. Prefers the row for the descriptor's kind. */
const Parameter *parameters_find(const ParameterSet *set, const char *name);

bool parameters_is_assigned(const ParameterSet *set, const char *name);

size_t parameter_get_value_count(const Parameter *parameter);

/* Stores the parameter's values, clamped to its range. NaN becomes the minimum. */
void parameters_assign(ParameterSet *set, const Parameter *parameter, const double *values);

/* The same by name, for a parameter of up to three values. */
void parameters_assign_vector(ParameterSet *set, const char *name, Vec3d value);

/* Fails if a required parameter is missing, and sets the defaults of those with a map. */
bool parameters_resolve(ParameterSet *set, Error *error);
