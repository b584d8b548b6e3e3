/*
 * Keeps track of the counted shaders that a recording runs, and reads their values back.
 *
 * A twin adds to one place in device memory, whichever command runs it. A read copies those values
 * to staging memory and clears them. It follows each segment of dispatches and each render pass,
 * because nothing may be copied inside one. Where a read is not allowed, the shader stays unread:
 * the next read takes its values, at the latest that of the last injected command buffer.
 */
#pragma once

#include "layer/record/recording.h"

/* NULL if the recording does not run the shader's twin. */
struct counted_shader *shader_reads_find(const struct recording *recording,
                                         const struct stage_shader *shader);
/* Notes that the twins of these shaders run. */
void shader_reads_note_run(struct recording *recording, const struct shader_set *set);
/*
 * Adds the counted shaders of a secondary, or of a submitted command buffer. It must live as long
 * as `recording` is used. False when memory runs out.
 */
bool shader_reads_adopt(struct recording *recording, const struct recording *executed);

/* Appends a read for each unread shader. False if some stay unread for lack of memory. */
bool shader_reads_add(struct recording *recording);
/* Records the commands for the reads from `first` on. */
void shader_reads_record(const struct recording *recording, VkCommandBuffer cmdbuf, size_t first);
/* Records commands that clear the values of all its counted shaders. */
void shader_reads_record_clear(const struct recording *recording, VkCommandBuffer cmdbuf);
