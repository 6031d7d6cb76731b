/* Spectra as linear sRGB, and the optical constants of common materials. Wavelengths are in nm.
 * No result is negative. */
#pragma once

#include "scene/vec3d.h"
#include "util/error.h"
#include "util/string_view.h"

typedef enum SpectrumKind {
    SPECTRUM_REFLECTANCE, /* or any other factor, under daylight: a constant c gives (c, c, c) */
    SPECTRUM_RADIANCE,    /* a constant c gives illuminant E, with luminance c */
} SpectrumKind;

/* `pairs` has a wavelength and a value for each sample. The spectrum is piecewise linear, and 0
 * outside the samples. Fails unless there are two or more, finite, with increasing wavelengths. */
bool spectrum_to_rgb(const double *pairs, size_t pair_count, SpectrumKind kind, Vec3d *rgb,
                     Error *error);

/* The same for the text of an .spd file, or a list such as "400:0.2, 700:0.8". Numbers are
 * separated by whitespace, commas or colons, and # begins a comment. */
bool spectrum_text_to_rgb(StringView text, SpectrumKind kind, Vec3d *rgb, Error *error);

/* Planck's law, as SPECTRUM_RADIANCE in W / (m^2 sr nm). */
Vec3d blackbody_to_rgb(double kelvin);

static inline double rgb_to_luminance(Vec3d rgb)
{
    return vec3d_dot(rgb, (Vec3d){0.212671, 0.715160, 0.072169});
}

/* The lookups ignore case, and return false for an unknown name. */

/* A CIE illuminant ("A", "D50", "D65", "E", "F1" to "F12") or "acesD60", with luminance 1. */
bool spectrum_find_illuminant(StringView name, Vec3d *rgb);

/* The complex IOR eta + ik, by chemical formula: "Au", "CuZn", "TiO2". */
bool spectrum_find_conductor(StringView name, Vec3d *eta, Vec3d *k);

/* The IOR near 589 nm: "water", "acrylic glass", or an optical glass such as "BK7". */
bool spectrum_find_ior(StringView name, double *ior);

/* The absorption and reduced scattering coefficients, per millimetre, of Jensen et al., "A
 * Practical Model for Subsurface Light Transport", 2001: "Marble", "Skin1", "Wholemilk". */
bool spectrum_find_medium(StringView name, Vec3d *sigma_a, Vec3d *sigma_s);

/* The Fresnel reflectance at normal incidence. */
Vec3d conductor_compute_reflectance(Vec3d eta, Vec3d k);
