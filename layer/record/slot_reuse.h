/*
 * Decides whether an execution of a secondary inside a render pass may write the secondary's slots.
 * They cannot be reset there, so only the first execution may (VUID-vkCmdBeginQuery-None-00807,
 * VUID-vkCmdWriteTimestamp-None-00830).
 */
#pragma once

#include "layer/record/recorder.h"

/*
 * Call it before `secondary` becomes the next child of `r`. False if its slots, or those of a
 * secondary in it, may be in use; its plain copy must then run.
 */
bool slot_reuse_claim(struct recorder *r, const struct recorder *secondary);
/*
 * Call it if a secondary must run without that claim, because it has lost its plain copy. To leave
 * it out or to fail the call would do the program more harm than a query that is written twice.
 * The other execution may be in any command buffer, so from now on none has results.
 */
void slot_reuse_give_up(struct recording *recording);
