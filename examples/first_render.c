/* Renders a scene, model or particle file:  first_render FILE IMAGE */
#include <stdio.h>
#include <tracer.h>

int main(int count, char **words)
{
    if (count != 3) {
        fputs("usage: first_render FILE IMAGE\n", stderr);
        return 2;
    }
    tracer_error error;
    tracer_devices *devices = tracer_open(nullptr, &error);
    tracer_scene *scene = devices ? tracer_scene_load(devices, words[1], &error) : nullptr;
    tracer_render *render = scene ? tracer_render_start(scene, nullptr, &error) : nullptr;

    while (render && !tracer_render_wait(render, 0.5))
        printf("%.0f%%\n", 100 * tracer_render_progress(render));
    bool done = render && tracer_render_finish(render, &error) &&
                tracer_render_save(render, words[2], &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);

    tracer_render_free(render);
    tracer_scene_free(scene);
    tracer_close(devices);
    return !done;
}
