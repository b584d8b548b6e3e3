#include "cli/render/rows/row_writer.h"

/* Returns whether the value is to follow. */
static bool begin_cell(struct row_writer *writer, const char *name)
{
    text_add(writer->out, writer->has_cells ? "," : "");
    text_add(writer->out, writer->is_header ? name : "");
    writer->has_cells = true;
    return !writer->is_header;
}

void row_put_text(struct row_writer *writer, const char *name, const char *value)
{
    if (writer->json)
        json_put_string(writer->json, name, *value ? value : NULL);
    else if (begin_cell(writer, name))
        text_csv(writer->out, value);
}

void row_put_number(struct row_writer *writer, const char *name, bool is_present, uint64_t value)
{
    if (writer->json && is_present)
        json_put_unsigned(writer->json, name, value);
    else if (writer->json)
        json_put_null(writer->json, name);
    else if (begin_cell(writer, name) && is_present)
        text_unsigned(writer->out, value);
}
