/*
 * A document as Markdown. All text that may hold a name goes into a code span: escaping alone would
 * still let a pull request's page turn `@name` into a mention and `#2` into a link.
 */
#include <errno.h>

#include "cli/render/text/document.h"

/* The span's delimiter must be longer than any run of backticks in the name. */
static void add_code_span(struct document *document, const char *name, bool in_table)
{
    struct text *line = &document->line;
    struct text escaped = {0};
    text_terminal(&escaped, name);
    const char *safe = text_string(&escaped);
    size_t fence = 1;
    for (const char *run = safe; (run = strchr(run, '`')); run += strspn(run, "`"))
        fence = strspn(run, "`") >= fence ? strspn(run, "`") + 1 : fence;
    const char *padding = fence > 1 || *safe == ' ' ? " " : "";

    for (size_t i = 0; i < fence; i++)
        text_char(line, '`');
    text_add(line, padding);
    for (; *safe; safe++) {
        /*
         * In a table, a literal `|` is written `\|`. Some renderers let a preceding backslash
         * cancel that escape, so such a backslash is written in hexadecimal.
         */
        if (in_table && *safe == '\\' && safe[1] == '|')
            text_add(line, "\\x5c");
        else if (in_table && *safe == '|')
            text_add(line, "\\|");
        else
            text_char(line, *safe);
    }
    text_add(line, padding);
    for (size_t i = 0; i < fence; i++)
        text_char(line, '`');
    if (!text_finish(&escaped))
        line->error = ENOMEM;
}

static void write_heading(struct document *document, const char *text)
{
    fprintf(document->page.out, "\n#### %s\n\n", text);
}

static void write_item(struct document *document, enum style style, const char *prefix,
                       size_t indent, const char *text)
{
    (void)indent;
    const char *strong = style == STYLE_BAD || style == STYLE_WARNING ? "**" : "";
    text_format(&document->line, "- %s%s%s: ", strong, prefix, strong);
    add_code_span(document, text, false);
    document_end_line(document);
}

static void write_column(struct document *document, enum column_role role, const char *heading)
{
    (void)role;
    text_format(&document->line, "| %s ", heading);
}

/* Ends the header row or a full row first, if this cell starts a new one. */
static void begin_cell(struct document *document)
{
    if (document->row == 0 && document->column == 0) {
        text_add(&document->line, "|\n");
        for (size_t i = 0; i < document->columns; i++)
            text_add(&document->line, role_is_number(document->roles[i]) ? "|--:" : "|---");
    }
    if (document->column == 0) {
        text_char(&document->line, '|');
        document_end_line(document);
    }
    text_add(&document->line, "| ");
}

static void write_cell(struct document *document, enum style style, const char *text)
{
    begin_cell(document);
    const char *strong = style == STYLE_BAD && *text ? "**" : "";
    text_format(&document->line, "%s%s%s ", strong, text, strong);
}

static void write_path(struct document *document, enum style style, const char *path,
                       size_t lead_length)
{
    (void)style;
    (void)lead_length;
    begin_cell(document);
    if (*path)
        add_code_span(document, path, true);
    text_char(&document->line, ' ');
}

static void end_table(struct document *document)
{
    text_add(&document->line, "|\n");
    document_end_line(document);
}

const struct document_form document_markdown_form = {
    write_heading, write_item, write_column, write_cell, write_path, end_table,
};
