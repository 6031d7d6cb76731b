/* Particle appearance: a statement's options and the defaults for those that it omits. */
#pragma once

#include "import/trajectory/particles.h"
#include "scene/color_maps.h"

typedef enum StylePreset {
    STYLE_PLAIN,
    STYLE_AUTO,
    STYLE_SPACEFILL,
    STYLE_BALL_AND_STICK
} StylePreset;

/* The source of a color or a radius. */
typedef enum AttributeSource {
    SOURCE_ELEMENT,
    SOURCE_TYPE,
    SOURCE_FILE,
    SOURCE_COLUMN,
    SOURCE_CONSTANT, /* the material's color, or a single radius */
    SOURCE_PRESET,
} AttributeSource;

typedef enum StyleToggle { TOGGLE_PRESET, TOGGLE_ON, TOGGLE_OFF } StyleToggle;

typedef struct ParticleStyle {
    StylePreset preset;
    AttributeSource color_source, radius_source;
    StringView columns[QUANTITY_COUNT];
    ColorMap color_map;
    ValueRange color_range;    /* empty to use the first frame's range */
    ValueRange radius_between; /* empty to use the column's values as radii */
    double radius, radius_scale;
    double type_radii[KIND_TYPE_COUNT]; /* starting at type 1 */
    size_t type_radius_count;
    StyleToggle bonds, cell;
    double bond_length, bond_radius; /* 0 for covalent bonds and an automatic radius */
} ParticleStyle;

static inline ParticleStyle style_make_default()
{
    return (ParticleStyle){.color_source = SOURCE_PRESET,
                           .radius_source = SOURCE_PRESET,
                           .columns = {string_view_make(""), string_view_make("")},
                           .radius_scale = 1.0};
}

AttributeRequest style_get_attribute_request(const ParticleStyle *style);

/* Resolves the settings left to the preset. Fails if the file lacks a required attribute. */
bool style_resolve(ParticleStyle *style, const Particles *particles, ResolvedStyle *resolved,
                   ThreadPool *thread_pool, Error *error);

/* Assigns the point colors and radii, and sets `style->radius` to the maximum radius. */
bool style_apply(ParticleStyle *style, Particles *particles, ResolvedStyle *resolved,
                 ThreadPool *thread_pool, Error *error);
