#include "tests/api/scenes/snapshot_rig.h"

int main(int argc, char **argv)
{
    return kit_main(argc, argv,
                    (const struct kit_scene *const[]){
                        device_scenes, session_scenes, secondary_scenes, tag_scenes, misuse_scenes,
                        failure_scenes, shader_scenes, engine_scenes, plain_copy_scenes,
                        snapshot_scenes, random_frame_scenes, control_scenes, random_call_scenes,
                        NULL});
}
