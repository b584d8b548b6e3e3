/*
 * The simulated GPU's clock. A vertex, a workgroup and a filled word each take
 * SHIM_TICKS_PER_UNIT ticks, and nothing else takes any, so a test knows every duration exactly.
 */
#include "shim.h"

#include <errno.h>
#include <math.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)
/* Near 1.7e18, as on NVIDIA, and a point at which counters of 32 to 59 bits all wrap. */
#define WRAP_TICKS (UINT64_C(3) << 59)

static uint64_t read_host_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t host_now_ns(void)
{
    return read_host_clock(CLOCK_MONOTONIC);
}

void host_sleep_until(uint64_t time_ns)
{
    struct timespec end = {(time_t)(time_ns / NS_PER_SECOND), (long)(time_ns % NS_PER_SECOND)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR) {
    }
}

/* A device that reports a useless period still needs a clock that runs. */
static double tick_ns(const struct device *device)
{
    return isfinite(device->settings.period) && device->settings.period > 0
               ? device->settings.period
               : 1;
}

static uint64_t ticks_in(const struct device *device, uint64_t duration_ns)
{
    return (uint64_t)((double)duration_ns / tick_ns(device));
}

static uint64_t ticks_at(struct device *device, uint64_t host_ns)
{
    struct gpu_clock *clock = &device->clock;
    if (!clock->origin_ns) {
        clock->origin_ns = host_ns;
        clock->origin_ticks =
            WRAP_TICKS - ticks_in(device, device->settings.wrap_after_ms * 1000000);
    }
    return clock->origin_ticks + ticks_in(device, host_ns - clock->origin_ns);
}

uint64_t clock_host_ns(const struct device *device)
{
    int64_t ticks = (int64_t)(device->clock.ticks - device->clock.origin_ticks);
    return device->clock.origin_ns + (uint64_t)(int64_t)((double)ticks * tick_ns(device));
}

void clock_start_submit(struct device *device, uint64_t ready_ns)
{
    struct gpu_clock *clock = &device->clock;
    if (!settings_have(&device->settings, "virtual-clock"))
        clock->ticks = ticks_at(device, host_now_ns());
    else if (ticks_at(device, ready_ns) > clock->ticks)
        clock->ticks = ticks_at(device, ready_ns);
    /* Idle until just before the wrap, so that it falls inside the submit's first work. */
    if (device->totals.submits == device->settings.wrap_in_submit && clock->ticks < WRAP_TICKS)
        clock->ticks = WRAP_TICKS - 1;
}

void clock_add_work(struct device *device, const struct work *work)
{
    struct gpu_clock *clock = &device->clock;
    uint64_t units = work->vertices + work->groups + work->words;
    uint64_t before = clock->ticks;
    if (units == device->settings.reversed_units)
        clock->ticks -= units * device->settings.ticks_per_unit;
    else
        clock->ticks += units * device->settings.ticks_per_unit;
    device->totals.wraps_in_work += before < WRAP_TICKS && clock->ticks >= WRAP_TICKS;
}

static uint64_t keep_valid_bits(uint64_t ticks, uint32_t bits)
{
    return bits < 64 ? ticks & ((UINT64_C(1) << bits) - 1) : ticks;
}

uint64_t clock_timestamp(const struct device *device, uint32_t family)
{
    return keep_valid_bits(device->clock.ticks, device->families[family].timestampValidBits);
}

static uint64_t calibrated_ticks(struct device *device, uint64_t host_ns)
{
    uint64_t ticks = ticks_at(device, host_ns);
    if (settings_have(&device->settings, "calibration-ahead"))
        ticks += ticks_in(device, 600 * NS_PER_SECOND);
    if (settings_have(&device->settings, "calibration-behind"))
        ticks -= ticks_in(device, 600 * NS_PER_SECOND);
    uint32_t bits = 0;
    for (uint32_t i = 0; i < FAMILIES_MAX; i++) {
        if (device->families[i].timestampValidBits > bits)
            bits = device->families[i].timestampValidBits;
    }
    return keep_valid_bits(ticks, bits);
}

static VkResult VKAPI_CALL shim_GetCalibratedTimestamps(VkDevice handle, uint32_t count,
                                                        const VkCalibratedTimestampInfoEXT *infos,
                                                        uint64_t *times, uint64_t *deviation_ns)
{
    struct device *device = device_of(handle);
    pthread_mutex_lock(&shim_lock);
    device->totals.calibrations++;
    uint64_t now_ns = host_now_ns();
    for (uint32_t i = 0; i < count; i++) {
        if (infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT)
            times[i] = calibrated_ticks(device, now_ns);
        else if (infos[i].timeDomain == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT)
            times[i] = now_ns;
        else
            times[i] = read_host_clock(CLOCK_MONOTONIC_RAW);
    }
    pthread_mutex_unlock(&shim_lock);
    *deviation_ns = settings_have(&device->settings, "calibration-noisy") ? NS_PER_SECOND : 100;
    return settings_have(&device->settings, "calibration-fails") ? VK_ERROR_OUT_OF_HOST_MEMORY
                                                                 : VK_SUCCESS;
}

const struct hook clock_hooks[] = {
    HOOK(GetCalibratedTimestamps, HOOK_SIMULATED),
    {0},
};
