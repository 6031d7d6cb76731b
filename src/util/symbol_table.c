#include "util/symbol_table.h"

#include "util/memory.h"

#include <stdlib.h>

enum { INITIAL_SLOT_COUNT = 64 };

/* FNV-1a, folded because its low bits alone mix poorly. */
static size_t hash_name(StringView name)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (const char *c = name.begin; c < name.end; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3U;
    return (size_t)(hash ^ (hash >> 32));
}

/* Returns the slot that holds `name`, or the empty slot to insert it in. */
static Symbol *find_slot(const SymbolTable *table, StringView name)
{
    for (size_t i = hash_name(name);; i++) {
        Symbol *slot = &table->slots[i & (table->slot_count - 1)];
        if (!slot->name.begin ||
            (string_view_length(slot->name) == string_view_length(name) &&
             memcmp(slot->name.begin, name.begin, string_view_length(name)) == 0))
            return slot;
    }
}

const Symbol *symbol_table_find(const SymbolTable *table, StringView name)
{
    const Symbol *slot = table->slots ? find_slot(table, name) : nullptr;
    return slot && slot->name.begin ? slot : nullptr;
}

static bool grow_table(SymbolTable *table)
{
    SymbolTable grown = *table;
    grown.slot_count = table->slot_count ? 2 * table->slot_count : INITIAL_SLOT_COUNT;
    grown.slots = calloc(grown.slot_count, sizeof(Symbol));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].name.begin)
            *find_slot(&grown, table->slots[i].name) = table->slots[i];
    free(table->slots);
    *table = grown;
    return true;
}

bool symbol_table_insert(SymbolTable *table, StringView name, size_t line, uint32_t value)
{
    if (table->count >= table->slot_count / 2 && !grow_table(table))
        return false;
    char *copy = array_copy(name.begin, string_view_length(name), 1);
    if (!copy)
        return false;
    *find_slot(table, name) = (Symbol){{copy, copy + string_view_length(name)}, line, value};
    table->count++;
    return true;
}

bool symbol_table_append(SymbolTable *table, StringView name, size_t line)
{
    return symbol_table_insert(table, name, line, table->count);
}

Suggestion symbol_table_suggest(const SymbolTable *table, StringView name)
{
    Suggestion suggestion = {.token = name};
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i].name.begin)
            suggestion_update(&suggestion, table->slots[i].name);
    return suggestion;
}

void symbol_table_free(SymbolTable *table)
{
    for (size_t i = 0; i < table->slot_count; i++)
        free((void *)table->slots[i].name.begin);
    free(table->slots);
    *table = (SymbolTable){};
}
