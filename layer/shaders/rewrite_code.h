/*
 * The counting code. A site gets only straight code and calls; what needs a branch is in functions
 * that are added to the module's end. In GLSL, for a fragment shader with subgroup operations:
 *
 *     begin:             is_counting = !gl_HelperInvocation; copy = a hash of gl_FragCoord;
 *     any region:        lanes = subgroupBallot(is_counting);
 *                        first = is_counting && subgroupBallotExclusiveBitCount(lanes) == 0;
 *                        issued += first ? its instructions : 0;
 *     a private region:  its_count++;
 *     another region:    add(its index, first ? subgroupBallotBitCount(lanes) : 0);
 *     end:               if (is_counting) { flush each private count; add(issued * width); }
 *                        is_counting = false;
 *     add(index, value): if (value != 0) atomicAdd(copy[index], value);
 */
#pragma once

#include "layer/shaders/rewrite_builder.h"
#include "layer/shaders/rewrite_plan.h"

/* All the numbers are ids. */
struct counting_code {
    struct module_builder *builder;
    const struct full_plan *plan;
    const struct rewrite_request *request;
    uint64_t address;
    uint32_t void_type, bool_type, uint_type, ulong_type, ballot_type;
    uint32_t zero, one, long_zero, subgroup_scope;
    uint32_t is_counting, copy_offset, issued; /* private variables; 0 if the shader needs none */
    uint32_t *private_counts;                  /* by region */
    uint32_t add_function, flush_function, end_function;
};

/* Declares the variables. False when memory runs out. Finish the code in either case. */
bool counting_code_init(struct counting_code *code, struct module_builder *builder,
                        const struct full_plan *plan, const struct rewrite_request *request,
                        uint64_t address);
void counting_code_finish(struct counting_code *code);

void counting_code_emit_site(struct counting_code *code, const struct counting_site *site);
/* Emits the functions that the sites call. */
void counting_code_emit_functions(struct counting_code *code);
