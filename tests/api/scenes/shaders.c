/* Scenes with the counters of the group `shader`. */
#include "tests/api/scenes/rig.h"

/* kit.vert has %, &, >>, two conversions, * and -; its ?: is of constants. Its triangles cover no
 * pixel. */
#define ALU_PER_VERTEX 7

enum {
    WHOLE,
    FIRST_PASS,
    SHARED, /* one of the two draws of a pass */
    ALONE,  /* the only draw of its pass */
    EMPTY,
    ID_COUNT,
};

static const uint32_t vertices_of[ID_COUNT] = {[WHOLE] = 1530, [FIRST_PASS] = 630, [ALONE] = 900};

/* A GPU may reuse the first draw's 30 vertices in the second draw of their pass. */
static bool fits_vertices(uint64_t instructions, uint32_t vertices, bool holds_first_pass)
{
    return instructions == vertices * ALU_PER_VERTEX ||
           (holds_first_pass && instructions == (vertices - 30) * ALU_PER_VERTEX);
}

/* Marks its ranges as samples if there is a session, and else as tags. */
struct marker {
    vktally_session session;
    vktally_collector collector;
    VkCommandBuffer commands;
};

static void begin(const struct marker *marker, uint32_t id)
{
    OK(marker->session.id ? vktally_sample_begin(marker->session, marker->commands, id)
                          : vktally_tag_begin(marker->collector, marker->commands, id));
}

static void end(const struct marker *marker, uint32_t id)
{
    OK(marker->session.id ? vktally_sample_end(marker->session, marker->commands, id)
                          : vktally_tag_end(marker->collector, marker->commands));
}

static void record_work(const struct marker *marker)
{
    VkCommandBuffer commands = marker->commands;
    rig_draw_in_pass(commands, 3);
    begin(marker, WHOLE);
    begin(marker, FIRST_PASS);
    kit_begin_pass(commands, &rig.pass, 0);
    kit_draw(commands, rig.pipeline, 30);
    begin(marker, SHARED);
    kit_draw(commands, rig.pipeline, 600);
    end(marker, SHARED);
    kit_end_pass(commands, &rig.pass);
    end(marker, FIRST_PASS);
    begin(marker, EMPTY);
    end(marker, EMPTY);
    kit_begin_pass(commands, &rig.pass, 0);
    begin(marker, ALONE);
    kit_draw(commands, rig.pipeline, 900);
    end(marker, ALONE);
    kit_end_pass(commands, &rig.pass);
    end(marker, WHOLE);
}

static void shader_samples(void)
{
    rig_open(NULL);
    vktally_session session = rig_session("gpu_time_ns,ia_vertices,shader", VKTALLY_PASSES_FEWEST);
    uint32_t passes;
    OK(vktally_session_pass_count(session, &passes));
    EQUAL(passes, 2);
    for (uint32_t pass = 0; pass < passes; pass++) {
        struct marker marker = {session, .commands = rig_attached(session, pass, ONE_TIME)};
        record_work(&marker);
        kit_end_and_run(rig.kit, marker.commands);
    }
    rig_finish(session);
    for (uint32_t id = 0; id < ID_COUNT; id++) {
        if (id == SHARED)
            continue;
        EQUAL(rig_value(session, id, 0, "ia_vertices"), vertices_of[id]);
        KIT_EXPECT(fits_vertices(rig_value(session, id, 0, "alu_instructions"), vertices_of[id],
                                 id <= FIRST_PASS));
    }
    EQUAL(rig_value(session, WHOLE, 0, "alu_per_vertex"), ALU_PER_VERTEX);
    KIT_EXPECT(rig_value(session, WHOLE, 0, "gpu_time_ns") > 0);
    EQUAL(rig_value(session, SHARED, 0, "ia_vertices"), 600);
    double value;
    GIVES(VKTALLY_NOT_MEASURED,
          vktally_sample_double(session, SHARED, 0, rig_counter("alu_instructions"), &value));
    rig_close();
}

/* Both counter passes are in one command buffer, with a draw between them that must not count. */
static void shader_tags(void)
{
    rig_open(NULL);
    vktally_collector collector = rig_collector("gpu_time_ns,ia_vertices,shader", ID_COUNT);
    struct marker marker = {.collector = collector, .commands = kit_primary(rig.kit, ONE_TIME)};
    uint32_t passes;
    OK(vktally_frame_begin(collector, &passes));
    EQUAL(passes, 2);
    for (uint32_t pass = 0; pass < passes; pass++) {
        OK(vktally_pass_begin(collector, marker.commands));
        record_work(&marker);
        OK(vktally_pass_end(collector, marker.commands));
        rig_draw_in_pass(marker.commands, 9000);
    }
    OK(vktally_frame_end(collector));
    kit_end_and_run(rig.kit, marker.commands);
    EQUAL(rig_await_frame(collector, 0), ID_COUNT);
    for (uint32_t id = 0; id < ID_COUNT; id++) {
        if (id == SHARED)
            continue;
        EQUAL(rig_tag_value(collector, id, 0, "ia_vertices"), vertices_of[id]);
        KIT_EXPECT(fits_vertices(rig_tag_value(collector, id, 0, "vs_alu_instructions"),
                                 vertices_of[id], id <= FIRST_PASS));
    }
    KIT_EXPECT(rig_tag_value(collector, WHOLE, 0, "gpu_time_ns") > 0);
    KIT_EXPECT(fits_vertices(rig_tag_value(collector, VKTALLY_NO_TAG, 0, "alu_instructions"),
                             3 + vertices_of[WHOLE], true));
    vktally_value value;
    GIVES(VKTALLY_NOT_MEASURED,
          vktally_tag_value(collector, SHARED, 0, rig_counter("alu_instructions"), &value));
    KIT_EXPECT(value.reason && strcmp(value.reason, "shared_shader") == 0);

    /* "all" disables the group, and does not enable it. */
    OK(vktally_collector_clear(collector));
    OK(vktally_collector_enable(collector, "all"));
    OK(vktally_frame_begin(collector, &passes));
    EQUAL(passes, 1);
    rig_close();
}

/* The capture counts shaders, so a pipeline that is bound before the pass begins is a twin. */
static void times_beside_twins(void)
{
    rig_open(NULL);
    vktally_collector collector = rig_collector("gpu_time_ns", ID_COUNT);
    struct marker marker = {.collector = collector, .commands = kit_primary(rig.kit, ONE_TIME)};
    uint32_t passes;
    OK(vktally_frame_begin(collector, &passes));
    rig_draw_in_pass(marker.commands, 3);
    OK(vktally_pass_begin(collector, marker.commands));
    begin(&marker, FIRST_PASS);
    kit_begin_pass(marker.commands, &rig.pass, 0);
    vkCmdDraw(marker.commands, 30, 1, 0, 0);
    kit_end_pass(marker.commands, &rig.pass);
    end(&marker, FIRST_PASS);
    begin(&marker, ALONE);
    rig_draw_in_pass(marker.commands, 900);
    end(&marker, ALONE);
    OK(vktally_pass_end(collector, marker.commands));
    rig_draw_in_pass(marker.commands, 3);
    OK(vktally_frame_end(collector));
    kit_end_and_run(rig.kit, marker.commands);
    rig_await_frame(collector, 0);

    KIT_EXPECT(rig_tag_value(collector, ALONE, 0, "gpu_time_ns") > 0);
    vktally_value value;
    GIVES(VKTALLY_NOT_MEASURED,
          vktally_tag_value(collector, FIRST_PASS, 0, rig_counter("gpu_time_ns"), &value));
    rig_close();
}

static void shaders_not_asked_for(void)
{
    rig_open(NULL);
    vktally_session session;
    OK(vktally_session_create(rig.device, &session));
    const char *const lists[] = {"time,shader", "alu_per_fragment"};
    for (size_t i = 0; i < KIT_COUNT(lists); i++) {
        GIVES(VKTALLY_ERROR_COUNTER_NOT_OFFERED, vktally_session_enable(session, lists[i]));
        KIT_EXPECT(rig_logged("VKTALLY_COUNTERS=shader"));
    }
    OK(vktally_session_disable(session, "shader"));
    rig_close();
}

const struct kit_scene shader_scenes[] = {
    {"shader-samples", shader_samples},
    {"shader-tags", shader_tags},
    {"times-beside-twins", times_beside_twins},
    {"shaders-not-asked-for", shaders_not_asked_for},
    {0},
};
