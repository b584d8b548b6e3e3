/* The latest finished frame as a tree. */
#include "tests/api/scenes/snapshot_rig.h"
#include "tests/shim/scenes/heap.h"

static void open_and_ask(const struct kit_options *options)
{
    rig_open(options);
    vktally_snapshot snapshot;
    GIVES(VKTALLY_NOT_READY, vktally_snapshot_latest(rig.device, &snapshot));
    GIVES(VKTALLY_NOT_PRESENT, vktally_snapshot_release(snapshot));
}

struct expected_row {
    const char *name;
    vktally_row_kind kind;
    uint32_t depth, parent, calls, vertices, groups;
};

/* One frame of two submits and three primaries, with a label around each seam. */
static void run_tree(const struct kit_pass *pass, VkPipeline blur, uint32_t scale)
{
    VkCommandBuffer commands[3], inner = kit_secondary(rig.kit, ONE_TIME, pass, 0);
    kit_begin_label(rig.kit, inner, "props");
    kit_draw(inner, rig.pipeline, 900 * scale);
    kit_end_label(rig.kit, inner);
    kit_end(inner);
    for (int i = 0; i < 3; i++)
        commands[i] = kit_primary(rig.kit, ONE_TIME);
    kit_name(rig.kit, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands[1], "no level");

    kit_begin_label(rig.kit, commands[0], "scene");
    for (uint32_t i = 0; i < 2; i++) {
        kit_begin_label(rig.kit, commands[i], "shadow");
        kit_begin_pass(commands[i], pass, 0);
        kit_draw(commands[i], rig.pipeline, (i ? 600 : 30) * scale);
        kit_end_pass(commands[i], pass);
        kit_end_label(rig.kit, commands[i]);
    }
    kit_begin_pass(commands[2], pass, KIT_SECONDARIES);
    vkCmdExecuteCommands(commands[2], 1, &inner);
    kit_end_pass(commands[2], pass);
    kit_end_label(rig.kit, commands[2]);
    kit_dispatch(commands[2], blur, 2 * scale);
    kit_dispatch(commands[2], blur, 5 * scale);
    for (int i = 0; i < 3; i++)
        kit_end(commands[i]);

    kit_begin_queue_label(rig.kit, rig.kit->queue, "main");
    kit_submit(rig.kit->queue, 2, commands, VK_NULL_HANDLE);
    kit_run(rig.kit, commands[2]);
    kit_end_queue_label(rig.kit, rig.kit->queue);
}

static void tree(void)
{
    static const struct expected_row rows[] = {
        {"frame", VKTALLY_ROW_FRAME, 0, VKTALLY_NO_ROW, 1, 1530, 7},
        {"main", VKTALLY_ROW_LABEL, 1, 0, 1, 1530, 7},
        {"scene", VKTALLY_ROW_LABEL, 2, 1, 1, 1530, 0},
        {"shadow", VKTALLY_ROW_LABEL, 3, 2, 2, 630, 0},
        {"forward", VKTALLY_ROW_RENDER_PASS, 4, 3, 2, 630, 0},
        {"forward", VKTALLY_ROW_RENDER_PASS, 3, 2, 1, 900, 0},
        {"props", VKTALLY_ROW_LABEL, 4, 5, 1, 900, 0},
        {"blur", VKTALLY_ROW_BATCH, 2, 1, 2, 0, 7},
    };
    open_and_ask(NULL);
    struct kit_pass pass = kit_pass(rig.kit, &(struct kit_pass_options){.name = "forward"});
    VkPipeline blur = kit_compute_pipeline(rig.kit, "blur");
    OK(vktally_counter_define(rig.device, "per_pixel=ia_vertices/pixels", NULL, 0));
    vktally_snapshot frames[3];
    for (uint32_t frame = 0; frame < 3; frame++) {
        run_tree(&pass, blur, frame + 1);
        frames[frame] = rig_end_frame();
    }
    for (uint32_t frame = 0; frame < 3; frame++) {
        vktally_snapshot snapshot = frames[frame];
        EQUAL(snapshot.frame, frame);
        KIT_EXPECT(snapshot.row_count == KIT_COUNT(rows));
        for (uint32_t i = 0; i < snapshot.row_count; i++) {
            const vktally_row *row = &snapshot.rows[i];
            KIT_EXPECT(strcmp(row->name, rows[i].name) == 0 && row->kind == rows[i].kind);
            KIT_EXPECT(row->depth == rows[i].depth && row->parent == rows[i].parent);
            EQUAL(row->calls, rows[i].calls);
            EQUAL(rig_row_value(snapshot, i, "ia_vertices"), rows[i].vertices * (frame + 1));
            EQUAL(rig_row_value(snapshot, i, "cs_invocations"),
                  rows[i].groups * KIT_GROUP_SIZE * (frame + 1));
            EQUAL(rig_row_value(snapshot, i, "gpu_time_ns"), row->gpu_time.exact.u64);
        }
        EQUAL(rig_row_value(snapshot, 4, "per_pixel"), 630.0 * (frame + 1) / (2 * 64 * 64));
        EQUAL(rig_row_value(snapshot, 6, "per_pixel"), 900.0 * (frame + 1) / (64 * 64));
    }
    OK(vktally_snapshot_print(frames[0], stdout));
    OK(vktally_snapshot_release(frames[0])); /* the others go with the device */
    rig_close();
}

static void submit_gated(VkQueue queue, VkCommandBuffer commands, VkSemaphore gate, uint64_t value)
{
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {.sType =
                                                VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .waitSemaphoreValueCount = 1,
                                            .pWaitSemaphoreValues = &value};
    VkSubmitInfo batch = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &gate, &stage, 1, &commands, 0, NULL};
    KIT_CHECK(vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
}

static void hold_second_queue(VkSemaphore gate, uint64_t value)
{
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    rig_label_dispatch(commands, "slow", 100);
    kit_end(commands);
    submit_gated(rig.kit->queues[1].handle, commands, gate, value);
}

static void free_second_queue(VkSemaphore gate, uint64_t value)
{
    VkTimelineSemaphoreSubmitInfo values = {.sType =
                                                VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                            .signalSemaphoreValueCount = 1,
                                            .pSignalSemaphoreValues = &value};
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 0, NULL, NULL, 0, NULL, 1, &gate};
    KIT_CHECK(vkQueueSubmit(rig.kit->queue, 1, &batch, VK_NULL_HANDLE));
    KIT_CHECK(vkQueueWaitIdle(rig.kit->queues[1].handle));
}

static void queues(void)
{
    open_and_ask(&(struct kit_options){.queue_count = 2, .needs = KIT_TIMELINE});
    VkSemaphore gate = kit_timeline(rig.kit);
    vktally_snapshot snapshot;
    for (uint32_t frame = 0; frame < 2; frame++) {
        hold_second_queue(gate, frame + 1);
        rig_run_label("quick", 1);
        OK(vktally_device_end_frame(rig.device, NULL));
        GIVES(VKTALLY_TIMEOUT, vktally_snapshot_wait(rig.device, frame, 20000000, &snapshot));
        GIVES(VKTALLY_NOT_READY,
              vktally_snapshot_wait(rig.device, VKTALLY_LAST_FRAME, 0, &snapshot));
        free_second_queue(gate, frame + 1);
        snapshot = rig_snapshot(frame);
        EQUAL(rig_row_value(snapshot, 0, "cs_invocations"), 101 * KIT_GROUP_SIZE);
        /* Rows are in the order of the submits, whichever finished first. */
        KIT_EXPECT(snapshot.row_count == 5 && strcmp(snapshot.rows[1].name, "slow") == 0);
        OK(vktally_snapshot_release(snapshot));
    }

    /* Slow work holds up only its own frame, which then does not replace a later one. */
    hold_second_queue(gate, 3);
    OK(vktally_device_end_frame(rig.device, NULL));
    rig_run_label("quick", 3);
    rig_expect_label(rig_end_frame(), "quick", 3);
    free_second_queue(gate, 3);
    GIVES(VKTALLY_TIMEOUT,
          vktally_snapshot_wait(rig.device, VKTALLY_NEXT_FRAME, 20000000, &snapshot));
    rig_expect_label(rig_snapshot(3), "quick", 3);

    /* More frames in flight than the layer keeps. */
    for (uint32_t frame = 4; frame < 104; frame++) {
        hold_second_queue(gate, 4);
        OK(vktally_device_end_frame(rig.device, NULL));
    }
    free_second_queue(gate, 4);
    rig_run_label("quick", 4);
    rig_expect_label(rig_end_frame(), "quick", 4);
    rig_close();
}

/* asks-late capture|none: the program first asks in the middle of frame 1, inside a label. */
static void late(void)
{
    rig_open(NULL);
    VkCommandBuffer early = kit_primary(rig.kit, 0);
    rig_label_dispatch(early, "early", 9);
    kit_end(early);
    kit_begin_queue_label(rig.kit, rig.kit->queue, "level");
    rig_run_label("work", 1);
    OK(vktally_device_end_frame(rig.device, NULL));
    rig_run_label("work", 2);
    vktally_snapshot snapshot;
    GIVES(VKTALLY_NOT_MEASURED, vktally_snapshot_wait(rig.device, 0, VKTALLY_FOREVER, &snapshot));
    rig_run_label("work", 3);
    OK(vktally_device_end_frame(rig.device, NULL));
    GIVES(VKTALLY_NOT_MEASURED, vktally_snapshot_wait(rig.device, 1, VKTALLY_FOREVER, &snapshot));

    rig_run_label("work", 4);
    kit_run(rig.kit, early);
    snapshot = rig_end_frame();
    KIT_EXPECT(strcmp(snapshot.rows[1].name, "level") == 0 && snapshot.rows[1].calls == 1);
    KIT_EXPECT(strcmp(snapshot.rows[2].name, "work") == 0 && snapshot.rows[2].parent == 1);
    EQUAL(rig_row_value(snapshot, 2, "cs_invocations"), 4 * KIT_GROUP_SIZE);
    if (strcmp(kit_argument(0, ""), "capture") == 0) {
        EQUAL(rig_row_value(snapshot, 1, "cs_invocations"), 13 * KIT_GROUP_SIZE);
    } else {
        vktally_value value;
        GIVES(VKTALLY_NOT_MEASURED,
              vktally_snapshot_value(snapshot, 1, rig_counter("cs_invocations"), &value));
        KIT_EXPECT(!value.is_present && value.reason && strcmp(value.reason, "not_sampled") == 0);
    }
    kit_end_queue_label(rig.kit, rig.kit->queue);
    rig_close();
}

/* The program uses the API, but never asks for a frame. */
static void unasked(void)
{
    rig_open(NULL);
    for (uint32_t frame = 0; frame < 3; frame++) {
        rig_run_label("work", 1);
        OK(vktally_device_end_frame(rig.device, NULL));
    }
    rig_close();
}

/* A collector's secondary from before the program asked for frames counts what the collector does.
 */
static void beside_collector(void)
{
    rig_open(NULL);
    vktally_collector collector = rig_collector("ia_vertices", 4);
    VkCommandBuffer inner = kit_secondary(rig.kit, 0, NULL, 0);
    kit_dispatch(inner, rig.compute, 5);
    kit_end(inner);
    OK(vktally_sampling_start(rig.device));
    OK(vktally_device_end_frame(rig.device, NULL));

    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    OK(vktally_frame_begin(collector, NULL));
    OK(vktally_pass_begin(collector, commands));
    OK(vktally_tag_begin(collector, commands, 0));
    rig_label_dispatch(commands, "own", 2);
    OK(vktally_tag_end(collector, commands));
    kit_begin_label(rig.kit, commands, "old");
    vkCmdExecuteCommands(commands, 1, &inner);
    kit_end_label(rig.kit, commands);
    OK(vktally_pass_end(collector, commands));
    OK(vktally_frame_end(collector));
    kit_end_and_run(rig.kit, commands);

    vktally_snapshot snapshot = rig_end_frame();
    KIT_EXPECT(strcmp(snapshot.rows[1].name, "own") == 0 && snapshot.rows[1].gpu_time.is_present);
    EQUAL(rig_row_value(snapshot, 1, "cs_invocations"), 2 * KIT_GROUP_SIZE);
    KIT_EXPECT(strcmp(snapshot.rows[3].name, "old") == 0);
    vktally_value value;
    GIVES(VKTALLY_NOT_MEASURED,
          vktally_snapshot_value(snapshot, 3, rig_counter("cs_invocations"), &value));
    rig_close();
}

static uint32_t groups_of(uint64_t frame)
{
    return (uint32_t)(frame % 7 + 1);
}

/* Which frames a budget picks depends on timing. Each that it does has both its submits. */
static void budget(void)
{
    open_and_ask(NULL);
    uint32_t sampled = 0, unsampled = 0;
    for (uint64_t frame = 0; sampled < 3 || unsampled < 3; frame++) {
        KIT_EXPECT(frame < 100000);
        rig_run_label("work", groups_of(frame));
        rig_run_label("work", 100);
        OK(vktally_device_end_frame(rig.device, NULL));
        vktally_snapshot snapshot;
        vktally_status status = vktally_snapshot_wait(rig.device, frame, MINUTE_NS, &snapshot);
        KIT_EXPECT(status == VKTALLY_OK || status == VKTALLY_NOT_MEASURED);
        sampled += status == VKTALLY_OK;
        unsampled += status != VKTALLY_OK && sampled;
        vktally_snapshot_release(snapshot);
        if (!sampled)
            continue;
        OK(vktally_snapshot_latest(rig.device, &snapshot));
        KIT_EXPECT((snapshot.frame == frame) == (status == VKTALLY_OK));
        EQUAL(rig_row_value(snapshot, 1, "cs_invocations"),
              (groups_of(snapshot.frame) + 100) * KIT_GROUP_SIZE);
        OK(vktally_snapshot_release(snapshot));
    }
    rig_close();
}

enum {
    THREAD_FRAMES = 40
};

/* Reads frames until the last, and meanwhile defines formulas and uses them. */
static void *display(void *argument)
{
    const char *own = argument;
    for (uint64_t turn = 0, frame = 0; frame < THREAD_FRAMES; turn++) {
        vktally_snapshot snapshot;
        vktally_status status =
            turn % 2 ? vktally_snapshot_latest(rig.device, &snapshot)
                     : vktally_snapshot_wait(rig.device, VKTALLY_NEXT_FRAME, 5000000, &snapshot);
        KIT_EXPECT(status >= 0);
        if (status != VKTALLY_OK)
            continue;
        KIT_EXPECT(snapshot.frame >= frame);
        frame = snapshot.frame;
        char name[32], text[96];
        unsigned factor = (unsigned)frame + 1;
        snprintf(name, sizeof(name), "%s_%u", own, factor);
        snprintf(text, sizeof(text), "%s=%u*cs_invocations", name, factor);
        QUIETLY_OK(vktally_counter_define(rig.device, text, NULL, 0));
        EQUAL(rig_row_value(snapshot, 1, name), factor * groups_of(frame) * KIT_GROUP_SIZE);

        vktally_session session;
        uint32_t passes;
        QUIETLY_OK(vktally_session_create(rig.device, &session));
        QUIETLY_OK(vktally_session_enable(session, "derived"));
        QUIETLY_OK(vktally_session_pass_count(session, &passes));
        QUIETLY_OK(vktally_session_destroy(session));
        rig_expect_label(snapshot, "work", groups_of(frame));
    }
    return NULL;
}

static void display_threads(void)
{
    open_and_ask(NULL);
    rig_run_label("work", groups_of(0));
    rig_expect_label(rig_end_frame(), "work", groups_of(0));
    static const char *const names[] = {"first", "second", "second"};
    pthread_t threads[KIT_COUNT(names)];
    for (size_t i = 0; i < KIT_COUNT(names); i++)
        KIT_EXPECT(pthread_create(&threads[i], NULL, display, (void *)names[i]) == 0);
    for (uint64_t frame = 1; frame <= THREAD_FRAMES; frame++) {
        rig_run_label("work", groups_of(frame));
        if (frame % 2)
            OK(vktally_device_end_frame(rig.device, NULL));
        else
            rig_expect_label(rig_end_frame(), "work", groups_of(frame));
    }
    for (size_t i = 0; i < KIT_COUNT(names); i++)
        pthread_join(threads[i], NULL);
    rig_close();
}

/* One submit call of three batches, of which the first two end a frame. */
static void boundaries(void)
{
#ifdef VK_EXT_frame_boundary
    VkPhysicalDeviceFrameBoundaryFeaturesEXT feature = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAME_BOUNDARY_FEATURES_EXT, NULL, VK_TRUE};
    open_and_ask(&(struct kit_options){
        .extensions = KIT_NAMES(VK_EXT_FRAME_BOUNDARY_EXTENSION_NAME), .device_next = &feature});
    VkFrameBoundaryEXT end = {.sType = VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT,
                              .flags = VK_FRAME_BOUNDARY_FRAME_END_BIT_EXT};
    VkCommandBuffer commands[3];
    VkSubmitInfo batches[3];
    for (uint32_t i = 0; i < 3; i++) {
        commands[i] = kit_primary(rig.kit, ONE_TIME);
        rig_label_dispatch(commands[i], "work", i + 1);
        kit_end(commands[i]);
        batches[i] = (VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                    .pNext = i < 2 ? &end : NULL,
                                    .commandBufferCount = 1,
                                    .pCommandBuffers = &commands[i]};
    }
    KIT_CHECK(vkQueueSubmit(rig.kit->queue, 3, batches, VK_NULL_HANDLE));
    rig_expect_label(rig_snapshot(1), "work", 2);
    rig_expect_label(rig_end_frame(), "work", 3);
    rig_close();
#else
    kit_skip_headers();
#endif
}

/*
 * many-labels FRAMES read|unread|unasked: each frame has 500 labels of a new name, each around a
 * dispatch. It also serves to measure what snapshots cost.
 */
static void many_labels(void)
{
    rig_open(NULL);
    const char *use = kit_argument(1, "read");
    if (strcmp(use, "unasked") != 0)
        OK(vktally_sampling_start(rig.device));
    VkCommandBuffer commands = kit_command_buffer(rig.kit, rig.kit->queues[0].pool, 0);
    for (uint32_t frame = 0; frame < kit_number(0, 1); frame++) {
        kit_begin(commands, ONE_TIME);
        for (uint32_t i = 0; i < 500; i++) {
            char name[32];
            snprintf(name, sizeof(name), "chunk %u of frame %u", i, frame);
            rig_label_dispatch(commands, name, 1);
        }
        kit_end_and_run(rig.kit, commands);
        OK(vktally_device_end_frame(rig.device, NULL));
        if (strcmp(use, "read") != 0)
            continue;
        vktally_snapshot snapshot = rig_snapshot(frame);
        EQUAL(snapshot.row_count, 1001);
        EQUAL(rig_row_value(snapshot, 0, "cs_invocations"), 500 * KIT_GROUP_SIZE);
        OK(vktally_snapshot_release(snapshot));
    }
    rig_close();
}

/* Each submit is a frame, and the shim fails the second. */
static void failed_frame(void)
{
    open_and_ask(NULL);
    rig_run_label("work", 1);
    rig_expect_label(rig_snapshot(0), "work", 1);
    VkCommandBuffer commands = kit_primary(rig.kit, 0);
    rig_label_dispatch(commands, "again", 2);
    kit_end(commands);
    VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
    KIT_EXPECT(vkQueueSubmit(rig.kit->queue, 1, &batch, VK_NULL_HANDLE) != VK_SUCCESS);
    kit_run(rig.kit, commands);
    rig_expect_label(rig_snapshot(1), "again", 2);
    rig_close();
}

static void too_many_rows(void)
{
    open_and_ask(NULL);
    rig_run_label("work", 1);
    rig_expect_label(rig_end_frame(), "work", 1);
    for (uint32_t labels = 16383; labels <= 16384; labels++) {
        VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
        for (uint32_t i = 0; i < labels; i++) {
            char name[16];
            snprintf(name, sizeof(name), "%u", i);
            kit_begin_label(rig.kit, commands, name);
            kit_end_label(rig.kit, commands);
        }
        kit_end_and_run(rig.kit, commands);
        OK(vktally_device_end_frame(rig.device, NULL));
        vktally_snapshot snapshot;
        GIVES(labels == 16383 ? VKTALLY_OK : VKTALLY_NOT_MEASURED,
              vktally_snapshot_wait(rig.device, VKTALLY_LAST_FRAME, MINUTE_NS, &snapshot));
        EQUAL(snapshot.row_count, labels == 16383 ? 16384 : 0);
    }
    rig_run_label("work", 2);
    rig_expect_label(rig_end_frame(), "work", 2);
    rig_close();
}

/* scarce-frames LIBRARY: each allocation fails in turn. A frame is right, absent or skipped. */
static void scarce_frames(void)
{
    heap_watch(kit_argument(0, ""));
    open_and_ask(NULL);
    rig_run_label("work", 1);
    rig_expect_label(rig_end_frame(), "work", 1);
    unsigned long allocation = 0;
    do {
        heap_fail(++allocation, 1);
        rig_run_label("work", 2);
        rig_run_label("work", 3);
        OK(vktally_device_end_frame(rig.device, NULL));
        vktally_snapshot snapshot;
        vktally_value value;
        vktally_snapshot_wait(rig.device, VKTALLY_LAST_FRAME, MINUTE_NS, &snapshot);
        KIT_EXPECT(snapshot.row_count == 3 || heap_has_failed());
        for (uint32_t row = 0; row < snapshot.row_count; row++) {
            vktally_snapshot_value(snapshot, row, rig_counter("cs_invocations"), &value);
            KIT_EXPECT(value.is_present ? value.number == 5 * KIT_GROUP_SIZE : heap_has_failed());
        }
        vktally_snapshot_release(snapshot);
    } while (heap_has_failed());
    heap_fail(0, 0);
    printf("allocations %lu\n", allocation);
    rig_close();
}

static void misuse_snapshots(void)
{
    open_and_ask(NULL);
    vktally_snapshot first, second;
    vktally_value value;
    GIVES(VKTALLY_ERROR_NULL_ARGUMENT, vktally_snapshot_latest(rig.device, NULL));
    GIVES(VKTALLY_ERROR_NULL_ARGUMENT, vktally_snapshot_wait(rig.device, 0, 0, NULL));
    GIVES(VKTALLY_TIMEOUT, vktally_snapshot_wait(rig.device, 0, 1000, &first));
    GIVES(VKTALLY_NOT_READY,
          vktally_snapshot_wait(rig.device, VKTALLY_LAST_FRAME, MINUTE_NS, &first));
    first = rig_end_frame(); /* before any submit */
    KIT_EXPECT(first.row_count == 1 && rig_row_value(first, 0, "draws") == 0);
    rig_run_label("work", 1);
    first = rig_end_frame();
    uint32_t draws = rig_counter("draws");
    GIVES(VKTALLY_ERROR_INVALID_ARGUMENT, vktally_snapshot_value(first, 3, draws, &value));
    GIVES(VKTALLY_ERROR_UNKNOWN_COUNTER, vktally_snapshot_value(first, 0, 9999, &value));
    GIVES(VKTALLY_ERROR_NULL_ARGUMENT, vktally_snapshot_value(first, 0, draws, NULL));
    GIVES(VKTALLY_ERROR_NULL_ARGUMENT, vktally_snapshot_print(first, NULL));
    GIVES(VKTALLY_ERROR_COUNTER_NOT_ENABLED,
          vktally_snapshot_value(first, 0, rig_counter("samples_passed"), &value));
    GIVES(VKTALLY_ERROR_FRAMES_ONLY,
          vktally_snapshot_value(first, 1, rig_counter("cpu_time_ns"), &value));
    GIVES(VKTALLY_UNDEFINED, vktally_snapshot_value(first, 0, rig_counter("overdraw"), &value));
    FILE *unwritable = fopen("/dev/null", "r");
    GIVES(VKTALLY_ERROR_WRITE_FAILED, vktally_snapshot_print(first, unwritable));
    fclose(unwritable);

    /* A second release takes nothing from another holder of the frame. */
    OK(vktally_snapshot_latest(rig.device, &second));
    OK(vktally_snapshot_release(first));
    GIVES(VKTALLY_ERROR_INVALID_HANDLE, vktally_snapshot_release(first));
    GIVES(VKTALLY_ERROR_INVALID_HANDLE, vktally_snapshot_value(first, 0, draws, &value));
    rig_run_label("work", 2);
    first = rig_end_frame();
    rig_expect_label(second, "work", 1);
    rig_close();
    KIT_EXPECT(vktally_snapshot_release(first) == VKTALLY_ERROR_INVALID_HANDLE);
}

const struct kit_scene snapshot_scenes[] = {
    {"tree", tree},
    {"frames-on-queues", queues},
    {"asks-late", late},
    {"unasked", unasked},
    {"beside-collector", beside_collector},
    {"budget", budget},
    {"display-threads", display_threads},
    {"boundaries", boundaries},
    {"many-labels", many_labels},
    {"failed-frame", failed_frame},
    {"too-many-rows", too_many_rows},
    {"scarce-frames", scarce_frames},
    {"misuse-snapshots", misuse_snapshots},
    {0},
};
