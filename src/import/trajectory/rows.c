/* Parses the rows of any format in parallel, with one pass per row. */
#include "import/trajectory/page_release.h"
#include "import/trajectory/particles.h"
#include "scene/color_maps.h"
#include "util/memory.h"
#include "util/number.h"

#include <stdlib.h>

/* Rows are read in batches, so that consumed pages can be released. */
enum { BATCH_ROWS = 1 << 19 };

/* Destinations for a row's fields; the last two are labels. */
enum {
    SLOT_POSITION = 0,
    SLOT_RGB = 3,
    SLOT_RADIUS = 6,
    SLOT_VALUES,
    SLOT_ELEMENT = SLOT_VALUES + QUANTITY_COUNT * COLUMNS_MAX_WIDTH,
    SLOT_TYPE,
    FIELD_SLOT_COUNT
};

typedef struct ColumnBinding {
    size_t column, slot;
    const char *description;
} ColumnBinding;

typedef struct ParticleRowParser {
    const FrameLayout *layout;
    ColumnBinding bindings[FIELD_SLOT_COUNT]; /* sorted by column */
    size_t binding_count, value_widths[QUANTITY_COUNT];
    bool has_fractional_axes;
    double radius_factor;
    size_t first_row; /* of the batch */
    Particles *particles;
    Vec3 *raw_colors; /* the range is known only after all rows are read */
} ParticleRowParser;

static bool bind_column(ParticleRowParser *parser, size_t column, size_t slot,
                        const char *description)
{
    if (column == NO_COLUMN)
        return false;
    size_t position = parser->binding_count++;
    for (; position > 0 && parser->bindings[position - 1].column > column; position--)
        parser->bindings[position] = parser->bindings[position - 1];
    parser->bindings[position] = (ColumnBinding){column, slot, description};
    return true;
}

static bool bind_colors(ParticleRowParser *parser)
{
    static const char *const channels[] = {"r red", "g green", "b blue"};
    size_t rgb_column = layout_find_column(parser->layout, "color colors rgb", 3), columns[3];
    for (size_t i = 0; i < 3; i++) {
        columns[i] = rgb_column != NO_COLUMN ? rgb_column + i
                                             : layout_find_column(parser->layout, channels[i], 1);
        if (columns[i] == NO_COLUMN)
            return false;
    }
    for (size_t i = 0; i < 3; i++)
        bind_column(parser, columns[i], SLOT_RGB + i, "the color");
    return true;
}

static bool bind_radii(ParticleRowParser *parser)
{
    size_t column = layout_find_column(parser->layout, "radius radii", 1);
    parser->radius_factor = column != NO_COLUMN ? 1.0 : 0.5;
    if (column == NO_COLUMN)
        column = layout_find_column(parser->layout, "diameter", 1);
    return bind_column(parser, column, SLOT_RADIUS, "the radius");
}

static void *allocate_array_if(bool is_needed, const ParticleRowParser *parser, size_t item_size,
                               bool *ok)
{
    void *array = is_needed ? array_allocate(parser->layout->row_count, item_size) : nullptr;
    *ok &= array || !is_needed;
    return array;
}

static bool init_row_parser(ParticleRowParser *parser, const AttributeRequest *request,
                            Error *error)
{
    static const char *const axes[] = {"x", "y", "z"};
    const FrameLayout *layout = parser->layout;
    Particles *particles = parser->particles;
    bool ok = true;
    for (size_t axis = 0; axis < 3; axis++) {
        bind_column(parser, layout->position_columns[axis], SLOT_POSITION + axis, axes[axis]);
        parser->has_fractional_axes |= layout->is_fractional[axis];
    }
    for (size_t i = 0; i < QUANTITY_COUNT; i++) {
        ColumnSet set = {};
        if (!string_view_is_empty(request->columns[i]) &&
            !layout_select_columns(layout, request->columns[i], &set, error))
            return false;
        for (size_t k = 0; k < set.count; k++)
            bind_column(parser, set.columns[k], SLOT_VALUES + i * COLUMNS_MAX_WIDTH + k,
                        "the selected column");
        parser->value_widths[i] = set.count;
        particles->values[i] = allocate_array_if(set.count > 0, parser, sizeof(double), &ok);
    }
    bool has_elements = request->elements &&
                        bind_column(parser, layout->element_column, SLOT_ELEMENT, "the element");
    bool has_types =
        request->types && bind_column(parser, layout->type_column, SLOT_TYPE, "the type");
    particles->elements = allocate_array_if(has_elements, parser, sizeof(ParticleKind), &ok);
    particles->types = allocate_array_if(has_types, parser, sizeof(ParticleKind), &ok);
    particles->cloud.points = allocate_array_if(true, parser, sizeof(Vec3d), &ok);
    particles->cloud.radii =
        allocate_array_if(request->radii && bind_radii(parser), parser, sizeof(float), &ok);
    parser->raw_colors =
        allocate_array_if(request->colors && bind_colors(parser), parser, sizeof(Vec3), &ok);
    return ok || error_set_out_of_memory(error);
}

static void store_label(const ParticleRowParser *parser, const ColumnBinding *binding,
                        StringView label, size_t index)
{
    if (binding->slot == SLOT_ELEMENT)
        parser->particles->elements[index] = particle_kind_from_element(label);
    else
        parser->particles->types[index] = particle_kind_from_type(label);
}

/* `rest` begins at `column`. */
static bool validate_column_count(const FrameLayout *layout, StringView rest, size_t column,
                                  Error *error)
{
    size_t actual_count = column;
    for (; string_view_skip_spaces(&rest), !string_view_is_empty(rest); column++) {
        if (actual_count >= layout->column_count && !layout->is_column_count_exact)
            break;
        if (!string_view_is_empty(row_read_field(&rest, layout->separator)) ||
            column < layout->column_count)
            actual_count = column + 1;
    }
    /* With a separator, any field may be empty, including the last. */
    if (actual_count == layout->column_count ||
        (layout->separator && actual_count + 1 == layout->column_count &&
         (rest.end[-1] == layout->separator || rest.end[-1] == '\r')))
        return true;
    return error_set(error, "expected %zu columns, found %zu%s", layout->column_count, actual_count,
                     actual_count < layout->column_count ? "; is the file truncated?" : "");
}

static bool read_bound_columns(const ParticleRowParser *parser, StringView row, size_t index,
                               double *numbers, Error *error)
{
    const FrameLayout *layout = parser->layout;
    StringView rest = row, previous_field = row;
    size_t column = 0;
    for (const ColumnBinding *binding = parser->bindings;
         binding < parser->bindings + parser->binding_count; binding++) {
        if (binding->column < column) { /* the column is bound twice */
            rest = previous_field;
            column--;
        }
        for (; !layout->extract_field && column < binding->column && !string_view_is_empty(rest);
             column++)
            row_read_field(&rest, layout->separator);
        previous_field = rest;
        column = binding->column + 1;
        bool is_label = binding->slot >= SLOT_ELEMENT;
        if (!is_label && !layout->extract_field && !layout->separator) {
            if (!number_consume_finite(&rest, binding->description, &numbers[binding->slot], error))
                return false;
            continue;
        }
        StringView field = layout->extract_field ? layout->extract_field(row, binding->column)
                                                 : row_read_field(&rest, layout->separator);
        if (string_view_is_empty(field))
            return error_set(error, "expected a value for %s, found none", binding->description);
        if (is_label)
            store_label(parser, binding, field, index);
        else if (!number_read_finite(field, binding->description, &numbers[binding->slot], error))
            return false;
    }
    return layout->extract_field ||
           (column == layout->column_count && !layout->is_column_count_exact) ||
           validate_column_count(layout, rest, column, error);
}

/* Solves from z to x, because a dump may scale only some axes of its upper triangular cell. */
static Vec3d fractional_to_cartesian(const FrameLayout *layout, const double *coordinates)
{
    Vec3d point = layout->cell.origin;
    for (int axis = 2; axis >= 0; axis--) {
        double partial[3], edge[3];
        vec3d_store(point, partial);
        vec3d_store(layout->cell.edges[axis], edge);
        double fraction = layout->is_fractional[axis]
                              ? coordinates[axis]
                              : (coordinates[axis] - partial[axis]) / edge[axis];
        point = vec3d_add(point, vec3d_scale(layout->cell.edges[axis], fraction));
    }
    return point;
}

static double compute_magnitude(const double *components, size_t count)
{
    double sum_of_squares = 0.0;
    for (size_t i = 0; i < count; i++)
        sum_of_squares += components[i] * components[i];
    return count == 1 ? components[0] : sqrt(sum_of_squares);
}

static bool read_row(void *context, size_t index, StringView row, Error *error)
{
    const ParticleRowParser *parser = context;
    Particles *particles = parser->particles;
    index += parser->first_row;
    Vec3d *point = &particles->cloud.points[index];
    if (parser->layout->is_particle && !parser->layout->is_particle(row)) {
        point->x = NAN;
        return true;
    }
    double numbers[SLOT_ELEMENT] = {};
    if (!read_bound_columns(parser, row, index, numbers, error))
        return false;
    *point = (Vec3d){numbers[0], numbers[1], numbers[2]};
    if (parser->has_fractional_axes) {
        *point = fractional_to_cartesian(parser->layout, numbers);
        if (!isfinite(point->x + point->y + point->z))
            return error_set(error, "the position is not finite once it is scaled by the box");
    }
    for (size_t i = 0; i < QUANTITY_COUNT; i++)
        if (particles->values[i])
            particles->values[i][index] = compute_magnitude(
                &numbers[SLOT_VALUES + i * COLUMNS_MAX_WIDTH], parser->value_widths[i]);
    const double *rgb = &numbers[SLOT_RGB];
    if (parser->raw_colors)
        parser->raw_colors[index] = vec3d_to_float((Vec3d){rgb[0], rgb[1], rgb[2]});
    if (particles->cloud.radii)
        particles->cloud.radii[index] = (float)(parser->radius_factor * numbers[SLOT_RADIUS]);
    return true;
}

static bool read_batches(TrajectoryReader *reader, ParticleRowParser *parser,
                         ThreadPool *thread_pool, Error *error)
{
    LineReader start = reader->text;
    size_t count = reader->layout.row_count;
    for (; parser->first_row < count; parser->first_row += BATCH_ROWS) {
        size_t remaining = count - parser->first_row;
        if (!line_reader_parse_rows(&reader->text, remaining < BATCH_ROWS ? remaining : BATCH_ROWS,
                                    thread_pool, read_row, parser, error)) {
            /* If the file is truncated, report the row counts of the frame instead of the batch. */
            const char *resident_begin = start.remaining.begin;
            skip_rows_releasing_pages(&start, count, &resident_begin, error);
            return false;
        }
        release_consumed_pages(&reader->resident_begin, &reader->text);
    }
    return true;
}

static void remove_non_particle_rows(ParticleRowParser *parser)
{
    Particles *particles = parser->particles;
    const struct {
        void *items;
        size_t size;
    } arrays[] = {{particles->elements, sizeof(ParticleKind)},
                  {particles->types, sizeof(ParticleKind)},
                  {particles->values[QUANTITY_COLOR], sizeof(double)},
                  {particles->values[QUANTITY_RADIUS], sizeof(double)},
                  {particles->cloud.radii, sizeof(float)},
                  {parser->raw_colors, sizeof(Vec3)},
                  {particles->cloud.points, sizeof(Vec3d)}};
    uint32_t output_count = 0;
    for (size_t i = 0; i < particles->cloud.point_count; i++) {
        if (isnan(particles->cloud.points[i].x))
            continue;
        for (size_t k = 0; output_count < i && k < TR_COUNT_OF(arrays); k++) {
            char *items = arrays[k].items;
            if (items)
                memcpy(items + output_count * arrays[k].size, items + i * arrays[k].size,
                       arrays[k].size);
        }
        output_count++;
    }
    particles->cloud.point_count = output_count;
}

/* Channels range up to 1, 255 or 65535. Other data, such as normals, is not treated as color. */
static bool encode_colors(const Vec3 *raw, Mesh *cloud)
{
    float min_channel = 0.0f, max_channel = 0.0f;
    for (size_t i = 0; i < cloud->point_count; i++) {
        min_channel = min_float(min_channel, min_float(raw[i].x, min_float(raw[i].y, raw[i].z)));
        max_channel = max_float(max_channel, max_float(raw[i].x, max_float(raw[i].y, raw[i].z)));
    }
    if (min_channel < 0.0f || max_channel == 0.0f || max_channel > UINT16_MAX)
        return true;
    float color_max = max_channel > UINT8_MAX ? UINT16_MAX : UINT8_MAX;
    float scale = max_channel > 1.0f ? 1.0f / color_max : 1.0f;
    cloud->colors = array_allocate(cloud->point_count, sizeof(Rgba8));
    for (size_t i = 0; cloud->colors && i < cloud->point_count; i++)
        cloud->colors[i] = color_pack_srgb(vec3_scale(raw[i], scale));
    return cloud->colors != nullptr;
}

bool particles_read_rows(TrajectoryReader *reader, const AttributeRequest *request,
                         ThreadPool *thread_pool, Particles *particles, Error *error)
{
    ParticleRowParser parser = {.layout = &reader->layout, .particles = particles};
    particles->cloud.point_count = reader->layout.row_count;
    bool ok = (init_row_parser(&parser, request, error) ||
               line_reader_locate_error(&reader->text, error)) &&
              read_batches(reader, &parser, thread_pool, error);
    if (ok && reader->layout.is_particle)
        remove_non_particle_rows(&parser);
    if (ok && parser.raw_colors && !encode_colors(parser.raw_colors, &particles->cloud))
        ok = error_set(error, "%s: out of memory", reader->text.path);
    free(parser.raw_colors);
    return ok;
}
