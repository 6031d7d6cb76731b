/* State and functions shared by the parts of the Mitsuba importer.
 *
 * The first error is kept and sets `has_failed`. The getters then return their defaults, so callers
 * check it only before they allocate or add to the scene. */
#pragma once

#include "import/mitsuba/document.h"
#include "scene/descriptors.h"

typedef struct MitsubaImporter {
    XmlDocument document;
    const LoadContext *context;
    Scene *scene;
    Error *error, later_error; /* `error` points to the second after a failure */
    bool has_failed, has_environment;
    SymbolTable warnings; /* without their locations */
    SymbolTable images;   /* from a path and conversion to a 1-based texture index */
    struct ShapeMaterial *materials;
    struct MitsubaMedium *media;
    size_t material_count, material_capacity, medium_count, medium_capacity;
    SymbolTable medium_indices;
} MitsubaImporter;

/* properties.c */

[[gnu::format(printf, 3, 4)]]
void xml_fail(MitsubaImporter *importer, const XmlNode *node, const char *format, ...);

/* Unless `ok`, fails with the message in importer->error. Returns `ok`. */
bool xml_check(MitsubaImporter *importer, const XmlNode *node, bool ok);

/* Each message is reported once, at its first node. */
[[gnu::format(printf, 3, 4)]]
void xml_warn(MitsubaImporter *importer, const XmlNode *node, const char *format, ...);

/* Warns that the node's type is unsupported; `consequence` completes "so ...". */
void xml_warn_unsupported(MitsubaImporter *importer, XmlNode *node, const char *consequence);

/* Elements that no lookup has marked as used get a warning. These mark without reading: every child
 * of `node`, or those with one of the space-separated names. */
void xml_ignore_children(XmlNode *node);
void xml_ignore_properties(XmlNode *node, const char *names);

static inline bool xml_has_tag(const XmlNode *node, const char *tag)
{
    return xml_names_match(node->tag, tag);
}

static inline bool xml_has_type(const XmlNode *node, const char *type)
{
    return strcmp(node->type, type) == 0;
}

/* These follow references, mark the result as used, and return nullptr if there is none. `node` may
 * be nullptr. `index` counts the children with that tag. */
XmlNode *xml_find_property(XmlNode *node, const char *name);
XmlNode *xml_find_child(XmlNode *node, const char *tag, size_t index);

/* Parses a list separated by commas or spaces. Returns its length, or 0 on failure. */
size_t xml_parse_numbers(MitsubaImporter *importer, const XmlNode *node, const char *text,
                         double *numbers, size_t max_count);

/* One number, which is repeated, or three. */
Vec3d xml_parse_triple(MitsubaImporter *importer, const XmlNode *node, const char *text);

double xml_get_number(MitsubaImporter *importer, XmlNode *node, const char *name, double fallback);
double xml_get_in_range(MitsubaImporter *importer, XmlNode *node, const char *name, double fallback,
                        double min, double max);
uint32_t xml_get_integer(MitsubaImporter *importer, XmlNode *node, const char *name,
                         uint32_t fallback, uint32_t min, uint32_t max);
bool xml_get_boolean(MitsubaImporter *importer, XmlNode *node, const char *name, bool fallback);
const char *xml_get_string(MitsubaImporter *importer, XmlNode *node, const char *name,
                           const char *fallback);

/* Returns the row of a string property in `keywords`. */
int xml_get_keyword(MitsubaImporter *importer, XmlNode *node, const char *name,
                    KeywordTable keywords, int fallback);
Vec3d xml_get_vector(MitsubaImporter *importer, XmlNode *node, const char *name, Vec3d fallback);

/* Resolves the required property "filename". */
bool xml_get_file(MitsubaImporter *importer, XmlNode *node, char path[PATH_MAX]);

/* The identity if absent. The first form is unvalidated and may be singular. */
Transform xml_get_matrix(MitsubaImporter *importer, XmlNode *node, const char *name);
Transform xml_get_to_world(MitsubaImporter *importer, XmlNode *node);

/* A rotation that maps the z axis to the unit vector `z`, then a translation to `origin`. */
Transform mitsuba_make_frame(Vec3d origin, Vec3d z);

/* textures.c */

typedef enum TextureUsage {
    USAGE_COLOR,
    USAGE_RADIANCE,
    USAGE_SCALAR, /* luminance */

    USAGE_NORMAL,
} TextureUsage;

/* `factor` times the texture, if there is one. */
typedef struct TextureValue {
    Vec3d factor;
    uint32_t texture; /* 1-based; 0 for none */
    bool has_vertex_colors;
    Vec3 texture_mean;
} TextureValue;

/* `node` is a number, colour, spectrum or texture, or nullptr for `fallback`. */
TextureValue mitsuba_read_texture(MitsubaImporter *importer, XmlNode *node, TextureUsage usage,
                                  double fallback);

static inline Vec3d texture_value_get_mean(TextureValue value)
{
    return value.texture ? vec3d_mul(value.factor, vec3d_from_float(value.texture_mean))
                         : value.factor;
}

/* These replace a texture with its mean, and warn. */
Vec3d mitsuba_read_color(MitsubaImporter *importer, XmlNode *node, TextureUsage usage,
                         double fallback);
Vec3d mitsuba_get_color(MitsubaImporter *importer, XmlNode *node, const char *name,
                        TextureUsage usage, double fallback);

/* bsdfs.c */

typedef struct ShapeMaterial {
    uint32_t index;
    bool is_textured, has_vertex_colors;
    bool is_invisible;
} ShapeMaterial;

/* From the shape's bsdf, emitter and media. `is_inside_out` is for a shape whose normals are
 * flipped only in the file. */
ShapeMaterial mitsuba_add_material(MitsubaImporter *importer, XmlNode *shape, bool is_inside_out);

/* media.c */

typedef struct MitsubaMedium {
    Vec3d sigma_a, sigma_s;
    double asymmetry;
    uint32_t grid;    /* a 1-based texture index; 0 for none */
    bool is_assigned; /* to a material */
} MitsubaMedium;

/* Sets the parameters of the material's interior. `node` is nullptr for a vacuum. */
void mitsuba_assign_medium(MitsubaImporter *importer, XmlNode *node, MaterialDesc *desc);

/* After the shapes. `sensor` may be nullptr. */
void mitsuba_set_exterior(MitsubaImporter *importer, XmlNode *sensor);

/* The elements of <scene>. */
void mitsuba_add_shape(MitsubaImporter *importer, XmlNode *node);
void mitsuba_add_emitter(MitsubaImporter *importer, XmlNode *node);
void mitsuba_set_sensor(MitsubaImporter *importer, XmlNode *node); /* after the shapes */
