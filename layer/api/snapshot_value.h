/* The values of a snapshot's rows, computed when read so that a new formula applies at once. */
#pragma once

#include "layer/api/device.h"

/* Logs nothing. */
vktally_value snapshot_value(const struct api_device *api, const struct frame_tree *tree,
                             const struct frame_row *row, const struct counter *counter);
