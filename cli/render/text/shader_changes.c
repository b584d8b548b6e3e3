#include "cli/render/text/shader_changes.h"

#include <errno.h>

#include "cli/analysis/shaders/wording.h"
#include "cli/analysis/summary/sentence.h"

struct change_writer {
    struct document *document;
    const struct shader_pair *pair;
    size_t rows; /* of that pair so far */
    struct text text;
};

static const char *status_of(const struct shader_pair *pair)
{
    return shader_pair_has_other_code(pair) ? "code changed" : shader_pair_status(pair);
}

/* The first row has the shader's name, and the second the name that it had in the base. */
static void begin_row(struct change_writer *writer)
{
    const struct shader *base = writer->pair->shaders[SIDE_BASE];
    const struct shader *latest = shader_pair_latest(writer->pair);
    writer->text.length = 0;
    if (writer->rows == 0) {
        shader_append_title(&writer->text, latest);
        shader_append_named_pipeline(&writer->text, latest);
    } else if (writer->rows == 1 && base && strcmp(base->name, latest->name) != 0) {
        text_format(&writer->text, "  was %s", base->name);
    }
    document_path(writer->document, writer->rows ? STYLE_DIM : STYLE_PLAIN,
                  text_string(&writer->text), 0);
    document_cell(writer->document, STYLE_PLAIN, writer->rows++ ? "" : status_of(writer->pair));
}

static void write_row(struct change_writer *writer, const char *name, double base, double new_value,
                      enum counter_unit unit)
{
    struct change change = {.values = {base, new_value},
                            .verdict = new_value > base   ? VERDICT_GREW
                                       : new_value < base ? VERDICT_SHRANK
                                                          : VERDICT_SAME};
    begin_row(writer);
    document_cell(writer->document, STYLE_PLAIN, name);
    document_cell(writer->document, STYLE_PLAIN, units_value(base, unit).text);
    document_cell(writer->document, STYLE_PLAIN, units_value(new_value, unit).text);
    document_cell(writer->document, new_value > base ? STYLE_BAD : STYLE_GOOD,
                  change_is_real(&change) ? change_percent(&change).text : "");
}

/* Shows the instructions that changed, or else the other amounts that did. */
static void write_counted(struct change_writer *writer)
{
    const double *base = writer->pair->amounts[SIDE_BASE],
                 *new_run = writer->pair->amounts[SIDE_NEW];
    for (int i = SHADER_ALU; i < SHADER_AMOUNT_COUNT && (i <= SHADER_MEMORY || !writer->rows);
         i++) {
        bool is_bytes = i == SHADER_LOADED_BYTES || i == SHADER_STORED_BYTES;
        if (base[i] != new_run[i])
            write_row(writer, shader_amount_name(i), base[i], new_run[i],
                      is_bytes ? UNIT_BYTES : UNIT_ITEMS);
    }
    if (writer->rows == 0)
        write_row(writer, shader_amount_name(SHADER_ALU), base[SHADER_ALU], new_run[SHADER_ALU],
                  UNIT_ITEMS);
    write_row(writer, shader_amount_name(SHADER_INVOCATIONS), base[SHADER_INVOCATIONS],
              new_run[SHADER_INVOCATIONS], UNIT_ITEMS);
}

static double static_count_of(const struct shader *shader, enum static_count count)
{
    return shader && shader->has_static_counts ? shader->static_counts[count] : (double)NAN;
}

static void write_static(struct change_writer *writer)
{
    for (int i = 0; i < STATIC_COUNT; i++) {
        double base = static_count_of(writer->pair->shaders[SIDE_BASE], i);
        double new_value = static_count_of(writer->pair->shaders[SIDE_NEW], i);
        if (i == STATIC_ALU || i == STATIC_LOOPS || islessgreater(base, new_value))
            write_row(writer, static_count_name(i), base, new_value, UNIT_ITEMS);
    }
}

void shader_changes_write(struct document *document, const struct diff *diff)
{
    size_t count = diff->shaders.list.count, shown = diff_shown_shaders(diff);
    if (count == 0)
        return;
    struct change_writer writer = {.document = document};
    document_heading(document, "Shaders that changed, largest change first");
    document_column(document, ROLE_NAME, "shader");
    document_column(document, ROLE_TEXT, "");
    document_column(document, ROLE_TEXT, "count");
    document_column(document, ROLE_NUMBER, "base");
    document_column(document, ROLE_NUMBER, "new");
    document_column(document, ROLE_OPTIONAL, "%");
    for (size_t i = 0; i < shown; i++) {
        writer.pair = &diff->shaders.list.items[i];
        writer.rows = 0;
        if (isnan(writer.pair->amounts[SIDE_BASE][0] + writer.pair->amounts[SIDE_NEW][0]))
            write_static(&writer);
        else
            write_counted(&writer);
    }
    document_end_table(document);
    writer.text.length = 0;
    if (count > shown) {
        sentence_add_count(&writer.text, count - shown, "shader");
        text_add(&writer.text, " with smaller changes; --all lists them");
        document_item(document, STYLE_DIM, "Not shown", sizeof("Not shown "),
                      text_string(&writer.text));
    }
    if (!text_finish(&writer.text))
        document->line.error = ENOMEM;
}
