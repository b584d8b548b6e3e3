#include "cli/analysis/scopes/record_shaders.h"

#include "common/format/unordered_reader.h"

#define EXECUTION_BYTES_MAX ((size_t)16 << 20)

bool record_shaders_read(struct record_shaders *shaders, struct capture_reader *reader)
{
    if (shaders->list.count > 0)
        arena_clear(&shaders->executions);
    shaders->list.count = 0;
    size_t bytes_left = EXECUTION_BYTES_MAX;
    const struct shader_counts *read;
    /* A record lists each stage object once, and no more of those are ever read. */
    while (shaders->list.count < OBJECTS_PER_TYPE_MAX && (read = capture_reader_shader(reader))) {
        struct shader_counts counts = *read;
        size_t size = counts.execution_count * sizeof(*counts.executions);
        if (size > bytes_left) {
            counts.flags |= SCOPE_DROPPED;
            size = counts.execution_count = 0;
        }
        bytes_left -= size;
        counts.executions = size ? arena_copy(&shaders->executions, read->executions, size) : NULL;
        if ((size && !counts.executions) || !array_push(&shaders->list, counts))
            return false;
    }
    return true;
}

void record_shaders_finish(struct record_shaders *shaders)
{
    array_finish(&shaders->list);
    arena_finish(&shaders->executions);
}
