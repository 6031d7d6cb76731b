/* A pbrt file and its includes as a list of statements, each with the graphics state in which it
 * occurs. Names may be used before their definitions, so the list is complete before it is
 * imported. Every StringView points into a file's text, and so gives its own source location. */
#pragma once

#include "import/models/asset_resolver.h"
#include "import/pbrt/tokens.h"
#include "import/text/included_files.h"

typedef enum PbrtKind {
    PBRT_SHAPE, /* these five are the targets of Attribute */
    PBRT_LIGHT,
    PBRT_MATERIAL,
    PBRT_MEDIUM,
    PBRT_TEXTURE,
    PBRT_AREA_LIGHT,
    PBRT_ATTRIBUTE,
    PBRT_MATERIAL_REFERENCE,
    PBRT_MEDIUM_INTERFACE, /* `name` is the inside, and `type` the outside */
    PBRT_OBJECT_BEGIN,
    PBRT_OBJECT_END,
    PBRT_INSTANCE,
    PBRT_CAMERA, /* of this and the next four kinds, the last statement counts */
    PBRT_FILM,
    PBRT_FILTER,
    PBRT_SAMPLER,
    PBRT_INTEGRATOR,
    PBRT_IGNORED,
    PBRT_KIND_COUNT
} PbrtKind;

typedef enum PbrtNamespace {
    NAMESPACE_MATERIALS,
    NAMESPACE_MEDIA,
    NAMESPACE_OBJECTS,
    NAMESPACE_FLOAT_TEXTURES,
    NAMESPACE_SPECTRUM_TEXTURES,
    NAMESPACE_COUNT
} PbrtNamespace;

typedef enum PbrtColorSpace { SPACE_SRGB, SPACE_P3, SPACE_REC2020, SPACE_ACES } PbrtColorSpace;

/* Statement indices start at 1; 0 is an empty statement. */
typedef struct PbrtState {
    Transform transforms[2]; /* at the start and end times; general, and possibly singular */
    bool is_inactive[2], is_reversed;
    PbrtColorSpace color_space;
    uint32_t material, area_light, media;
    uint32_t attributes[PBRT_TEXTURE + 1];
} PbrtState;

typedef struct PbrtParameter {
    StringView type, name;
    StringView values; /* unparsed, without brackets */
    bool is_used;
} PbrtParameter;

typedef struct PbrtStatement {
    PbrtKind kind;
    StringView keyword, name, type;
    size_t first_parameter, parameter_count;
    uint32_t defaults, default_count; /* the last Attribute that applies, and how many do */
    bool is_float_texture;
    bool is_enclosed; /* a medium that is on the inside of some MediumInterface */
    uint32_t result;  /* 1-based index of what it was imported as; 0 until then */
    PbrtState state;
} PbrtStatement;

typedef struct PbrtSource {
    char *path;
    StringView text;
} PbrtSource;

typedef struct PbrtDocument {
    PbrtStatement *statements;
    PbrtParameter *parameters;
    PbrtSource *sources; /* the first owns its text, and `includes` owns the others' */
    size_t statement_count, parameter_count, source_count;
    size_t statement_capacity, parameter_capacity, source_capacity;
    SymbolTable names[NAMESPACE_COUNT]; /* of statement indices */
    uint32_t last_of_kind[PBRT_KIND_COUNT];
    double transform_times[2];
    IncludedFiles includes;
} PbrtDocument;

/* Reads assets->model_path. Call pbrt_document_free even on failure. */
bool pbrt_document_parse(PbrtDocument *document, const AssetResolver *assets, Error *error);
void pbrt_document_free(PbrtDocument *document);

/* Prefixes the message with the path and line of `position`. Returns false. */
bool pbrt_locate_error(const PbrtDocument *document, const char *position, Error *error);
