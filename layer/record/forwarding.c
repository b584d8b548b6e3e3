#include "layer/record/forwarding.h"

_Atomic(const struct device_dispatch *) sole_dispatch;

static os_mutex lock = OS_MUTEX_INITIALIZER;
static struct device *devices;
static int open_copies;

static void publish_and_unlock(void)
{
    sole_dispatch = devices && !devices->next && open_copies == 0 ? &devices->vk : NULL;
    os_mutex_unlock(&lock);
}

void forwarding_add_device(struct device *device)
{
    os_mutex_lock(&lock);
    device->next = devices;
    devices = device;
    publish_and_unlock();
}

void forwarding_remove_device(struct device *device)
{
    os_mutex_lock(&lock);
    struct device **link = &devices;
    while (*link != device)
        link = &(*link)->next;
    *link = device->next;
    publish_and_unlock();
}

void forwarding_count_copies(int change)
{
    os_mutex_lock(&lock);
    open_copies += change;
    publish_and_unlock();
}
