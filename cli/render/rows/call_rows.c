/* `export --table calls`: a row for each long call, and for each total of short ones. */
#include "cli/render/call_fields.h"
#include "cli/render/rows/row_writer.h"
#include "cli/render/rows/rows.h"
#include "common/util/log.h"

static void write_row(struct row_writer writer, const struct call_field *fields)
{
    if (writer.json)
        json_begin_object(writer.json, NULL);
    for (size_t i = 0; i < CALL_FIELD_COUNT; i++) {
        if (fields[i].text)
            row_put_text(&writer, call_field_names[i], fields[i].text);
        else
            row_put_number(&writer, call_field_names[i], fields[i].has_number, fields[i].number);
    }
    if (writer.json)
        json_end(writer.json);
    text_char(writer.out, '\n');
}

static void write_rows(struct input *input, struct row_writer writer)
{
    struct call_walk walk;
    bool has_more = call_walk_init(&walk, input->stream);
    if (!scope_stream_info(input->stream)->keeps_calls)
        log_warn("%s: the layer that wrote this capture did not record calls", input->path);
    while (has_more && writer.out->error == 0) {
        const struct scope_frame *frame = input_next(input);
        while (call_walk_next(&walk, frame))
            write_row(writer, walk.fields);
        has_more = frame != NULL;
    }
    if (!call_walk_finish(&walk))
        writer.out->error = ENOMEM;
}

void rows_write_calls_csv(struct input *input, struct text *out)
{
    static const struct call_field absent[CALL_FIELD_COUNT];
    write_row((struct row_writer){.out = out, .is_header = true}, absent);
    write_rows(input, (struct row_writer){.out = out});
}

void rows_write_calls_jsonl(struct input *input, struct text *out)
{
    write_rows(input, (struct row_writer){.out = out, .json = &(struct json_writer){.out = out}});
}
