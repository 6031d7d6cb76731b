#include "import/file_formats.h"

#include "import/mitsuba/mitsuba.h"
#include "import/pbrt/pbrt.h"
#include "import/text/statements.h"
#include "import/trajectory/trajectory.h"
#include "util/mapped_file.h"
#include "util/path.h"

static const FileFormat FORMATS[] = {
    {".ply", .reader = READER_PLY},
    {".gltf", .reader = READER_GLTF},
    {".glb", .reader = READER_GLTF},
    {".obj", .reader = READER_OBJ},
    {".fbx", .reader = READER_ASSIMP},
    {".dae", .reader = READER_ASSIMP},
    {".3ds", .reader = READER_ASSIMP},
    {".off", .reader = READER_ASSIMP},
    {".x3d", .reader = READER_ASSIMP},
    {".lwo", .reader = READER_ASSIMP},
    {".ac", .reader = READER_ASSIMP},
    {".x", .reader = READER_ASSIMP},
    {".ase", .reader = READER_ASSIMP},
    {".ms3d", .reader = READER_ASSIMP},
    {".ifc", .reader = READER_ASSIMP},
    {".stl", .reader = READER_STL, .is_z_up = true},
    {".3mf", .reader = READER_ASSIMP, .is_z_up = true},
    {".amf", .reader = READER_ASSIMP, .is_z_up = true},
    {".dxf", .reader = READER_ASSIMP, .is_z_up = true},
    {".xyz", READER_PARTICLES, .particles = &xyz_format},
    {".extxyz", READER_PARTICLES, .particles = &xyz_format},
    {".lammpstrj", READER_PARTICLES, .particles = &lammps_format},
    {".lammpsdump", READER_PARTICLES, .particles = &lammps_format},
    {".dump", READER_PARTICLES, .particles = &lammps_format},
    {".pdb", READER_PARTICLES, .particles = &pdb_format},
    {".ent", READER_PARTICLES, .particles = &pdb_format},
    {".csv", READER_PARTICLES, .particles = &columns_format},
    {".pbrt", READER_FOREIGN_SCENE, .import = pbrt_import},
    {".xml", READER_FOREIGN_SCENE, .import = mitsuba_import},
    {".txt", .reader = READER_SCENE},
    {".scene", .reader = READER_SCENE},
    {"", .reader = READER_SCENE},
};

const FileFormat *file_format_find(const char *path)
{
    static const FileFormat UNKNOWN = {.reader = READER_NONE};
    for (size_t i = 0; i < TR_COUNT_OF(FORMATS); i++)
        if (string_view_is_keyword(string_view_make(path_get_extension(path)),
                                   FORMATS[i].extension))
            return &FORMATS[i];
    return &UNKNOWN;
}

const ParticleFormat *particle_format_detect(const char *path, StringView bytes)
{
    if (string_view_length(bytes) > FILE_PREFIX_BYTES)
        bytes.end = bytes.begin + FILE_PREFIX_BYTES;
    const ParticleFormat *by_extension = file_format_find(path)->particles;
    LineReader text;
    Error ignored;
    if ((by_extension && by_extension != &xyz_format) ||
        !line_reader_init(&text, path, bytes, &ignored))
        return by_extension;
    if (string_view_starts_with(text.remaining, "ITEM:"))
        return &lammps_format;
    return starts_with_columns(text) ? &columns_format : by_extension;
}

bool particle_file_is_supported(const char *path)
{
    if (file_format_find(path)->particles)
        return true;
    StringView bytes;
    Error ignored;
    if (!file_map_prefix(path, &bytes, &ignored))
        return false;
    bool is_supported = particle_format_detect(path, bytes) != nullptr;
    file_unmap(bytes);
    return is_supported;
}

bool asset_file_is_z_up(const char *path)
{
    if (model_file_is_supported(path))
        return file_format_find(path)->is_z_up;
    StringView bytes;
    Error ignored;
    if (!file_map_on_demand(path, &bytes, &ignored))
        return false;
    const ParticleFormat *format = particle_format_detect(path, bytes);
    TrajectoryReader reader;
    /* Slabs and scans face along z. */
    bool is_z_up =
        format == &lammps_format || format == &columns_format ||
        (format == &xyz_format && trajectory_reader_init(&reader, format, path, bytes, &ignored) &&
         trajectory_seek(&reader, 0, &ignored) && reader.layout.cell.is_defined);
    file_unmap(bytes);
    return is_z_up;
}

static void append_extensions(Error *error, const char *label, FileReader first, FileReader last)
{
    error_set(error, "%s%s", error->message, label);
    for (size_t i = 0; i < TR_COUNT_OF(FORMATS); i++)
        if (FORMATS[i].reader >= first && FORMATS[i].reader <= last)
            error_set(error, "%s %s", error->message, FORMATS[i].extension);
}

static bool set_format_error(Error *error, const char *path, const char *format_name)
{
    error_set(error, "%s: unsupported file format %s; tracer reads UTF-8 scene text", path,
              format_name);
    append_extensions(error, ", the scene formats", READER_FOREIGN_SCENE, READER_FOREIGN_SCENE);
    append_extensions(error, ", the model formats", READER_PLY, READER_ASSIMP);
    append_extensions(error, " and the particle formats", READER_PARTICLES, READER_PARTICLES);
    return false;
}

bool error_set_unsupported_format(Error *error, const char *path)
{
    const char *extension = path_get_extension(path);
    return set_format_error(error, path, *extension ? extension : "(no extension)");
}

/* Skips comments; empty if there is no other token. */
static StringView find_first_token(StringView text)
{
    while (!string_view_is_empty(text)) {
        StringView line = string_view_split(&text, '\n');
        line = string_view_split(&line, '#');
        StringView token = string_view_next_token(&line);
        if (!string_view_is_empty(token))
            return token;
    }
    return text;
}

bool scene_file_check_format(const char *path, const LoadContext *context, Error *error)
{
    StringView prefix;
    if (!file_map_prefix(path, &prefix, error))
        return false;
    const StringView token = find_first_token(string_view_strip_bom(prefix));
    const bool has_scene_extension = file_format_find(path)->reader == READER_SCENE;
    const bool is_utf16 =
        string_view_starts_with(prefix, "\xFF\xFE") || string_view_starts_with(prefix, "\xFE\xFF");
    const bool is_scene =
        string_view_is_empty(token) || is_statement_keyword(token, context) ||
        (has_scene_extension && (is_utf16 || !string_view_contains(prefix, '\0')));
    file_unmap(prefix);
    return is_scene || set_format_error(error, path,
                                        has_scene_extension ? "(binary data or UTF-16)"
                                                            : path_get_extension(path));
}
