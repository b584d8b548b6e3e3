#include "layer/api/wait.h"

#include "common/os/os.h"
#include "layer/worker/worker.h"

#define FIRST_SLEEP_NS 20000
#define LONGEST_SLEEP_NS 1000000

vktally_status api_poll(const struct api_device *api, uint64_t timeout_ns,
                        vktally_status (*check)(void *context), void *context)
{
    uint64_t start_ns = os_monotonic_ns();
    for (uint64_t sleep_ns = FIRST_SLEEP_NS;;
         sleep_ns += sleep_ns < LONGEST_SLEEP_NS ? sleep_ns / 2 : 0) {
        vktally_status status = check(context);
        if (status != VKTALLY_NOT_READY)
            return status;
        /* The worker polls its fences too. This makes it check them sooner. */
        worker_wake(api->device->worker);
        uint64_t waited_ns = os_monotonic_ns() - start_ns;
        if (waited_ns >= timeout_ns)
            return timeout_ns ? VKTALLY_TIMEOUT : VKTALLY_NOT_READY;
        uint64_t left_ns = timeout_ns - waited_ns;
        os_thread_sleep(left_ns < sleep_ns ? left_ns : sleep_ns);
    }
}

struct checked_wait {
    const struct api_device *api;
    vktally_status (*check)(void *context);
    void *context;
};

static vktally_status check_with_device(void *context)
{
    const struct checked_wait *wait = context;
    vktally_status status = wait->check(wait->context);
    if (wait->api->device->lost)
        return api_fail(wait->api, VKTALLY_ERROR_DEVICE_LOST,
                        "create a new device and measure again");
    return status;
}

vktally_status api_wait(const struct api_device *api, uint64_t timeout_ns,
                        vktally_status (*check)(void *context), void *context)
{
    return api_poll(api, timeout_ns, check_with_device,
                    &(struct checked_wait){api, check, context});
}
