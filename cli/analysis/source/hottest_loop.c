#include "cli/analysis/source/hottest_loop.h"

#include "cli/analysis/source/debug_lines.h"

bool hottest_loop_find(const struct shader *shader, struct hottest_loop *hottest)
{
    if (!shader->code || shader->span_count == 0 || shader->frames == 0)
        return false;
    struct shader_profile profile;
    struct shader_loops loops = {0};
    struct debug_lines lines = {0};
    bool found = !shader_profile_init(&profile, shader) && shader_loops_init(&loops, &profile) &&
                 loops.hot.count > 0 && debug_lines_init(&lines, &profile);
    if (found) {
        const struct shader_loop *loop = loops.hot.items[0];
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
