#include "cli/support/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/os/terminal.h"

#define COLUMN_SPACING 2
/* Optional columns are hidden before names are shortened to less than this, or this share. */
#define NAME_WIDTH_WANTED 26
#define NAME_SHARE_WANTED 0.375
#define NAME_WIDTH_MIN 10
/*
 * The name column grows no wider, so that one huge name does not pad thousands of rows. In a pipe,
 * a longer name shifts the cells of its own row only.
 */
#define NAME_WIDTH_PADDED 200
#define PARAGRAPH_WIDTH 100

static bool is_set(const char *value)
{
    return value && *value;
}

bool no_color_is_set(void)
{
    return is_set(getenv("NO_COLOR"));
}

/* A page's bytes go straight to the terminal, so the locale that is named need not be installed. */
static bool locale_is_utf8(void)
{
    const char *name = getenv("LC_ALL");
    name = is_set(name) ? name : getenv("LC_CTYPE");
    name = is_set(name) ? name : getenv("LANG");
    return name && (strcasestr(name, "utf-8") || strcasestr(name, "utf8"));
}

struct page page_open(FILE *out)
{
    struct page page = {.out = out, .width = PARAGRAPH_WIDTH};
    if (os_stream_is_terminal(out)) {
        struct os_terminal_size size = os_terminal_get_size(out);
        const char *terminal = getenv("TERM");
        page.width = size.columns ? size.columns : 80;
        page.height = size.rows ? size.rows : 24;
        page.narrow = true;
        page.colour = !no_color_is_set() && !(terminal && strcmp(terminal, "dumb") == 0);
        page.unicode = locale_is_utf8();
    }
    const char *columns = getenv("COLUMNS");
    long wanted = columns ? strtol(columns, NULL, 10) : 0;
    if (wanted >= 20 && wanted <= 10000) {
        page.width = (size_t)wanted;
        page.narrow = true;
    }
    return page;
}

static void put_styled(const struct page *page, enum style style, const char *text, size_t size)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1", [STYLE_DIM] = "2",      [STYLE_GOOD] = "32",
        [STYLE_BAD] = "31", [STYLE_WARNING] = "33", [STYLE_BAR] = "36",
    };
    if (page->colour && codes[style] && size > 0)
        fprintf(page->out, "\033[%sm%.*s\033[0m", codes[style], (int)size, text);
    else
        fwrite(text, 1, size, page->out);
}

void page_heading(struct page *page, const char *text)
{
    fputc('\n', page->out);
    page_paragraph(page, STYLE_BOLD, NULL, 0, "%s", text);
}

static void put_lines(const struct page *page, enum style style, const char *text, size_t indent)
{
    size_t limit = page->width < PARAGRAPH_WIDTH ? page->width : PARAGRAPH_WIDTH;
    size_t room = limit > indent + 4 ? limit - indent : 4;
    while (*text) {
        size_t width;
        /* In a log or a pipe a paragraph is one line, so that grep finds all of it. */
        const char *end = shorten_to_width(text, page->narrow ? room : SIZE_MAX, &width);
        const char *space = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : NULL;
        if (space && space > text)
            end = space;
        put_styled(page, style, text, (size_t)(end - text));
        text = end + strspn(end, " ");
        fprintf(page->out, "\n%*s", *text ? (int)indent : 0, "");
    }
}

void page_paragraph(struct page *page, enum style style, const char *lead, size_t indent,
                    const char *format, ...)
{
    char *raw;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&raw, format, arguments);
    va_end(arguments);
    if (length < 0) {
        page->failed = true;
        return;
    }
    struct text escaped = {0};
    text_terminal(&escaped, raw);
    if (lead) {
        put_styled(page, style, lead, strlen(lead));
        fprintf(page->out, "%*s", indent > strlen(lead) ? (int)(indent - strlen(lead)) : 0, "");
    }
    put_lines(page, lead ? STYLE_PLAIN : style, text_string(&escaped), indent);
    page->failed |= !text_finish(&escaped);
    free(raw);
}

/* Takes the contents of `text`, which is already escaped, and finishes it. */
static const char *keep_text(struct table *table, struct text *text)
{
    const char *string = text_string(text);
    const char *kept = *string ? arena_copy(&table->arena, string, strlen(string) + 1) : "";
    table->failed |= !text_finish(text) || !kept;
    return kept ? kept : "";
}

/* Escapes and keeps one part of a cell, and adds its width to the cell's. */
static const char *keep_part(struct table *table, struct table_cell *cell, const char *part)
{
    struct text escaped = {0};
    text_terminal(&escaped, part ? part : "");
    size_t width;
    shorten_to_width(text_string(&escaped), SIZE_MAX, &width);
    cell->width += (uint32_t)width;
    return keep_text(table, &escaped);
}

void table_name(struct table *table, enum style style, uint32_t indent, struct name_parts parts)
{
    struct table_cell cell = {.parts.is_path = parts.is_path, .indent = indent, .style = style};
    cell.parts.lead = keep_part(table, &cell, parts.lead);
    cell.parts.name = keep_part(table, &cell, parts.name);
    cell.parts.remark = keep_part(table, &cell, parts.remark);
    table->failed |= !array_push(&table->cells, cell);
}

void table_cell(struct table *table, enum style style, const char *text)
{
    table_name(table, style, 0, (struct name_parts){.name = text});
}

void table_column(struct table *table, enum column_role role, const char *heading)
{
    if (!array_push(&table->columns, (struct table_column){.role = role}))
        table->failed = true;
    table_cell(table, STYLE_DIM, heading);
}

void table_bar(struct table *table, const struct page *page, double share)
{
    static const char *const blocks[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    double cells = page->width < PARAGRAPH_WIDTH ? 5 : 10;
    long eighths = share > 0 ? lround(fmin(share, 1) * cells * 8) : 0;
    struct text bar = {0};
    /* The width is counted here, so that a bar does not need the locale of utf8.h. */
    struct table_cell cell = {.style = STYLE_BAR};
    for (; eighths >= (page->unicode ? 1 : 4); eighths -= 8, cell.width++)
        text_add(&bar, page->unicode ? blocks[eighths < 8 ? eighths : 8] : "#");
    cell.parts.name = keep_text(table, &bar);
    table->failed |= !array_push(&table->cells, cell);
}

void table_end_row(struct table *table)
{
    while (!table->failed && table->cells.count % table->columns.count != 0)
        table_cell(table, STYLE_PLAIN, "");
}

static void measure_columns(struct table *table)
{
    for (size_t i = 0; i < table->cells.count; i++) {
        struct table_column *column = &table->columns.items[i % table->columns.count];
        size_t width = table->cells.items[i].indent + table->cells.items[i].width;
        if (column->role == ROLE_NAME && width > NAME_WIDTH_PADDED)
            width = NAME_WIDTH_PADDED;
        if (width > column->width)
            column->width = width;
    }
}

/* Hides optional columns and shortens the names until the table fits, as far as possible. */
static void fit_columns(struct table *table, size_t room)
{
    struct table_column *columns = table->columns.items;
    struct table_column *name = NULL;
    size_t others = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        if (columns[i].role == ROLE_NAME)
            name = &columns[i];
        else
            others += columns[i].width + COLUMN_SPACING;
    }
    if (!name)
        return;
    size_t wanted = (size_t)fmin((double)name->width,
                                 fmax(NAME_WIDTH_WANTED, NAME_SHARE_WANTED * (double)room));
    for (size_t i = table->columns.count; i-- > 0 && others + wanted > room;) {
        if (columns[i].role == ROLE_OPTIONAL || columns[i].role == ROLE_REMARK) {
            columns[i].hidden = true;
            others -= columns[i].width + COLUMN_SPACING;
        }
    }
    for (size_t i = table->columns.count; i-- > 0 && others + NAME_WIDTH_MIN > room;) {
        if (columns[i].role != ROLE_NAME && !columns[i].hidden) {
            columns[i].hidden = true;
            others -= columns[i].width + COLUMN_SPACING;
        }
    }
    if (others + name->width > room)
        name->width = room > others + NAME_WIDTH_MIN ? room - others : NAME_WIDTH_MIN;
}

static void put_whole(const struct page *page, const struct table_cell *cell)
{
    const char *parts[] = {cell->parts.lead, cell->parts.name, cell->parts.remark};
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        if (parts[i])
            put_styled(page, cell->style, parts[i], strlen(parts[i]));
    }
}

/* Returns the width. */
static size_t put_shortened(struct page *page, const struct table_cell *cell, size_t room)
{
    struct text text = {0};
    size_t width = shorten_name(&text, cell->parts, room, page->unicode ? "…" : "~");
    const char *shown = text_string(&text);
    put_styled(page, cell->style, shown, strlen(shown));
    page->failed |= !text_finish(&text);
    return width;
}

static void put_row(const struct table *table, struct page *page, const struct table_cell *cells)
{
    size_t spaces = 0; /* printed only before a cell with text, so that no line ends in spaces */
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct table_column *column = &table->columns.items[i];
        const struct table_cell *cell = &cells[i];
        if (column->hidden)
            continue;
        size_t indent = cell->indent;
        size_t width = cell->width;
        if (role_is_number(column->role))
            indent = column->width - width;
        else if (page->narrow && indent + width > column->width && indent > column->width / 2)
            indent = column->width / 2;
        spaces += indent;
        if (cell->width > 0) {
            fprintf(page->out, "%*s", (int)spaces, "");
            spaces = 0;
            if (page->narrow && indent + width > column->width)
                width = put_shortened(page, cell, column->width - indent);
            else
                put_whole(page, cell);
        }
        spaces +=
            COLUMN_SPACING + (indent + width < column->width ? column->width - indent - width : 0);
    }
    fputc('\n', page->out);
}

static void list_hidden_columns(const struct table *table, struct page *page)
{
    struct text names = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *heading = table->cells.items[i].parts.name;
        if (table->columns.items[i].hidden && *heading)
            text_format(&names, "%s%s", names.length ? ", " : "", heading);
    }
    if (names.length > 0)
        page_paragraph(page, STYLE_DIM, NULL, 0, "(no room for %s)", text_string(&names));
    page->failed |= !text_finish(&names);
}

bool table_print(struct table *table, struct page *page)
{
    bool printed = !table->failed;
    if (printed) {
        measure_columns(table);
        if (page->narrow)
            fit_columns(table, page->width);
        for (size_t i = 0; i < table->cells.count; i += table->columns.count)
            put_row(table, page, &table->cells.items[i]);
        list_hidden_columns(table, page);
        printed = !page->failed;
    }
    array_finish(&table->columns);
    array_finish(&table->cells);
    arena_finish(&table->arena);
    table->failed = false;
    return printed;
}
