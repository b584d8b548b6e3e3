/* Decides which calls fail. */
#include "shim.h"

#include <stdio.h>
#include <string.h>

static bool is_named(const struct settings *settings, const char *command)
{
    if (strcmp(settings->fail_name, "resources") == 0)
        return strcmp(command, "vkQueueSubmit") != 0;
    return strcmp(settings->fail_name, command) == 0;
}

bool fault_strikes(struct device *device, const char *command)
{
    const struct settings *settings = &device->settings;
    if (!is_named(settings, command))
        return false;
    bool strikes = false;
    pthread_mutex_lock(&shim_lock);
    if (!device->sparing) {
        uint64_t call = ++device->totals.failable_calls;
        strikes =
            call >= settings->fail_first && call - settings->fail_first < settings->fail_count;
    }
    if (strikes && device->totals.failed_calls++ == 0)
        fprintf(stderr, "shim: failing %s\n", command);
    pthread_mutex_unlock(&shim_lock);
    return strikes;
}

bool device_hides_loss(const struct device *device)
{
    return settings_have(&device->settings, "lost-fences-signal");
}

static void VKAPI_CALL shim_SpareSHIM(VkDevice handle, VkBool32 sparing)
{
    pthread_mutex_lock(&shim_lock);
    device_of(handle)->sparing = sparing;
    pthread_mutex_unlock(&shim_lock);
}

const struct hook fault_hooks[] = {
    HOOK(SpareSHIM, NULL),
    {0},
};
