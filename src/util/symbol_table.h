/* Hash table from the names that a scene defines to integer values. */
#pragma once

#include "util/keyword_match.h"

#include <stdint.h>

typedef struct Symbol {
    StringView name; /* owned by the table */
    size_t line;
    uint32_t value;
} Symbol;

/* Zero-initialize before use. */
typedef struct SymbolTable {
    Symbol *slots;
    size_t slot_count;
    uint32_t count;
} SymbolTable;

/* Case-sensitive. Returns nullptr if `name` is undefined. */
const Symbol *symbol_table_find(const SymbolTable *table, StringView name);

/* `name` must be undefined and non-empty. Returns false if out of memory. */
bool symbol_table_insert(SymbolTable *table, StringView name, size_t line, uint32_t value);

/* Inserts with the next sequential value, starting at 0. */
bool symbol_table_append(SymbolTable *table, StringView name, size_t line);

Suggestion symbol_table_suggest(const SymbolTable *table, StringView name);

void symbol_table_free(SymbolTable *table);
