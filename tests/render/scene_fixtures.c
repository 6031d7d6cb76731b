#include "scene_fixtures.h"

#include <math.h>
#include <stdio.h>

double radians(double degrees)
{
    return degrees * M_PI / 180;
}

const char *format_origin_camera(double degrees)
{
    return format_text("camera from %.9f %.9f 0  at 0 0 0  up 0 0 1  fov 0.05\n",
                       -sin(radians(degrees)) / 2, cos(radians(degrees)) / 2);
}

double compute_fresnel(double sin_i, double ior)
{
    if (sin_i >= ior)
        return 1;
    double cos_i = sqrt(1 - sin_i * sin_i), cos_t = sqrt(1 - pow(sin_i / ior, 2));
    double r_perpendicular = (cos_i - ior * cos_t) / (cos_i + ior * cos_t);
    double r_parallel = (ior * cos_i - cos_t) / (ior * cos_i + cos_t);
    return (r_perpendicular * r_perpendicular + r_parallel * r_parallel) / 2;
}

static int count_char_before(const char *text, char character, char end)
{
    int count = 0;
    for (; *text != end; text++)
        count += *text == character;
    return count;
}

void write_mesh(const char *name, const char *vertices, const char *faces)
{
    bool has_normals = count_char_before(vertices, ' ', '\n') == 5;
    const char *normals = "property float nx\nproperty float ny\nproperty float nz\n";
    write_temp_text(name,
                    format_text("ply\nformat ascii 1.0\nelement vertex %d\n"
                                "property float x\nproperty float y\nproperty float z\n%s"
                                "element face %d\nproperty list uchar int vertex_indices\n"
                                "end_header\n%s%s",
                                count_char_before(vertices, '\n', 0), has_normals ? normals : "",
                                count_char_before(faces, '\n', 0), vertices, faces));
}

void write_sphere_mesh(const char *name, int ring_count, bool is_smooth)
{
    int segment_count = 2 * ring_count;
    TextBuilder vertices, faces;
    text_builder_begin(&vertices);
    text_builder_begin(&faces);
    for (int ring = 0; ring <= ring_count; ring++)
        for (int segment = 0; segment < segment_count; segment++) {
            double theta = M_PI * ring / ring_count, phi = M_PI * segment / ring_count;
            double radius = ring < ring_count ? sin(theta) : 0;
            for (int copy = 0; copy <= is_smooth; copy++)
                fprintf(vertices.stream, "%.9f %.9f %.9f%c", radius * cos(phi), cos(theta),
                        radius * sin(phi), copy < is_smooth ? ' ' : '\n');
            int current = ring * segment_count + segment,
                next = ring * segment_count + (segment + 1) % segment_count;
            if (ring > 0 && ring < ring_count)
                fprintf(faces.stream, "3 %d %d %d\n", current, next, next + segment_count);
            if (ring < ring_count - 1)
                fprintf(faces.stream, "3 %d %d %d\n", current, next + segment_count,
                        current + segment_count);
        }
    write_mesh(name, text_builder_end(&vertices), text_builder_end(&faces));
}

const char *format_room_scene(int extra_shape_count, double scale, double offset)
{
    static const char *const shapes[] = {
        "quad grey corner -1 0 1  u 2 0 0  v 0 0 -2",
        "quad clay corner -1 0 -1  u 2 0 0  v 0 2 0",
        "quad grey corner -1 0 -1  u 0 2 0  v 0 0 2",
        "quad panel corner -0.5 1.9 -0.5  u 1 0 0  v 0 0 1",
        "sphere panel center 0.8 1.2 0  radius 0.15",
        "sphere glass center 0.45 0.3 0.4  radius 0.3",
        "sphere brass center -0.5 0.3 0.3  radius 0.3",
        "box clay min 0 0 0  max 0.4 0.9 0.4  rotate y 20  translate -0.4 0 -0.6",
        "mesh grey file gem.ply  scale 0.3  translate 0.5 0.8 -0.5",
    };
    static const char *const extra_shapes[] = {
        "sphere clay center 0 0 0  radius 1",
        "box brass min -1 -1 -1  max 1 1 1",
        "mesh grey file gem.ply",
    };
    write_sphere_mesh("gem.ply", 2, false);
    const char *transform =
        format_text("scale %.17g  translate %.17g %.17g %.17g", scale, offset, offset, offset);
    TextBuilder text;
    text_builder_begin(&text);
    fprintf(text.stream,
            "camera from %.17g %.17g %.17g  at %.17g %.17g %.17g  fov 36  defocus 0.5\n"
            "sky gradient 0.1 0.1 0.1  0.2 0.3 0.4\n"
            "material clay lambertian color 0.7 0.3 0.2\n"
            "material brass metal color 0.9 0.7 0.4  fuzz 0.3\n"
            "material panel light color 4 4 3  sides 1\n",
            offset + scale, offset + 1.5 * scale, offset + 3 * scale, offset, offset + 0.6 * scale,
            offset);
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        fprintf(text.stream, "%s  %s\n", shapes[i], transform);
    TestRng rng = {2};
    for (int i = 0; i < extra_shape_count; i++) {
        double x = rng_uniform(&rng, -0.9, 0.9), z = rng_uniform(&rng, -0.9, 0.9);
        fprintf(text.stream, "%s  scale 0.04  rotate y %d  translate %f 0.04 %f  %s\n",
                extra_shapes[i % 3], 17 * i, x, z, transform);
    }
    return text_builder_end(&text);
}
