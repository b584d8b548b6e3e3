/*
 * A second recording of a secondary, with the program's commands and none of the layer's.
 *
 * A query must be reset between two writes (VUID-vkCmdBeginQuery-None-00807), and no reset is
 * allowed inside a render pass. So a secondary that may run twice in one render pass gets queries
 * only if it has a plain copy, which vkCmdExecuteCommands runs in its place while they are in use.
 * Only a device that the program has opened through the API pays for this.
 *
 * Each hook passes its command to the copy at once, so no argument or struct has to be stored. The
 * copy comes from the layer's pool that goes with the program's, and is freed when the secondary is
 * reset. The program's own rules for the secondary therefore also protect the copy.
 *
 * A copy is lost if memory runs out, or if the secondary calls an unknown command or executes a
 * secondary that has no copy. It may have its queries by then. So once one of the last two has
 * become possible (`may_lose_plain_copies`), only a secondary that the program attaches gets any.
 * If an unknown command could pass unseen (`forbids_plain_copies`), none does.
 */
#pragma once

#include "layer/record/recorder.h"

/* Call it for a secondary that continues a render pass. It gets no copy if it needs none, or if a
 * complete one cannot be made. */
void plain_copy_begin(struct recorder *r, const VkCommandBufferBeginInfo *info);
/* Records a vkCmdExecuteCommands with the plain copies of `secondaries`. */
void plain_copy_execute(struct recorder *r, uint32_t count, const VkCommandBuffer *secondaries);
/* Frees the copy that is being recorded. A secondary that has no query yet then gets none. */
void plain_copy_lose(struct recorder *r);
/* These two accept a recorder that has no copy. */
void plain_copy_end(struct recorder *r);
void plain_copy_free(struct recorder *r);
