#include "common/counters/shipped.h"

#include "common/model/sum.h"
#include "common/util/memory.h"

/* The CPU counters that have no constant in `enum fixed_counter`. */
#define FIRST_ADDED_CPU_COUNTER (CPU_DISPATCHES + 1)
#define ADDED_CPU_COUNTERS (CPU_COUNTER_COUNT - FIRST_ADDED_CPU_COUNTER)

#define CPU_DEFINITION(constant, public_name, counter_unit, text) \
    {.name = (public_name),                                       \
     .category = "commands",                                      \
     .description = (text),                                       \
     .formula = "",                                               \
     .group = GROUP_COMMANDS,                                     \
     .source = SOURCE_HOST,                                       \
     .unit = (counter_unit),                                      \
     .type = TYPE_UINT64,                                         \
     .merge = MERGE_SUM},

static const struct counter_definition cpu_definitions[] = {CPU_COUNTER_LIST(CPU_DEFINITION)};

struct measured_counter {
    const char *name;
    const char *category;
    const char *description;
};

static const struct measured_counter measured[COUNTER_FIXED_COUNT] = {
    [BUILTIN_IA_VERTICES] = {"ia_vertices", "geometry", "Vertices read by input assembly"},
    [BUILTIN_IA_PRIMITIVES] = {"ia_primitives", "geometry", "Primitives made by input assembly"},
    [BUILTIN_VS_INVOCATIONS] = {"vs_invocations", "geometry", "Vertex shader invocations"},
    [BUILTIN_GS_INVOCATIONS] = {"gs_invocations", "geometry", "Geometry shader invocations"},
    [BUILTIN_GS_PRIMITIVES] = {"gs_primitives", "geometry", "Primitives from geometry shaders"},
    [BUILTIN_CLIP_INVOCATIONS] = {"clip_invocations", "raster", "Primitives that reach clipping"},
    [BUILTIN_CLIP_PRIMITIVES] = {"clip_primitives", "raster", "Primitives that leave clipping"},
    [BUILTIN_FS_INVOCATIONS] = {"fs_invocations", "fragment", "Fragment shader invocations"},
    [BUILTIN_TCS_PATCHES] = {"tcs_patches", "tessellation",
                             "Patches run through tessellation control shaders"},
    [BUILTIN_TES_INVOCATIONS] = {"tes_invocations", "tessellation",
                                 "Tessellation evaluation shader invocations"},
    [BUILTIN_CS_INVOCATIONS] = {"cs_invocations", "compute", "Compute shader invocations"},
    [BUILTIN_TASK_INVOCATIONS] = {"task_invocations", "mesh", "Task shader invocations"},
    [BUILTIN_MESH_INVOCATIONS] = {"mesh_invocations", "mesh", "Mesh shader invocations"},
    [BUILTIN_SAMPLES_PASSED] = {"samples_passed", "fragment",
                                "Samples that pass the depth and stencil tests"},
    [COUNTER_GPU_TIME_NS] = {"gpu_time_ns", "timing",
                             "Time on the GPU; for a frame, the union of its busy intervals"},
    [COUNTER_CPU_TIME_NS] = {"cpu_time_ns", "timing",
                             "Frame time: a frame's length on the CPU's clock"},
    [COUNTER_GPU_BUSY_PERCENT] = {"gpu_busy_percent", "timing",
                                  "The share of a frame in which the GPU had work"},
};

/* Add rows at the end only. */
static const struct derived_counter {
    const char *name;
    const char *category;
    enum counter_unit unit;
    /* Never change a released one, not even its spacing: baselines identify it by this text. */
    const char *formula;
    const char *description;
} derived[] = {
    {"overdraw", "fragment", UNIT_RATIO, "fs_invocations / pixels",
     "Fragment shader invocations for each pixel of the render area"},
    {"vertex_reuse", "geometry", UNIT_RATIO, "ia_vertices / vs_invocations",
     "Vertices read for each one shaded; 1 means no reuse"},
    {"culled_percent", "raster", UNIT_PERCENT,
     "100 * max(clip_invocations - clip_primitives, 0) / clip_invocations",
     "Primitives that reach clipping and do not leave it"},
    {"fragments_per_primitive", "raster", UNIT_RATIO, "fs_invocations / clip_primitives",
     "Fragments shaded for each primitive drawn; few means tiny triangles"},
    {"depth_pass_percent", "fragment", UNIT_PERCENT,
     "100 * samples_passed / (fs_invocations * samples)",
     "Shaded samples that pass the depth and stencil tests"},
    {"passed_overdraw", "fragment", UNIT_RATIO, "samples_passed / (pixels * samples)",
     "How often each sample of the render area passes the tests"},
    {"vertices_per_primitive", "geometry", UNIT_RATIO, "vs_invocations / ia_primitives",
     "Vertices shaded for each primitive: the average cache miss ratio"},
    {"vertices_per_draw", "geometry", UNIT_RATIO, "ia_vertices / draws",
     "Vertices read for each draw command"},
    {"invocations_per_patch", "tessellation", UNIT_RATIO, "tes_invocations / tcs_patches",
     "Vertices that tessellation makes of each patch"},
    {"invocations_per_dispatch", "compute", UNIT_RATIO, "cs_invocations / dispatches",
     "Compute shader invocations for each dispatch command"},
    {"vertices_per_second", "throughput", UNIT_ITEMS_PER_SECOND, "1e9 * ia_vertices / gpu_time_ns",
     "Vertices read in a second of GPU time"},
    {"primitives_per_second", "throughput", UNIT_ITEMS_PER_SECOND,
     "1e9 * ia_primitives / gpu_time_ns", "Primitives assembled in a second of GPU time"},
    {"fragments_per_second", "throughput", UNIT_ITEMS_PER_SECOND,
     "1e9 * fs_invocations / gpu_time_ns", "Fragments shaded in a second of GPU time"},
    {"cs_invocations_per_second", "throughput", UNIT_ITEMS_PER_SECOND,
     "1e9 * cs_invocations / gpu_time_ns", "Compute shader invocations in a second of GPU time"},
    {"transfer_bytes_per_second", "throughput", UNIT_BYTES_PER_SECOND,
     "1e9 * transfer_bytes / gpu_time_ns", "Bytes transferred in a second of GPU time"},
};
_Static_assert(SHIPPED_FIRST_SHADER ==
                   COUNTER_FIXED_COUNT + ARRAY_LENGTH(derived) + ADDED_CPU_COUNTERS,
               "the group `shader` follows the other counters that a device offers");

static const struct derived_counter derived_from_shaders[] = {
    {"alu_per_vertex", "shader", UNIT_RATIO, "vs_alu_instructions / shaded_vertices",
     "Arithmetic instructions for each vertex shaded"},
    {"alu_per_fragment", "shader", UNIT_RATIO, "fs_alu_instructions / shaded_fragments",
     "Arithmetic instructions for each fragment shaded"},
    {"alu_texture_ratio", "shader", UNIT_RATIO, "alu_instructions / texture_instructions",
     "Arithmetic instructions for each texture instruction"},
    {"lane_use_percent", "shader", UNIT_PERCENT, "100 * active_lanes / issued_lanes",
     "Lanes of a subgroup that are active in an instruction; few means divergence"},
};

_Static_assert(COUNTER_WAIT_GPU_NS ==
                   SHIPPED_FIRST_SHADER + SHADER_COUNTER_COUNT + ARRAY_LENGTH(derived_from_shaders),
               "the counters from calls follow the group `shader`");

/* In the order of `enum frame_counter`. */
static const struct measured_counter from_calls[] = {
    {"wait_gpu_ns", "calls",
     "The render thread's waits for fences, semaphores, queues and queries"},
    {"wait_display_ns", "calls", "The render thread's time in acquiring and presenting"},
    {"compile_ns", "calls", "The time of all threads in creating pipelines and shaders"},
    {"device_memory_bytes", "memory", "The most device memory allocated at a submit or present"},
};

static struct counter_definition call_definition(uint32_t index)
{
    const struct measured_counter *row = &from_calls[index - COUNTER_WAIT_GPU_NS];
    bool is_memory = index == COUNTER_DEVICE_MEMORY_BYTES;
    return (struct counter_definition){
        .name = row->name,
        .category = row->category,
        .description = row->description,
        .formula = "",
        .group = GROUP_COMMANDS,
        .source = SOURCE_CALLS,
        .unit = is_memory ? UNIT_BYTES : UNIT_NANOSECONDS,
        .type = TYPE_UINT64,
        .merge = is_memory ? MERGE_NONE : MERGE_SUM,
        .flags = COUNTER_FRAMES_ONLY,
    };
}

static struct counter_definition measured_definition(uint32_t index)
{
    struct counter_definition definition = {
        .name = measured[index].name,
        .category = measured[index].category,
        .description = measured[index].description,
        .formula = "",
        .group = GROUP_STATISTICS,
        .source = SOURCE_STATISTICS,
        .unit = UNIT_ITEMS,
        .type = TYPE_UINT64,
        .merge = MERGE_SUM,
    };
    switch (index) {
    case BUILTIN_SAMPLES_PASSED:
        definition.group = GROUP_OCCLUSION;
        definition.source = SOURCE_OCCLUSION;
        break;
    case COUNTER_GPU_TIME_NS:
        definition.group = GROUP_TIME;
        definition.source = SOURCE_TIMESTAMPS;
        definition.unit = UNIT_NANOSECONDS;
        definition.merge = MERGE_UNION;
        break;
    case COUNTER_CPU_TIME_NS:
        definition.group = GROUP_TIME;
        definition.source = SOURCE_HOST;
        definition.unit = UNIT_NANOSECONDS;
        definition.flags = COUNTER_FRAMES_ONLY;
        break;
    case COUNTER_GPU_BUSY_PERCENT:
        definition.group = GROUP_TIME;
        definition.source = SOURCE_TIMESTAMPS;
        definition.unit = UNIT_PERCENT;
        definition.type = TYPE_FLOAT64;
        definition.merge = MERGE_NONE;
        definition.flags = COUNTER_FRAMES_ONLY;
        break;
    default:
        break;
    }
    return definition;
}

static struct counter_definition derived_definition(const struct derived_counter *row)
{
    return (struct counter_definition){
        .name = row->name,
        .category = row->category,
        .description = row->description,
        .formula = row->formula,
        .group = GROUP_DERIVED,
        .source = SOURCE_FORMULA,
        .unit = row->unit,
        .type = TYPE_FLOAT64,
        .merge = MERGE_NONE,
    };
}

static struct counter_definition shader_definition(uint32_t row)
{
    if (row < SHADER_COUNTER_COUNT)
        return shader_counter_definition(row);
    struct counter_definition definition =
        derived_definition(&derived_from_shaders[row - SHADER_COUNTER_COUNT]);
    definition.group = GROUP_SHADER;
    return definition;
}

uint32_t shipped_count(void)
{
    return COUNTER_WAIT_GPU_NS + ARRAY_LENGTH(from_calls);
}

uint32_t shipped_index_of_added(enum cpu_counter counter)
{
    return SHIPPED_IN_FIRST_RELEASE + counter - FIRST_ADDED_CPU_COUNTER;
}

uint32_t shipped_sum_slot(uint32_t index)
{
    if (index < BUILTIN_COUNT)
        return index;
    if (index == COUNTER_DRAWS || index == COUNTER_DISPATCHES)
        return SUM_CPU_SLOT(CPU_DRAWS + index - COUNTER_DRAWS);
    if (index >= SHIPPED_IN_FIRST_RELEASE && index < SHIPPED_IN_FIRST_RELEASE + ADDED_CPU_COUNTERS)
        return SUM_CPU_SLOT(FIRST_ADDED_CPU_COUNTER + index - SHIPPED_IN_FIRST_RELEASE);
    return COUNTER_NONE;
}

static uint32_t derived_row(uint32_t index)
{
    uint32_t row = index - COUNTER_FIXED_COUNT;
    if (index >= SHIPPED_IN_FIRST_RELEASE)
        row -= ADDED_CPU_COUNTERS;
    return row;
}

struct counter_definition shipped_definition(uint32_t index)
{
    struct counter_definition definition;
    uint32_t slot = shipped_sum_slot(index);
    if (slot != COUNTER_NONE && slot >= SUM_CPU_SLOT(0))
        definition = cpu_definitions[slot - SUM_CPU_SLOT(0)];
    else if (index < COUNTER_FIXED_COUNT)
        definition = measured_definition(index);
    else if (index >= COUNTER_WAIT_GPU_NS)
        definition = call_definition(index);
    else if (index >= SHIPPED_FIRST_SHADER)
        definition = shader_definition(index - SHIPPED_FIRST_SHADER);
    else
        definition = derived_definition(&derived[derived_row(index)]);
    definition.driver_name = "";
    counter_make_uuid(&definition);
    return definition;
}
