/*
 * The source line of each instruction of a profile, and the source text that the module embeds.
 *
 * SPIR-V has two ways to say both: OpLine with OpSource, and DebugLine with DebugSource of
 * NonSemantic.Shader.DebugInfo. A module may mix them. Files of one name are one file.
 */
#pragma once

#include "cli/analysis/source/loops.h"
#include "common/util/hash_index.h"

struct source_position {
    uint32_t file;
    uint32_t line; /* from 1; 0 for an instruction without a line */
};

struct debug_file {
    const char *name; /* any bytes, and may be empty */
    struct text text; /* empty unless it is embedded */
};

struct debug_lines {
    ARRAY(struct debug_file) files;
    struct hash_index by_name;
    struct source_position *positions; /* for each instruction of the profile */
    bool has_lines;                    /* some instruction has one, beyond a function's heading */
};

/* The module must outlive the lines. Returns false if memory runs out. Finish them either way. */
bool debug_lines_init(struct debug_lines *lines, const struct shader_profile *profile);
void debug_lines_finish(struct debug_lines *lines);

/* Returns an index, or PROFILE_NONE. */
uint32_t debug_lines_find_file(const struct debug_lines *lines, const char *name);

/* The position of a loop's own instruction, or else of the first in it that has one. */
struct source_position source_position_of_loop(const struct source_position *positions,
                                               const struct shader_profile *profile,
                                               const struct shader_loops *loops,
                                               const struct shader_loop *loop);

/*
 * Appends what every view calls a loop, unescaped: "water.frag:31". Without debug information it is
 * the id of the loop's header, with its function where that has a name: "%57 in main".
 */
void debug_lines_name_loop(struct text *out, const struct debug_lines *lines,
                           const struct shader_profile *profile, const struct shader_loops *loops,
                           const struct shader_loop *loop);
