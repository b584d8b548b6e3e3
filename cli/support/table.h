/*
 * Tables and paragraphs for people to read. On a terminal they fit its width and use colour. In a
 * pipe or a log nothing is wrapped or shortened, so that grep finds whole names and sentences.
 *
 * Text passed to these functions may hold any bytes, and is escaped here. A table is filled cell by
 * cell and then printed. The caller checks for lack of memory once for each table, at
 * table_print(), and once for all paragraphs, in `page.failed`.
 */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "cli/support/shorten.h"
#include "common/util/arena.h"
#include "common/util/memory.h"

/* Where the text goes, and what that output can show. */
struct page {
    FILE *out;
    size_t width, height; /* the height is 0 if the output is not a terminal */
    bool narrow;          /* lines must fit the width: on a terminal, or if COLUMNS is set */
    bool colour, unicode;
    bool failed; /* memory ran out, so some text is missing */
};

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_GOOD,
    STYLE_BAD,
    STYLE_WARNING,
    STYLE_BAR,
};

/* Whether the user has set NO_COLOR. */
bool no_color_is_set(void);
/* Honours COLUMNS, NO_COLOR, TERM and the locale. Check `failed` after the last output. */
struct page page_open(FILE *out);
void page_heading(struct page *page, const char *text);
/* Prints a paragraph with a hanging indent. `lead`, if not NULL, stands in the first indent. */
void page_paragraph(struct page *page, enum style style, const char *lead, size_t indent,
                    const char *format, ...) __attribute__((format(printf, 5, 6)));

enum column_role {
    ROLE_NAME,     /* left-aligned; shortened as shorten.h says if the page is too narrow */
    ROLE_TEXT,     /* left-aligned */
    ROLE_NUMBER,   /* right-aligned */
    ROLE_OPTIONAL, /* a number that is hidden if the page is too narrow, from the right */
    ROLE_REMARK,   /* left-aligned, and hidden in the same way */
};

static inline bool role_is_number(enum column_role role)
{
    return role == ROLE_NUMBER || role == ROLE_OPTIONAL;
}

struct table_column {
    enum column_role role;
    size_t width;
    bool hidden;
};

struct table_cell {
    struct name_parts parts; /* escaped */
    uint32_t indent, width;
    enum style style;
};

/* Initialize with zeros. Add all columns first, and then the cells row by row. */
struct table {
    ARRAY(struct table_column) columns;
    ARRAY(struct table_cell) cells;
    struct arena arena;
    bool failed;
};

void table_column(struct table *table, enum column_role role, const char *heading);
void table_cell(struct table *table, enum style style, const char *text);
/* Adds a cell with a name, whose parts say what may go first. `indent` is for a name in a tree. */
void table_name(struct table *table, enum style style, uint32_t indent, struct name_parts parts);
/* Adds a cell with a bar for a share from 0 to 1. */
void table_bar(struct table *table, const struct page *page, double share);
/* Fills the rest of the row with empty cells. */
void table_end_row(struct table *table);
/* Prints the table and empties it. Returns false if memory ran out at any point. */
bool table_print(struct table *table, struct page *page);
