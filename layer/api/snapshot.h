/* Turns the worker's finished frames into snapshots, and hands those to the program. */
#pragma once

#include "layer/api/device.h"

/* For `api_callbacks`. */
void api_snapshot_publish(struct device *device, struct frame_tree *tree);

/* Finds a snapshot that the program holds, and its device. Otherwise logs and returns NULL. */
const struct snapshot *snapshot_find(uint64_t device, uint64_t id, const struct api_device **api);
