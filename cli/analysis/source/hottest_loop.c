#include "cli/analysis/source/hottest_loop.h"

#include "cli/analysis/source/debug_lines.h"

/* A loop of one round, as over the workgroups of a kernel, holds the work but does not cause it. */
static const struct shader_loop *first_with_several_rounds(const struct shader_loops *loops)
{
    for (size_t i = 0; i < loops->hot.count; i++) {
        if (loops->hot.items[i]->rounds > loops->hot.items[i]->entries)
            return loops->hot.items[i];
    }
    return NULL;
}

bool hottest_loop_find(const struct shader *shader, struct hottest_loop *hottest)
{
    if (!shader->code || shader->span_count == 0 || shader->frames == 0)
        return false;
    struct shader_profile profile;
    struct shader_loops loops = {0};
    struct debug_lines lines = {0};
    const struct shader_loop *loop = NULL;
    bool found = !shader_profile_init(&profile, shader) && shader_loops_init(&loops, &profile) &&
                 (loop = first_with_several_rounds(&loops)) && debug_lines_init(&lines, &profile);
    if (found) {
        *hottest = (struct hottest_loop){
            .share = shader_profile_share(&profile, loop->counts),
            .alu_share =
                profile.total.alu ? (double)loop->counts.alu / (double)profile.total.alu : 0,
            .is_lower_bound = loop->is_lower_bound,
        };
        struct text name = {0};
        debug_lines_name_loop(&name, &lines, &profile, &loops, loop);
        snprintf(hottest->location, sizeof(hottest->location), "%s", text_string(&name));
        found = text_finish(&name);
    }
    debug_lines_finish(&lines);
    shader_loops_finish(&loops);
    shader_profile_finish(&profile);
    return found;
}
