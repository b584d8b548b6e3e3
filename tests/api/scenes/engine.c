/* Scenes with the habits of an engine: tags that are refused, come and go, or outlive a frame. */
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/api/scenes/rig.h"

#define FRAME VKTALLY_NO_TAG
#define COUNTERS "cs_invocations,ia_vertices"

static vktally_collector collector;

static void open_collector(const char *counters, uint32_t tag_limit)
{
    rig_open(NULL);
    collector = rig_collector(counters, tag_limit);
}

static VkCommandBuffer begin_frame(void)
{
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    OK(vktally_frame_begin(collector, NULL));
    OK(vktally_pass_begin(collector, commands));
    return commands;
}

static void end_frame(VkCommandBuffer commands)
{
    OK(vktally_pass_end(collector, commands));
    OK(vktally_frame_end(collector));
    if (commands)
        kit_end_and_run(rig.kit, commands);
}

/* Ends the frame, selects it, and returns its number of tags. */
static uint32_t finish_frame(VkCommandBuffer commands)
{
    vktally_frame_info frame;
    end_frame(commands);
    OK(vktally_frame_wait(collector, VKTALLY_LAST_FRAME, MINUTE_NS, &frame));
    return frame.tag_count;
}

static void named_dispatch(VkCommandBuffer commands, const char *name, uint32_t groups)
{
    QUIETLY_OK(vktally_tag_begin_named(collector, commands, name));
    kit_dispatch(commands, rig.compute, groups);
    QUIETLY_OK(vktally_tag_end(collector, commands));
}

static void numbered_dispatch(VkCommandBuffer commands, uint32_t tag, uint32_t groups)
{
    OK(vktally_tag_begin(collector, commands, tag));
    kit_dispatch(commands, rig.compute, groups);
    OK(vktally_tag_end(collector, commands));
}

static double groups_of(uint32_t tag)
{
    return rig_tag_value(collector, tag, 0, "cs_invocations") / KIT_GROUP_SIZE;
}

/* `name` is NULL for a tag that has only a number. Returns the number. */
static uint32_t expect_row(uint32_t position, const char *name, uint32_t depth, uint32_t groups)
{
    vktally_tag_info tag;
    OK(vktally_tag_at(collector, position, &tag));
    KIT_EXPECT(name ? tag.name && strcmp(tag.name, name) == 0 : !tag.name);
    EQUAL(tag.depth, depth);
    EQUAL(rig_tag_value(collector, tag.tag, tag.occurrence, "cs_invocations"),
          groups * KIT_GROUP_SIZE);
    return tag.tag;
}

/* refused ends|skips: whether the program ends a refused tag, or checks the status and skips it. */
static void refused(void)
{
    bool ends = strcmp(kit_argument(0, ""), "ends") == 0;
    open_collector(COUNTERS, 3);
    OK(vktally_tag_enable(collector, 0, VK_FALSE));
    VkCommandBuffer commands = begin_frame();
    OK(vktally_tag_begin_named(collector, commands, "scene"));
    OK(vktally_tag_begin(collector, commands, 0));
    GIVES(VKTALLY_ERROR_TAG_LIMIT, vktally_tag_begin(collector, commands, 3));
    named_dispatch(commands, "inner", 1);
    if (ends)
        OK(vktally_tag_end(collector, commands));
    OK(vktally_tag_end(collector, commands));
    GIVES(VKTALLY_ERROR_TAG_LIMIT, vktally_tag_begin_named(collector, commands, "one too many"));
    GIVES(VKTALLY_ERROR_NULL_ARGUMENT, vktally_tag_begin_named(collector, commands, NULL));
    for (int i = 0; ends && i < 2; i++)
        OK(vktally_tag_end(collector, commands));
    kit_dispatch(commands, rig.compute, 10);
    OK(vktally_tag_end(collector, commands));
    named_dispatch(commands, "inner", 100);
    EQUAL(finish_frame(commands), 3);
    expect_row(0, "scene", 0, 11);
    expect_row(1, "inner", 1, 1);
    expect_row(2, "inner", 0, 100);
    EQUAL(groups_of(FRAME), 111);
    rig_close();
}

/* A refused end is skipped, and another is forgotten. No pairing fits, so no tag has a value. */
static void refused_and_forgotten(void)
{
    open_collector(COUNTERS, 3);
    VkCommandBuffer commands = begin_frame();
    OK(vktally_tag_begin(collector, commands, 0));
    OK(vktally_tag_begin(collector, commands, 1));
    GIVES(VKTALLY_ERROR_TAG_LIMIT, vktally_tag_begin(collector, commands, 3));
    for (int i = 0; i < 2; i++) {
        kit_dispatch(commands, rig.compute, 5);
        OK(vktally_tag_end(collector, commands));
    }
    OK(vktally_tag_begin(collector, commands, 2));
    kit_end_and_run(rig.kit, commands);
    EQUAL(finish_frame(VK_NULL_HANDLE), 3);
    GIVES(VKTALLY_ERROR_STILL_OPEN,
          vktally_tag_value(collector, 1, 0, rig_counter("cs_invocations"), &(vktally_value){0}));
    EQUAL(groups_of(FRAME), 10);
    rig_close();
}

/* Each frame has a new name. Names that the program has found or disabled keep their numbers. */
static void changing_names(void)
{
    open_collector(COUNTERS, 8);
    uint32_t reserved, found = 0, hidden = 0, tag;
    OK(vktally_tag_find(collector, "reserved", &reserved));
    for (uint32_t frame = 0; frame < 40; frame++) {
        char name[16];
        snprintf(name, sizeof(name), "chunk %u", frame);
        VkCommandBuffer commands = begin_frame();
        named_dispatch(commands, name, frame + 1);
        if (frame % 39 == 0) {
            named_dispatch(commands, "found", 50);
            named_dispatch(commands, "hidden", 60);
        }
        EQUAL(finish_frame(commands), frame == 0 ? 3 : frame == 39 ? 2 : 1);
        expect_row(0, name, 0, frame + 1);
        if (frame == 0) {
            OK(vktally_tag_find(collector, "found", &found));
            hidden = expect_row(2, "hidden", 0, 60);
            OK(vktally_tag_enable(collector, hidden, VK_FALSE));
        }
    }
    EQUAL(groups_of(found), 50);

    /* Names that were all found give way too, but not the reserved one. */
    for (uint32_t frame = 0; frame < 20; frame++) {
        char name[16];
        snprintf(name, sizeof(name), "tile %u", frame);
        VkCommandBuffer commands = begin_frame();
        named_dispatch(commands, name, frame + 1);
        finish_frame(commands);
        OK(vktally_tag_find(collector, name, &tag));
        EQUAL(groups_of(tag), frame + 1);
        KIT_EXPECT(tag != reserved && tag != hidden);
    }
    rig_close();
}

/* "sky" takes the number 3, which the program then uses itself. */
static void name_and_number(void)
{
    open_collector(COUNTERS, 4);
    VkCommandBuffer commands = begin_frame();
    named_dispatch(commands, "sky", 1);
    finish_frame(commands);
    EQUAL(expect_row(0, "sky", 0, 1), 3);

    commands = begin_frame();
    named_dispatch(commands, "sky", 2);
    numbered_dispatch(commands, 3, 10);
    /* The selected frame had no tag 3 of the program's. */
    GIVES(VKTALLY_ERROR_UNKNOWN_TAG,
          vktally_tag_value(collector, 3, 0, rig_counter("cs_invocations"), &(vktally_value){0}));
    named_dispatch(commands, "sky", 4);
    numbered_dispatch(commands, 0, 20);
    numbered_dispatch(commands, 1, 30);
    /* No number is left for "sky" to move to. */
    GIVES(VKTALLY_ERROR_TAG_LIMIT, vktally_tag_begin(collector, commands, 2));
    OK(vktally_tag_end(collector, commands));
    EQUAL(finish_frame(commands), 5);
    EQUAL(expect_row(0, "sky", 0, 2), 2);
    EQUAL(expect_row(1, NULL, 0, 10), 3);
    EQUAL(expect_row(2, "sky", 0, 4), 2);

    /* A number that the program has asked for is the name's. Using both gets a warning. */
    uint32_t sky;
    OK(vktally_tag_find(collector, "sky", &sky));
    commands = begin_frame();
    numbered_dispatch(commands, sky, 5);
    finish_frame(commands);
    expect_row(0, "sky", 0, 5);
    rig_close();
}

static VkCommandBuffer tagged_secondary(const char *name, uint32_t groups)
{
    VkCommandBuffer secondary = kit_secondary(rig.kit, 0, NULL, 0);
    named_dispatch(secondary, name, groups);
    kit_end(secondary);
    return secondary;
}

/* Command buffers from before the first frame run in frames of two passes. */
static void load_time(void)
{
    open_collector(COUNTERS ",gpu_time_ns", 8);
    OK(vktally_collector_set_strategy(collector, VKTALLY_PASSES_TIME_APART));
    VkCommandBuffer terrain = tagged_secondary("terrain", 3);
    VkCommandBuffer attached = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    OK(vktally_pass_attach(collector, attached));
    kit_draw(attached, rig.pipeline, 60);
    kit_end(attached);
    VkCommandBuffer primary = kit_primary(rig.kit, 0);
    named_dispatch(primary, "water", 20);
    kit_end(primary);

    for (uint32_t frame = 0; frame < 4; frame++) {
        OK(vktally_frame_begin(collector, NULL));
        for (uint32_t pass = 0; pass < 2; pass++) {
            /* In odd frames, nothing is attached. */
            VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
            OK(vktally_pass_begin(collector, frame % 2 ? VK_NULL_HANDLE : commands));
            kit_dispatch(commands, rig.compute, 100);
            vkCmdExecuteCommands(commands, 1, &terrain);
            kit_begin_pass(commands, &rig.pass, KIT_SECONDARIES);
            vkCmdExecuteCommands(commands, 1, &attached);
            kit_end_pass(commands, &rig.pass);
            kit_end_and_run(rig.kit, commands);
            if (frame % 2 == 0)
                OK(vktally_pass_attach(collector, primary));
            kit_run(rig.kit, primary);
            OK(vktally_pass_end(collector, VK_NULL_HANDLE));
        }
        OK(vktally_frame_end(collector));
        EQUAL(rig_await_frame(collector, frame), 2);
        KIT_EXPECT(rig_tag_value(collector, expect_row(0, "terrain", 0, 3), 0, "gpu_time_ns") > 0);
        expect_row(1, "water", 0, 20);
        EQUAL(groups_of(FRAME), frame % 2 ? 23 : 123);
        EQUAL(rig_tag_value(collector, FRAME, 0, "ia_vertices"), 60);
    }
    rig_close();
}

/* Returns the number of tags of a frame that dispatches one group. */
static uint32_t plain_frame(void)
{
    VkCommandBuffer commands = begin_frame();
    named_dispatch(commands, "main", 1);
    return finish_frame(commands);
}

/* Begins a command buffer with an open tag in a frame of its own, which must not wait for it. */
static VkCommandBuffer begin_stream(void)
{
    VkCommandBuffer stream = kit_primary(rig.kit, ONE_TIME), commands = begin_frame();
    OK(vktally_tag_begin_named(collector, stream, "stream"));
    named_dispatch(stream, "part", 10);
    named_dispatch(commands, "main", 1);
    EQUAL(finish_frame(commands), 1);
    return stream;
}

static void streaming(void)
{
    open_collector(COUNTERS, 8);
    GIVES(VKTALLY_NOT_READY,
          vktally_frame_wait(collector, VKTALLY_LAST_FRAME, VKTALLY_FOREVER, NULL));

    /* The tag ends two frames later, and is submitted after that frame's end. */
    VkCommandBuffer stream = begin_stream();
    EQUAL(plain_frame(), 1);
    VkCommandBuffer commands = begin_frame();
    named_dispatch(stream, "part", 20);
    OK(vktally_tag_end(collector, stream));
    named_dispatch(commands, "main", 1);
    end_frame(commands);
    kit_end_and_run(rig.kit, stream);
    EQUAL(rig_await_frame(collector, 2), 4);
    expect_row(1, "stream", 0, 30);
    expect_row(3, "part", 1, 20);
    EQUAL(groups_of(FRAME), 31);

    /* It ends and is submitted between frames. */
    stream = begin_stream();
    OK(vktally_tag_end(collector, stream));
    kit_end_and_run(rig.kit, stream);
    EQUAL(plain_frame(), 3);
    expect_row(0, "stream", 0, 10);

    /* It ends in its frame, but a later frame finishes before it is submitted. */
    stream = kit_primary(rig.kit, ONE_TIME);
    commands = begin_frame();
    named_dispatch(stream, "slow", 200);
    end_frame(commands);
    EQUAL(plain_frame(), 1);
    kit_end_and_run(rig.kit, stream);
    EQUAL(plain_frame(), 2);
    expect_row(0, "slow", 0, 200);
    rig_close();
}

/* The tags of frames that are not measured count nowhere. */
static void some_frames(void)
{
    open_collector(COUNTERS, 8);
    VkCommandBuffer terrain = tagged_secondary("terrain", 10);
    for (uint32_t frame = 0; frame < 9; frame++) {
        bool is_measured = frame % 4 == 0;
        VkCommandBuffer commands = is_measured ? begin_frame() : kit_primary(rig.kit, ONE_TIME);
        named_dispatch(commands, "main", 1);
        vkCmdExecuteCommands(commands, 1, &terrain);
        if (is_measured) {
            EQUAL(finish_frame(commands), 2);
            EQUAL(groups_of(FRAME), 11);
        } else {
            kit_end_and_run(rig.kit, commands);
        }
    }
    rig_close();
}

/* Only a secondary is attached, and its primary is submitted after the frame's end. */
static void secondaries_alone(void)
{
    open_collector(COUNTERS, 8);
    VkCommandBuffer secondary = kit_secondary(rig.kit, SIMULTANEOUS, NULL, 0);
    for (uint32_t frame = 0; frame < 3; frame++) {
        VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
        OK(vktally_frame_begin(collector, NULL));
        OK(vktally_pass_begin(collector, secondary));
        if (frame == 0) {
            named_dispatch(secondary, "mesh", 3);
            kit_end(secondary);
            vkCmdExecuteCommands(commands, 1, &secondary);
        }
        vkCmdExecuteCommands(commands, 1, &secondary);
        EQUAL(finish_frame(commands), frame ? 1 : 2);
        EQUAL(groups_of(FRAME), frame ? 3 : 6);
    }
    rig_close();
}

/* Two passes share a command buffer. A tag is open around both, and a refused one is not ended. */
static void cut_by_pass(void)
{
    open_collector("cs_invocations,gpu_time_ns", 2);
    OK(vktally_collector_set_strategy(collector, VKTALLY_PASSES_TIME_APART));
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    OK(vktally_tag_begin(collector, commands, 1));
    OK(vktally_frame_begin(collector, NULL));
    for (uint32_t pass = 0; pass < 2; pass++) {
        QUIETLY_OK(vktally_pass_begin(collector, pass ? VK_NULL_HANDLE : commands));
        KIT_EXPECT(pass || rig_logged("or is given to vktally_pass_begin()"));
        numbered_dispatch(commands, 0, 4);
        GIVES(VKTALLY_ERROR_TAG_LIMIT, vktally_tag_begin(collector, commands, 2));
        OK(vktally_pass_end(collector, VK_NULL_HANDLE));
    }
    OK(vktally_frame_end(collector));
    kit_end_and_run(rig.kit, commands);
    EQUAL(rig_await_frame(collector, 0), 1);
    EQUAL(groups_of(FRAME), 4);
    KIT_EXPECT(rig_tag_value(collector, 0, 0, "gpu_time_ns") > 0);
    rig_close();
}

/* A primary whose recording took two frames is submitted again in a third. */
static void recorded_over_two_frames(void)
{
    open_collector(COUNTERS, 2);
    VkCommandBuffer primary = kit_primary(rig.kit, 0);
    for (uint32_t tag = 0; tag < 2; tag++) {
        VkCommandBuffer commands = begin_frame();
        numbered_dispatch(primary, tag, tag ? 10 : 1);
        end_frame(commands);
    }
    kit_end_and_run(rig.kit, primary);
    GIVES(VKTALLY_ERROR_NO_FRAME, vktally_pass_attach(collector, primary));
    VkCommandBuffer commands = begin_frame();
    OK(vktally_pass_attach(collector, primary));
    kit_run(rig.kit, primary);
    EQUAL(finish_frame(commands), 2);
    EQUAL(groups_of(FRAME), 11);
    rig_close();
}

/* A secondary is never executed, and another only by a primary that is thrown away. */
static void culled(void)
{
    open_collector(COUNTERS, 8);
    VkCommandBuffer commands = begin_frame();
    VkCommandBuffer unseen = tagged_secondary("unseen", 100);
    VkCommandBuffer dropped = tagged_secondary("dropped", 200);
    VkCommandBuffer thrown_away = kit_primary(rig.kit, ONE_TIME);
    vkCmdExecuteCommands(thrown_away, 1, &dropped);
    named_dispatch(commands, "seen", 1);
    end_frame(commands);
    GIVES(VKTALLY_TIMEOUT, vktally_frame_wait(collector, 0, 20000000, NULL));
    KIT_CHECK(vkResetCommandBuffer(thrown_away, 0));
    OK(vktally_frame_wait(collector, 0, MINUTE_NS, NULL));
    EQUAL(groups_of(FRAME), 1);

    commands = begin_frame();
    vkCmdExecuteCommands(commands, 1, &unseen);
    EQUAL(finish_frame(commands), 1);
    expect_row(0, "unseen", 0, 100);

    /* A frame of secondaries alone waits for a primary that is recorded after its end. */
    OK(vktally_frame_begin(collector, NULL));
    OK(vktally_pass_begin(collector, VK_NULL_HANDLE));
    VkCommandBuffer late = tagged_secondary("late", 7);
    end_frame(VK_NULL_HANDLE);
    GIVES(VKTALLY_NOT_READY, vktally_frame_wait(collector, 2, 0, NULL));
    commands = kit_primary(rig.kit, ONE_TIME);
    vkCmdExecuteCommands(commands, 1, &late);
    kit_end_and_run(rig.kit, commands);
    OK(vktally_frame_wait(collector, 2, MINUTE_NS, NULL));
    expect_row(0, "late", 0, 7);
    rig_close();
}

static void culled_in_session(void)
{
    rig_open(NULL);
    vktally_session session = rig_session("cs_invocations", VKTALLY_PASSES_FEWEST);
    VkCommandBuffer secondaries[2];
    for (uint32_t i = 0; i < 2; i++) {
        secondaries[i] = kit_secondary(rig.kit, 0, NULL, 0);
        OK(vktally_session_attach(session, secondaries[i], 0));
        rig_sample_dispatch(session, secondaries[i], 10 + i, 3);
        kit_end(secondaries[i]);
    }
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    vkCmdExecuteCommands(commands, 1, &secondaries[0]);
    OK(vktally_session_end(session));
    GIVES(VKTALLY_NOT_READY, vktally_session_ready(session));
    kit_end_and_run(rig.kit, commands);
    OK(vktally_session_wait(session, MINUTE_NS));
    EQUAL(rig_value(session, 10, 0, "cs_invocations"), 3 * KIT_GROUP_SIZE);
    GIVES(VKTALLY_ERROR_NOT_SUBMITTED, vktally_sample_wait(session, 11, VKTALLY_FOREVER));
    KIT_EXPECT(rig_logged("sample 11 of pass 0 is in a secondary that no primary executes"));
    rig_close();
}

/* A library's secondaries, one static and one new, know nothing of the collector. */
static void unattached(void)
{
    open_collector(COUNTERS ",samples_passed", 8);
    VkCommandBuffer secondaries[2] = {kit_secondary(rig.kit, 0, &rig.pass, 0)};
    kit_draw(secondaries[0],
             kit_pipeline(rig.kit, &rig.pass, &(struct kit_pipeline_options){.cover = true}), 3);
    kit_end(secondaries[0]);
    for (uint32_t frame = 0; frame < 2; frame++) {
        VkCommandBuffer commands = begin_frame();
        secondaries[1] = kit_secondary(rig.kit, ONE_TIME, &rig.pass, 0);
        kit_draw(secondaries[1], rig.pipeline, 600);
        kit_end(secondaries[1]);
        rig_draw_in_pass(commands, 30);
        OK(vktally_tag_begin(collector, commands, 0));
        kit_begin_pass(commands, &rig.pass, KIT_SECONDARIES);
        vkCmdExecuteCommands(commands, 2, secondaries);
        kit_end_pass(commands, &rig.pass);
        OK(vktally_tag_end(collector, commands));
        finish_frame(commands);
        EQUAL(rig_tag_value(collector, FRAME, 0, "ia_vertices"), 633);
        EQUAL(rig_tag_value(collector, 0, 0, "ia_vertices"), 603);
        EQUAL(rig_tag_value(collector, 0, 0, "samples_passed"), 64 * 64);
    }
    rig_close();
}

/* The display is on only in frame 2. OK() checks that no call logs anything. */
static void display_off(void)
{
    open_collector("", 8);
    VkCommandBuffer early = tagged_secondary("early", 5);
    VkCommandBuffer stream = kit_primary(rig.kit, ONE_TIME);
    for (uint32_t frame = 0; frame < 4; frame++) {
        OK(frame == 2 ? vktally_collector_enable(collector, COUNTERS)
                      : vktally_collector_clear(collector));
        if (frame == 1)
            OK(vktally_tag_begin_named(collector, stream, "begun while off"));
        VkCommandBuffer commands = begin_frame();
        numbered_dispatch(commands, 0, frame + 1);
        named_dispatch(commands, "name", 10);
        vkCmdExecuteCommands(commands, 1, &early);
        if (frame == 2)
            OK(vktally_tag_end(collector, stream));
        end_frame(commands);
        GIVES(frame == 2 ? VKTALLY_OK : VKTALLY_NOT_MEASURED,
              vktally_frame_wait(collector, frame, MINUTE_NS, NULL));
        vktally_frame_info latest;
        GIVES(frame < 2 ? VKTALLY_NOT_READY : VKTALLY_OK, vktally_frame_latest(collector, &latest));
        KIT_EXPECT(frame < 2 || (latest.number == 2 && latest.tag_count == 3));
    }
    expect_row(0, NULL, 0, 3);
    expect_row(1, "name", 0, 10);

    /* The secondary has kept its tag, but not every count. */
    vktally_tag_info tag;
    vktally_value value;
    OK(vktally_tag_at(collector, 2, &tag));
    vktally_status status =
        vktally_tag_value(collector, tag.tag, 0, rig_counter("cs_invocations"), &value);
    KIT_EXPECT(status == VKTALLY_OK ? value.number == 5 * KIT_GROUP_SIZE
                                    : status == VKTALLY_NOT_MEASURED && value.reason);
    rig_close();
}

static void getters(void)
{
    open_collector("", 4);
    uint32_t passes, begun;
    VkBool32 enabled;
    vktally_repeats repeats;
    vktally_strategy strategy;
    OK(vktally_collector_pass_count(collector, &passes));
    EQUAL(passes, 1);
    OK(vktally_collector_get_repeats(collector, &repeats));
    EQUAL(repeats, VKTALLY_REPEATS_EACH);
    OK(vktally_collector_enable(collector, COUNTERS ",gpu_time_ns"));
    OK(vktally_collector_set_strategy(collector, VKTALLY_PASSES_TIME_APART));
    OK(vktally_collector_set_repeats(collector, VKTALLY_REPEATS_SUM));
    OK(vktally_collector_get_strategy(collector, &strategy));
    OK(vktally_collector_get_repeats(collector, &repeats));
    OK(vktally_collector_pass_count(collector, &passes));
    OK(vktally_frame_begin(collector, &begun));
    KIT_EXPECT(strategy == VKTALLY_PASSES_TIME_APART && repeats == VKTALLY_REPEATS_SUM);
    KIT_EXPECT(passes == 2 && begun == 2);
    OK(vktally_session_get_strategy(rig_session("draws", VKTALLY_PASSES_ONE_EACH), &strategy));
    EQUAL(strategy, VKTALLY_PASSES_ONE_EACH);

    uint32_t sky;
    OK(vktally_tag_enable_all(collector, VK_FALSE));
    OK(vktally_tag_find(collector, "sky", &sky));
    OK(vktally_tag_enable(collector, 1, VK_TRUE));
    for (uint32_t tag = 0; tag < 4; tag++) {
        OK(vktally_tag_is_enabled(collector, tag, &enabled));
        EQUAL(enabled, tag == 1);
    }
    GIVES(VKTALLY_ERROR_TAG_LIMIT, vktally_tag_is_enabled(collector, 4, &enabled));
    rig_close();
}

static atomic_bool is_done;
static atomic_uint streamed_tags_read;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static void end_and_run_shared(VkCommandBuffer commands)
{
    pthread_mutex_lock(&queue_lock);
    kit_end_and_run(rig.kit, commands);
    pthread_mutex_unlock(&queue_lock);
}

/* Tag "upload N" dispatches N % 7 + 1 groups twice, once from a secondary that has no tags. */
static void *stream_uploads(void *unused)
{
    VkCommandPool pool = kit_pool(rig.kit, rig.kit->queues[0].family,
                                  VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT);
    VkCommandBuffer commands = kit_command_buffer(rig.kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBuffer inner = kit_command_buffer(rig.kit, pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    for (uint32_t i = 0; !is_done; i++) {
        char name[24];
        snprintf(name, sizeof(name), "upload %u", i);
        kit_begin(commands, ONE_TIME);
        vktally_status status = vktally_tag_begin_named(collector, commands, name);
        KIT_EXPECT(status == VKTALLY_OK || status == VKTALLY_ERROR_TAG_LIMIT);
        kit_dispatch(commands, rig.compute, i % 7 + 1);
        kit_begin_secondary(inner, ONE_TIME, NULL, 0);
        kit_dispatch(inner, rig.compute, i % 7 + 1);
        kit_end(inner);
        vkCmdExecuteCommands(commands, 1, &inner);
        QUIETLY_OK(vktally_tag_end(collector, commands));
        end_and_run_shared(commands);
    }
    return unused;
}

static void *display_frames(void *unused)
{
    uint32_t counter = rig_counter("cs_invocations");
    vktally_frame_info frame = {0};
    for (uint64_t next = 0; !is_done;) {
        if (vktally_frame_wait(collector, next, 1000000, &frame) != VKTALLY_OK)
            continue;
        next = frame.number + 1;
        for (uint32_t i = 0; i < frame.tag_count; i++) {
            vktally_tag_info tag;
            vktally_value value;
            QUIETLY_OK(vktally_tag_at(collector, i, &tag));
            if (vktally_tag_value(collector, tag.tag, 0, counter, &value) != VKTALLY_OK)
                continue;
            bool is_upload = tag.name[0] == 'u';
            uint32_t groups = is_upload ? 2 * (strtoul(tag.name + 7, NULL, 10) % 7 + 1) : 100;
            EQUAL(value.number, groups * KIT_GROUP_SIZE);
            streamed_tags_read += is_upload;
        }
    }
    return unused;
}

/* Frames, a streaming thread and a display run with no lock between them. The display blinks. */
static void engine_threads(void)
{
    open_collector(COUNTERS, 16);
    uint32_t main_tag;
    OK(vktally_tag_find(collector, "main", &main_tag));
    pthread_t threads[2];
    KIT_EXPECT(pthread_create(&threads[0], NULL, stream_uploads, NULL) == 0);
    KIT_EXPECT(pthread_create(&threads[1], NULL, display_frames, NULL) == 0);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    for (uint32_t frame = 0; frame < 60 || streamed_tags_read < 40; frame++) {
        KIT_EXPECT(frame < 100000);
        OK(frame % 10 == 9 ? vktally_collector_clear(collector)
                           : vktally_collector_enable(collector, COUNTERS));
        OK(vktally_frame_begin(collector, NULL));
        OK(vktally_pass_begin(collector, commands));
        numbered_dispatch(commands, main_tag, 100);
        OK(vktally_pass_end(collector, commands));
        OK(vktally_frame_end(collector));
        end_and_run_shared(commands);
        kit_begin(commands, ONE_TIME);
    }
    is_done = true;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    rig_close();
}

const struct kit_scene engine_scenes[] = {
    {"refused", refused},
    {"refused-and-forgotten", refused_and_forgotten},
    {"changing-names", changing_names},
    {"name-and-number", name_and_number},
    {"load-time", load_time},
    {"streaming", streaming},
    {"some-frames", some_frames},
    {"secondaries-alone", secondaries_alone},
    {"cut-by-pass", cut_by_pass},
    {"recorded-over-two-frames", recorded_over_two_frames},
    {"culled", culled},
    {"culled-in-session", culled_in_session},
    {"unattached", unattached},
    {"display-off", display_off},
    {"getters", getters},
    {"engine-threads", engine_threads},
    {0},
};
