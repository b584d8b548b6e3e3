/*
 * The shader counts of the record that is being read. They come before its events, but only those
 * tell which frame the record belongs to.
 */
#pragma once

#include "common/format/reader.h"
#include "common/util/arena.h"
#include "common/util/memory.h"

/* All zeros is ready for use. */
struct record_shaders {
    ARRAY(struct shader_counts) list;
    struct arena executions;
};

/*
 * Replaces the list with that of the reader's latest record. Past a limit on memory, a shader has
 * no execution counts and is flagged as dropped. Returns false when memory runs out.
 */
bool record_shaders_read(struct record_shaders *shaders, struct capture_reader *reader);
void record_shaders_finish(struct record_shaders *shaders);
