#include "tests/shim/scenes/fixture.h"

int main(int argc, char **argv)
{
    const struct kit_scene *const tables[] = {
        device_scenes,  failure_scenes, mistake_scenes,    process_scenes,
        sandbox_scenes, submit_scenes,  translator_scenes, NULL};
    return kit_main(argc, argv, tables);
}
