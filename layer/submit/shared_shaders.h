/*
 * A twin has one place for its values, so two queues that run it at once mix their counts. The host
 * cannot see the order of two queues. It therefore takes a shader as in use on a queue from the
 * submit until the worker has collected the results.
 *
 * Any thread may call these functions. `recording` gives the counted shaders.
 */
#pragma once

#include "layer/record/recording.h"

/* For a measured submit. Call shared_shaders_leave() once its results are no longer needed. */
void shared_shaders_enter(const struct recording *recording, uint32_t queue);
void shared_shaders_leave(const struct recording *recording);
/* For a submit whose end the layer will not see. */
void shared_shaders_note_unmeasured(const struct recording *recording, uint32_t queue);

/* Between entering and leaving: whether another queue may have added to the shader's values. */
bool shared_shaders_are_mixed(const struct stage_shader *shader);
