#include "particle_fixture.h"

static const char *format_statement(const char *path, const char *options)
{
    return format_text(GREY "particles grey file \"%s\" %s\n", path, options);
}

const FlatScene *load_particle_frame(const char *path, const char *options, uint32_t frame)
{
    return &load_or_fail(format_statement(path, options), make_temp_path("scene.txt"),
                         (LoadOptions){.frame = frame})
                .source->flat;
}

const FlatScene *seek_particle_frame(const FlatScene *scene, uint32_t frame)
{
    Scene *source = get_source(scene);
    Error error;
    if (!scene_seek(source, &(FrameRequest){.frame = frame}, &error) ||
        !scene_commit(source, &error))
        fail_test("%s", error.message);
    return &source->flat;
}

const FlatScene *load_particles(const char *name, const char *text, const char *options)
{
    return load_particle_frame(write_temp_text(name, text), options, 0);
}

const char *get_particle_error(const char *name, const char *text, const char *options)
{
    return get_text_error(format_statement(write_temp_text(name, text), options));
}
