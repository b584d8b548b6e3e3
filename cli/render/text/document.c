#include "cli/render/text/document.h"

#include <errno.h>

void document_heading(struct document *document, const char *text)
{
    document->form->heading(document, text);
}

void document_item(struct document *document, enum style style, const char *prefix, size_t indent,
                   const char *text)
{
    document->form->item(document, style, prefix, indent, text);
}

void document_column(struct document *document, enum column_role role, const char *heading)
{
    document->form->column(document, role, heading);
    document->roles[document->columns++] = role;
}

static void advance(struct document *document)
{
    if (++document->column == document->columns) {
        document->column = 0;
        document->row++;
    }
}

void document_cell(struct document *document, enum style style, const char *text)
{
    document->form->cell(document, style, text);
    advance(document);
}

void document_path(struct document *document, enum style style, const char *path,
                   size_t lead_length)
{
    document->form->path(document, style, path, lead_length);
    advance(document);
}

void document_end_table(struct document *document)
{
    document->form->end_table(document);
    document->columns = document->row = document->column = 0;
}

void document_end_line(struct document *document)
{
    fprintf(document->page.out, "%s\n", text_string(&document->line));
    document->line.length = 0;
}

bool document_finish(struct document *document)
{
    return text_finish(&document->line) && !document->page.failed;
}

static void write_heading(struct document *document, const char *text)
{
    page_heading(&document->page, text);
}

static void write_item(struct document *document, enum style style, const char *prefix,
                       size_t indent, const char *text)
{
    page_paragraph(&document->page, style, prefix, indent, "%s", text);
}

static void write_column(struct document *document, enum column_role role, const char *heading)
{
    table_column(&document->table, role, heading);
}

static void write_cell(struct document *document, enum style style, const char *text)
{
    table_cell(&document->table, style, text);
}

static void write_path(struct document *document, enum style style, const char *path,
                       size_t lead_length)
{
    text_bytes(&document->line, path, lead_length);
    table_name(
        &document->table, style, 0,
        (struct name_parts){.lead = text_string(&document->line), .name = path + lead_length});
    document->line.length = 0;
}

static void end_table(struct document *document)
{
    if (!table_print(&document->table, &document->page))
        document->line.error = ENOMEM;
}

const struct document_form document_text_form = {
    write_heading, write_item, write_column, write_cell, write_path, end_table,
};
