/*
 * A twin has one place for its values, so two queues that run it at once mix their counts. The host
 * cannot see the order of two queues. It therefore takes a shader as in use on a queue from the
 * submit until the worker has collected the results, and sets `counted_shader.is_mixed` in both
 * submits.
 *
 * Any thread may call these functions. They take the device's `shader_lock`, but only for a
 * recording that has counted shaders.
 */
#pragma once

#include "layer/record/recording.h"

/* A measured submit that runs twins. */
struct shader_user {
    struct shader_user *next;
    struct recording *recording; /* has all its counted shaders; NULL until it has entered */
    uint32_t queue;
};

/* Call shared_shaders_leave() before `user` or its recording ends. */
void shared_shaders_enter(struct shader_user *user, struct recording *recording, uint32_t queue);
/* Does nothing if the user has not entered. Afterwards no other thread changes `is_mixed`. */
void shared_shaders_leave(struct shader_user *user);
/* For a command buffer of a submit whose end the layer will not see. */
void shared_shaders_note_unmeasured(const struct recording *recording, uint32_t queue);
