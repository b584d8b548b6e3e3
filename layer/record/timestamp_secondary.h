/*
 * Secondary command buffers of the layer's own that hold one timestamp.
 *
 * A secondary that may run twice in one render pass, or its plain copy, holds no query, and in a
 * subpass of secondaries the primary cannot record one either. Timestamp secondaries before and
 * after it, in the same vkCmdExecuteCommands, still give the time of each execution. They must
 * inherit the same state as their neighbour.
 */
#pragma once

#include "layer/record/recorder.h"

/*
 * Copies a secondary's inheritance info if it will need timestamp secondaries, and if the layer
 * knows every struct in the chain.
 */
void timestamp_secondary_keep_inheritance(struct recorder *secondary,
                                          const VkCommandBufferInheritanceInfo *info);
void timestamp_secondary_forget_inheritance(struct recorder *secondary);

/*
 * Records a timestamp secondary that can run next to `neighbour`, and adds its timestamp to the
 * primary's recording. NULL if none is needed or possible.
 */
VkCommandBuffer timestamp_secondary_record(struct recorder *primary,
                                           const struct recorder *neighbour);
