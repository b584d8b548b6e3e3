/*
 * random-frames SEED: random labels, passes, dispatches and submits on every queue. After each
 * submit it prints the frame that has ended, for the test to compare with the capture. The labels
 * "tick" and "queue" and the mark "tock" are for `frame_end`; without that setting the program ends
 * the frames.
 */
#include <stdlib.h>

#include "tests/api/scenes/snapshot_rig.h"

enum {
    SUBMITS = 60,
    DEPTH_MAX = 5
};

static uint64_t state;
static struct kit_pass pass, subpasses;
static VkPipeline computes[2], in_subpass[2];
static struct kit_buffer buffer;
/* The current command buffer's label begins less its ends. Once that is negative, lavapipe 22
 * crashes on a new label. */
static int balance;
/* If a frame ends in a pass that overlaps a label, the tool gives a row to one part of the pass. */
static bool may_overlap;

static uint32_t pick(uint32_t count)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % count;
}

/* `depth` is the number of the queue's open labels, of which `kept` stay open. */
static void change_label(VkCommandBuffer commands, uint32_t *depth, uint32_t kept)
{
    /* The tool takes three open labels of one name for a leak. */
    static const char *const names[DEPTH_MAX][2] = {
        {"red", "green"}, {"blue", "tick"}, {"cyan", "pink"}, {"gray", "tick"}, {"tan", "white"}};
    if (*depth > pick(DEPTH_MAX) && *depth > kept) {
        kit_end_label(rig.kit, commands);
        --*depth;
        balance--;
    } else if (balance >= 0 && *depth < DEPTH_MAX) {
        kit_begin_label(rig.kit, commands, names[*depth][pick(2)]);
        ++*depth;
        balance++;
    }
}

static void record_pass(VkCommandBuffer commands, uint32_t *depth)
{
    uint32_t outside = *depth;
    kit_begin_pass(commands, &pass, 0);
    for (uint32_t steps = pick(5); steps > 0; steps--) {
        if (pick(2))
            change_label(commands, depth, may_overlap ? 0 : outside);
        else
            kit_draw(commands, rig.pipeline, 3 + 3 * pick(50));
    }
    for (; !may_overlap && *depth > outside; --*depth, balance--)
        kit_end_label(rig.kit, commands);
    kit_end_pass(commands, &pass);
}

static void record_step(VkCommandBuffer commands, uint32_t *depth)
{
    uint32_t choice = pick(12);
    if (choice < 5) {
        change_label(commands, depth, 0);
    } else if (choice < 7) {
        kit_dispatch(commands, computes[pick(2)], 1 + pick(9));
    } else if (choice == 7) {
        record_pass(commands, depth);
    } else if (choice == 8) {
        kit_begin_pass(commands, &subpasses, 0);
        kit_draw(commands, in_subpass[0], 30);
        kit_next_subpass(commands, &subpasses, 0);
        kit_draw(commands, in_subpass[1], 60);
        kit_end_pass(commands, &subpasses);
    } else if (choice == 9) {
        VkCommandBuffer inner = kit_secondary(rig.kit, ONE_TIME, NULL, 0);
        kit_begin_label(rig.kit, inner, "inner");
        kit_dispatch(inner, computes[0], 1 + pick(9));
        kit_end_label(rig.kit, inner);
        kit_end(inner);
        vkCmdExecuteCommands(commands, 1, &inner);
    } else if (choice == 10) {
        kit_barrier(commands);
        vkCmdFillBuffer(commands, buffer.handle, 0, (VkDeviceSize)4 * (1 + pick(16)), 0);
    } else if (balance >= 0) {
        kit_insert_label(rig.kit, commands, "tock");
    }
}

static void submit(VkQueue queue, uint32_t *depth, bool is_last)
{
    VkCommandBuffer commands[2];
    uint32_t count = 1 + pick(2), first_depth = *depth, kept = is_last || pick(3) ? 0 : 3;
    for (uint32_t i = 0; i < count; i++) {
        commands[i] = kit_primary(rig.kit, ONE_TIME);
        balance = 0;
        for (uint32_t steps = pick(8); steps > 0; steps--)
            record_step(commands[i], depth);
        for (; i + 1 == count && *depth > kept; --*depth)
            kit_end_label(rig.kit, commands[i]);
        kit_end(commands[i]);
    }
    bool has_queue_label = first_depth == 0 && *depth == 0 && pick(4);
    if (has_queue_label)
        kit_begin_queue_label(rig.kit, queue, "queue");
    kit_submit(queue, count, commands, VK_NULL_HANDLE);
    if (has_queue_label)
        kit_end_queue_label(rig.kit, queue);
    KIT_CHECK(vkQueueWaitIdle(queue));
}

static void random_frames(void)
{
    rig_open(&(struct kit_options){.queue_count = 2});
    OK(vktally_sampling_start(rig.device));
    state = kit_number(0, 1);
    pass = kit_pass(rig.kit, &(struct kit_pass_options){.name = "forward"});
    subpasses = kit_pass(rig.kit, &(struct kit_pass_options){.name = "deferred", .subpasses = 2});
    for (uint32_t i = 0; i < 2; i++) {
        computes[i] = kit_compute_pipeline(rig.kit, i ? "blur" : "cull");
        in_subpass[i] =
            kit_pipeline(rig.kit, &subpasses, &(struct kit_pipeline_options){.subpass = i});
    }
    buffer = kit_buffer(rig.kit, 64, 0);

    const char *frame_end = getenv("VKTALLY_FRAME_END");
    bool ends_frames = !frame_end;
    may_overlap = ends_frames || strcmp(frame_end, "submit") == 0;
    uint32_t depths[2] = {0}, queue_count = rig.kit->queue_count;
    uint64_t next = 0;
    for (uint32_t left = SUBMITS; left-- > 0;) {
        uint32_t queue = left < queue_count ? left : pick(queue_count);
        submit(rig.kit->queues[queue].handle, &depths[queue], left < queue_count);
        if (ends_frames && pick(3) > 0)
            continue;
        if (ends_frames)
            QUIETLY_OK(vktally_device_end_frame(rig.device, NULL));
        vktally_snapshot snapshot;
        if (vktally_snapshot_wait(rig.device, VKTALLY_LAST_FRAME, MINUTE_NS, &snapshot) ==
                VKTALLY_OK &&
            snapshot.frame >= next) {
            next = snapshot.frame + 1;
            rig_dump(snapshot);
        }
    }
    rig_close();
}

const struct kit_scene random_frame_scenes[] = {
    {"random-frames", random_frames},
    {0},
};
