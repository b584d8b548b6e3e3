#include "common/format/backlog.h"

#include <string.h>

#include "common/util/memory.h"

struct backlog_block {
    struct backlog_block *newer;
    size_t size, sent;
    uint8_t bytes[];
};

static void drop_oldest(struct backlog *backlog)
{
    struct backlog_block *block = backlog->oldest;
    backlog->size -= block->size - block->sent;
    backlog->oldest = block->newer;
    memory_free(block);
}

void backlog_finish(struct backlog *backlog)
{
    while (backlog->oldest)
        drop_oldest(backlog);
}

const char *backlog_send(struct backlog *backlog, struct os_output *output)
{
    while (backlog->oldest) {
        struct backlog_block *block = backlog->oldest;
        uint64_t before = output->size;
        const char *problem =
            os_output_append(output, block->bytes + block->sent, block->size - block->sent);
        block->sent += (size_t)(output->size - before);
        backlog->size -= output->size - before;
        if (problem || block->sent < block->size)
            return problem;
        drop_oldest(backlog);
    }
    return NULL;
}

const char *backlog_write(struct backlog *backlog, struct os_output *output, const void *bytes,
                          size_t size)
{
    const char *problem = backlog_send(backlog, output);
    uint64_t before = output->size;
    if (!problem && !backlog->oldest)
        problem = os_output_append(output, bytes, size);
    size_t rest = size - (size_t)(output->size - before);
    if (problem || rest == 0 || output->file == OS_NO_FILE)
        return problem;

    struct backlog_block *block = memory_alloc(1, sizeof(*block) + rest);
    if (!block)
        return "out of memory";
    block->size = rest;
    memcpy(block->bytes, (const uint8_t *)bytes + size - rest, rest);
    *(backlog->oldest ? &backlog->newest->newer : &backlog->oldest) = block;
    backlog->newest = block;
    backlog->size += rest;
    return NULL;
}
