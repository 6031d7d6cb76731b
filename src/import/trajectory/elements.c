#include "import/trajectory/elements.h"

/* Indexed by atomic number - 1. Covalent radii from Cordero (2008), van der Waals radii from Bondi
 * (1964) and Mantina (2009), CPK colors. */
static const Element elements[] = {
    {"H", 0xf2f2f2, 0.31f, 1.20f},  {"He", 0xd9ffff, 0.28f, 1.40f}, {"Li", 0xcc80ff, 1.28f, 0.00f},
    {"Be", 0xc2ff00, 0.96f, 0.00f}, {"B", 0xffb5b5, 0.84f, 1.92f},  {"C", 0x858585, 0.76f, 1.70f},
    {"N", 0x3858f0, 0.71f, 1.55f},  {"O", 0xf02820, 0.66f, 1.52f},  {"F", 0x90e050, 0.57f, 1.47f},
    {"Ne", 0xb3e3f5, 0.58f, 1.54f}, {"Na", 0xab5cf2, 1.66f, 0.00f}, {"Mg", 0x8aff00, 1.41f, 0.00f},
    {"Al", 0xbfa6a6, 1.21f, 0.00f}, {"Si", 0xf0c8a0, 1.11f, 2.10f}, {"P", 0xff8000, 1.07f, 1.80f},
    {"S", 0xf5d530, 1.05f, 1.80f},  {"Cl", 0x38d838, 1.02f, 1.75f}, {"Ar", 0x80d1e3, 1.06f, 1.88f},
    {"K", 0x8f40d4, 2.03f, 0.00f},  {"Ca", 0x3dff00, 1.76f, 0.00f}, {"Sc", 0xe6e6e6, 1.70f, 0.00f},
    {"Ti", 0xbfc2c7, 1.60f, 0.00f}, {"V", 0xa6a6ab, 1.53f, 0.00f},  {"Cr", 0x8a99c7, 1.39f, 0.00f},
    {"Mn", 0x9c7ac7, 1.39f, 0.00f}, {"Fe", 0xe06633, 1.32f, 0.00f}, {"Co", 0xf090a0, 1.26f, 0.00f},
    {"Ni", 0x50d050, 1.24f, 0.00f}, {"Cu", 0xc88033, 1.32f, 0.00f}, {"Zn", 0x7d80b0, 1.22f, 0.00f},
    {"Ga", 0xc28f8f, 1.22f, 0.00f}, {"Ge", 0x668f8f, 1.20f, 2.11f}, {"As", 0xbd80e3, 1.19f, 1.85f},
    {"Se", 0xffa100, 1.20f, 1.90f}, {"Br", 0xa62929, 1.20f, 1.85f}, {"Kr", 0x5cb8d1, 1.16f, 2.02f},
    {"Rb", 0x702eb0, 2.20f, 0.00f}, {"Sr", 0x00ff00, 1.95f, 0.00f}, {"Y", 0x94ffff, 1.90f, 0.00f},
    {"Zr", 0x94e0e0, 1.75f, 0.00f}, {"Nb", 0x73c2c9, 1.64f, 0.00f}, {"Mo", 0x54b5b5, 1.54f, 0.00f},
    {"Tc", 0x3b9e9e, 1.47f, 0.00f}, {"Ru", 0x248f8f, 1.46f, 0.00f}, {"Rh", 0x0a7d8c, 1.42f, 0.00f},
    {"Pd", 0x006985, 1.39f, 0.00f}, {"Ag", 0xc0c0c0, 1.45f, 0.00f}, {"Cd", 0xffd98f, 1.44f, 0.00f},
    {"In", 0xa67573, 1.42f, 0.00f}, {"Sn", 0x668080, 1.39f, 0.00f}, {"Sb", 0x9e63b5, 1.39f, 2.06f},
    {"Te", 0xd47a00, 1.38f, 2.06f}, {"I", 0x940094, 1.39f, 1.98f},  {"Xe", 0x429eb0, 1.40f, 2.16f},
    {"Cs", 0x57178f, 2.44f, 0.00f}, {"Ba", 0x00c900, 2.15f, 0.00f}, {"La", 0x70d4ff, 2.07f, 0.00f},
    {"Ce", 0xffffc7, 2.04f, 0.00f}, {"Pr", 0xd9ffc7, 2.03f, 0.00f}, {"Nd", 0xc7ffc7, 2.01f, 0.00f},
    {"Pm", 0xa3ffc7, 1.99f, 0.00f}, {"Sm", 0x8fffc7, 1.98f, 0.00f}, {"Eu", 0x61ffc7, 1.98f, 0.00f},
    {"Gd", 0x45ffc7, 1.96f, 0.00f}, {"Tb", 0x30ffc7, 1.94f, 0.00f}, {"Dy", 0x1fffc7, 1.92f, 0.00f},
    {"Ho", 0x00ff9c, 1.92f, 0.00f}, {"Er", 0x00e675, 1.89f, 0.00f}, {"Tm", 0x00d452, 1.90f, 0.00f},
    {"Yb", 0x00bf38, 1.87f, 0.00f}, {"Lu", 0x00ab24, 1.87f, 0.00f}, {"Hf", 0x4dc2ff, 1.75f, 0.00f},
    {"Ta", 0x4da6ff, 1.70f, 0.00f}, {"W", 0x2194d6, 1.62f, 0.00f},  {"Re", 0x267dab, 1.51f, 0.00f},
    {"Os", 0x266696, 1.44f, 0.00f}, {"Ir", 0x175487, 1.41f, 0.00f}, {"Pt", 0xd0d0e0, 1.36f, 0.00f},
    {"Au", 0xffd123, 1.36f, 0.00f}, {"Hg", 0xb8b8d0, 1.32f, 0.00f}, {"Tl", 0xa6544d, 1.45f, 0.00f},
    {"Pb", 0x575961, 1.46f, 0.00f}, {"Bi", 0x9e4fb5, 1.48f, 0.00f}, {"Po", 0xab5c00, 1.40f, 0.00f},
    {"At", 0x754f45, 1.50f, 2.02f}, {"Rn", 0x428296, 1.50f, 2.20f}, {"Fr", 0x420066, 2.60f, 0.00f},
    {"Ra", 0x007d00, 2.21f, 0.00f}, {"Ac", 0x70abfa, 2.15f, 0.00f}, {"Th", 0x00baff, 2.06f, 0.00f},
    {"Pa", 0x00a1ff, 2.00f, 0.00f}, {"U", 0x008fff, 1.96f, 0.00f},  {"Np", 0x0080ff, 1.90f, 0.00f},
    {"Pu", 0x006bff, 1.87f, 0.00f}, {"Am", 0x545cf2, 1.80f, 0.00f}, {"Cm", 0x785ce3, 1.69f, 0.00f}};

static const Rgba8 type_colors[] = {0x4a8fd9, 0xf0883a, 0x56b870, 0xe0504f, 0xa17ad6, 0xf2cf4a,
                                    0x4cc4c9, 0xee8fc0, 0x9c7257, 0xb5d15a, 0xb8bcc4, 0x3a56a8};

/* Metallic radii are slightly larger than covalent radii. */
#define METALLIC_PER_COVALENT 1.05f

const Element *element_from_kind(ParticleKind kind)
{
    return kind >= 1 && kind <= TR_COUNT_OF(elements) ? &elements[kind - 1] : nullptr;
}

/* Returns false unless `label` is all digits. Wraps on overflow. */
static bool parse_digits(StringView label, uint32_t *number)
{
    *number = 0;
    for (const char *c = label.begin; c < label.end; c++) {
        if (*c < '0' || *c > '9')
            return false;
        *number = 10 * *number + (uint32_t)(*c - '0');
    }
    return true;
}

ParticleKind particle_kind_from_type(StringView label)
{
    uint32_t number;
    if (!parse_digits(label, &number)) {
        number = 0; /* so that A, B and C are 1, 2 and 3 */
        for (const char *c = label.begin; c < label.end; c++)
            number = 31 * number + (uint32_t)(ascii_to_lower(*c) - 'a' + 1);
    }
    return (ParticleKind)(KIND_FIRST_TYPE + number % KIND_TYPE_COUNT);
}

static ParticleKind find_symbol(int first, int second)
{
    for (size_t i = 0; i < TR_COUNT_OF(elements); i++)
        if (elements[i].symbol[0] - 'A' == first - 'a' && elements[i].symbol[1] == second)
            return (ParticleKind)(i + 1);
    return 0;
}

ParticleKind particle_kind_from_element(StringView label)
{
    uint32_t number;
    if (parse_digits(label, &number))
        return number >= 1 && number <= TR_COUNT_OF(elements) ? (ParticleKind)number
                                                              : particle_kind_from_type(label);
    int first = ascii_to_lower(label.begin[0]);
    int second = string_view_length(label) > 1 ? ascii_to_lower(label.begin[1]) : 0;
    bool is_long_name =
        string_view_length(label) > 2 && label.begin[2] >= 'a' && label.begin[2] <= 'z';
    ParticleKind kind = is_long_name ? 0 : find_symbol(first, second);
    if (!kind && second && label.begin[1] < 'a') /* a capital or digit begins a suffix */
        kind = find_symbol(first, 0);
    return kind ? kind : particle_kind_from_type(label);
}

Rgba8 particle_kind_get_color(ParticleKind kind)
{
    const Element *atom = element_from_kind(kind);
    size_t type =
        (size_t)kind + KIND_TYPE_COUNT - 1 - KIND_FIRST_TYPE; /* type 1 has the first color */
    Rgba8 hex = atom ? atom->color : type_colors[type % TR_COUNT_OF(type_colors)];
    return __builtin_bswap32(hex << 8 | 0xffU);
}

float element_get_spacefill_radius(const Element *atom)
{
    return atom->vdw_radius > 0.0f ? atom->vdw_radius
                                   : METALLIC_PER_COVALENT * atom->covalent_radius;
}
