#include "cli/analysis/scopes/part.h"

#include <string.h>

#define ROWS_DEFAULT 65536
#define CELL_BYTES_MAX (24 * 1024 * 1024)
#define NEW_NAME_BYTES_MAX (8 * 1024 * 1024)
#define SHADER_BYTES_MAX (8 * 1024 * 1024)
#define ROW_NAME_BYTES_MAX (2 * (SCOPE_NAME_MAX + 1))

size_t part_cell_count(const struct frame_part *part)
{
    return part->columns->count + part->columns->words;
}

bool part_init(struct frame_part *part, const struct columns *columns, size_t limit)
{
    *part = (struct frame_part){.columns = columns};
    size_t row_size = part_cell_count(part) * sizeof(*part->cells);
    part->limit = limit && limit < ROWS_DEFAULT ? limit : ROWS_DEFAULT;
    if (part->limit > CELL_BYTES_MAX / row_size)
        part->limit = CELL_BYTES_MAX / row_size;

    /* Rows point to each other, so the arrays cannot grow. Unused pages cost no memory. */
    size_t rows = 1 + PART_OPEN_MAX + part->limit;
    part->scopes = memory_resize(NULL, rows * sizeof(*part->scopes));
    part->extents = memory_resize(NULL, rows * sizeof(*part->extents));
    part->cells = memory_resize(NULL, rows * row_size);
    return part->scopes && part->extents && part->cells;
}

void part_finish(struct frame_part *part)
{
    memory_free(part->scopes);
    memory_free(part->extents);
    memory_free(part->cells);
    memory_free(part->texts);
    array_finish(&part->calls);
    arena_finish(&part->shader_counts);
}

bool part_is_full(const struct frame_part *part)
{
    return part->count - part->kept >= part->limit || part->calls.count > part->limit ||
           part->name_bytes >= NEW_NAME_BYTES_MAX || part->shader_bytes >= SHADER_BYTES_MAX;
}

/*
 * Copies the text of a name that has no id into `texts`. It may already lie further back in there.
 */
static inline bool keep_name(struct frame_part *part, struct scope_name *name)
{
    if (name->id != SCOPE_UNLISTED)
        return true;
    if (!part->texts)
        part->texts =
            memory_resize(NULL, NEW_NAME_BYTES_MAX + (PART_OPEN_MAX + 2) * ROW_NAME_BYTES_MAX);
    if (!part->texts)
        return false;
    name->text = memmove(part->texts + part->texts_size, name->text, name->length + 1);
    part->texts_size += name->length + 1;
    return true;
}

static void point_to_cells(struct frame_part *part, size_t row)
{
    uint64_t *cells = part->cells + row * part_cell_count(part);
    part->scopes[row].values = (union scope_value *)cells;
    part->scopes[row].present = cells + part->columns->count;
}

__attribute__((flatten)) struct scope *part_add(struct frame_part *part, struct scope_name name,
                                                struct scope_name pipeline)
{
    if (!keep_name(part, &name) || !keep_name(part, &pipeline))
        return NULL;
    part->name_bytes += name.length + pipeline.length + 2;
    size_t row = part->count++;
    part->scopes[row].name = name;
    part->scopes[row].pipeline = pipeline;
    part->scopes[row].object = NULL;
    part->scopes[row].grid = (struct grid){0};
    part->extents[row].open = true;
    point_to_cells(part, row);
    return &part->scopes[row];
}

static void *keep_shader_counts(struct frame_part *part, const void *counts, size_t size)
{
    part->shader_bytes += size;
    return arena_copy(&part->shader_counts, counts, size);
}

bool part_add_call(struct frame_part *part, struct scope_call call)
{
    struct shader_counts *shaders = NULL;
    if (call.shader_count > 0 &&
        !(shaders = keep_shader_counts(part, call.shaders, call.shader_count * sizeof(*shaders))))
        return false;
    for (size_t i = 0; i < call.shader_count; i++) {
        size_t size = shaders[i].execution_count * sizeof(*shaders[i].executions);
        if (size > 0 &&
            !(shaders[i].executions = keep_shader_counts(part, shaders[i].executions, size)))
            return false;
    }
    call.shaders = shaders;
    return array_push(&part->calls, call);
}

void part_plan_move(struct frame_part *part)
{
    uint32_t next = 0;
    for (size_t row = 0; row < part->count; row++) {
        if (!part->extents[row].open)
            continue;
        part->extents[row].moves_to = next++;
        const struct scope *parent = part->scopes[row].parent;
        if (parent)
            part->scopes[row].parent = &part->scopes[part->extents[parent - part->scopes].moves_to];
        parent = part->scopes[row].merged.parent;
        if (parent)
            part->scopes[row].merged.parent =
                &part->scopes[part->extents[parent - part->scopes].moves_to];
    }
}

void part_move(struct frame_part *part)
{
    size_t count = part->count;
    part->count = part->texts_size = part->name_bytes = part->calls.count = 0;
    if (part->shader_bytes > 0)
        arena_clear(&part->shader_counts);
    part->shader_bytes = 0;
    for (size_t row = 0; row < count; row++) {
        if (!part->extents[row].open)
            continue;
        size_t to = part->count++;
        const union scope_value *values = part->scopes[row].values;
        part->scopes[to] = part->scopes[row];
        part->extents[to] = part->extents[row];
        point_to_cells(part, to);
        memmove(part->scopes[to].values, values, part_cell_count(part) * sizeof(*values));
        keep_name(part, &part->scopes[to].name);
        keep_name(part, &part->scopes[to].pipeline);
    }
    part->first_new = part->kept = part->count;
}
