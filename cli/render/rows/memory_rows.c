#include "cli/render/rows/memory_rows.h"

#include <errno.h>

#include "cli/analysis/memory/reader.h"
#include "cli/analysis/memory/wording.h"
#include "cli/render/rows/row_writer.h"

struct memory_rows {
    const struct allocations *allocations;
    const struct memory_periods *periods;
    uint64_t start_ns;
    struct text *out;
    struct json_writer *json; /* NULL for CSV */
    struct text words;
};

/* Writes `words`, and empties it. */
static void put_words(struct memory_rows *rows, struct row_writer *writer, const char *name)
{
    row_put_text(writer, name, text_string(&rows->words));
    rows->words.length = 0;
}

static void put_moment(const struct memory_rows *rows, struct row_writer *writer, const char *name,
                       uint64_t time_ns)
{
    row_put_number(writer, name, time_ns && time_ns >= rows->start_ns, time_ns - rows->start_ns);
}

static void write_fields(struct memory_rows *rows, struct row_writer *writer,
                         const struct memory_object *object)
{
    bool is_memory = object->type == CAPTURE_OBJECT_MEMORY;
    bool is_image = object->type == CAPTURE_OBJECT_IMAGE, is_bound = object->binding_count > 0;
    const struct allocation *allocation =
        allocations_find(rows->allocations, is_memory ? object->id : object->bindings[0].memory);
    row_put_number(writer, "id", true, object->id);
    row_put_text(writer, "type", memory_type_name(object->type));
    row_put_text(writer, "name", object->name ? object->name : "");
    row_put_number(writer, "bytes", is_memory || is_bound,
                   is_memory ? object->size : memory_bound_bytes(object));
    row_put_number(writer, "heap", allocation != NULL, allocation ? allocation->heap : 0);
    memory_add_properties(&rows->words, allocation ? allocation->properties : 0);
    put_words(rows, writer, "properties");
    row_put_number(writer, "memory", is_bound, object->bindings[0].memory);
    row_put_number(writer, "offset", is_bound, object->bindings[0].offset);
    row_put_number(writer, "size", !is_image, object->size);
    memory_add_format(&rows->words, object);
    put_words(rows, writer, "format");
    memory_add_extent(&rows->words, object);
    put_words(rows, writer, "extent");
    row_put_number(writer, "levels", is_image, object->levels);
    row_put_number(writer, "layers", is_image, object->layers);
    row_put_number(writer, "samples", is_image, object->samples);
    memory_add_usage(&rows->words, object);
    put_words(rows, writer, "usage");
    row_put_number(writer, "imported", true,
                   allocation && allocation->flags & MEMORY_FLAG_IMPORTED);
    row_put_number(writer, "sparse", true, (object->flags & MEMORY_FLAG_SPARSE) != 0);
    put_moment(rows, writer, "created_ns", object->created_ns);
    put_moment(rows, writer, "destroyed_ns", object->destroyed_ns);
}

static bool write_row(void *context, const struct memory_object *object)
{
    struct memory_rows *rows = context;
    if (rows->periods && !memory_periods_meet(rows->periods, memory_life_of(object)))
        return true;
    if (rows->json)
        json_begin_object(rows->json, NULL);
    write_fields(rows, &(struct row_writer){.out = rows->out, .json = rows->json}, object);
    if (rows->json)
        json_end(rows->json);
    text_char(rows->out, '\n');
    return !rows->out->error;
}

void memory_rows_write(const struct capture_file *file, const struct allocations *allocations,
                       const struct memory_periods *periods, bool is_json, struct text *out)
{
    struct json_writer json = {.out = out};
    struct memory_rows rows = {.allocations = allocations,
                               .periods = periods,
                               .start_ns = file->info.start_ns,
                               .out = out,
                               .json = is_json ? &json : NULL};
    if (!is_json) {
        write_fields(&rows, &(struct row_writer){.out = out, .is_header = true},
                     &(struct memory_object){0});
        text_char(out, '\n');
    }
    bool ok = memory_read(file, &(struct memory_visitor){.object = write_row, .context = &rows});
    if (!(text_finish(&rows.words) && ok) && !out->error)
        out->error = ENOMEM;
}
