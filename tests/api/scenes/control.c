/* Sampling, saving and formulas from code. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/api/scenes/snapshot_rig.h"

/* With `paused`. Frame N has N + 1 groups, and the frames 2, 3 and 6 are sampled. */
static void start_and_stop(void)
{
    rig_open(NULL);
    for (uint32_t frame = 0; frame < 8; frame++) {
        if (frame == 2)
            OK(vktally_sampling_start(rig.device));
        if (frame == 7)
            OK(vktally_sampling_stop(rig.device));
        rig_run_label("work", frame + 1);
        /* Within a frame, the switch applies from the next. */
        if (frame == 3)
            OK(vktally_sampling_stop(rig.device));
        if (frame == 5)
            OK(vktally_sampling_start(rig.device));
        uint64_t number;
        OK(vktally_device_end_frame(rig.device, &number));
        EQUAL(number, frame);
        vktally_snapshot snapshot;
        if (frame == 2 || frame == 3 || frame == 6)
            rig_expect_label(rig_snapshot(frame), "work", frame + 1);
        else if (frame > 3)
            GIVES(VKTALLY_NOT_MEASURED,
                  vktally_snapshot_wait(rig.device, frame, VKTALLY_FOREVER, &snapshot));
    }
    rig_close();
}

/* With `frame_end=submit`, which a user may set for a program that ends its own frames. */
static void other_frame_end(void)
{
    rig_open(NULL);
    OK(vktally_sampling_start(rig.device));
    for (uint32_t frame = 0; frame < 3; frame++) {
        uint64_t number;
        vktally_snapshot snapshot;
        GIVES(VKTALLY_NOT_MEASURED, vktally_device_end_frame(rig.device, &number));
        GIVES(frame > 0 ? VKTALLY_OK : VKTALLY_NOT_READY,
              vktally_snapshot_wait(rig.device, number, MINUTE_NS, &snapshot));
        if (frame > 0)
            rig_expect_label(snapshot, "work", frame);
        rig_run_label("work", frame + 1);
    }
    rig_close();
}

/* With `keep`, and an output in the folder "saves", which the scene makes only after a failure. */
static void save(void)
{
    rig_open(NULL);
    char text[VKTALLY_TEXT_SIZE];
    GIVES(VKTALLY_NOT_MEASURED, vktally_save_begin(rig.device));
    GIVES(VKTALLY_NOT_MEASURED, vktally_save_wait(rig.device, MINUTE_NS, text, sizeof(text)));
    KIT_EXPECT(strstr(text, "no frame was sampled"));
    /* A file stands where the folder is to be. */
    KIT_EXPECT(fclose(fopen("saves", "w")) == 0);
    for (uint32_t frame = 0; frame < 4; frame++) {
        rig_run_label("work", frame + 1);
        OK(vktally_device_end_frame(rig.device, NULL));
        OK(vktally_save_begin(rig.device));
        GIVES(frame == 0 ? VKTALLY_ERROR_WRITE_FAILED : VKTALLY_OK,
              vktally_save_wait(rig.device, MINUTE_NS, text, sizeof(text)));
        puts(text);
        if (frame == 0)
            KIT_EXPECT(unlink("saves") == 0 && mkdir("saves", 0700) == 0);
    }
    GIVES(VKTALLY_ERROR_BUFFER_TOO_SMALL, vktally_save_wait(rig.device, 0, text, 4));
    OK(vktally_save_wait(rig.device, 0, NULL, 0));
    rig_close();
}

/* The shim loses the device in the second submit. */
static void save_after_loss(void)
{
    rig_open(NULL);
    rig_run_label("work", 1);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    rig_label_dispatch(commands, "lost", 2);
    kit_end(commands);
    kit_submit(rig.kit->queue, 1, &commands, VK_NULL_HANDLE);
    vktally_snapshot snapshot;
    GIVES(VKTALLY_ERROR_DEVICE_LOST,
          vktally_snapshot_wait(rig.device, 5, VKTALLY_FOREVER, &snapshot));
    char path[VKTALLY_TEXT_SIZE];
    OK(vktally_save_begin(rig.device));
    OK(vktally_save_wait(rig.device, MINUTE_NS, path, sizeof(path)));
    puts(path);
    rig_close();
}

static void *save_often(void *unused)
{
    for (int i = 0; i < 3; i++) {
        char path[VKTALLY_TEXT_SIZE];
        QUIETLY_OK(vktally_save_begin(rig.device));
        QUIETLY_OK(vktally_save_wait(rig.device, MINUTE_NS, path, sizeof(path)));
        KIT_EXPECT(access(path, R_OK) == 0);
        QUIETLY_OK(vktally_sampling_start(rig.device));
        QUIETLY_OK(vktally_device_end_frame(rig.device, NULL));
    }
    return unused;
}

static void control_threads(void)
{
    rig_open(NULL);
    rig_run_label("work", 1);
    OK(vktally_device_end_frame(rig.device, NULL));
    pthread_t threads[2];
    for (size_t i = 0; i < KIT_COUNT(threads); i++)
        KIT_EXPECT(pthread_create(&threads[i], NULL, save_often, NULL) == 0);
    for (int i = 0; i < 9; i++) {
        rig_run_label("work", 1);
        OK(vktally_device_end_frame(rig.device, NULL));
    }
    for (size_t i = 0; i < KIT_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    rig_close();
}

static uint32_t counter_count(void)
{
    vktally_device_info info;
    OK(vktally_device_describe(rig.device, &info));
    return info.counter_count;
}

static void define(void)
{
    rig_open(NULL);
    OK(vktally_sampling_start(rig.device));
    rig_run_label("work", 3);
    vktally_snapshot earlier = rig_end_frame();
    vktally_session session;
    OK(vktally_session_create(rig.device, &session));
    vktally_collector collector = rig_collector("draws", 1);
    uint32_t count = counter_count(), barriers = rig_counter("barriers");
    vktally_counter_info before, after;
    OK(vktally_counter_describe(rig.device, count - 1, &before));

    char message[VKTALLY_TEXT_SIZE];
    OK(vktally_counter_define(rig.device, "quad = 2*twice; twice = 2*cs_invocations", message,
                              sizeof(message)));
    OK(vktally_counter_define(rig.device, "twice=2 * cs_invocations", NULL, 0));
    KIT_EXPECT(!message[0] && counter_count() == count + 2);
    KIT_EXPECT(rig_counter("twice") == count && rig_counter("barriers") == barriers);
    EQUAL(rig_row_value(earlier, 1, "quad"), 4 * 3 * KIT_GROUP_SIZE);

    OK(vktally_session_enable(session, "quad,barriers"));
    OK(vktally_collector_enable(collector, "twice"));
    OK(vktally_session_begin(session));
    OK(vktally_frame_begin(collector, NULL));
    VkCommandBuffer commands = rig_attached(session, 0, ONE_TIME);
    OK(vktally_pass_begin(collector, commands));
    rig_sample_dispatch(session, commands, 1, 5);
    OK(vktally_pass_end(collector, commands));
    OK(vktally_frame_end(collector));
    kit_end_and_run(rig.kit, commands);
    rig_finish(session);
    vktally_value values[2];
    OK(vktally_sample_read(session, 1, 0, values, sizeof(values)));
    KIT_EXPECT(values[0].counter == barriers && values[1].counter == count + 1);
    EQUAL(values[1].number, 4 * 5 * KIT_GROUP_SIZE);
    rig_await_frame(collector, 0);
    EQUAL(rig_tag_value(collector, VKTALLY_NO_TAG, 0, "twice"), 2 * 5 * KIT_GROUP_SIZE);

    /* Up to the limit, nothing moves. */
    for (uint32_t i = 2; i <= 1024; i++) {
        char text[32];
        snprintf(text, sizeof(text), "number_%u=%u", i, i);
        GIVES(i < 1024 ? VKTALLY_OK : VKTALLY_ERROR_BAD_FORMULA,
              vktally_counter_define(rig.device, text, NULL, 0));
    }
    EQUAL(rig_row_value(earlier, 0, "number_1023"), 1023);
    OK(vktally_counter_describe(rig.device, count - 1, &after));
    KIT_EXPECT(after.name == before.name && rig_counter(before.name) == count - 1);
    rig_close();
}

static void misuse_control(void)
{
    rig_open(NULL);
    uint32_t count = counter_count(), number;
    static const char *const bad[] = {"good=draws; bad=draws+", "bad=drows", "draws=1", "1+1"};
    char text[VKTALLY_TEXT_SIZE];
    for (size_t i = 0; i < KIT_COUNT(bad); i++) {
        GIVES(VKTALLY_ERROR_BAD_FORMULA,
              vktally_counter_define(rig.device, bad[i], text, sizeof(text)));
        KIT_EXPECT(rig_logged(text));
        puts(text);
    }
    GIVES(VKTALLY_ERROR_BAD_FORMULA, vktally_counter_define(rig.device, "1+1", text, 4));
    EQUAL(strlen(text), 3);
    GIVES(VKTALLY_ERROR_NULL_ARGUMENT, vktally_counter_define(rig.device, NULL, NULL, 0));
    GIVES(VKTALLY_ERROR_UNKNOWN_COUNTER, vktally_counter_find(rig.device, "good", &number));
    OK(vktally_counter_define(rig.device, "mesh=mesh_invocations", NULL, 0));
    GIVES(VKTALLY_ERROR_COUNTER_NOT_OFFERED, vktally_counter_find(rig.device, "mesh", &number));
    EQUAL(counter_count(), count);

    GIVES(VKTALLY_ERROR_NO_RECORDER, vktally_save_begin(rig.device));
    GIVES(VKTALLY_ERROR_NO_RECORDER, vktally_save_wait(rig.device, 0, text, sizeof(text)));
    KIT_EXPECT(strstr(text, "`keep`"));
    rig_close();
}

const struct kit_scene control_scenes[] = {
    {"start-and-stop", start_and_stop},
    {"other-frame-end", other_frame_end},
    {"save", save},
    {"save-after-loss", save_after_loss},
    {"control-threads", control_threads},
    {"define", define},
    {"misuse-control", misuse_control},
    {0},
};
