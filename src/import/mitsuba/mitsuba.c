#include "import/mitsuba/mitsuba.h"

#include "import/foreign_camera.h"
#include "import/mitsuba/importer.h"

#include <stdlib.h>

/* An integrator gives only the depth. Some wrap another. */
static void read_integrator(MitsubaImporter *importer, XmlNode *integrator)
{
    for (; integrator; integrator = xml_find_child(integrator, "integrator", 0)) {
        const double depth =
            xml_get_in_range(importer, integrator, "max_depth",
                             xml_has_type(integrator, "direct") ? 2 : -1, -1, INT_MAX);
        if (depth >= 0.0)
            importer->scene->depth = (uint32_t)fmin(fmax(depth, 1.0), SCENE_MAX_DEPTH);
        xml_ignore_children(integrator);
    }
}

static bool is_definition(const XmlNode *node)
{
    return xml_get_attribute(node, "id") || xml_has_tag(node, "bsdf") ||
           xml_has_type(node, "shapegroup") || xml_has_tag(node, "texture") ||
           xml_has_tag(node, "medium");
}

/* Warns about the unused children of used elements. */
static void warn_about_unused(MitsubaImporter *importer)
{
    const XmlDocument *document = &importer->document;
    for (size_t i = 0; i < document->node_count; i++) {
        const XmlNode *node = document->nodes[i];
        const bool is_root = node == document->root;
        for (const XmlNode *child = node->first_child; child && (node->is_used || is_root);
             child = child->next) {
            if (child->is_used || child->is_ignored || (is_root && is_definition(child)))
                continue;
            if (*child->name)
                xml_warn(importer, child, "the %s property %s is ignored", node->tag, child->name);
            else
                xml_warn(importer, child, "<%s> in <%s> is ignored", child->target->tag, node->tag);
        }
    }
}

static void import_elements(MitsubaImporter *importer)
{
    Scene *scene = importer->scene;
    XmlNode *root = importer->document.root;
    scene->sky = (SkyGradient){};
    scene->dirty_flags |= DIRTY_SETTINGS | DIRTY_LIGHTS;
    read_integrator(importer, xml_find_child(root, "integrator", 0));
    XmlNode *sensor = xml_find_child(root, "sensor", 0);
    if (sensor && scene->shape_count == 0 && !scene->has_camera) {
        const Transform to_world = xml_get_to_world(importer, sensor);
        scene->is_z_up = is_camera_z_up(&to_world);
    }
    for (XmlNode *node = root->first_child; node && !importer->has_failed; node = node->next) {
        const uint64_t shape_count = scene->shape_count;
        if (xml_has_tag(node, "shape") && !xml_has_type(node, "shapegroup"))
            mitsuba_add_shape(importer, node);
        else if (xml_has_tag(node, "emitter"))
            mitsuba_add_emitter(importer, node);
        scene->next_object_id += scene->shape_count > shape_count;
    }

    mitsuba_set_exterior(importer, sensor);
    if (sensor && !importer->has_failed)
        mitsuba_set_sensor(importer, sensor);
    if (!importer->has_failed)
        warn_about_unused(importer);
}

bool mitsuba_import(const char *path, const LoadContext *context, Scene *scene, Error *error)
{
    MitsubaImporter importer = {.context = context, .scene = scene, .error = error};
    const bool ok = xml_document_read(&importer.document,
                                      (AssetResolver){path, context->asset_root, scene}, error);
    if (ok)
        import_elements(&importer);
    xml_document_free(&importer.document);
    symbol_table_free(&importer.warnings);
    symbol_table_free(&importer.images);
    symbol_table_free(&importer.medium_indices);
    free(importer.materials);
    free(importer.media);
    return ok && !importer.has_failed;
}
