/* Decides which calls fail or stall. */
#include "shim.h"

#include <stdio.h>
#include <string.h>

static bool is_named(const struct settings *settings, const char *command)
{
    if (strcmp(settings->fail_name, "resources") == 0)
        return strcmp(command, "vkQueueSubmit") != 0;
    return strcmp(settings->fail_name, command) == 0;
}

bool should_inject_fault(struct device *device, const char *command)
{
    const struct settings *settings = &device->settings;
    if (!is_named(settings, command))
        return false;
    bool fails = false;
    pthread_mutex_lock(&shim_lock);
    if (!device->exempting) {
        uint64_t call = ++device->totals.failable_calls;
        fails = call >= settings->fail_first && call - settings->fail_first < settings->fail_count;
    }
    if (fails && device->totals.failed_calls++ == 0)
        fprintf(stderr, "shim: failing %s\n", command);
    pthread_mutex_unlock(&shim_lock);
    return fails;
}

bool device_hides_loss(const struct device *device)
{
    return settings_have(&device->settings, "lost-fences-signal");
}

static void VKAPI_CALL shim_ExemptFromFaultsSHIM(VkDevice handle, VkBool32 exempting)
{
    pthread_mutex_lock(&shim_lock);
    device_of(handle)->exempting = exempting;
    pthread_mutex_unlock(&shim_lock);
}

static void VKAPI_CALL shim_StallNextCallSHIM(VkDevice handle, uint64_t duration_ns)
{
    pthread_mutex_lock(&shim_lock);
    device_of(handle)->stall_ns = duration_ns;
    pthread_mutex_unlock(&shim_lock);
}

void stall_if_asked(struct device *device)
{
    pthread_mutex_lock(&shim_lock);
    uint64_t duration_ns = device->stall_ns;
    device->stall_ns = 0;
    pthread_mutex_unlock(&shim_lock);
    if (duration_ns)
        host_sleep_until(host_now_ns() + duration_ns);
}

const struct hook fault_hooks[] = {
    HOOK(StallNextCallSHIM, NULL),
    HOOK(ExemptFromFaultsSHIM, NULL),
    {0},
};
