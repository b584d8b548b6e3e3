#include "common/counters/shader_counters.h"

#include "common/counters/shipped.h"

/* clang-format off */

/* The counters of one kind of instruction: first for all stages, then by enum shader_stage. */
#define STAGE_ROWS(X, kind, words) \
    X(kind, words, "", "all shaders") \
    X(kind, words, "vs_", "vertex shaders") \
    X(kind, words, "tcs_", "tessellation control shaders") \
    X(kind, words, "tes_", "tessellation evaluation shaders") \
    X(kind, words, "gs_", "geometry shaders") \
    X(kind, words, "task_", "task shaders") \
    X(kind, words, "mesh_", "mesh shaders") \
    X(kind, words, "fs_", "fragment shaders") \
    X(kind, words, "cs_", "compute shaders")

#define STAGE_ROW(kind, words, prefix, who) \
    {prefix kind "_instructions", words " instructions that " who " executed", UNIT_ITEMS},

static const struct {
    const char *name;
    const char *description;
    enum counter_unit unit;
} rows[SHADER_COUNTER_COUNT] = {
    STAGE_ROWS(STAGE_ROW, "alu", "Arithmetic")
    STAGE_ROWS(STAGE_ROW, "texture", "Texture")
    STAGE_ROWS(STAGE_ROW, "memory", "Memory")
    {"fs_discards", "Fragments that their shader discarded", UNIT_ITEMS},
    {"loaded_bytes", "Bytes that memory instructions loaded", UNIT_BYTES},
    {"stored_bytes", "Bytes that memory instructions stored", UNIT_BYTES},
    {"shaded_vertices", "Vertex shader invocations, as the shaders counted them", UNIT_ITEMS},
    {"shaded_fragments", "Fragment shader invocations without helpers, as the shaders counted them",
     UNIT_ITEMS},
    {"active_lanes", "Lanes that were active, over all instructions that subgroups ran",
     UNIT_ITEMS},
    {"issued_lanes", "All lanes, over all instructions that subgroups ran", UNIT_ITEMS},
};

/* clang-format on */

#define FROM(first) (first), (first) + 1
#define FOUR_FROM(first) FROM(first), FROM((first) + 2)
#define SIXTEEN_FROM(first) \
    FOUR_FROM(first), FOUR_FROM((first) + 4), FOUR_FROM((first) + 8), FOUR_FROM((first) + 12)

static const uint32_t indices[] = {SIXTEEN_FROM(SHIPPED_FIRST_SHADER),
                                   SIXTEEN_FROM(SHIPPED_FIRST_SHADER + 16),
                                   FROM(SHIPPED_FIRST_SHADER + 32)};
_Static_assert(sizeof(indices) == SHADER_COUNTER_COUNT * sizeof(uint32_t), "one for each row");

const struct hardware_set *shader_counter_set(void)
{
    /* The layer numbers the sets of the driver's counters from 0 upwards. */
    static const struct hardware_set set = {UINT32_MAX, SHADER_COUNTER_COUNT, indices};
    return &set;
}

static void add_instructions(uint64_t *values, enum shader_stage stage, uint64_t count)
{
    values[0] += count;
    if (stage < SHADER_STAGES)
        values[1 + stage] += count;
}

void shader_counters_add(uint64_t values[SHADER_COUNTER_COUNT], enum shader_stage stage,
                         const uint64_t amounts[SHADER_AMOUNT_COUNT])
{
    add_instructions(values + SHADER_COUNTER_ALU, stage, amounts[SHADER_ALU]);
    add_instructions(values + SHADER_COUNTER_TEXTURE, stage, amounts[SHADER_TEXTURE]);
    add_instructions(values + SHADER_COUNTER_MEMORY, stage, amounts[SHADER_MEMORY]);
    values[SHADER_COUNTER_DISCARDS] += amounts[SHADER_DISCARDS];
    values[SHADER_COUNTER_LOADED_BYTES] += amounts[SHADER_LOADED_BYTES];
    values[SHADER_COUNTER_STORED_BYTES] += amounts[SHADER_STORED_BYTES];
    if (stage == STAGE_VERTEX)
        values[SHADER_COUNTER_VERTICES] += amounts[SHADER_INVOCATIONS];
    if (stage == STAGE_FRAGMENT)
        values[SHADER_COUNTER_FRAGMENTS] += amounts[SHADER_INVOCATIONS];
    values[SHADER_COUNTER_ACTIVE_LANES] += amounts[SHADER_ACTIVE_LANES];
    values[SHADER_COUNTER_ISSUED_LANES] += amounts[SHADER_ISSUED_LANES];
}

struct counter_definition shader_counter_definition(enum shader_counter counter)
{
    return (struct counter_definition){
        .name = rows[counter].name,
        .category = "shader",
        .description = rows[counter].description,
        .formula = "",
        .group = GROUP_SHADER,
        .source = SOURCE_SHADER,
        .unit = rows[counter].unit,
        .type = TYPE_UINT64,
        .merge = MERGE_SUM,
    };
}
