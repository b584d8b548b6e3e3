#include "cli/render/html/diff_html.h"

#include <errno.h>

#include "cli/render/text/diff_text.h"
#include "cli/support/utf8.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\"\n"
    "      content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

static const char style_sheet[] =
    ":root { color-scheme: light dark; --page: #fff; --text: #1b2029; --dim: #5b6473;\n"
    "  --line: #dde1e7; --good: #17703a; --bad: #b9201d; --warning: #865500; }\n"
    "@media (prefers-color-scheme: dark) {\n"
    "  :root { --page: #101318; --text: #e4e8ef; --dim: #9aa4b4;\n"
    "    --line: #2d3441; --good: #62d08c; --bad: #ff8b85; --warning: #f0bb55; }\n"
    "}\n"
    "body { max-width: 72rem; margin: 0 auto; padding: 1rem; background: var(--page);\n"
    "  color: var(--text); font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }\n"
    "h1 { margin: 0 0 .6rem; padding-left: .6rem; border-left: .35rem solid; font-size: 1.5rem; }\n"
    "h1 small { display: block; color: var(--dim); font-size: 14px; font-weight: normal; }\n"
    "h2 { margin: 1.4rem 0 .4rem; font-size: 1.05rem; }\n"
    "p { display: grid; grid-template-columns: 8em 1fr; margin: .25rem 0; }\n"
    "p span, .name { white-space: pre-wrap; }\n"
    "table { width: 100%; margin-bottom: .5rem; border-collapse: collapse; }\n"
    "th { color: var(--dim); font-weight: normal; text-align: left; }\n"
    "th, td { padding: .25rem .5rem; vertical-align: baseline; }\n"
    "tr > :first-child { padding-left: 0; }\n"
    "tbody tr:not(.continued) { border-top: 1px solid var(--line); }\n"
    ".name { width: 50%; }\n"
    ".text { overflow-wrap: normal; }\n"
    ".number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }\n"
    ".dim { color: var(--dim); }\n"
    ".good { color: var(--good); }\n"
    ".bad { color: var(--bad); }\n"
    ".warning { color: var(--warning); }\n"
    /* A row becomes up to three lines: its name, its words and its numbers. */
    "@media (max-width: 56rem) {\n"
    "  p { display: block; }\n"
    "  table, thead, tbody { display: block; }\n"
    "  tr { display: grid; grid-template-columns: repeat(4, 1fr); padding: .3rem 0; }\n"
    "  th, td { padding: 0; }\n"
    "  .name { grid-column: 1 / -1; width: auto; }\n"
    "  td:first-child:not(.dim) { font-weight: 600; }\n"
    "  .text { grid-column: span 2; overflow-wrap: anywhere; }\n"
    "  .text + .text { text-align: right; }\n"
    "  .text + .number { grid-column: 1; }\n"
    "  .text + .number:nth-last-child(3) { grid-column: 2; }\n"
    "}\n";

static const char *class_of(enum style style)
{
    static const char *const classes[] = {
        [STYLE_PLAIN] = "plain", [STYLE_BOLD] = "plain",      [STYLE_DIM] = "dim",
        [STYLE_GOOD] = "good",   [STYLE_WARNING] = "warning", [STYLE_BAD] = "bad",
        [STYLE_BAR] = "plain",
    };
    return classes[style];
}

/* The blocks that Unicode reserves for scripts that run from right to left. */
static bool is_right_to_left(uint32_t character)
{
    return (character >= 0x590 && character <= 0x8ff) ||
           (character >= 0xfb1d && character <= 0xfdff) ||
           (character >= 0xfe70 && character <= 0xfeff) ||
           (character >= 0x10800 && character <= 0x10fff) ||
           (character >= 0x1e800 && character <= 0x1efff);
}

/* The length of the words at `text` that have no ASCII, with the spaces between them. */
static size_t phrase_length(const char *text)
{
    size_t length = 0;
    for (size_t i = 0; text[i] == ' ' || (unsigned char)text[i] >= 0x80; i++)
        length = text[i] == ' ' ? length : i + 1;
    return length;
}

/*
 * Appends any bytes as text, with the escapes of a terminal. A sentence or a path does not say
 * where its names end, so each right-to-left phrase is isolated. It would otherwise pull the next
 * number or level into itself.
 */
static void add_text(struct text *line, const char *text)
{
    struct text escaped = {0};
    text_terminal(&escaped, text);
    for (const char *at = text_string(&escaped); *at;) {
        uint32_t character;
        size_t size = utf8_decode(at, &character);
        if (is_right_to_left(character)) {
            size = phrase_length(at);
            text_format(line, "<bdi>%.*s</bdi>", (int)size, at);
        } else if (character == '<' || character == '&') {
            text_add(line, character == '<' ? "&lt;" : "&amp;");
        } else if (character == '/') {
            text_add(line, "/<wbr>");
        } else {
            text_bytes(line, at, size);
        }
        at += size;
    }
    if (!text_finish(&escaped))
        line->error = ENOMEM;
}

static void write_heading(struct document *document, const char *text)
{
    text_add(&document->line, "<h2>");
    add_text(&document->line, text);
    text_add(&document->line, "</h2>");
    document_end_line(document);
}

static void write_item(struct document *document, enum style style, const char *prefix,
                       size_t indent, const char *text)
{
    (void)indent;
    text_format(&document->line, "<p><b class=\"%s\">%s</b> <span>", class_of(style), prefix);
    add_text(&document->line, text);
    text_add(&document->line, "</span></p>");
    document_end_line(document);
}

static void add_cell(struct text *line, const char *tag, enum column_role role, enum style style,
                     const char *text)
{
    const char *kind = role == ROLE_NAME ? "name" : role_is_number(role) ? "number" : "text";
    text_format(line, "<%s class=\"%s %s\">", tag, kind, class_of(style));
    add_text(line, text);
    text_format(line, "</%s>", tag);
}

static void write_column(struct document *document, enum column_role role, const char *heading)
{
    if (document->columns == 0)
        text_add(&document->line, "<table>\n<thead><tr>");
    add_cell(&document->line, "th", role, STYLE_DIM, heading);
}

static void write_cell(struct document *document, enum style style, const char *text)
{
    if (document->column == 0) {
        text_add(&document->line, document->row ? "</tr>" : "</tr></thead>\n<tbody>");
        document_end_line(document);
        /* A row without a name of its own says more about the row before it. */
        text_add(&document->line,
                 *text && style != STYLE_DIM ? "<tr>" : "<tr class=\"continued\">");
    }
    add_cell(&document->line, "td", document->roles[document->column], style, text);
}

static void write_path(struct document *document, enum style style, const char *path,
                       size_t lead_length)
{
    (void)lead_length;
    write_cell(document, style, path);
}

static void end_table(struct document *document)
{
    text_add(&document->line, "</tr>\n</tbody>\n</table>");
    document_end_line(document);
}

bool diff_write_html(FILE *out, const struct diff *diff)
{
    static const struct document_form form = {
        write_heading, write_item, write_column, write_cell, write_path, end_table,
    };
    static const enum diff_section order[SECTION_COUNT] = {
        SECTION_RUNS,    SECTION_GATES,  SECTION_CHANGES,
        SECTION_SHADERS, SECTION_TOTALS, SECTION_STARTUP,
    };
    static const enum style styles[] = {
        [GATE_PASSED] = STYLE_GOOD, [GATE_FAILED] = STYLE_BAD, [GATE_UNDECIDED] = STYLE_WARNING};
    fprintf(out, "%s<title>vktally: %s</title>\n<style>\n%s</style>\n</head>\n<body>\n", head,
            diff_title(diff), style_sheet);
    fprintf(out, "<h1 class=\"%s\">vktally: %s <small>Values are per %s</small></h1>\n",
            class_of(diff->gates.count ? styles[diff_result(diff)] : STYLE_PLAIN), diff_title(diff),
            diff->shown->rules.per_run ? "run" : "frame");
    bool written = diff_write_sections(out, diff, &form, order);
    fputs("</body>\n</html>\n", out);
    return written;
}
