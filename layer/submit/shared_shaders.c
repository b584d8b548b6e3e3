#include "layer/submit/shared_shaders.h"

#include "layer/device/device.h"
#include "layer/record/shader_reads.h"

/* Marks the shader in the submits of other queues that have it. Returns whether there are any. */
static bool mix_with_others(const struct device *device, const struct stage_shader *shader,
                            uint32_t queue)
{
    bool is_mixed = false;
    for (const struct shader_user *other = device->shader_users; other; other = other->next) {
        struct counted_shader *same =
            other->queue != queue ? shader_reads_find(other->recording, shader) : NULL;
        if (same)
            is_mixed = same->is_mixed = true;
    }
    return is_mixed;
}

void shared_shaders_enter(struct shader_user *user, struct recording *recording, uint32_t queue)
{
    struct device *device = recording->family->device;
    if (recording->counted_shaders.count == 0)
        return;
    os_mutex_lock(&device->shader_lock);
    for (size_t i = 0; i < recording->counted_shaders.count; i++) {
        struct counted_shader *counted = &recording->counted_shaders.items[i];
        struct stage_shader *shader = counted->shader;
        counted->is_mixed = mix_with_others(device, shader, queue) ||
                            (shader->ran_unmeasured && shader->unmeasured_queue != queue);
        shader->ran_unmeasured = false;
    }
    *user = (struct shader_user){device->shader_users, recording, queue};
    device->shader_users = user;
    os_mutex_unlock(&device->shader_lock);
}

void shared_shaders_leave(struct shader_user *user)
{
    if (!user->recording)
        return;
    struct device *device = user->recording->family->device;
    os_mutex_lock(&device->shader_lock);
    struct shader_user **link = &device->shader_users;
    while (*link != user)
        link = &(*link)->next;
    *link = user->next;
    os_mutex_unlock(&device->shader_lock);
    user->recording = NULL;
}

void shared_shaders_note_unmeasured(const struct recording *recording, uint32_t queue)
{
    struct device *device = recording->family->device;
    if (recording->counted_shaders.count == 0)
        return;
    os_mutex_lock(&device->shader_lock);
    for (size_t i = 0; i < recording->counted_shaders.count; i++) {
        struct stage_shader *shader = recording->counted_shaders.items[i].shader;
        mix_with_others(device, shader, queue);
        shader->ran_unmeasured = true;
        shader->unmeasured_queue = queue;
    }
    os_mutex_unlock(&device->shader_lock);
}
