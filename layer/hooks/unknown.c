#include "layer/hooks/unknown.h"

#include <string.h>

#include "common/os/thread.h"
#include "layer/hooks/hooked_device.h"
#include "layer/record/plain_copy.h"
#include "layer/record/work.h"

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool only_sets_state(const char *name)
{
    return begins_with(name, "vkCmdSet") || begins_with(name, "vkCmdBind") ||
           begins_with(name, "vkCmdPush");
}

static os_mutex names_lock = OS_MUTEX_INITIALIZER;
static char names[UNKNOWN_WRAPPER_COUNT][128];
static bool may_do_work[UNKNOWN_WRAPPER_COUNT];

PFN_vkVoidFunction unknown_called(VkCommandBuffer cmdbuf, unsigned index)
{
    struct recorder *r = recorder_find(cmdbuf);
    if (may_do_work[index]) {
        if (!(r->state.blockers & SCOPE_UNKNOWN_COMMAND)) {
            log_warn_once("%s is newer than this build; a command buffer is not sampled from that "
                          "command on. Build vktally with newer Vulkan headers",
                          names[index]);
        }
        work_unknown(r);
    }
    if (r->is_copying) {
        log_warn_once("%s is newer than this build; a secondary that calls it cannot be measured "
                      "if it repeats in a render pass. Build vktally with newer Vulkan headers",
                      names[index]);
        plain_copy_lose(r);
    }
    return hooked_device_of(r->device)->unknown_commands[index];
}

static PFN_vkVoidFunction wrapper_for(struct device *device, const char *name,
                                      PFN_vkVoidFunction next)
{
    if (strlen(name) >= sizeof(names[0]))
        return NULL;
    os_mutex_lock(&names_lock);
    unsigned index = 0;
    while (index < UNKNOWN_WRAPPER_COUNT && names[index][0] && strcmp(names[index], name) != 0)
        index++;
    if (index < UNKNOWN_WRAPPER_COUNT && !names[index][0]) {
        memcpy(names[index], name, strlen(name));
        may_do_work[index] = !only_sets_state(name);
    }
    os_mutex_unlock(&names_lock);
    if (index == UNKNOWN_WRAPPER_COUNT)
        return NULL;
    hooked_device_of(device)->unknown_commands[index] = next;
    return unknown_wrapper(index);
}

PFN_vkVoidFunction unknown_wrap(struct device *device, const char *name, PFN_vkVoidFunction next)
{
    /* The layer will not know the stages of what such a command creates. The pipelines of data
     * graphs and execution graphs draw nothing. */
    if (begins_with(name, "vkCreate") && strstr(name, "Pipelines") &&
        !strstr(name, "GraphPipelines"))
        device->objects.has_optional_stages = true;
    if (!begins_with(name, "vkCmd"))
        return next;
    device->may_lose_plain_copies = true;
    PFN_vkVoidFunction wrapper = wrapper_for(device, name, next);
    if (wrapper)
        return wrapper;
    device->forbids_plain_copies = true;
    if (!only_sets_state(name) && !atomic_exchange(&device->has_unseen_commands, true)) {
        log_warn("%s is newer than this build, so only whole command buffers are timed. Build "
                 "vktally with newer Vulkan headers",
                 name);
    }
    return next;
}
