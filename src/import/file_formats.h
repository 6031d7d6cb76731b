/* The table of input formats. */
#pragma once

#include "scene/scene.h"

typedef enum FileReader {
    READER_NONE,
    READER_SCENE,
    READER_FOREIGN_SCENE, /* another renderer's */
    READER_PARTICLES,
    READER_PLY, /* this and the rest read models */
    READER_GLTF,
    READER_OBJ,
    READER_STL,
    READER_ASSIMP,
} FileReader;

typedef struct FileFormat {
    const char *extension;
    FileReader reader;
    bool is_z_up; /* a model's convention; the others are y-up, or are rotated on import */
    const struct ParticleFormat *particles;
    /* Of a foreign scene. Its messages begin with a file and line. */
    bool (*import)(const char *path, const LoadContext *context, Scene *scene, Error *error);
} FileFormat;

/* By extension, case-insensitively. An unknown one has READER_NONE. */
const FileFormat *file_format_find(const char *path);

static inline bool model_file_is_supported(const char *path)
{
    return file_format_find(path)->reader >= READER_PLY;
}

/* Checks the extension, then whether the file begins like a LAMMPS dump or plain columns. */
bool particle_file_is_supported(const char *path);

/* For a model or particle file. */
bool asset_file_is_z_up(const char *path);

/* Names the file's extension and lists the supported ones. Returns false. */
bool error_set_unsupported_format(Error *error, const char *path);

/* Fails if the file does not begin with a statement, and is binary or has the extension of
 * another format. Every other error is left to the scene parser. */
bool scene_file_check_format(const char *path, const LoadContext *context, Error *error);
