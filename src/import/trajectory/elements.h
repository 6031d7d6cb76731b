/* Chemical elements and numbered or named particle types. */
#pragma once

#include "core/bsdf/material.h"
#include "util/string_view.h"

/* Below KIND_FIRST_TYPE, an atomic number; otherwise a generic particle type. */
typedef uint8_t ParticleKind;

enum { KIND_FIRST_TYPE = 128, KIND_TYPE_COUNT = 120, KIND_COUNT = 256 };

typedef struct Element {
    char symbol[3];
    Rgba8 color;           /* sRGB, as 0xRRGGBB */
    float covalent_radius; /* radii in angstroms */
    float vdw_radius;      /* van der Waals; 0 for a metal */
} Element;

/* Returns nullptr for a generic type. */
const Element *element_from_kind(ParticleKind kind);

/* Parses "Si", "SI", "14" or an atom name such as "C12" or "OW"; any other label is a generic
 * type. */
ParticleKind particle_kind_from_element(StringView label);

/* Parses a number, modulo KIND_TYPE_COUNT, or hashes any other label. */
ParticleKind particle_kind_from_type(StringView label);

Rgba8 particle_kind_get_color(ParticleKind kind);

float element_get_spacefill_radius(const Element *atom);
