#include "import/text/scene_writer.h"

#include "util/number.h"

#include <limits.h>
#include <unistd.h>

typedef struct VectorText {
    char text[3 * sizeof(NumberText)];
} VectorText;

static VectorText format_vector(Vec3d v, double scale)
{
    VectorText result;
    snprintf(result.text, sizeof result.text, "%s %s %s", number_format(v.x, scale).text,
             number_format(v.y, scale).text, number_format(v.z, scale).text);
    return result;
}

CameraStatement format_camera_statement(const SceneCamera *camera)
{
    const double distance = vec3d_length(vec3d_sub(camera->at, camera->from)),
                 size = camera_get_view_size(camera);
    char lens[160] = "";
    if (camera->defocus > 0.0)
        snprintf(lens, sizeof lens, "  defocus %s  focus %s",
                 number_format(camera->defocus, camera->defocus).text,
                 number_format(camera->focus, camera->focus).text);
    if (camera->near_clip > 0.0)
        snprintf(lens + strlen(lens), sizeof lens - strlen(lens), "  near_clip %s",
                 number_format(camera->near_clip, camera->near_clip).text);
    CameraStatement statement;
    snprintf(statement.text, sizeof statement.text, "camera from %s  at %s  up %s  %s %s%s%s",
             format_vector(camera->from, distance).text, format_vector(camera->at, distance).text,
             format_vector(vec3d_normalize(camera->up), 1.0).text,
             camera->orthographic ? "orthographic" : "fov", number_format(size, size).text, lens,
             camera->is_mirrored ? "  mirrored" : "");
    return statement;
}

bool write_path_statement(FILE *output, const char *prefix, const char *path, const char *suffix,
                          Error *error)
{
    char directory[PATH_MAX] = "", full_path[PATH_MAX];
    if (path[0] != '/' && !getcwd(directory, sizeof directory))
        return error_set(error, "%s: cannot get the working directory", path);
    if (snprintf(full_path, sizeof full_path, "%s%s%s", directory, directory[0] ? "/" : "", path) >=
        PATH_MAX)
        return error_set(error, "%s: the path is too long", path);
    if (strpbrk(full_path, "\r\n"))
        return error_set(error, "%s: a path in a scene cannot contain a newline; rename the file",
                         path);
    fprintf(output, "%s \"", prefix);
    for (const char *c = full_path; *c; c++)
        fprintf(output, *c == '"' ? "\"%c" : "%c", *c);
    fprintf(output, "\"%s\n", suffix);
    return true;
}

static bool write_lighting(FILE *output, const SceneChoices *choices, Error *error)
{
    const SceneOverrides *overrides = &choices->options.overrides;
    const Background *background = &overrides->background;
    if (overrides->environment && !environment_is_studio(overrides->environment)) {
        if (!write_path_statement(output, "sky image file", overrides->environment, "", error))
            return false;
    } else if (choices->studio_degrees != 0.0) {
        fprintf(output, "sky studio  rotate %s\n",
                number_format(choices->studio_degrees, 1.0).text);
    } else if (overrides->environment) {
        fputs("sky studio\n", output);
    }
    if (overrides->has_background && background->kind == BACKGROUND_COLOR)
        fprintf(output, "background color %s\n",
                format_vector(vec3d_from_float(background->color), 1.0).text);
    else if (overrides->has_background)
        fprintf(output, "background %s\n",
                background->kind == BACKGROUND_SKY ? "sky" : "transparent");
    if (overrides->has_exposure)
        fprintf(output, "exposure %s\n", number_format(overrides->exposure, 1.0).text);
    if (overrides->filmic != OVERRIDE_NONE)
        fprintf(output, "curve %s\n", overrides->filmic == OVERRIDE_ON ? "filmic" : "plain");
    return true;
}

bool write_choices(FILE *output, const Scene *scene, const SceneChoices *choices, Error *error)
{
    const LoadOptions *options = &choices->options;
    const SceneOverrides *overrides = &options->overrides;
    if (overrides->z_up != OVERRIDE_NONE)
        fprintf(output, "up %s\n", overrides->z_up == OVERRIDE_ON ? "z" : "y");
    if (overrides->turntable_frames)
        fprintf(output, "turntable frames %u\n", overrides->turntable_frames);
    if (choices->has_dark_sky)
        fprintf(output, "sky color %s\n",
                format_vector(vec3d_from_float(scene->sky.top), 1.0).text);
    if (options->width || options->height)
        fprintf(output, "size %u %u\n", scene->width, scene->height);
    if (options->samples)
        fprintf(output, "samples %u\n", options->samples);
    if (options->depth)
        fprintf(output, "depth %u\n", options->depth);
    if (!write_lighting(output, choices, error))
        return false;
    if (choices->has_camera)
        fprintf(output, "%s\n", format_camera_statement(&choices->camera).text);
    if (choices->has_floor_height)
        fprintf(output, "floor height %s\n",
                number_format(scene->floor.height, scene->floor.target_size).text);
    else if (overrides->floor != OVERRIDE_NONE)
        fputs(overrides->floor == OVERRIDE_ON ? "floor\n" : "floor off\n", output);
    return true;
}
