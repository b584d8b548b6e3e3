#include "tests/apps/kit/kit.h"

/* Three draws of 30, 600 and 900 vertices in a label, then a dispatch of 5 groups. */
static void three_draws(void)
{
    struct kit *kit =
        kit_create(&(struct kit_options){.needs = KIT_DYNAMIC_RENDERING | KIT_MULTIVIEW});
    for (unsigned i = 0; i < 12; i++) {
        struct kit_pass pass = kit_pass(kit, &(struct kit_pass_options){.version2 = i % 3 == 1,
                                                                        .dynamic = i % 3 == 2,
                                                                        .depth = i / 3 % 2,
                                                                        .views = i / 6 * 3});
        VkPipeline pipeline =
            kit_pipeline(kit, &pass, &(struct kit_pipeline_options){.name = "plain"});
        VkCommandBuffer commands = kit_primary(kit, 0);
        for (int j = 0; j < 2; j++) {
            kit_begin_label(kit, commands, "three");
            kit_begin_pass(commands, &pass, 0);
            kit_draw(commands, pipeline, 30);
            kit_draw(commands, pipeline, 600);
            kit_draw(commands, pipeline, 900);
            kit_end_pass(commands, &pass);
            kit_end_label(kit, commands);
        }
        kit_dispatch(commands, kit_compute_pipeline(kit, "compute"), 5);
        kit_barrier(commands);
        kit_end_and_run(kit, commands);
    }
    kit_destroy(kit);
}

int main(int argc, char **argv)
{
    static const struct kit_scene scenes[] = {{"three_draws", three_draws}, {0}};
    return kit_main(argc, argv, (const struct kit_scene *const[]){scenes, NULL});
}
