#include "import/mitsuba/document.h"

#include "import/text/included_files.h"
#include "util/arrays.h"
#include "util/mapped_file.h"

#include <ctype.h>
#include <expat.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DEFAULT_NAME_LENGTH = 128, CHUNK_BYTES = 1 << 24 };

typedef struct DocumentReader {
    XmlDocument *document;
    Error *error;
    bool has_failed; /* and the message has its location */
    IncludedFiles includes;
    SymbolTable defaults, ids; /* to indices in document->nodes */
    size_t substituted_bytes;
    XmlNode *open_nodes[XML_MAX_DEPTH];
    size_t depth;
} DocumentReader;

typedef struct FileReaderState {
    DocumentReader *reader;
    XML_Parser parser;
    const char *path; /* the first node's copy, once there is one */
    size_t node_count;
    uint32_t major_version;
} FileReaderState;

bool xml_names_match(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (ascii_to_lower(*a) != ascii_to_lower(*b) || !*a)
            return !*a && !*b;
    }
}

const char *xml_get_attribute(const XmlNode *node, const char *name)
{
    for (const char *const *pair = node->attributes; *pair; pair += 2)
        if (strcmp(pair[0], name) == 0)
            return pair[1];
    return nullptr;
}

bool xml_locate_error(const XmlNode *node, Error *error)
{
    return error_set(error, "%s:%u: %s", node->path, node->line, error->message);
}

bool xml_document_resolve_file(const XmlDocument *document, const XmlNode *node, const char *name,
                               char path[PATH_MAX], Error *error)
{
    const AssetResolver *assets = &document->assets;
    AssetStatus status = asset_resolve(assets, ASSET_MATERIAL, string_view_make(name), path, error);
    const size_t prefix_length = get_directory_length(assets->model_path);
    const char *own_path = strncmp(node->path, assets->model_path, prefix_length) == 0
                               ? node->path + prefix_length
                               : node->path;
    for (size_t i = 0; status == ASSET_NOT_FOUND && i <= document->search_path_count; i++) {
        char joined[PATH_MAX + 1];
        if (i < document->search_path_count)
            snprintf(joined, sizeof joined, "%s/%s", document->search_paths[i], name);
        else
            snprintf(joined, sizeof joined, "%.*s%s", (int)get_directory_length(own_path), own_path,
                     name);
        Error later_error;
        status =
            asset_resolve(assets, ASSET_MATERIAL, string_view_make(joined), path, &later_error);
        if (status == ASSET_DENIED)
            *error = later_error;
    }
    return status == ASSET_RESOLVED;
}

/* Consumes the longest name of a default at `*text`, and returns its value or nullptr. */
static const char *consume_default(const DocumentReader *reader, const char **text)
{
    StringView name = {*text, *text};
    while (string_view_length(name) < MAX_DEFAULT_NAME_LENGTH &&
           (isalnum((unsigned char)*name.end) || *name.end == '_'))
        name.end++;
    for (StringView prefix = name; !string_view_is_empty(prefix); prefix.end--) {
        const Symbol *symbol = symbol_table_find(&reader->defaults, prefix);
        if (symbol) {
            *text = prefix.end;
            return xml_get_attribute(reader->document->nodes[symbol->value], "value");
        }
    }
    error_set(reader->error, "$%.*s is undefined; expected a <default> with that name before it",
              STRING_VIEW_ARGS(name));
    return nullptr;
}

/* Copies `text` and its terminator with each $name replaced, unless `output` is nullptr. Returns
 * the size, or 0 on failure. */
static size_t substitute_defaults(DocumentReader *reader, const char *text, char *output)
{
    size_t size = 0;
    for (bool is_done = false; !is_done;) {
        text += text[0] == '\\' && text[1] == '$' ? 1 : 0;
        const char *piece = text++;
        size_t length = 1;
        is_done = !*piece;
        if (*piece == '$' && (size == 0 || piece[-1] != '\\')) {
            if (!(piece = consume_default(reader, &text)))
                return 0;
            length = strlen(piece);
            reader->substituted_bytes += output ? 0 : length;
            if (reader->substituted_bytes > XML_MAX_SUBSTITUTED_BYTES)
                return error_set(reader->error, "defaults may expand to at most %d MiB",
                                 XML_MAX_SUBSTITUTED_BYTES >> 20);
        }
        if (output)
            memcpy(output + size, piece, length);
        size += length;
    }
    return size;
}

/* One allocation holds the node and its strings. */
static XmlNode *create_node(FileReaderState *file, const char *tag, const char **attributes)
{
    DocumentReader *reader = file->reader;
    XmlDocument *document = reader->document;
    size_t count = 0, size = strlen(tag) + 1 + (file->node_count ? 0 : strlen(file->path) + 1);
    for (; attributes[count]; count++) {
        const size_t string_size = substitute_defaults(reader, attributes[count], nullptr);
        if (string_size == 0)
            return nullptr;
        size += string_size;
    }
    XmlNode *node = calloc(1, sizeof *node + (count + 1) * sizeof(char *) + size);
    if (!node ||
        !ARRAY_APPEND(document->nodes, document->node_count, document->node_capacity, node)) {
        free(node);
        error_set_out_of_memory(reader->error);
        return nullptr;
    }
    char *strings = (char *)&node->attributes[count + 1];
    for (size_t i = 0; i < count; i++) {
        node->attributes[i] = strings;
        strings += substitute_defaults(reader, attributes[i], strings);
    }
    node->tag = strings;
    strings = stpcpy(strings, tag) + 1;
    if (file->node_count++ == 0)
        file->path = memcpy(strings, file->path, strlen(file->path) + 1);
    const char *type = xml_get_attribute(node, "type"), *name = xml_get_attribute(node, "name");
    node->type = type ? type : "";
    node->name = name ? name : "";
    node->path = file->path;
    node->line = (uint32_t)XML_GetCurrentLineNumber(file->parser);
    node->target = node;
    return node;
}

static const char *require_attribute(const XmlNode *node, const char *name, Error *error)
{
    const char *value = xml_get_attribute(node, name);
    if (value && (*value || strcmp(name, "value") == 0))
        return value;
    error_set(error, "<%s> needs the attribute %s", node->tag, name);
    return nullptr;
}

static bool define_name(DocumentReader *reader, SymbolTable *table, const char *name)
{
    const size_t index = reader->document->node_count - 1;
    const Symbol *previous = symbol_table_find(table, string_view_make(name));
    if (previous) /* the first default wins */
        return table == &reader->defaults ||
               error_set(reader->error, "the id \"%s\" is already defined at %s:%zu", name,
                         reader->document->nodes[previous->value]->path, previous->line);
    return symbol_table_insert(table, string_view_make(name), reader->document->nodes[index]->line,
                               (uint32_t)index) ||
           error_set_out_of_memory(reader->error);
}

static bool parse_text(DocumentReader *reader, const char *path, StringView text);

/* NOLINTNEXTLINE(misc-no-recursion): INCLUDE_MAX_DEPTH bounds it */
static bool include_file(DocumentReader *reader, const XmlNode *node)
{
    const char *name = require_attribute(node, "filename", reader->error);
    char path[PATH_MAX];
    size_t index = 0;
    if (!name || !xml_document_resolve_file(reader->document, node, name, path, reader->error) ||
        !included_files_push(&reader->includes, path, &index, reader->error))
        return false;
    const bool ok = parse_text(reader, path, reader->includes.files[index].text);
    included_files_pop(&reader->includes, index);
    return ok;
}

static bool add_search_path(XmlDocument *document, const XmlNode *node, Error *error)
{
    if (document->search_path_count == XML_MAX_SEARCH_PATHS)
        return error_set(error, "a scene may have at most %d <path> elements",
                         XML_MAX_SEARCH_PATHS);
    const char *directory = require_attribute(node, "value", error);
    document->search_paths[document->search_path_count++] = directory;
    return directory != nullptr;
}

static bool read_version(FileReaderState *file, const XmlNode *node)
{
    const char *version = xml_get_attribute(node, "version");
    if (!version || !isdigit((unsigned char)*version))
        return error_set(file->reader->error,
                         "expected a Mitsuba file, which begins like <scene version=\"3.0.0\">; "
                         "found <%s> with no version",
                         node->tag);
    file->major_version = (uint32_t)(*version - '0');
    return true;
}

static bool has_tag(const XmlNode *node, const char *tag)
{
    return strcmp(node->tag, tag) == 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool open_element(FileReaderState *file, const char *tag, const char **attributes)
{
    DocumentReader *reader = file->reader;
    Error *error = reader->error;
    if (reader->depth == XML_MAX_DEPTH)
        return error_set(error, "elements may be nested at most %d deep", XML_MAX_DEPTH);
    if (reader->document->node_count == XML_MAX_ELEMENTS)
        return error_set(error, "a scene may have at most %d elements", XML_MAX_ELEMENTS);
    XmlNode *node = create_node(file, tag, attributes);
    if (!node || (file->node_count == 1 && !read_version(file, node)))
        return false;
    node->major_version = file->major_version;
    XmlNode *parent = reader->depth ? reader->open_nodes[reader->depth - 1] : nullptr;
    if (!parent) {
        reader->open_nodes[reader->depth++] = reader->document->root = node;
        return has_tag(node, "scene") || error_set(error, "expected <scene>, found <%s>", tag);
    }

    /* An included scene's children go to the parent of the <include>. */
    const bool is_transparent =
        has_tag(node, "include") || (file->node_count == 1 && has_tag(node, "scene"));
    reader->open_nodes[reader->depth++] = is_transparent ? parent : node;
    if (is_transparent)
        return has_tag(node, "scene") || include_file(reader, node);
    if (has_tag(node, "default"))
        return require_attribute(node, "name", error) && require_attribute(node, "value", error) &&
               define_name(reader, &reader->defaults, node->name);
    if (has_tag(node, "path"))
        return add_search_path(reader->document, node, error);
    if (has_tag(node, "alias")) {
        const char *alias = require_attribute(node, "as", error);
        return alias && define_name(reader, &reader->ids, alias);
    }
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = node;
    parent->last_child = node;
    const char *id = xml_get_attribute(node, "id");
    return !id || !*id || has_tag(node, "ref") || define_name(reader, &reader->ids, id);
}

static void report_error(FileReaderState *file)
{
    DocumentReader *reader = file->reader;
    if (!reader->has_failed)
        error_set(reader->error, "%s:%lu: %s", file->path,
                  (unsigned long)XML_GetCurrentLineNumber(file->parser), reader->error->message);
    reader->has_failed = true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void handle_start(void *context, const char *tag, const char **attributes)
{
    FileReaderState *file = context;
    if (open_element(file, tag, attributes))
        return;
    report_error(file);
    XML_StopParser(file->parser, false);
}

static void handle_end(void *context, const char *)
{
    DocumentReader *reader = ((FileReaderState *)context)->reader;
    reader->depth -= !reader->has_failed;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool parse_text(DocumentReader *reader, const char *path, StringView text)
{
    FileReaderState file = {reader, XML_ParserCreate(nullptr), .path = path};
    if (!file.parser)
        return error_set_out_of_memory(reader->error);
    XML_SetUserData(file.parser, &file);
    XML_SetElementHandler(file.parser, handle_start, handle_end);
    for (bool is_last = false; !is_last && !reader->has_failed;) {
        is_last = string_view_length(text) <= CHUNK_BYTES;
        const int size = is_last ? (int)string_view_length(text) : CHUNK_BYTES;
        if (XML_Parse(file.parser, text.begin, size, is_last) != XML_STATUS_OK) {
            if (!reader->has_failed)
                error_set(reader->error, "invalid XML: %s",
                          XML_ErrorString(XML_GetErrorCode(file.parser)));
            report_error(&file);
        }
        text.begin += size;
    }
    XML_ParserFree(file.parser);
    return !reader->has_failed;
}

static bool resolve_reference(const DocumentReader *reader, XmlNode *node)
{
    const char *id = require_attribute(node, "id", reader->error);
    if (!id)
        return false;
    const Symbol *symbol = symbol_table_find(&reader->ids, string_view_make(id));
    if (!symbol) {
        error_set(reader->error, "no element has the id \"%s\"", id);
        const Suggestion suggestion = symbol_table_suggest(&reader->ids, string_view_make(id));
        suggestion_append_to_error(&suggestion, reader->error);
        return false;
    }
    node->target = reader->document->nodes[symbol->value];
    return true;
}

/* Resolves the references below `node`, and bounds the work of every later traversal. A cycle
 * exceeds the depth. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool resolve_subtree(const DocumentReader *reader, XmlNode *node, uint32_t depth)
{
    Error *error = reader->error;
    if (depth + node->height > XML_MAX_DEPTH) {
        error_set(error, "references form a cycle, or are nested more than %d deep", XML_MAX_DEPTH);
        return xml_locate_error(node, error);
    }
    if (node->height)
        return true;
    uint32_t height = 0, count = 0;
    if (has_tag(node, "ref") || has_tag(node, "alias")) {
        if (!resolve_reference(reader, node))
            return xml_locate_error(node, error);
        if (!resolve_subtree(reader, node->target, depth + 1))
            return false;
        height = node->target->height;
        count = node->target->expanded_count;
        node->target = node->target->target;
    }
    for (XmlNode *child = node->first_child; child; child = child->next) {
        if (!resolve_subtree(reader, child, depth + 1))
            return false;
        height = max_u32(height, child->height);
        count = min_u32(count + child->expanded_count, XML_MAX_ELEMENTS);
    }
    node->height = height + 1;
    node->expanded_count = count + 1;
    if (count < XML_MAX_MATERIAL_ELEMENTS || !(has_tag(node, "bsdf") || has_tag(node, "texture")))
        return true;
    error_set(error, "a %s may have at most %d elements, counting those that it references",
              node->tag, XML_MAX_MATERIAL_ELEMENTS);
    return xml_locate_error(node, error);
}

bool xml_document_read(XmlDocument *document, AssetResolver assets, Error *error)
{
    *document = (XmlDocument){.assets = assets};
    DocumentReader reader = {.document = document, .error = error};
    StringView text;
    if (!file_map(assets.model_path, &text, error))
        return false;
    const bool ok = (included_files_init(&reader.includes, assets.model_path) ||
                     error_set_out_of_memory(error)) &&
                    parse_text(&reader, assets.model_path, text) &&
                    resolve_subtree(&reader, document->root, 0);
    file_unmap(text);
    included_files_free(&reader.includes);
    symbol_table_free(&reader.defaults);
    symbol_table_free(&reader.ids);
    return ok;
}

void xml_document_free(XmlDocument *document)
{
    for (size_t i = 0; i < document->node_count; i++)
        free(document->nodes[i]);
    free((void *)document->nodes);
}
