/* State shared by the steps that import a PbrtDocument. */
#pragma once

#include "import/pbrt/document.h"
#include "scene/descriptors.h"

/* A constant factor times an optional texture node. */
typedef struct PbrtValue {
    Vec3d factor;
    uint32_t node; /* 1-based; 0 for none */
} PbrtValue;

/* A material, before a shape adds its emission, alpha and media. */
typedef struct PbrtMaterial {
    MaterialDesc desc;
    bool is_interface; /* only bounds a medium */
} PbrtMaterial;

typedef struct PbrtImporter {
    PbrtDocument document;
    Scene *scene;
    const LoadContext *context;
    AssetResolver assets;

    double shutter[2]; /* as fractions of the interval between the two transforms */
    Vec3d light_scale; /* the film's sensitivity and white balance */

    struct PbrtTextures *textures;
    struct PbrtSky *skies;
    PbrtMaterial *materials;
    size_t sky_count, sky_capacity, material_count, material_capacity;
    SymbolTable shape_materials, warnings;
} PbrtImporter;

/* Reads one statement's parameters. After a failure, every call is safe, and the first message is
 * kept, so callers check pbrt_is_ok only before they act on the values. */
typedef struct PbrtReader {
    PbrtImporter *importer;
    PbrtStatement *statement;
    Error *error;   /* its message is empty until a failure */
    Error *cause;   /* for the calls whose result goes to pbrt_check */
    uint32_t depth; /* of references between textures or materials */
} PbrtReader;

static inline bool pbrt_is_ok(const PbrtReader *reader)
{
    return !reader->error->message[0];
}

/* reader.c. Except for pbrt_warn*, pbrt_get_path and the colours, these are thread-safe for
 * distinct statements. `position` may be nullptr for the statement's. */

[[gnu::format(printf, 3, 4)]]
bool pbrt_fail(const PbrtReader *reader, const char *position, const char *format, ...);

/* Unless `ok`, fails with the message in reader->cause. Returns pbrt_is_ok. */
bool pbrt_check(const PbrtReader *reader, const char *position, bool ok);

/* Only the first warning with each text is reported. */
[[gnu::format(printf, 3, 4)]]
void pbrt_warn(const PbrtReader *reader, const char *position, const char *format, ...);
void pbrt_warn_unused_parameters(const PbrtReader *reader);

PbrtReader pbrt_select_statement(const PbrtReader *reader, uint32_t index);

/* Selects the definition of `name`, or fails and selects the empty statement. */
PbrtReader pbrt_select_definition(const PbrtReader *reader, PbrtNamespace space, StringView name);

/* Returns the row of the statement's type, or fails and returns -1. */
int pbrt_find_type(const PbrtReader *reader, KeywordTable types);

/* Marks the parameter as used. Returns nullptr if it is absent. */
const PbrtParameter *pbrt_find_parameter(const PbrtReader *reader, const char *name);

/* Marks parameters that have no effect here; `names` are separated by spaces. */
void pbrt_skip_parameters(const PbrtReader *reader, const char *names);

/* Returns `*count` tuples of `width` finite numbers, to free; nullptr if absent or on failure. */
double *pbrt_get_array(const PbrtReader *reader, const char *name, size_t width, size_t *count);

/* Returns false, and keeps `values`, if the parameter is absent or invalid. */
bool pbrt_get_numbers(const PbrtReader *reader, const char *name, double *values, size_t count);

double pbrt_get_float(const PbrtReader *reader, const char *name, double fallback);
uint32_t pbrt_get_integer(const PbrtReader *reader, const char *name, uint32_t min_value,
                          uint32_t max_value, uint32_t fallback);
Vec3d pbrt_get_point(const PbrtReader *reader, const char *name, Vec3d fallback);
bool pbrt_get_bool(const PbrtReader *reader, const char *name, bool fallback);
StringView pbrt_get_string(const PbrtReader *reader, const char *name, const char *fallback);
bool pbrt_get_path(const PbrtReader *reader, const char *name, AssetKind kind, char path[PATH_MAX]);

/* A number or any spectrum, as non-negative linear sRGB. */
Vec3d pbrt_get_color(const PbrtReader *reader, const char *name, Vec3d fallback);

/* White if absent. Spectra other than RGB are normalised to luminance 1. */
Vec3d pbrt_get_illuminant(const PbrtReader *reader, const char *name);

/* The statement's transform when the shutter opens. `motion` receives its translation while the
 * shutter is open, and may be nullptr. */
Transform pbrt_get_transform(const PbrtReader *reader, Vec3d *motion);

/* textures.c and texture_baking.c */

/* How a texture's value becomes that of a material parameter. */
typedef enum PbrtTransfer {
    TRANSFER_COLOR,
    TRANSFER_EMISSION,
    TRANSFER_LINEAR,
    TRANSFER_HEIGHT, /* linear, of any range, and up to an added constant */
    TRANSFER_SQUARE_ROOT,
    TRANSFER_FOURTH_ROOT,
} PbrtTransfer;

PbrtValue pbrt_get_float_value(const PbrtReader *reader, const char *name, double fallback);
PbrtValue pbrt_get_color_value(const PbrtReader *reader, const char *name, Vec3d fallback);

/* The image file that parameter `name` gives, with the identity mapping. */
PbrtValue pbrt_get_image_value(const PbrtReader *reader, const char *name, bool is_srgb);

PbrtValue pbrt_mix_values(const PbrtReader *reader, PbrtValue a, PbrtValue b, PbrtValue amount);

/* Unless `label` is nullptr, warns that the parameter of that name cannot have a texture. */
Vec3d pbrt_compute_mean_value(const PbrtReader *reader, PbrtValue value, const char *label);

/* Adds the value's texture to the scene, and returns its 1-based index or 0. `factor` receives
 * the constant that multiplies it. */
uint32_t pbrt_add_texture(const PbrtReader *reader, PbrtValue value, PbrtTransfer transfer,
                          Vec3d *factor);
void pbrt_free_textures(PbrtImporter *importer);

/* materials.c */

/* Warns about a texture, and uses its mean. */
Vec3d pbrt_get_constant_color(const PbrtReader *reader, const char *name, Vec3d fallback);

/* Makes `material` the result of the reader's statement. */
void pbrt_store_material(const PbrtReader *reader, PbrtMaterial material);

/* These set a parameter of the material's table; the second also sets its map. */
void pbrt_assign_color(MaterialDesc *desc, const char *name, Vec3d color);
void pbrt_assign_value(const PbrtReader *reader, MaterialDesc *desc, const char *name,
                       PbrtValue value, PbrtTransfer transfer);

/* Returns false if the reader's shape is invisible, or on failure. `light_area` is what the power
 * of an area light refers to. */
bool pbrt_get_shape_material(const PbrtReader *reader, double light_area, uint32_t *material);

/* media.c */

/* Sets the exterior medium. Call it before any shape is added. */
void pbrt_prepare_media(const PbrtReader *reader);

/* Fills the material with the inside medium of a MediumInterface, or of the empty statement. */
void pbrt_assign_media(const PbrtReader *interface, PbrtMaterial *material);

void pbrt_assign_subsurface(const PbrtReader *reader, MaterialDesc *desc);

/* lights.c */

void pbrt_add_light(const PbrtReader *reader);

/* The reader's statement is an AreaLightSource. */
PbrtValue pbrt_get_emission(const PbrtReader *reader, double area, bool *is_two_sided);

/* Sets the scene's sky to the sum of the infinite lights, unless there was a failure. */
void pbrt_finish_sky(const PbrtReader *reader);

/* meshes.c */

/* Thread-safe. Builds the mesh of a trianglemesh, bilinearmesh, loopsubdiv or plymesh; `path` is
 * the file of the last. The mesh is empty on failure. */
void pbrt_build_mesh(const PbrtReader *reader, const char *path, Mesh *mesh);

/* shapes.c */

/* Adds every shape, object and instance. */
void pbrt_add_shapes(const PbrtReader *reader);
