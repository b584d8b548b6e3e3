/* The frame that the scenes here share. standard_frame.py holds what it must measure. */
#pragma once

#include "tests/apps/kit/kit.h"
#include "tests/shim/layer/control.h"

#define ONE_TIME VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

struct stage {
    struct kit *kit;
    struct kit_pass pass;
    VkPipeline graphics, compute;
    VkBuffer buffer;
    VkFence fence;
    VkCommandBuffer commands;
};

extern const struct kit_scene device_scenes[], failure_scenes[], mistake_scenes[], process_scenes[];

/* Takes the kit. Under the shim, the stage's objects are spared from failing. */
struct stage stage_create(struct kit *kit);
/* Makes a device of which only the profiler's own calls can fail. */
struct stage stage_create_spared(const struct kit *instance_of, struct kit_options options);
/* Waits for the device, and takes the kit along. */
void stage_destroy(struct stage *stage);

/* The pass "main": a draw of 30 vertices, then one of 600 in the label "props". */
void stage_record_pass(const struct stage *stage, VkCommandBuffer commands);
/* A dispatch of 5 groups in the label "physics". */
void stage_record_dispatch(const struct stage *stage, VkCommandBuffer commands);
/* A fill of 64 words in the label "upload". */
void stage_record_fill(const struct stage *stage, VkCommandBuffer commands, VkBuffer buffer);
/* All three, into the stage's own command buffer. */
void stage_record_frame(const struct stage *stage, VkCommandBufferUsageFlags usage);
/* Submits the stage's command buffer, and waits for its fence. */
void stage_submit(const struct stage *stage);
/* Submits work that waits for one value of the timeline and signals another. */
void stage_submit_between(VkQueue queue, VkCommandBuffer commands, VkSemaphore timeline,
                          uint64_t wait, uint64_t signal);
/* Records and submits so many frames. */
void stage_run(const struct stage *stage, uint32_t frames);

/* Whether the word is among the scene's arguments. */
bool has_argument(const char *word);
