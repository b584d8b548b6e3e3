/* What the scenes of snapshots and of control from code share. */
#pragma once

#include "tests/api/scenes/rig.h"

extern const struct kit_scene snapshot_scenes[], random_frame_scenes[], control_scenes[];

/* Records a label around one dispatch. */
void rig_label_dispatch(VkCommandBuffer commands, const char *name, uint32_t groups);
/* Runs a primary with nothing but that, and waits for it. */
void rig_run_label(const char *name, uint32_t groups);
/* Waits for a frame, which must be the latest one. */
vktally_snapshot rig_snapshot(uint64_t frame);
/* Ends a frame, and waits for it. */
vktally_snapshot rig_end_frame(void);
/* Reads a value, and fails the scene if it is absent. */
double rig_row_value(vktally_snapshot snapshot, uint32_t row, const char *counter);
/* Checks that the frame holds what rig_run_label() ran and nothing else, and releases it. */
void rig_expect_label(vktally_snapshot snapshot, const char *name, uint32_t groups);
/*
 * Prints a line of JSON for each row, with every counter that is collected, for a test to compare
 * with the capture. An absent value is null. Releases the snapshot.
 */
void rig_dump(vktally_snapshot snapshot);
