/*
 * The measured counters of the group `shader`. A segment stores all of them as one hardware set, so
 * they take room only in the sums of a run that asked for them.
 */
#pragma once

#include "common/counters/counter.h"
#include "common/model/events.h"
#include "common/model/shader.h"

/* A counter's place in the set. Its index in a catalog is SHIPPED_FIRST_SHADER more. */
enum shader_counter {
    /* Each of these three is for all stages, and is followed by one for each enum shader_stage. */
    SHADER_COUNTER_ALU,
    SHADER_COUNTER_TEXTURE = SHADER_COUNTER_ALU + 1 + SHADER_STAGES,
    SHADER_COUNTER_MEMORY = SHADER_COUNTER_TEXTURE + 1 + SHADER_STAGES,
    SHADER_COUNTER_DISCARDS = SHADER_COUNTER_MEMORY + 1 + SHADER_STAGES,
    SHADER_COUNTER_LOADED_BYTES,
    SHADER_COUNTER_STORED_BYTES,
    SHADER_COUNTER_VERTICES,
    SHADER_COUNTER_FRAGMENTS,
    SHADER_COUNTER_ACTIVE_LANES,
    SHADER_COUNTER_ISSUED_LANES,
    SHADER_COUNTER_COUNT,
};

/* For shipped_definition(). */
struct counter_definition shader_counter_definition(enum shader_counter counter);

/* The set of a segment whose shaders were counted. It is the same on every device. */
const struct hardware_set *shader_counter_set(void);
/* Adds what one shader executed to the values of such a segment. */
void shader_counters_add(uint64_t values[SHADER_COUNTER_COUNT], enum shader_stage stage,
                         const uint64_t amounts[SHADER_AMOUNT_COUNT]);
