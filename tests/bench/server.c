#include "tests/bench/server.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A longer request gives the medians of its last frames: the program's own memory stays flat. */
#define FRAMES_KEPT 256

static const char *const part_names[PART_COUNT] = {
    [PART_FRAME] = "frame_ns",   [PART_RECORD] = "record_ns", [PART_RECORD_CPU] = "record_cpu_ns",
    [PART_SUBMIT] = "submit_ns", [PART_WAIT] = "wait_ns",
};

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t server_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t server_cpu_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint32_t server_parse_number(const char **text)
{
    char *end;
    unsigned long number = strtoul(*text, &end, 10);
    if (end == *text || number > SERVER_NUMBER_MAX)
        kit_fail("'%s' is not a number up to %d", *text, SERVER_NUMBER_MAX);
    *text = end;
    return (uint32_t)number;
}

static void print_device(const struct kit *kit)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = &driver,
    };
    vkGetPhysicalDeviceProperties2(kit->physical, &properties);
    printf("{\"device\": \"%s\", \"driver\": \"%s\", \"software\": %s}\n",
           kit->properties.deviceName, driver.driverInfo,
           kit->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? "true" : "false");
    fflush(stdout);
}

static int compare_times(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

static uint64_t median(uint64_t *times, size_t count)
{
    qsort(times, count, sizeof(*times), compare_times);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

static void sleep_until(uint64_t time_ns)
{
    struct timespec until = {(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void serve(const struct server *server, const char *request)
{
    uint32_t warm_up = server_parse_number(&request);
    uint32_t count = server_parse_number(&request);
    uint64_t period_ns = UINT64_C(1000) * server_parse_number(&request);
    KIT_EXPECT(count > 0);

    uint64_t kept[PART_COUNT][FRAMES_KEPT];
    uint64_t begin = server_now_ns(), total_ns = 0;
    for (uint32_t i = 0; i < warm_up + count; i++) {
        uint64_t times[PART_COUNT] = {0};
        server->draw(server->scene, times);
        for (size_t part = 0; i >= warm_up && part < PART_COUNT; part++)
            kept[part][(i - warm_up) % FRAMES_KEPT] = times[part];
        total_ns += i >= warm_up ? times[PART_FRAME] : 0;
        if (period_ns)
            sleep_until(begin + period_ns * (i + 1));
    }
    if (server->wait_all)
        server->wait_all(server->scene);
    printf("{\"mean_frame_ns\": %" PRIu64, total_ns / count);
    for (size_t part = 0; part < PART_COUNT; part++)
        printf(", \"%s\": %" PRIu64, part_names[part],
               median(kept[part], count < FRAMES_KEPT ? count : FRAMES_KEPT));
    puts("}");
    fflush(stdout);
}

void server_run(const struct kit *kit, const struct server *server)
{
    print_device(kit);
    char request[64];
    while (fgets(request, sizeof(request), stdin))
        serve(server, request);
}
