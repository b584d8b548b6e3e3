/* The objects and the frame that these scenes share. standard_frame.py has the expected values. */
#pragma once

#include "tests/apps/kit/kit.h"
#include "tests/shim/layer/control.h"

#define ONE_TIME VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT

struct fixture {
    struct kit *kit;
    struct kit_pass pass;
    VkPipeline graphics, compute;
    VkBuffer buffer;
    VkFence fence;
    VkCommandBuffer commands;
};

extern const struct kit_scene device_scenes[], failure_scenes[], mistake_scenes[], process_scenes[],
    sandbox_scenes[], submit_scenes[], translator_scenes[];

/* Takes ownership of the kit. The fixture's objects are exempt from the shim's injected faults. */
struct fixture fixture_create(struct kit *kit);
/* Creates a device on which only the profiler's own calls can fail. */
struct fixture fixture_create_exempt(const struct kit *instance_of, struct kit_options options);
/* Waits for the device, and destroys the kit as well. */
void fixture_destroy(struct fixture *fixture);

/* The render pass "main": a draw of 30 vertices, then one of 600 in the label "props". */
void fixture_record_pass(const struct fixture *fixture, VkCommandBuffer commands);
/* A dispatch of 5 groups in the label "physics". */
void fixture_record_dispatch(const struct fixture *fixture, VkCommandBuffer commands);
/* A fill of 64 words in the label "upload". */
void fixture_record_fill(const struct fixture *fixture, VkCommandBuffer commands, VkBuffer buffer);
/* All three, into the fixture's own command buffer. */
void fixture_record_frame(const struct fixture *fixture, VkCommandBufferUsageFlags usage);
/* Submits the fixture's command buffer, and waits for its fence. */
void fixture_submit(const struct fixture *fixture);
/* Submits work that waits for one value of the timeline and signals another. */
void fixture_submit_between(VkQueue queue, VkCommandBuffer commands, VkSemaphore timeline,
                            uint64_t wait, uint64_t signal);
/* Records and submits this many frames, and waits for each. */
void fixture_run(const struct fixture *fixture, uint32_t frames);

/* Whether the word is among the scene's arguments. */
bool has_argument(const char *word);
