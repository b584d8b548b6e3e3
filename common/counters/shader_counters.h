/*
 * The measured counters of the group `shader`. A segment stores all of them as one hardware set, so
 * they take room only in the sums of a run that asked for them.
 */
#pragma once

#include "common/model/events.h"
#include "common/model/shader.h"

/*
 * ALU, texture and memory instructions, in all and for each stage. Discards, loaded and stored
 * bytes. The counted vertices and fragments, and the active and issued lanes.
 */
#define SHADER_COUNTER_COUNT (3 * (1 + SHADER_STAGES) + 3 + 4)

/* The set of a segment whose shaders were counted. It is the same on every device. */
const struct hardware_set *shader_counter_set(void);
/* Adds what one shader executed to the values of such a segment. */
void shader_counters_add(uint64_t values[SHADER_COUNTER_COUNT], enum shader_stage stage,
                         const uint64_t amounts[SHADER_AMOUNT_COUNT]);
