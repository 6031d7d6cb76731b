/* Renders scene text and computes image statistics. */
#pragma once

#include "core/device_scene.h"
#include "render/render.h"
#include "support/support.h"

typedef struct TestImage {
    uint32_t width, height;
    const float *rgb; /* linear, top row first; valid until exit */
    RenderReport report;
} TestImage;

/* A render in progress and the resources that it uses. */
typedef struct TestRender {
    Renderer *renderer;
    Scene *scene;
    RenderJob *job;
} TestRender;

/* Relative paths in `text` resolve against the temporary directory. */
TestRender test_render_start(const char *text, RenderOptions options);
TestRender test_render_start_frame(const char *text, RenderOptions options, FrameParams params);

/* Fails the test if a sample was dropped, or a value is negative or not finite. */
TestImage test_render_finish(TestRender active);

/* Starts and finishes a render. */
TestImage render_text(const char *text, RenderOptions options);

double image_get_value(const TestImage *image, uint32_t x, uint32_t y, int channel);
double image_compute_channel_mean(const TestImage *image, int channel);

/* Over all three channels. */
double image_compute_mean(const TestImage *image);
double image_compute_min(const TestImage *image);
double image_compute_max(const TestImage *image);
double image_compute_rmse(const TestImage *a, const TestImage *b);

/* Initialises `world` from flat arrays that the test made. */
void make_device_scene(DeviceScene *world, const FlatScene *scene);
