/* The loop in which a shader executed the most instructions. It reads no file. */
#pragma once

#include "cli/analysis/shaders/table.h"

struct hottest_loop {
    /* From 0 to 1: of the shader's ALU, texture and memory instructions, and of its ALU
     * instructions alone. They include nested loops and the functions that the loop calls. */
    double share, alu_share;
    bool is_lower_bound; /* then say "at least" */
    /* As `vktally annotate` calls it, unescaped: "water.frag:31", or "%57 in main". */
    char location[256];
};

/*
 * Only loops with more than one round for each entry are considered. False if there is none, if the
 * shader lacks code or counts, or if memory runs out.
 */
bool hottest_loop_find(const struct shader *shader, struct hottest_loop *hottest);
