/*
 * Writes the cells of a table's row as CSV, as CSV's header or as members of a JSON object. One
 * function can thus name a table's columns for all three, and they cannot disagree.
 */
#pragma once

#include "cli/support/json_writer.h"

struct row_writer {
    struct text *out;
    struct json_writer *json; /* NULL for CSV */
    bool is_header, has_cells;
};

/* An empty text is absent. */
void row_put_text(struct row_writer *writer, const char *name, const char *value);
void row_put_number(struct row_writer *writer, const char *name, bool is_present, uint64_t value);
