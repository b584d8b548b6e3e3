/*
 * The loops of a profile, and what they executed.
 *
 * SPIR-V's control flow is structured, so a loop is what its header reaches without passing its
 * merge block. The counts are of blocks, and not of edges or call stacks. What does not follow from
 * them is marked as unknown or as a lower bound, and is never estimated.
 */
#pragma once

#include "cli/analysis/source/profile.h"

struct shader_loop {
    uint32_t header, merge, continue_target; /* blocks; the last two may be PROFILE_NONE */
    uint32_t parent;                         /* a loop of the same function, or PROFILE_NONE */
    uint32_t nested_end;                     /* the loops after it and before this lie inside it */
    uint32_t first, end;                     /* its instructions are among these */
    uint64_t rounds;                         /* that reached the continue target */
    uint64_t entries;                        /* 0 if not known */
    /* It went back to its header. Optimisers also make loops that only serve to be left. */
    bool has_repeated;
    /* Only if it has repeated: with nested loops and with the functions that it calls. */
    struct instruction_counts counts;
    /* It calls a function that is also called elsewhere, and whose calls differ in their work. */
    bool is_lower_bound;
};

struct shader_loops {
    ARRAY(struct shader_loop) all;         /* each before those inside it */
    ARRAY(const struct shader_loop *) hot; /* those that have repeated, the costliest first */
    uint32_t *of_block;                    /* the innermost loop, or PROFILE_NONE */
};

/* Returns false if memory runs out. Finish the loops either way. */
bool shader_loops_init(struct shader_loops *loops, const struct shader_profile *profile);
void shader_loops_finish(struct shader_loops *loops);

/* The index of its OpLoopMerge. */
static inline uint32_t shader_loop_instruction(const struct shader_loop *loop,
                                               const struct shader_profile *profile)
{
    return profile->blocks.items[loop->header].end - 2;
}

/* Whether the block lies in the loop, or in a loop inside it. */
static inline bool shader_loops_contain(const struct shader_loops *loops,
                                        const struct shader_loop *loop, uint32_t block)
{
    return loops->of_block[block] >= (size_t)(loop - loops->all.items) &&
           loops->of_block[block] < loop->nested_end;
}
