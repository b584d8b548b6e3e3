/*
 * A session: runs the same work once for each pass, and prints every sample's counters.
 *
 *     cc $(pkg-config --cflags vktally) session.c -lvulkan && ./a.out
 */
#include <stdlib.h>

#include <vktally/vktally.h>

#include "gpu.h"

/* Sample 1 encloses samples 2 and 3. A call that fails explains why on standard error. */
static void record(vktally_session session, VkCommandBuffer commands)
{
    vktally_sample_begin(session, commands, 1);
    for (uint32_t id = 2; id <= 3; id++) {
        vktally_sample_begin(session, commands, id);
        vkCmdDispatch(commands, 100 * id, 1, 1);
        vktally_sample_end(session, commands, id);
    }
    vktally_sample_end(session, commands, 1);
}

static void print_sample(vktally_device device, vktally_session session, uint32_t id)
{
    size_t size;
    vktally_sample_size(session, &size);
    vktally_value *values = size ? malloc(size) : NULL;
    if (values && vktally_sample_read(session, id, 0, values, size) == VKTALLY_OK) {
        printf("sample %u\n", id);
        for (size_t i = 0; i < size / sizeof(*values); i++) {
            vktally_counter_info counter;
            vktally_counter_describe(device, values[i].counter, &counter);
            if (values[i].is_present)
                printf("  %-20s %.0f\n", counter.name, values[i].number);
            else
                printf("  %-20s %s\n", counter.name, vktally_status_text(values[i].status));
        }
    }
    free(values);
}

static vktally_status measure(const struct gpu *gpu, vktally_device device)
{
    vktally_session session;
    vktally_session_create(device, &session);
    vktally_session_enable(session, "time,dispatches,statistics");
    /* Counting can slow work down, so time gets a pass of its own. */
    vktally_session_set_strategy(session, VKTALLY_PASSES_TIME_APART);

    uint32_t passes;
    vktally_session_pass_count(session, &passes);
    vktally_session_begin(session);
    for (uint32_t pass = 0; pass < passes; pass++) {
        VkCommandBuffer commands = gpu_begin(gpu);
        vktally_session_attach(session, commands, pass);
        record(session, commands);
        gpu_submit(gpu, commands);
    }
    vktally_session_end(session);

    vktally_status status = vktally_session_wait(session, VKTALLY_FOREVER);
    for (uint32_t id = 1; status == VKTALLY_OK && id <= 3; id++)
        print_sample(device, session, id);
    vktally_session_destroy(session);
    return status;
}

int main(void)
{
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    check(vktally_instance_create(&info, NULL, vkGetInstanceProcAddr, NULL, 0, &instance));
    struct gpu gpu;
    gpu_open(&gpu, instance);

    vktally_device device;
    vktally_status status = vktally_device_open(gpu.device, vkGetDeviceProcAddr, &device);
    if (status == VKTALLY_OK)
        status = measure(&gpu, device);
    if (status != VKTALLY_OK)
        printf("no counters: %s\n", vktally_status_text(status));
    gpu_close(&gpu);
    return status < 0;
}
