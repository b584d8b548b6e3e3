/*
 * Headings, list items and tables, written in one of several forms, so that one piece of code gives
 * the same contents as text for a terminal, as Markdown and as a web page.
 */
#pragma once

#include "cli/support/table.h"
#include "cli/support/text.h"

#define DOCUMENT_COLUMNS_MAX 16

struct document;

/* How one form writes each part. The functions below have the contracts. */
struct document_form {
    void (*heading)(struct document *document, const char *text);
    void (*item)(struct document *document, enum style style, const char *prefix, size_t indent,
                 const char *text);
    void (*column)(struct document *document, enum column_role role, const char *heading);
    void (*cell)(struct document *document, enum style style, const char *text);
    void (*path)(struct document *document, enum style style, const char *path, size_t lead_length);
    void (*end_table)(struct document *document);
};

extern const struct document_form document_text_form, document_markdown_form;

/* Set `form` and `page`, and zero the rest. */
struct document {
    const struct document_form *form;
    struct page page;
    struct table table; /* of the text form */
    struct text line;   /* the line being built */
    enum column_role roles[DOCUMENT_COLUMNS_MAX];
    size_t columns;     /* of the current table */
    size_t row, column; /* of the cell being written, from 0 */
};

void document_heading(struct document *document, const char *text);
/* `text` may hold any bytes. `prefix` is fixed text such as "Warning". */
void document_item(struct document *document, enum style style, const char *prefix, size_t indent,
                   const char *text);

/*
 * To write a table, add up to DOCUMENT_COLUMNS_MAX columns, then the cells of at least one row, and
 * then end it.
 */
void document_column(struct document *document, enum column_role role, const char *heading);
/* A cell with a number, a counter name or fixed text. It is not escaped in Markdown. */
void document_cell(struct document *document, enum style style, const char *text);
/*
 * A cell with a name or a path from the profiled program, which may hold any bytes. Its first
 * `lead_length` bytes are the first to go if it is too long.
 */
void document_path(struct document *document, enum style style, const char *path,
                   size_t lead_length);
void document_end_table(struct document *document);

/* For forms: writes out `line` and empties it. */
void document_end_line(struct document *document);

/* Returns false if memory ran out at any point. */
bool document_finish(struct document *document);
