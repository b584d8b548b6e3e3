/*
 * Scenes in which a simultaneous-use secondary runs again inside one render pass, so that the layer
 * runs its copy without queries.
 */
#include <stdint.h>
#include <stdlib.h>

#include "tests/api/scenes/painter.h"
#include "tests/shim/layer/control.h"
#include "tests/shim/scenes/heap.h"

#define COUNTERS "gpu_time_ns,draws,ia_vertices"
#define NS_PER_VERTEX 100.0 /* on the shim's simulated device */

enum {
    WHOLE, /* all of the secondary's work: a draw of 30 vertices, and one of 600 */
    FIRST_DRAW,
    AROUND, /* in the primary */
};

static bool has_argument(const char *word)
{
    for (int i = 0; kit_argument(i, NULL); i++) {
        if (strcmp(kit_argument(i, NULL), word) == 0)
            return true;
    }
    return false;
}

static void execute_in_pass(VkCommandBuffer commands, VkCommandBuffer secondary, uint32_t times)
{
    kit_begin_pass(commands, &rig.pass, KIT_SECONDARIES);
    vkCmdExecuteCommands(commands, times < 2 ? 1 : 2, (VkCommandBuffer[]){secondary, secondary});
    for (uint32_t i = 2; i < times; i++)
        vkCmdExecuteCommands(commands, 1, &secondary);
    kit_end_pass(commands, &rig.pass);
}

static void record_draws(vktally_session session, VkCommandBuffer commands)
{
    QUIETLY_OK(vktally_sample_begin(session, commands, WHOLE));
    QUIETLY_OK(vktally_sample_begin(session, commands, FIRST_DRAW));
    kit_draw(commands, rig.pipeline, 30);
    QUIETLY_OK(vktally_sample_end(session, commands, FIRST_DRAW));
    kit_draw(commands, rig.pipeline, 600);
    QUIETLY_OK(vktally_sample_end(session, commands, WHOLE));
}

static void record_samples(vktally_session session, VkCommandBuffer commands)
{
    QUIETLY_OK(vktally_session_attach(session, commands, 0));
    record_draws(session, commands);
}

static VkCommandBuffer sampled_secondary(vktally_session session)
{
    VkCommandBuffer commands = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    record_samples(session, commands);
    kit_end(commands);
    return commands;
}

static void expect_absent(vktally_session session, uint32_t id, uint32_t execution,
                          const char *counter)
{
    double value;
    GIVES(VKTALLY_ERROR_SIMULTANEOUS_USE,
          vktally_sample_double(session, id, execution, rig_counter(counter), &value));
}

static void expect_time(double time, uint32_t vertices)
{
    if (getenv("SHIM_FAMILIES"))
        EQUAL(time, vertices * NS_PER_VERTEX);
}

static void expect_everything(vktally_session session, uint32_t execution)
{
    EQUAL(rig_value(session, WHOLE, execution, "draws"), 2);
    EQUAL(rig_value(session, WHOLE, execution, "ia_vertices"), 630);
    EQUAL(rig_value(session, FIRST_DRAW, execution, "ia_vertices"), 30);
    expect_time(rig_value(session, WHOLE, execution, "gpu_time_ns"), 630);
    expect_time(rig_value(session, FIRST_DRAW, execution, "gpu_time_ns"), 30);
}

static void expect_draws_and_time(vktally_session session, uint32_t execution)
{
    EQUAL(rig_value(session, WHOLE, execution, "draws"), 2);
    EQUAL(rig_value(session, FIRST_DRAW, execution, "draws"), 1);
    expect_time(rig_value(session, WHOLE, execution, "gpu_time_ns"), 630);
    expect_absent(session, WHOLE, execution, "ia_vertices");
    expect_absent(session, FIRST_DRAW, execution, "gpu_time_ns");
}

/*
 * twice-in-render-pass [unattached]: three times in one render pass, and once in a second. The
 * primary, which may be unattached, is submitted twice.
 */
static void twice_in_render_pass(void)
{
    rig_open(&(struct kit_options){.queue_count = 2});
    bool is_attached = !has_argument("unattached");
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkCommandBuffer secondary = sampled_secondary(session);
    VkCommandBuffer commands = is_attached ? rig_attached(session, 0, 0) : kit_primary(rig.kit, 0);
    if (is_attached)
        OK(vktally_sample_begin(session, commands, AROUND));
    execute_in_pass(commands, secondary, 3);
    if (is_attached)
        OK(vktally_sample_end(session, commands, AROUND));
    execute_in_pass(commands, secondary, 1);
    kit_end_and_run(rig.kit, commands);
    kit_run(rig.kit, commands);
    rig_finish(session);
    EQUAL(rig_executions(session, WHOLE), 8);
    for (uint32_t i = 0; i < 8; i++) {
        if (i % 4 == 1 || i % 4 == 2)
            expect_draws_and_time(session, i);
        else
            expect_everything(session, i);
    }
    if (is_attached) {
        EQUAL(rig_value(session, AROUND, 1, "draws"), 6);
        expect_time(rig_value(session, AROUND, 1, "gpu_time_ns"), 3 * 630);
        expect_absent(session, AROUND, 1, "ia_vertices");
    }
    rig_close();
}

/* In frame 0 a tagged secondary runs twice in a render pass. In frame 1 it and an unattached one
 * run once each. */
static void tagged_twice(void)
{
    rig_open(NULL);
    vktally_collector collector = rig_collector(COUNTERS, 4);
    VkCommandBuffer secondaries[2];
    for (uint32_t frame = 0; frame < 2; frame++) {
        VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
        OK(vktally_frame_begin(collector, NULL));
        OK(vktally_pass_begin(collector, commands));
        secondaries[frame] = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
        if (frame == 0)
            OK(vktally_tag_begin(collector, secondaries[0], WHOLE));
        kit_draw(secondaries[frame], rig.pipeline, frame ? 600 : 30);
        if (frame == 0)
            OK(vktally_tag_end(collector, secondaries[0]));
        kit_end(secondaries[frame]);
        kit_begin_pass(commands, &rig.pass, KIT_SECONDARIES);
        vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){secondaries[0], secondaries[frame]});
        kit_end_pass(commands, &rig.pass);
        OK(vktally_pass_end(collector, commands));
        OK(vktally_frame_end(collector));
        kit_end_and_run(rig.kit, commands);
        EQUAL(rig_await_frame(collector, frame), 2 - frame);
        EQUAL(rig_tag_value(collector, WHOLE, 0, "ia_vertices"), 30);
        EQUAL(rig_tag_value(collector, VKTALLY_NO_TAG, 0, "draws"), 2);
        if (frame == 1) {
            EQUAL(rig_tag_value(collector, VKTALLY_NO_TAG, 0, "ia_vertices"), 630);
            continue;
        }
        EQUAL(rig_tag_value(collector, WHOLE, 1, "draws"), 1);
        expect_time(rig_tag_value(collector, WHOLE, 1, "gpu_time_ns"), 30);
        vktally_value value;
        EQUAL(vktally_tag_value(collector, WHOLE, 1, rig_counter("ia_vertices"), &value),
              VKTALLY_ERROR_SIMULTANEOUS_USE);
        KIT_EXPECT(value.reason && strcmp(value.reason, "simultaneous_use") == 0);
    }
    rig_close();
}

/* ---- The copy does the same work ---- */

/* same-pixels [multiview] [dynamic] [newer] [second-device]: a secondary paints three times. */
static void same_pixels(void)
{
    const VkStructureType maintenance5_features = (VkStructureType)1000470000;
    struct {
        VkBaseInStructure base;
        VkBool32 enabled;
    } maintenance5 = {{maintenance5_features, NULL}, VK_TRUE};
    bool is_newer = has_argument("newer");
    rig_open(&(struct kit_options){
        .needs = KIT_MULTIVIEW | (has_argument("dynamic") ? KIT_DYNAMIC_RENDERING : 0),
        .extensions = is_newer ? KIT_NAMES("VK_KHR_maintenance5") : NULL,
        .device_next = is_newer ? &maintenance5 : NULL,
    });
    struct kit *second = has_argument("second-device") ? kit_create_beside(rig.kit, NULL) : NULL;
    uint32_t views = has_argument("multiview") ? 2 : 1;
    if (views > 1)
        rig.pass = kit_pass(rig.kit, &(struct kit_pass_options){.views = views});
    vktally_session session = rig_session(COUNTERS ",samples_passed", VKTALLY_PASSES_FEWEST);
    VkCommandBuffer secondary = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    OK(vktally_session_attach(session, secondary, 0));
    OK(vktally_sample_begin(session, secondary, WHOLE));
    paint(secondary, is_newer);
    OK(vktally_sample_end(session, secondary, WHOLE));
    kit_end(secondary);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    execute_in_pass(commands, secondary, 3);
    kit_end_and_run(rig.kit, commands);
    kit_destroy(second);
    rig_finish(session);
    expect_painted(views, 3);
    EQUAL(rig_value(session, WHOLE, 0, "samples_passed"),
          views * (3 + 2) * TARGET_SIZE * TARGET_SIZE / 4.0);
    for (uint32_t i = 1; i < 3; i++) {
        EQUAL(rig_value(session, WHOLE, i, "draws"), 4);
        (void)rig_value(session, WHOLE, i, "gpu_time_ns");
        expect_absent(session, WHOLE, i, "samples_passed");
    }
    rig_close();
}

/*
 * Only the copy runs, in the second of three primaries that share a render pass. The program's own
 * query in it counts a full target.
 */
static void own_query(void)
{
    rig_open(&(struct kit_options){.needs = KIT_DYNAMIC_RENDERING,
                                   .features.occlusionQueryPrecise = VK_TRUE});
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkQueryPool pool = kit_query_pool(rig.kit, VK_QUERY_TYPE_OCCLUSION, 1, 0);
    VkPipeline cover =
        kit_pipeline(rig.kit, &rig.pass, &(struct kit_pipeline_options){.cover = true});
    rig.pass.inherited_how = KIT_RESUMING | KIT_SUSPENDING;
    VkCommandBuffer secondary = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    OK(vktally_session_attach(session, secondary, 0));
    OK(vktally_sample_begin(session, secondary, WHOLE));
    vkCmdBeginQuery(secondary, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    kit_draw(secondary, cover, 3);
    vkCmdEndQuery(secondary, pool, 0);
    OK(vktally_sample_end(session, secondary, WHOLE));
    kit_end(secondary);

    const unsigned hows[] = {KIT_SUSPENDING, KIT_SECONDARIES | rig.pass.inherited_how,
                             KIT_RESUMING};
    VkCommandBuffer primaries[3];
    for (uint32_t i = 0; i < 3; i++) {
        primaries[i] = kit_primary(rig.kit, ONE_TIME);
        if (i == 0)
            vkCmdResetQueryPool(primaries[i], pool, 0, 1);
        kit_begin_pass(primaries[i], &rig.pass, hows[i]);
        if (i == 1)
            vkCmdExecuteCommands(primaries[i], 1, &secondary);
        kit_end_pass(primaries[i], &rig.pass);
        kit_end(primaries[i]);
    }
    kit_submit(rig.kit->queue, 3, primaries, VK_NULL_HANDLE);
    rig_finish(session);
    uint32_t samples;
    KIT_CHECK(vkGetQueryPoolResults(rig.kit->device, pool, 0, 1, sizeof(samples), &samples,
                                    sizeof(samples), VK_QUERY_RESULT_WAIT_BIT));
    EQUAL(samples, TARGET_SIZE * TARGET_SIZE);
    EQUAL(rig_value(session, WHOLE, 0, "draws"), 1);
    expect_absent(session, WHOLE, 0, "ia_vertices");
    rig_close();
}

/*
 * The secondary's first draw has the capture's queries, and its second a counting twin. The copy
 * binds no twin, so the first execution's shader counts are its own.
 */
static void shaders_twice(void)
{
    rig_open(NULL);
    vktally_session session = rig_session("shaded_vertices", VKTALLY_PASSES_FEWEST);
    VkCommandBuffer secondary = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    kit_draw(secondary, rig.pipeline, 600);
    OK(vktally_session_attach(session, secondary, 0));
    OK(vktally_sample_begin(session, secondary, WHOLE));
    kit_draw(secondary, rig.pipeline, 30);
    OK(vktally_sample_end(session, secondary, WHOLE));
    kit_end(secondary);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    execute_in_pass(commands, secondary, 2);
    kit_end_and_run(rig.kit, commands);
    rig_finish(session);
    EQUAL(rig_value(session, WHOLE, 0, "shaded_vertices"), 30);
    expect_absent(session, WHOLE, 1, "shaded_vertices");
    rig_close();
}

/* ---- Nested secondaries ---- */

static struct kit_options nesting_options(void)
{
    static struct {
        VkBaseInStructure base;
        VkBool32 nested, rendering, simultaneous_use;
    } features = {{(VkStructureType)1000451000, NULL}, VK_TRUE, VK_TRUE, VK_TRUE};
    static const char *const extensions[] = {"VK_EXT_nested_command_buffer", NULL};
    return (struct kit_options){.extensions = extensions, .device_next = &features};
}

/*
 * The outer secondary runs the inner one twice. One render pass runs the outer one twice and then
 * the inner one; another runs the inner one and then the outer one.
 */
static void nested_twice(void)
{
    struct kit_options options = nesting_options();
    rig_open(&options);
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkCommandBuffer inner = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    OK(vktally_session_attach(session, inner, 0));
    OK(vktally_sample_begin(session, inner, WHOLE));
    paint(inner, false);
    OK(vktally_sample_end(session, inner, WHOLE));
    kit_end(inner);
    VkCommandBuffer outer = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    vkCmdExecuteCommands(outer, 2, (VkCommandBuffer[]){inner, inner});
    kit_end(outer);
    const VkCommandBuffer order[] = {inner, outer, outer, outer, inner};
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    for (uint32_t pass = 0; pass < 2; pass++) {
        kit_barrier(commands);
        kit_begin_pass(commands, &rig.pass, KIT_SECONDARIES);
        vkCmdExecuteCommands(commands, pass ? 3 : 2, pass ? order + 2 : order);
        kit_end_pass(commands, &rig.pass);
    }
    kit_end_and_run(rig.kit, commands);
    rig_finish(session);
    expect_painted(1, 5);
    EQUAL(rig_executions(session, WHOLE), 8);
    for (uint32_t i = 0; i < 8; i++) {
        EQUAL(rig_value(session, WHOLE, i, "draws"), 4);
        if (i == 0 || i == 3)
            EQUAL(rig_value(session, WHOLE, i, "ia_vertices"), 12);
        else
            expect_absent(session, WHOLE, i, "ia_vertices");
    }
    rig_close();
}

/* Runs `inner`, and then an outer secondary that executes `inner` and `other`. */
static void run_alone_and_nested(VkCommandBuffer inner, VkCommandBuffer other)
{
    VkCommandBuffer outer = kit_secondary(rig.kit, 0, &rig.pass, 0);
    vkCmdExecuteCommands(outer, 1, &inner);
    vkCmdExecuteCommands(outer, 1, &other);
    kit_end(outer);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    kit_begin_pass(commands, &rig.pass, KIT_SECONDARIES);
    vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){inner, outer});
    kit_end_pass(commands, &rig.pass);
    kit_end_and_run(rig.kit, commands);
}

/* The other secondary has no simultaneous use, and executes the inner one too. */
static void nested_diamond(void)
{
    struct kit_options options = nesting_options();
    rig_open(&options);
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkCommandBuffer inner = sampled_secondary(session);
    VkCommandBuffer other = kit_secondary(rig.kit, 0, &rig.pass, 0);
    vkCmdExecuteCommands(other, 1, &inner);
    kit_end(other);
    run_alone_and_nested(inner, other);
    rig_finish(session);
    expect_everything(session, 0);
    for (uint32_t i = 1; i < 3; i++) {
        EQUAL(rig_value(session, WHOLE, i, "draws"), 2);
        expect_absent(session, WHOLE, i, "ia_vertices");
    }
    rig_close();
}

/* The other secondary is recorded before the device is opened, so it has no copy. */
static void nested_before_open(void)
{
    struct kit_options options = nesting_options();
    rig.kit = kit_create(&options);
    rig.pass = kit_pass(rig.kit, &(struct kit_pass_options){0});
    VkCommandBuffer other = kit_secondary(rig.kit, 0, &rig.pass, 0);
    paint(other, false);
    kit_end(other);
    QUIETLY_OK(vktally_device_open(rig.kit->device, vkGetDeviceProcAddr, &rig.device));
    VkCommandBuffer inner = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    paint(inner, false);
    kit_end(inner);
    run_alone_and_nested(inner, other);
    expect_painted(1, 3);
    rig_close();
}

/* The outer secondary has a render pass of its own, in which the inner one runs twice. */
static void nested_render_pass(void)
{
    struct kit_options options = nesting_options();
    options.needs = KIT_DYNAMIC_RENDERING;
    rig_open(&options);
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkCommandBuffer inner = sampled_secondary(session);
    VkCommandBuffer outer = kit_secondary(rig.kit, SIMULTANEOUS, NULL, 0);
    execute_in_pass(outer, inner, 2);
    kit_end(outer);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){outer, outer});
    kit_end_and_run(rig.kit, commands);
    rig_finish(session);
    for (uint32_t i = 0; i < 4; i += 2) {
        expect_everything(session, i);
        expect_absent(session, WHOLE, i + 1, "ia_vertices");
    }
    rig_close();
}

/* ---- Lifetimes and failures ---- */

#define THREADS 3
#define ROUNDS 4

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

/* Each round ends the secondary's life in another way; the last while it is being recorded. */
static void *record_rounds(void *sessions)
{
    VkDevice device = rig.kit->device;
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    rig.kit->queues[0].family};
    VkCommandPool pool;
    KIT_CHECK(vkCreateCommandPool(device, &info, NULL, &pool));
    VkCommandBuffer commands = kit_command_buffer(rig.kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    VkCommandBuffer secondary =
        kit_command_buffer(rig.kit, pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        kit_begin_secondary(secondary, SIMULTANEOUS, &rig.pass, 0);
        record_samples(((vktally_session *)sessions)[round], secondary);
        kit_end(secondary);
        kit_begin(commands, ONE_TIME);
        kit_barrier(commands);
        vkCmdSetLineWidth(commands, 1);
        execute_in_pass(commands, secondary, 2);
        pthread_mutex_lock(&queue_lock);
        kit_end_and_run(rig.kit, commands);
        pthread_mutex_unlock(&queue_lock);
        if (round == 0) {
            KIT_CHECK(vkResetCommandPool(device, pool, 0));
        } else if (round == 1) {
            KIT_CHECK(vkResetCommandBuffer(secondary, 0));
        } else if (round == 2) {
            vkFreeCommandBuffers(device, pool, 1, &secondary);
            secondary = kit_command_buffer(rig.kit, pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        }
    }
    kit_begin_secondary(secondary, SIMULTANEOUS, &rig.pass, 0);
    vkDestroyCommandPool(device, pool, NULL);
    return NULL;
}

static void copies_on_threads(void)
{
    rig_open(NULL);
    vktally_session sessions[THREADS * ROUNDS];
    for (uint32_t i = 0; i < THREADS * ROUNDS; i++)
        sessions[i] = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        KIT_EXPECT(pthread_create(&threads[i], NULL, record_rounds, &sessions[i * ROUNDS]) == 0);
    for (uint32_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (uint32_t i = 0; i < THREADS * ROUNDS; i++) {
        rig_finish(sessions[i]);
        expect_everything(sessions[i], 0);
        expect_draws_and_time(sessions[i], 1);
    }
    rig_close();
}

/* The shim fails a call that begins the copy. */
static void no_copy(void)
{
    rig_open(NULL);
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    VkCommandBuffer secondary = sampled_secondary(session);
    VkCommandBuffer commands = rig_attached(session, 0, ONE_TIME);
    execute_in_pass(commands, secondary, 2);
    kit_end_and_run(rig.kit, commands);
    rig_finish(session);
    expect_draws_and_time(session, 0);
    expect_draws_and_time(session, 1);
    rig_close();
}

/* In four secondaries, a command that the layer does not know comes at different places. */
static void unknown_command(void)
{
    enum {
        NOWHERE,
        FIRST,
        LAST,
        LAST_UNATTACHED,
        PLACES
    };
    rig_open(NULL);
    shim_novel_state_function set_state =
        (shim_novel_state_function)kit_proc(rig.kit, "vkCmdSetNovelStateSHIM");
    for (int place = NOWHERE; place < PLACES; place++) {
        vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
        VkCommandBuffer secondary = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
        if (place != LAST_UNATTACHED)
            OK(vktally_session_attach(session, secondary, 0));
        if (place == FIRST)
            set_state(secondary);
        if (place == LAST_UNATTACHED)
            kit_draw(secondary, rig.pipeline, 30);
        else
            record_draws(session, secondary);
        if (place >= LAST)
            set_state(secondary);
        kit_end(secondary);
        VkCommandBuffer commands = rig_attached(session, 0, ONE_TIME);
        OK(vktally_sample_begin(session, commands, AROUND));
        execute_in_pass(commands, secondary, place == LAST ? 1 : 2);
        OK(vktally_sample_end(session, commands, AROUND));
        kit_end_and_run(rig.kit, commands);
        rig_finish(session);
        if (place == NOWHERE || place == LAST)
            expect_everything(session, 0);
        else
            expect_absent(session, AROUND, 0, "ia_vertices");
        if (place == FIRST)
            expect_draws_and_time(session, 0);
        if (place <= FIRST)
            expect_draws_and_time(session, 1);
    }
    rig_close();
}

/* The shim fails the copy's vkEndCommandBuffer, when the secondary already has its queries. */
static void unfinished_copy(void)
{
    rig_open(NULL);
    vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
    shim_exempt_function exempt = (shim_exempt_function)kit_proc(rig.kit, "vkExemptFromFaultsSHIM");
    VkCommandBuffer secondary = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
    exempt(rig.kit->device, VK_TRUE);
    record_samples(session, secondary);
    exempt(rig.kit->device, VK_FALSE);
    kit_end(secondary);
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    execute_in_pass(commands, secondary, 2);
    kit_end_and_run(rig.kit, commands);
    rig_finish(session);
    for (uint32_t i = 0; i < 2; i++) {
        EQUAL(rig_value(session, WHOLE, i, "draws"), 2);
        expect_absent(session, WHOLE, i, "ia_vertices");
        expect_absent(session, FIRST_DRAW, i, "gpu_time_ns");
    }
    rig_close();
}

/* copy-with-failing-heap LIBRARY: while the two are recorded, each allocation fails in turn. */
static void copy_with_failing_heap(void)
{
    heap_watch(kit_argument(0, ""));
    rig_open(NULL);
    unsigned long allocation = 0;
    for (bool has_failed = true; has_failed;) {
        vktally_session session = rig_session(COUNTERS, VKTALLY_PASSES_FEWEST);
        heap_fail(++allocation, 1);
        VkCommandBuffer secondary = kit_secondary(rig.kit, SIMULTANEOUS, &rig.pass, 0);
        (void)vktally_session_attach(session, secondary, 0);
        (void)vktally_sample_begin(session, secondary, WHOLE);
        kit_draw(secondary, rig.pipeline, 30);
        (void)vktally_sample_end(session, secondary, WHOLE);
        kit_end(secondary);
        VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
        execute_in_pass(commands, secondary, 2);
        kit_end(commands);
        has_failed = heap_has_failed();
        heap_fail(0, 0);
        kit_run(rig.kit, commands);
        OK(vktally_session_end(session));
        (void)vktally_session_wait(session, MINUTE_NS);
        uint32_t counter = rig_counter("ia_vertices");
        uint32_t present = 0;
        for (uint32_t execution = 0; execution < 2; execution++) {
            double value;
            if (vktally_sample_double(session, WHOLE, execution, counter, &value) == VKTALLY_OK) {
                EQUAL(value, 30);
                present++;
            }
        }
        KIT_EXPECT(present == 1 || (present == 0 && has_failed));
        OK(vktally_session_destroy(session));
    }
    printf("allocations %lu\n", allocation);
    rig_close();
}

const struct kit_scene plain_copy_scenes[] = {
    {"twice-in-render-pass", twice_in_render_pass},
    {"tagged-twice", tagged_twice},
    {"same-pixels", same_pixels},
    {"own-query", own_query},
    {"shaders-twice", shaders_twice},
    {"nested-twice", nested_twice},
    {"nested-diamond", nested_diamond},
    {"nested-before-open", nested_before_open},
    {"nested-render-pass", nested_render_pass},
    {"copies-on-threads", copies_on_threads},
    {"no-copy", no_copy},
    {"unknown-command", unknown_command},
    {"unfinished-copy", unfinished_copy},
    {"copy-with-failing-heap", copy_with_failing_heap},
    {0},
};
