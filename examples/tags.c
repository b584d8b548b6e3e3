/*
 * Frames and tags: an engine's loop that prints its latest finished frame, and never waits for one.
 *
 *     cc $(pkg-config --cflags vktally) tags.c -lvulkan && ./a.out
 */
#include <threads.h>

#include <vktally/vktally.h>

#include "gpu.h"

/* The calls need no checks around them: without the layer they do nothing. */
static void run_frame(const struct gpu *gpu, vktally_collector collector)
{
    VkCommandBuffer commands = gpu_begin(gpu);
    vktally_frame_begin(collector, NULL);
    vktally_pass_begin(collector, commands);

    vktally_tag_begin_named(collector, commands, "physics");
    for (int step = 0; step < 3; step++) {
        vktally_tag_begin_named(collector, commands, "solver");
        vkCmdDispatch(commands, 100, 1, 1);
        vktally_tag_end(collector, commands);
    }
    vktally_tag_end(collector, commands);
    vktally_tag_begin_named(collector, commands, "particles");
    vkCmdDispatch(commands, 50, 1, 1);
    vktally_tag_end(collector, commands);

    vktally_pass_end(collector, commands);
    vktally_frame_end(collector);
    gpu_submit(gpu, commands);
}

int main(void)
{
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    check(vktally_instance_create(&info, NULL, vkGetInstanceProcAddr, NULL, 0, &instance));
    struct gpu gpu;
    gpu_open(&gpu, instance);

    vktally_device device;
    vktally_collector collector;
    vktally_device_open(gpu.device, vkGetDeviceProcAddr, &device);
    vktally_collector_create(device, 64, NULL, &collector);
    vktally_collector_enable(collector, "gpu_time_ns,dispatches");
    /* separate, since a device may lack it */
    vktally_collector_enable(collector, "cs_invocations");
    vktally_collector_set_repeats(collector, VKTALLY_REPEATS_SUM);

    vktally_status status;
    do {
        run_frame(&gpu, collector);
        thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL); /* stands in for presenting */
        status = vktally_frame_latest(collector, NULL);
    } while (status == VKTALLY_NOT_READY);

    vktally_frame_print(collector, stdout);
    vktally_tags_print(collector, stdout, NULL, NULL);
    if (status != VKTALLY_OK)
        printf("no counters: %s\n", vktally_status_text(status));
    vktally_collector_destroy(collector);
    gpu_close(&gpu);
    return status < 0;
}
