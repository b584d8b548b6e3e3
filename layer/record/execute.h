/*
 * vkCmdExecuteCommands.
 *
 * No query stays active across the call, so the layer does not need `inheritedQueries`
 * (VUID-vkCmdExecuteCommands-commandBuffer-00101). Each secondary holds its own queries, and its
 * segments are listed among the primary's. Where those queries may still be in use, the secondary's
 * plain copy runs in its place.
 */
#pragma once

#include "layer/record/recorder.h"

/* Also records the vkCmdExecuteCommands itself, which it may split into several calls. */
void execute_secondaries(struct recorder *r, uint32_t count, const VkCommandBuffer *secondaries);

/*
 * Saves the results and resets the slots of the children whose reset was deferred. Call it outside
 * any render pass, before commands that may execute the same secondaries again.
 */
void execute_run_deferred_resets(struct recorder *r);
