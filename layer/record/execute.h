/*
 * vkCmdExecuteCommands. No query stays active across it, so nothing depends on `inheritedQueries`
 * (VUID-vkCmdExecuteCommands-commandBuffer-00101): a secondary measures itself, and its segments
 * take their place among the primary's.
 */
#pragma once

#include "layer/record/recorder.h"

/* Records the command too. */
void execute_secondaries(struct recorder *r, uint32_t count, const VkCommandBuffer *secondaries);
