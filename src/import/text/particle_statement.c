#include "import/text/particle_statement.h"

#include "import/text/shape_statements.h"
#include "import/trajectory/particle_source.h"

#include <limits.h>

static bool parse_style(Parser *p, void *target)
{
    static const char *const styles[] = {"plain", "auto", "spacefill", "ball_and_stick"};
    int row = parse_keyword(p, KEYWORD_TABLE(styles), "a style");
    *(StylePreset *)target = (StylePreset)row;
    return row >= 0;
}

static bool parse_map(Parser *p, void *target)
{
    static const char *const maps[MAP_COUNT] = {"viridis", "heat", "coolwarm", "rainbow", "grey"};
    int row = parse_keyword(p, KEYWORD_TABLE(maps), "a colour map");
    *(ColorMap *)target = (ColorMap)row;
    return row >= 0;
}

static bool parse_source(Parser *p, AttributeSource last, const char *label,
                         AttributeSource *source, StringView *column)
{
    static const char *const sources[] = {"element", "type", "own", "column", "material"};
    int row = parse_keyword(p, (KeywordTable){sources, last + 1, sizeof *sources}, label);
    *source = (AttributeSource)row;
    return row >= 0 && (*source != SOURCE_COLUMN || parse_token(p, "the name of a column", column));
}

static bool parse_coloring(Parser *p, void *target)
{
    ParticleStyle *style = target;
    return parse_source(p, SOURCE_CONSTANT, "a colour source", &style->color_source,
                        &style->columns[QUANTITY_COLOR]);
}

static bool parse_radius(Parser *p, void *target)
{
    ParticleStyle *style = target;
    style->radius_source = SOURCE_CONSTANT;
    if (parser_is_at_end(p) || parser_has_number(p))
        return parse_length(p, &style->radius);
    if (!parse_source(p, SOURCE_COLUMN, "a length or a radius source", &style->radius_source,
                      &style->columns[QUANTITY_RADIUS]))
        return false;
    while (style->radius_source == SOURCE_TYPE &&
           (style->type_radius_count == 0 || parser_has_number(p))) {
        if (style->type_radius_count == KIND_TYPE_COUNT - 1)
            return error_set(p->error, "expected the radii of at most %d types",
                             KIND_TYPE_COUNT - 1);
        if (!parse_length(p, &style->type_radii[style->type_radius_count++]))
            return false;
    }
    return true;
}

static bool parse_range(Parser *p, void *target)
{
    ValueRange *range = target;
    return parse_number(p, &range->min) && parse_number(p, &range->max) &&
           (range->min != range->max ||
            error_set(p->error, "expected two different numbers for %s", p->keyword));
}

static bool parse_bonds(Parser *p, void *target)
{
    static const char *const rules[] = {"covalent", "none"};
    ParticleStyle *style = target;
    style->bonds = TOGGLE_ON;
    if (parser_has_number(p))
        return parse_length(p, &style->bond_length);
    int row = parse_keyword(p, KEYWORD_TABLE(rules), "a length or a rule for the bonds");
    style->bonds = row == 0 ? TOGGLE_ON : TOGGLE_OFF;
    return row >= 0;
}

static bool parse_enable([[maybe_unused]] Parser *p, void *target)
{
    *(StyleToggle *)target = TOGGLE_ON;
    return true;
}

static bool parse_disable([[maybe_unused]] Parser *p, void *target)
{
    *(StyleToggle *)target = TOGGLE_OFF;
    return true;
}

static bool check_options(const ParticleStyle *style, Error *error)
{
    if (style->color_source != SOURCE_COLUMN &&
        (style->color_map != MAP_VIRIDIS || style->color_range.min != style->color_range.max))
        return error_set(error, "map and range need the option color column NAME");
    return style->radius_source == SOURCE_COLUMN ||
           style->radius_between.min == style->radius_between.max ||
           error_set(error, "radius_between needs the option radius column NAME");
}

bool parse_particles(Parser *p)
{
    char path[PATH_MAX];
    ParticleStyle style = style_make_default();
    const StatementOption options[] = {
        {"file", OPTION_REQUIRED, parse_path, path},
        {"style", OPTION_OPTIONAL, parse_style, &style.preset},
        {"radius", OPTION_OPTIONAL, parse_radius, &style},
        {"radius_scale", OPTION_OPTIONAL, parse_length, &style.radius_scale},
        {"radius_between", OPTION_OPTIONAL, parse_range, &style.radius_between},
        {"color", OPTION_OPTIONAL, parse_coloring, &style},
        {"map", OPTION_OPTIONAL, parse_map, &style.color_map},
        {"range", OPTION_OPTIONAL, parse_range, &style.color_range},
        {"bonds", OPTION_OPTIONAL, parse_bonds, &style},
        {"bond_radius", OPTION_OPTIONAL, parse_length, &style.bond_radius},
        {"cell", OPTION_OPTIONAL, parse_enable, &style.cell},
        {"no_cell", OPTION_OPTIONAL, parse_disable, &style.cell},
    };
    ShapeAttributes attributes;
    return parse_shape(p, options, TR_COUNT_OF(options), &attributes) &&
           check_options(&style, p->error) &&
           particles_import(p->scene, path, &style, attributes.material, &attributes.transform,
                            p->context, p->error);
}
