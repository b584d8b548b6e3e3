/* Presents end the frames of snapshots. Frame 0 holds the submits of loading, as in a capture. */
#include "tests/api/scenes/snapshot_rig.h"
#include "tests/apps/window.h"

static void present(const struct window *window, VkFence fence)
{
    uint32_t image;
    KIT_CHECK(vkAcquireNextImageKHR(rig.kit->device, window->swapchain, UINT64_MAX, VK_NULL_HANDLE,
                                    fence, &image));
    kit_wait(rig.kit, fence);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    window_make_presentable(commands, window->images[image]);
    kit_end_and_run(rig.kit, commands);
    VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             .swapchainCount = 1,
                             .pSwapchains = &window->swapchain,
                             .pImageIndices = &image};
    KIT_CHECK(vkQueuePresentKHR(rig.kit->queue, &info));
}

int main(void)
{
    rig.kit = window_system_open();
    rig.compute = kit_compute_pipeline(rig.kit, NULL);
    OK(vktally_device_open(rig.kit->device, vkGetDeviceProcAddr, &rig.device));
    OK(vktally_sampling_start(rig.device));
    struct window window = {0};
    window_open(&window);
    VkFence fence = kit_fence(rig.kit);
    for (uint32_t submit = 0; submit < 3; submit++)
        rig_run_label("loading", 10);
    for (uint32_t frame = 0; frame < 3; frame++) {
        rig_run_label("work", frame + 1);
        present(&window, fence);
        vktally_snapshot snapshot = rig_snapshot(frame);
        EQUAL(rig_row_value(snapshot, 0, "cs_invocations"),
              (frame == 0 ? 31 : frame + 1) * KIT_GROUP_SIZE);
        OK(vktally_snapshot_release(snapshot));
    }
    window_close(&window);
    window_system_close();
    return 0;
}
