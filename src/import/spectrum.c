#include "import/spectrum.h"

#include "util/arrays.h"
#include "util/keyword_match.h"
#include "util/number.h"

#include <stdlib.h>

enum { MIN_WAVELENGTH = 360, MAX_WAVELENGTH = 830 };

typedef struct Lobe {
    double amplitude, mean, left_width, right_width;
} Lobe;

/* The CIE 1931 colour matching functions as sums of piecewise Gaussians, the form of Wyman, Sloan
 * and Shirley. Fitted to within 0.011 of the table, and to within 0.08 nm of its integrals. */
static Vec3d eval_cie_xyz(double wavelength)
{
    static const Lobe LOBES[3][4] = {{{1.0611, 600.53, 37.78, 29.3},
                                      {0.3603, 440.96, 15.34, 42.77},
                                      {-0.1773, 492.91, 19.53, 26.17},
                                      {0.0298, 650.34, 10.66, 31.38}},
                                     {{0.6801, 579.39, 29.91, 36.54},
                                      {0.6845, 531.95, 23.71, 29.6},
                                      {0.011, 446.04, 15.52, 109.13},
                                      {0.0635, 480.38, 22.33, 12.29}},
                                     {{1.1932, 433.95, 10.64, 36.69},
                                      {0.6253, 460.07, 23.26, 13.19},
                                      {0.1368, 437.66, 2.57, 35.26},
                                      {0.0528, 413.65, 14.91, 1.34}}};
    double xyz[3] = {};
    for (int i = 0; i < 3; i++)
        for (const Lobe *lobe = LOBES[i]; lobe < LOBES[i] + TR_COUNT_OF(*LOBES); lobe++) {
            const double offset = wavelength - lobe->mean;
            const double t = offset / (offset < 0.0 ? lobe->left_width : lobe->right_width);
            xyz[i] += lobe->amplitude * exp(-0.5 * t * t);
        }
    return vec3d_load(xyz);
}

/* Clips colours outside the gamut. */
static Vec3d xyz_to_rgb(Vec3d xyz)
{
    return vec3d_max((Vec3d){vec3d_dot(xyz, (Vec3d){3.240479, -1.537150, -0.498535}),
                             vec3d_dot(xyz, (Vec3d){-0.969256, 1.875991, 0.041556}),
                             vec3d_dot(xyz, (Vec3d){0.055648, -0.204043, 1.057311})},
                     (Vec3d){});
}

static double eval_planck(double wavelength, double kelvin)
{
    const double first_constant = 1.191042972e20, second_constant = 1.438776877e7; /* for nm */
    return first_constant / (pow(wavelength, 5.0) * expm1(second_constant / (wavelength * kelvin)));
}

static double eval_d65(double wavelength, double)
{
    static const double POWERS[] = {
        /* at intervals of 10 nm */
        46.6,  52.1,  50.0,  54.6,  82.8,  91.5,  93.4,  86.7,  104.9, 117.0, 117.8, 114.9,
        115.9, 108.8, 109.4, 107.8, 104.8, 107.7, 104.4, 104.0, 100.0, 96.3,  95.8,  88.7,
        90.0,  89.6,  87.7,  83.3,  83.7,  80.0,  80.2,  82.3,  78.3,  69.7,  71.6,  74.3,
        61.6,  69.9,  75.1,  63.6,  46.4,  66.8,  63.4,  64.3,  59.5,  52.0,  57.4,  60.3};
    const double position = (wavelength - MIN_WAVELENGTH) / 10.0, t = position - floor(position);
    return (1.0 - t) * POWERS[(int)position] + t * POWERS[(int)position + 1];
}

typedef double Illuminant(double wavelength, double kelvin);

/* The midpoint rule in steps of 1 nm, over the product of the samples and the illuminant. Either
 * may be nullptr. */
static Vec3d integrate_spectrum(const double *pairs, size_t pair_count, Illuminant *illuminant,
                                double kelvin)
{
    Vec3d sum = {};
    double y_integral = 0.0;
    size_t upper = 0;
    for (int step = MIN_WAVELENGTH; step < MAX_WAVELENGTH; step++) {
        const double wavelength = step + 0.5;
        double value = illuminant ? illuminant(wavelength, kelvin) : 1.0;
        while (upper < pair_count && pairs[2 * upper] < wavelength)
            upper++;
        if (upper > 0 && upper < pair_count) {
            const double *left = &pairs[2 * upper - 2], *right = left + 2;
            const double t = (wavelength - left[0]) / (right[0] - left[0]);
            value *= (1.0 - t) * left[1] + t * right[1];
        } else if (pair_count > 0) {
            value = 0.0;
        }
        const Vec3d xyz = eval_cie_xyz(wavelength);
        sum = vec3d_add(sum, vec3d_scale(xyz, value));
        y_integral += xyz.y;
    }
    return xyz_to_rgb(vec3d_scale(sum, 1.0 / y_integral));
}

Vec3d blackbody_to_rgb(double kelvin)
{
    return kelvin > 0.0 ? integrate_spectrum(nullptr, 0, eval_planck, kelvin) : (Vec3d){};
}

bool spectrum_to_rgb(const double *pairs, size_t pair_count, SpectrumKind kind, Vec3d *rgb,
                     Error *error)
{
    if (pair_count < 2)
        return error_set(error, "expected a spectrum of at least 2 samples, found %zu", pair_count);
    for (size_t i = 0; i < pair_count; i++) {
        if (!isfinite(pairs[2 * i]) || !isfinite(pairs[2 * i + 1]))
            return error_set(error, "sample %zu of the spectrum is not finite", i + 1);
        if (i > 0 && pairs[2 * i] <= pairs[2 * i - 2])
            return error_set(error, "expected increasing wavelengths, found %g after %g",
                             pairs[2 * i], pairs[2 * i - 2]);
    }
    *rgb =
        integrate_spectrum(pairs, pair_count, kind == SPECTRUM_RADIANCE ? nullptr : eval_d65, 0.0);
    if (kind == SPECTRUM_REFLECTANCE) {
        const Vec3d white = integrate_spectrum(nullptr, 0, eval_d65, 0.0);
        *rgb = (Vec3d){rgb->x / white.x, rgb->y / white.y, rgb->z / white.z};
    }
    return true;
}

static bool is_separator(char c)
{
    return ascii_is_space(c) || c == ',' || c == ':';
}

bool spectrum_text_to_rgb(StringView text, SpectrumKind kind, Vec3d *rgb, Error *error)
{
    double *numbers = nullptr;
    size_t count = 0, capacity = 0;
    bool ok = true;
    while (ok && !string_view_is_empty(text)) {
        StringView token = {text.begin, text.begin};
        while (token.end < text.end && !is_separator(*token.end) && *token.end != '#')
            token.end++;
        double number;
        if (!string_view_is_empty(token)) {
            ok = number_read_finite(token, "a spectrum", &number, error) &&
                 (ARRAY_APPEND(numbers, count, capacity, number) || error_set_out_of_memory(error));
            text.begin = token.end;
        } else if (*text.begin++ == '#') {
            string_view_split(&text, '\n');
        }
    }
    ok = ok &&
         (count % 2 == 0 ||
          error_set(error, "expected pairs of wavelength and value, found %zu numbers", count)) &&
         spectrum_to_rgb(numbers, count / 2, kind, rgb, error);
    free(numbers);
    return ok;
}

bool spectrum_find_illuminant(StringView name, Vec3d *rgb)
{
    static const struct {
        const char *name;
        double x, y; /* chromaticity */
    } ILLUMINANTS[] = {
        {"a", 0.44757, 0.40745},   {"d50", 0.34567, 0.35850},     {"d65", 0.31273, 0.32902},
        {"e", 0.33333, 0.33333},   {"acesd60", 0.32168, 0.33767}, {"f1", 0.31310, 0.33727},
        {"f2", 0.37208, 0.37529},  {"f3", 0.40910, 0.39430},      {"f4", 0.44018, 0.40329},
        {"f5", 0.31379, 0.34531},  {"f6", 0.37790, 0.38835},      {"f7", 0.31292, 0.32933},
        {"f8", 0.34588, 0.35875},  {"f9", 0.37417, 0.37281},      {"f10", 0.34609, 0.35986},
        {"f11", 0.38052, 0.37713}, {"f12", 0.43695, 0.40441},
    };
    const int row = keyword_find(KEYWORD_TABLE(ILLUMINANTS), name, "an illuminant", &(Error){});
    if (row < 0)
        return false;
    const double x = ILLUMINANTS[row].x, y = ILLUMINANTS[row].y;
    *rgb = xyz_to_rgb((Vec3d){x / y, 1.0, (1.0 - x - y) / y});
    return true;
}

bool spectrum_find_conductor(StringView name, Vec3d *eta, Vec3d *k)
{
    /* Measured spectra, reduced to the sRGB primaries. */
    static const struct {
        const char *name;
        Vec3d eta, k;
    } CONDUCTORS[] = {
        {"a-c", {2.944, 2.227, 1.968}, {0.888, 0.799, 0.815}},
        {"ag", {0.155, 0.117, 0.138}, {4.828, 3.122, 2.147}},
        {"al", {1.658, 0.880, 0.521}, {9.224, 6.270, 4.837}},
        {"au", {0.143, 0.375, 1.442}, {3.983, 2.386, 1.603}},
        {"be", {4.185, 3.185, 2.784}, {3.835, 3.010, 2.869}},
        {"cr", {4.370, 2.917, 1.655}, {5.207, 4.231, 3.755}},
        {"cu", {0.201, 0.924, 1.102}, {3.913, 2.453, 2.142}},
        {"cu2o", {3.552, 2.950, 2.752}, {0.114, 0.194, 0.606}},
        {"cuo", {3.248, 2.448, 2.210}, {0.521, 0.570, 0.722}},
        {"cuzn", {0.444, 0.527, 1.094}, {3.695, 2.765, 1.829}},
        {"fe", {2.911, 2.950, 2.585}, {3.089, 2.932, 2.767}},
        {"hg", {2.399, 1.440, 0.910}, {6.328, 4.372, 3.422}},
        {"ir", {3.086, 2.082, 1.618}, {5.592, 4.067, 3.267}},
        {"k", {0.064, 0.046, 0.038}, {2.104, 1.349, 0.913}},
        {"li", {0.266, 0.196, 0.221}, {3.540, 2.311, 1.669}},
        {"mgo", {1.733, 1.741, 1.753}, {0.0, 0.0, 0.0}},
        {"mo", {4.484, 3.525, 2.776}, {4.111, 3.421, 3.151}},
        {"na", {0.060, 0.056, 0.062}, {3.179, 2.112, 1.579}},
        {"nb", {3.420, 2.790, 2.396}, {3.441, 2.738, 2.580}},
        {"ni", {2.367, 1.663, 1.467}, {4.499, 3.050, 2.345}},
        {"rh", {2.586, 1.860, 1.554}, {6.782, 4.703, 3.976}},
        {"ta", {2.063, 2.393, 2.628}, {2.408, 1.741, 1.947}},
        {"tic", {3.701, 2.837, 2.582}, {3.266, 2.352, 2.173}},
        {"tin", {1.648, 1.151, 1.380}, {3.368, 1.943, 1.102}},
        {"tio2", {3.457, 2.802, 2.905}, {0.0, 0.0, 0.0}},
        {"vc", {3.658, 2.753, 2.533}, {3.068, 2.199, 1.963}},
        {"vn", {2.866, 2.119, 1.940}, {3.032, 2.056, 1.616}},
        {"w", {4.371, 3.300, 2.998}, {3.501, 2.605, 2.273}},
    };
    const int row = keyword_find(KEYWORD_TABLE(CONDUCTORS), name, "a conductor", &(Error){});
    if (row < 0)
        return false;
    *eta = CONDUCTORS[row].eta;
    *k = CONDUCTORS[row].k;
    return true;
}

bool spectrum_find_ior(StringView name, double *ior)
{
    static const struct {
        const char *name;
        double ior;
    } DIELECTRICS[] = {
        {"vacuum", 1.0},
        {"helium", 1.000036},
        {"hydrogen", 1.000132},
        {"air", 1.000277},
        {"carbon dioxide", 1.00045},
        {"water", 1.333},
        {"acetone", 1.36},
        {"ethanol", 1.361},
        {"carbon tetrachloride", 1.461},
        {"glycerol", 1.4729},
        {"benzene", 1.501},
        {"silicone oil", 1.52045},
        {"bromine", 1.661},
        {"water ice", 1.31},
        {"fused quartz", 1.458},
        {"pyrex", 1.47},
        {"acrylic glass", 1.49},
        {"polypropylene", 1.49},
        {"sodium chloride", 1.544},
        {"amber", 1.55},
        {"pet", 1.575},
        {"diamond", 2.419},
        {"bk7", 1.5168},
        {"baf10", 1.67},
        {"fk51a", 1.4866},
        {"lasf9", 1.8503},
        {"sf5", 1.6727},
        {"sf10", 1.7283},
        {"sf11", 1.7847},
    };
    const int row = keyword_find(KEYWORD_TABLE(DIELECTRICS), name, "a dielectric", &(Error){});
    if (row >= 0)
        *ior = DIELECTRICS[row].ior;
    return row >= 0;
}

bool spectrum_find_medium(StringView name, Vec3d *sigma_a, Vec3d *sigma_s)
{
    static const struct {
        const char *name;
        Vec3d sigma_s, sigma_a;
    } MEDIA[] = {
        {"apple", {2.29, 2.39, 1.97}, {0.0030, 0.0034, 0.046}},
        {"chicken1", {0.15, 0.21, 0.38}, {0.015, 0.077, 0.19}},
        {"chicken2", {0.19, 0.25, 0.32}, {0.018, 0.088, 0.20}},
        {"cream", {7.38, 5.47, 3.15}, {0.0002, 0.0028, 0.0163}},
        {"ketchup", {0.18, 0.07, 0.03}, {0.061, 0.97, 1.45}},
        {"marble", {2.19, 2.62, 3.00}, {0.0021, 0.0041, 0.0071}},
        {"potato", {0.68, 0.70, 0.55}, {0.0024, 0.0090, 0.12}},
        {"skimmilk", {0.70, 1.22, 1.90}, {0.0014, 0.0025, 0.0142}},
        {"skin1", {0.74, 0.88, 1.01}, {0.032, 0.17, 0.48}},
        {"skin2", {1.09, 1.59, 1.79}, {0.013, 0.070, 0.145}},
        {"spectralon", {11.6, 20.4, 14.9}, {0.0, 0.0, 0.0}},
        {"wholemilk", {2.55, 3.21, 3.77}, {0.0011, 0.0024, 0.014}},
    };
    const int row = keyword_find(KEYWORD_TABLE(MEDIA), name, "a medium", &(Error){});
    if (row >= 0) {
        *sigma_a = MEDIA[row].sigma_a;
        *sigma_s = MEDIA[row].sigma_s;
    }
    return row >= 0;
}

static double compute_reflectance(double eta, double k)
{
    return ((eta - 1.0) * (eta - 1.0) + k * k) / ((eta + 1.0) * (eta + 1.0) + k * k);
}

Vec3d conductor_compute_reflectance(Vec3d eta, Vec3d k)
{
    return (Vec3d){compute_reflectance(eta.x, k.x), compute_reflectance(eta.y, k.y),
                   compute_reflectance(eta.z, k.z)};
}
