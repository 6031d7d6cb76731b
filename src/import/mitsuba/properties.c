/* Typed access to the properties of an element, and diagnostics. */
#include "import/mitsuba/importer.h"

#include "util/number.h"

#include <stdarg.h>
#include <stdio.h>

bool xml_check(MitsubaImporter *importer, const XmlNode *node, bool ok)
{

    if (ok || importer->has_failed)
        return ok;
    xml_locate_error(node, importer->error);
    importer->error = &importer->later_error;
    importer->has_failed = true;
    return false;
}

void xml_fail(MitsubaImporter *importer, const XmlNode *node, const char *format, ...)
{
    char message[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    xml_check(importer, node, error_set(importer->error, "%s", message));
}

void xml_warn(MitsubaImporter *importer, const XmlNode *node, const char *format, ...)
{
    char message[sizeof(Error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (symbol_table_find(&importer->warnings, string_view_make(message)))
        return;
    symbol_table_append(&importer->warnings, string_view_make(message), node->line);
    scene_add_warning(importer->scene, "%s:%u: %s", node->path, node->line, message);
}

void xml_warn_unsupported(MitsubaImporter *importer, XmlNode *node, const char *consequence)
{
    if (*node->type)
        xml_warn(importer, node, "the %s \"%s\" is unsupported, so %s", node->tag, node->type,
                 consequence);
    else
        xml_fail(importer, node, "<%s> needs the attribute type", node->tag);
    xml_ignore_children(node);
}

void xml_ignore_children(XmlNode *node)
{
    for (XmlNode *child = node ? node->first_child : nullptr; child; child = child->next)
        child->is_ignored = true;
}

void xml_ignore_properties(XmlNode *node, const char *names)
{
    for (StringView remaining = string_view_make(names); !string_view_is_empty(remaining);) {
        const StringView token = string_view_next_token(&remaining);
        char name[MAX_PRINTED_LENGTH + 1];
        snprintf(name, sizeof name, "%.*s", STRING_VIEW_ARGS(token));
        xml_find_property(node, name);
    }
}

static XmlNode *mark_used(XmlNode *node)
{
    node->is_used = node->target->is_used = true;
    return node->target;
}

XmlNode *xml_find_property(XmlNode *node, const char *name)
{
    for (XmlNode *child = node ? node->first_child : nullptr; child; child = child->next)
        if (xml_names_match(child->name, name))
            return mark_used(child);
    return nullptr;
}

XmlNode *xml_find_child(XmlNode *node, const char *tag, size_t index)
{
    for (XmlNode *child = node ? node->first_child : nullptr; child; child = child->next)
        if (xml_has_tag(child->target, tag) && index-- == 0)
            return mark_used(child);
    return nullptr;
}

size_t xml_parse_numbers(MitsubaImporter *importer, const XmlNode *node, const char *text,
                         double *numbers, size_t max_count)
{
    static const char SEPARATORS[] = ", \t\r\n";
    const char *label = *node->name ? node->name : node->tag;
    size_t count = 0;
    for (const char *c = text ? text : ""; *(c += strspn(c, SEPARATORS));) {
        const StringView token = {c, c + strcspn(c, SEPARATORS)};
        if (count == max_count) {
            xml_fail(importer, node, "too many numbers for %s; expected at most %zu", label,
                     max_count);
            return 0;
        }
        if (!xml_check(importer, node,
                       number_read_finite(token, label, &numbers[count++], importer->error)))
            return 0;
        c = token.end;
    }
    if (count == 0)
        xml_fail(importer, node, "expected a number for %s, found none", label);
    return count;
}

/* Returns the value of a property whose tag is `tag` or `other_tag`, or nullptr. */
static const char *get_value(MitsubaImporter *importer, const XmlNode *property, const char *tag,
                             const char *other_tag)
{
    if (!property)
        return nullptr;
    const char *value = xml_get_attribute(property, "value");
    if (value && (xml_has_tag(property, tag) || xml_has_tag(property, other_tag)))
        return value;
    xml_fail(importer, property, "expected <%s> with a value for %s, found <%s>%s", tag,
             property->name, property->tag, value ? "" : " with none");
    return nullptr;
}

double xml_get_in_range(MitsubaImporter *importer, XmlNode *node, const char *name, double fallback,
                        double min, double max)
{
    const XmlNode *property = xml_find_property(node, name);
    const char *text = get_value(importer, property, "float", "integer");
    double number = 0.0;
    if (!text || !xml_parse_numbers(importer, property, text, &number, 1))
        return fallback;
    if (number >= min && number <= max)
        return number;
    xml_fail(importer, property, "%s is %g; expected %g to %g", property->name, number, min, max);
    return fallback;
}

double xml_get_number(MitsubaImporter *importer, XmlNode *node, const char *name, double fallback)
{
    return xml_get_in_range(importer, node, name, fallback, -SCENE_MAX_LENGTH, SCENE_MAX_LENGTH);
}

uint32_t xml_get_integer(MitsubaImporter *importer, XmlNode *node, const char *name,
                         uint32_t fallback, uint32_t min, uint32_t max)
{
    const XmlNode *property = xml_find_property(node, name);
    const char *text = get_value(importer, property, "integer", "float");
    StringView remaining = string_view_make(text ? text : "");
    uint32_t value = 0;
    return text && xml_check(importer, property,
                             number_read_integer(string_view_next_token(&remaining), property->name,
                                                 min, max, &value, importer->error))
               ? value
               : fallback;
}

static int get_keyword(MitsubaImporter *importer, const XmlNode *property, const char *tag,
                       KeywordTable keywords, int fallback)
{
    const char *text = get_value(importer, property, tag, tag);
    if (!text)
        return fallback;
    char label[128];
    snprintf(label, sizeof label, "a value for %s", property->name);
    const int row = keyword_find(keywords, string_view_make(text), label, importer->error);
    return xml_check(importer, property, row >= 0) ? row : fallback;
}

int xml_get_keyword(MitsubaImporter *importer, XmlNode *node, const char *name,
                    KeywordTable keywords, int fallback)
{
    return get_keyword(importer, xml_find_property(node, name), "string", keywords, fallback);
}

bool xml_get_boolean(MitsubaImporter *importer, XmlNode *node, const char *name, bool fallback)
{
    static const char *const VALUES[] = {"false", "true"};
    return get_keyword(importer, xml_find_property(node, name), "boolean", KEYWORD_TABLE(VALUES),
                       fallback);
}

const char *xml_get_string(MitsubaImporter *importer, XmlNode *node, const char *name,
                           const char *fallback)
{
    const char *text = get_value(importer, xml_find_property(node, name), "string", "string");
    return text ? text : fallback;
}

bool xml_get_file(MitsubaImporter *importer, XmlNode *node, char path[PATH_MAX])
{
    const char *name = xml_get_string(importer, node, "filename", nullptr);
    if (!name)
        xml_fail(importer, node, "the %s \"%s\" needs a filename", node->tag, node->type);
    return name && !importer->has_failed &&
           xml_check(
               importer, xml_find_property(node, "filename"),
               xml_document_resolve_file(&importer->document, node, name, path, importer->error));
}

Vec3d xml_parse_triple(MitsubaImporter *importer, const XmlNode *node, const char *text)
{
    double numbers[3] = {};
    const size_t count = xml_parse_numbers(importer, node, text, numbers, 3);
    if (count == 2)
        xml_fail(importer, node, "expected 1 or 3 numbers in <%s>, found 2", node->tag);
    return count == 1 ? vec3d_splat(numbers[0]) : vec3d_load(numbers);
}

/* From `value`, or from `x`, `y` and `z`. */
static Vec3d read_components(MitsubaImporter *importer, const XmlNode *node, double fallback)
{
    const char *text = xml_get_attribute(node, "value");
    if (text)
        return xml_parse_triple(importer, node, text);
    double components[3] = {fallback, fallback, fallback};
    for (int axis = 0; axis < 3; axis++)
        if ((text = xml_get_attribute(node, (const char[]){(char)('x' + axis), '\0'})))
            xml_parse_numbers(importer, node, text, &components[axis], 1);
    return vec3d_load(components);
}

Vec3d xml_get_vector(MitsubaImporter *importer, XmlNode *node, const char *name, Vec3d fallback)
{
    const XmlNode *property = xml_find_property(node, name);
    if (property && !xml_has_tag(property, "point") && !xml_has_tag(property, "vector"))
        xml_fail(importer, property, "expected <point> or <vector> for %s, found <%s>",
                 property->name, property->tag);
    return property ? read_components(importer, property, 0.0) : fallback;
}

static Transform make_affine(Vec3d x, Vec3d y, Vec3d z, Vec3d offset)
{
    return (Transform){1.0, {x, y, z}, offset, .is_modified = true, .is_general = true};
}

static Transform read_rotation(MitsubaImporter *importer, const XmlNode *node)
{
    const Vec3d axis = vec3d_normalize(read_components(importer, node, 0.0));
    double degrees = 0.0;
    xml_parse_numbers(importer, node, xml_get_attribute(node, "angle"), &degrees, 1);
    if (vec3d_length(axis) == 0.0 && degrees != 0.0)
        xml_fail(importer, node, "the axis of <rotate> is zero");

    /* Rodrigues' formula, with the cosine and sine that are exact at right angles. */
    Transform planar = transform_identity(), result = transform_expand(&planar);
    transform_rotate(&planar, 2, degrees);
    const double cosine = planar.basis[0].x, sine = planar.basis[0].y;
    for (Vec3d *v = result.basis; v < result.basis + 3; v++)
        *v = vec3d_add(vec3d_add(vec3d_scale(*v, cosine), vec3d_scale(vec3d_cross(axis, *v), sine)),
                       vec3d_scale(axis, vec3d_dot(axis, *v) * (1.0 - cosine)));
    return result;
}

static Transform read_matrix(MitsubaImporter *importer, const XmlNode *node)
{
    double m[16] = {};
    const size_t count = xml_parse_numbers(importer, node, xml_get_attribute(node, "value"), m, 16);
    if (count == 9)
        return make_affine((Vec3d){m[0], m[3], m[6]}, (Vec3d){m[1], m[4], m[7]},
                           (Vec3d){m[2], m[5], m[8]}, (Vec3d){});
    if (count != 16)
        xml_fail(importer, node, "expected 9 or 16 numbers in <matrix>, found %zu", count);
    else if (!vec3d_is_within(vec3d_load(&m[12]), 1e-5) || fabs(m[15] - 1.0) > 1e-5)
        xml_fail(importer, node, "expected 0 0 0 1 as the last row of <matrix>, found %g %g %g %g",
                 m[12], m[13], m[14], m[15]);
    return make_affine((Vec3d){m[0], m[4], m[8]}, (Vec3d){m[1], m[5], m[9]},
                       (Vec3d){m[2], m[6], m[10]}, (Vec3d){m[3], m[7], m[11]});
}

Transform mitsuba_make_frame(Vec3d origin, Vec3d z)
{
    /* Duff et al., "Building an orthonormal basis, revisited". */
    const double sign = copysign(1.0, z.z), a = -1.0 / (sign + z.z), b = z.x * z.y * a;
    return make_affine((Vec3d){1.0 + sign * z.x * z.x * a, sign * b, -sign * z.x},
                       (Vec3d){b, sign + z.y * z.y * a, -z.y}, z, origin);
}

static Transform read_look_at(MitsubaImporter *importer, const XmlNode *node)
{
    const char *up_text = xml_get_attribute(node, "up");
    const Vec3d origin = xml_parse_triple(importer, node, xml_get_attribute(node, "origin")),
                target = xml_parse_triple(importer, node, xml_get_attribute(node, "target")),
                forward = vec3d_normalize(vec3d_sub(target, origin));
    Vec3d up = up_text ? xml_parse_triple(importer, node, up_text) : (Vec3d){};
    if (vec3d_length(up) == 0.0)
        up = mitsuba_make_frame(origin, forward).basis[0];
    if (vec3d_are_parallel(up, forward))
        xml_fail(importer, node, "the target of <%s> is its origin, or lies along up", node->tag);
    const Vec3d left = vec3d_normalize(vec3d_cross(up, forward));
    return make_affine(left, vec3d_cross(forward, left), forward, origin);
}

static Transform read_operation(MitsubaImporter *importer, const XmlNode *node)
{
    if (xml_has_tag(node, "matrix"))
        return read_matrix(importer, node);
    if (xml_has_tag(node, "rotate"))
        return read_rotation(importer, node);
    if (xml_has_tag(node, "lookat"))
        return read_look_at(importer, node);
    Vec3d scale = {1.0, 1.0, 1.0}, offset = {};
    if (xml_has_tag(node, "scale"))
        scale = read_components(importer, node, 1.0);
    else if (xml_has_tag(node, "translate"))
        offset = read_components(importer, node, 0.0);
    else
        xml_fail(importer, node, "expected translate, rotate, scale, matrix or lookat, found <%s>",
                 node->tag);
    return make_affine((Vec3d){.x = scale.x}, (Vec3d){.y = scale.y}, (Vec3d){.z = scale.z}, offset);
}

Transform xml_get_matrix(MitsubaImporter *importer, XmlNode *node, const char *name)
{
    XmlNode *property = xml_find_property(node, name);
    if (property && xml_has_tag(property, "animation")) {
        xml_warn(importer, property, "an animation is replaced by its first transform");
        xml_ignore_children(property);
        property = xml_find_child(property, "transform", 0);
    }
    Transform result = transform_identity();
    if (property && !xml_has_tag(property, "transform"))
        xml_fail(importer, property, "expected <transform> for %s, found <%s>", property->name,
                 property->tag);
    xml_ignore_children(property);
    for (const XmlNode *step = property ? property->first_child : nullptr; step;
         step = step->next) {
        const Transform operation = read_operation(importer, step);
        result = transform_compose(&result, &operation);
    }
    return result;
}

Transform xml_get_to_world(MitsubaImporter *importer, XmlNode *node)
{
    Transform transform = xml_get_matrix(importer, node, "to_world");
    return xml_check(importer, xml_find_property(node, "to_world"),
                     transform_resolve(&transform, importer->error)) &&
                   !importer->has_failed
               ? transform
               : transform_identity();
}
