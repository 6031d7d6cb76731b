/* A Mitsuba scene file as a tree, with its includes, defaults and references resolved. */
#pragma once

#include "import/models/asset_resolver.h"

enum {
    XML_MAX_DEPTH = 32, /* of elements, through includes and references */
    XML_MAX_ELEMENTS = 1 << 26,
    XML_MAX_MATERIAL_ELEMENTS = 4096, /* of one bsdf or texture, through references */
    XML_MAX_SUBSTITUTED_BYTES = 1 << 26,
    XML_MAX_SEARCH_PATHS = 16,
};

typedef struct XmlNode {
    const char *tag;
    const char *type, *name; /* empty if absent */
    const char *path;
    uint32_t line;
    uint32_t major_version; /* of its file: 0 for Mitsuba 0.6 and older */
    struct XmlNode *first_child, *last_child, *next;
    struct XmlNode *target;          /* what a <ref> names; otherwise the node itself */
    uint32_t height, expanded_count; /* of its subtree, through references */

    /* For the importer. */
    bool is_used, is_ignored;
    uint32_t scene_index; /* 1-based, of the material, medium or object that it became */

    const char *attributes[]; /* names and values, then nullptr */
} XmlNode;

typedef struct XmlDocument {
    XmlNode *root;
    XmlNode **nodes; /* all of them, in the order of the text */
    size_t node_count, node_capacity;
    AssetResolver assets;
    const char *search_paths[XML_MAX_SEARCH_PATHS];
    size_t search_path_count;
} XmlDocument;

/* Reads assets.model_path. Free the document after a failure too. */
bool xml_document_read(XmlDocument *document, AssetResolver assets, Error *error);
void xml_document_free(XmlDocument *document);

/* Looks in the scene's directory, in those of <path> elements, then beside the file of `node`. */
bool xml_document_resolve_file(const XmlDocument *document, const XmlNode *node, const char *name,
                               char path[PATH_MAX], Error *error);

/* Ignores case and underscores, so that the names of both versions match: intIOR and int_ior. */
bool xml_names_match(const char *a, const char *b);

/* Returns nullptr if it is absent. */
const char *xml_get_attribute(const XmlNode *node, const char *name);

/* Prefixes the message with the node's file and line. Returns false. */
bool xml_locate_error(const XmlNode *node, Error *error);
