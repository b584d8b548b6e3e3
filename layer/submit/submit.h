/*
 * The program's calls on a queue: submits, presents and labels. If its frame is sampled, a call
 * becomes an execution that the worker collects.
 *
 * A submit can wait in one case: for the previous results of a command buffer that the host reads.
 * See layer/record/host_read.h.
 */
#pragma once

#include "layer/submit/batches.h"

/*
 * Submits the batches, with injected command buffers where that is possible. Sets `has_work` if the
 * call had command buffers, and so needs the worker to run.
 */
VkResult submit_batches(struct queue *queue, VkQueue handle, const struct batches *batches,
                        VkFence fence, bool *has_work);

/*
 * Call it after a present, with the mask of its `windows`, or after a sparse bind, with none.
 * `chain` is the call's pNext, which may hold a frame boundary.
 */
void submit_note(struct queue *queue, uint32_t windows, const void *chain, uint64_t begin_ns);

/*
 * Ends a frame as VK_EXT_frame_boundary does, and returns where the call lies among the frames.
 * It does not call the driver, so the program need not own the queue.
 */
struct frame_place submit_frame_boundary(struct queue *queue);

/* A queue label. `type` is OP_BEGIN, OP_END or OP_MARK. */
void submit_label(struct queue *queue, enum op_type type, const char *name);
