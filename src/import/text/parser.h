/* Parses one line of a scene: tokens, numbers and named options. Messages have no source location;
 * the line loop adds it. */
#pragma once

#include "import/text/included_files.h"
#include "scene/descriptors.h"
#include "util/line_reader.h"
#include "util/symbol_table.h"

typedef struct Parser {
    LineReader reader;
    StringView remaining; /* of the current line */
    const char *keyword;  /* whose values are being parsed, for messages */
    KeywordTable statements;
    bool has_shape_statement;

    Symbol open_object; /* `line` is 0 unless an object is open in this file */
    IncludedFiles includes;
    bool has_error_location;
    Scene *scene;
    const LoadContext *context;
    Error *error;
} Parser;

typedef enum StatementScope {
    ANYWHERE,
    OUTSIDE_OBJECTS,
    WITH_SHAPES, /* this and the next are invalid with a fractal */
    WITH_SHAPES_OUTSIDE_OBJECTS,
} StatementScope;

typedef struct Statement {
    const char *keyword;
    bool (*parse)(Parser *p);
    StatementScope scope;
} Statement;

/* True if only whitespace or a comment remains. */
bool parser_is_at_end(Parser *p);
bool parse_end_of_line(Parser *p);

/* For optional values: true unless the line ends or a keyword follows. */
bool parser_has_number(Parser *p);

/* Parses a non-empty, optionally quoted token; `label` completes "expected ...". */
bool parse_token(Parser *p, const char *label, StringView *token);

/* Returns the next token's row in `table` and sets `p->keyword`; -1 on failure. */
int parse_keyword(Parser *p, KeywordTable table, const char *label);

/* Looks up the next token in `table`; `label` completes "expected ...". */
bool parse_defined_name(Parser *p, const SymbolTable *table, const char *label, uint32_t *value);

bool parse_number(Parser *p, double *value);
bool parse_double_in(Parser *p, NumberRange range, double *value);
bool parse_float_in(Parser *p, NumberRange range, float *target);
bool parse_integer(Parser *p, uint32_t min_value, uint32_t max_value, uint32_t *value);
bool parse_color(Parser *p, NumberRange range, Vec3 *color);

typedef bool ValueParser(Parser *p, void *target);

ValueParser parse_vector; /* into a Vec3d */
ValueParser parse_length; /* into a double, > 0 */

typedef enum OptionKind { OPTION_OPTIONAL, OPTION_REQUIRED, OPTION_REPEATABLE } OptionKind;

typedef struct StatementOption {
    const char *keyword;
    OptionKind kind;
    ValueParser *parse;
    void *target;
} StatementOption;

/* Makes the scene a fractal with zeroed settings of `settings_size` bytes, which it returns, or
 * nullptr if the scene already has other content. */
void *parser_begin_workload(Parser *p, const struct WorkloadOps *ops, size_t settings_size,
                            void (*free_settings)(void *));

/* Parses options in any order until the end of the line. */
bool parse_options(Parser *p, const StatementOption *options, size_t count);
