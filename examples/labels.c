/*
 * Prints the latest finished frame's debug labels with their GPU times. The frame's own code knows
 * nothing of vktally. CMakeLists.txt builds it with a copy of the layer, so it needs no variable.
 */
#include <threads.h>

#include <vktally/vktally.h>

#include "gpu.h"

static void run_frame(const struct gpu *gpu);

/* Never waits, and may be called on any thread. */
static vktally_status print_latest_frame(vktally_device device)
{
    vktally_snapshot frame;
    vktally_status status = vktally_snapshot_latest(device, &frame);
    for (uint32_t i = 0; i < frame.row_count; i++) {
        const vktally_row *row = &frame.rows[i];
        if (row->kind == VKTALLY_ROW_LABEL && row->gpu_time.is_present)
            printf("%*s%s x%u: %.3f ms\n", 2 * (int)(row->depth - 1), "", row->name, row->calls,
                   row->gpu_time.number / 1e6);
    }
    vktally_snapshot_release(frame);
    return status;
}

int main(void)
{
    const char *extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &extension};
    const vktally_setting only_time = {"counters", "time"};
    VkInstance instance;
    check(vktally_instance_create(&info, NULL, vkGetInstanceProcAddr, &only_time, 1, &instance));
    struct gpu gpu;
    gpu_open(&gpu, instance);

    vktally_device device;
    vktally_device_open(gpu.device, vkGetDeviceProcAddr, &device);
    vktally_status status;
    while ((status = print_latest_frame(device)) == VKTALLY_NOT_READY)
        run_frame(&gpu);
    if (status != VKTALLY_OK)
        printf("no counters: %s\n", vktally_status_text(status));

    gpu_close(&gpu);
    return status < 0;
}

/* ---- An engine's frame, with the labels that it has for any debugger ---- */

static VkDebugUtilsLabelEXT label(const char *name)
{
    return (VkDebugUtilsLabelEXT){.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = name};
}

static void run_frame(const struct gpu *gpu)
{
    PFN_vkCmdBeginDebugUtilsLabelEXT begin =
        (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(gpu->instance,
                                                                "vkCmdBeginDebugUtilsLabelEXT");
    PFN_vkCmdEndDebugUtilsLabelEXT end = (PFN_vkCmdEndDebugUtilsLabelEXT)vkGetInstanceProcAddr(
        gpu->instance, "vkCmdEndDebugUtilsLabelEXT");
    const VkDebugUtilsLabelEXT physics = label("physics"), solver = label("solver"),
                               particles = label("particles");

    VkCommandBuffer commands = gpu_begin(gpu);
    begin(commands, &physics);
    for (int step = 0; step < 3; step++) {
        begin(commands, &solver);
        vkCmdDispatch(commands, 100, 1, 1);
        end(commands);
    }
    end(commands);
    begin(commands, &particles);
    vkCmdDispatch(commands, 50, 1, 1);
    end(commands);
    gpu_submit(gpu, commands);
    thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL); /* stands in for presenting */
}
