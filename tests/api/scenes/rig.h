/*
 * The fixture of the API's scenes: a device with the API open, and shared checks.
 *
 * The scenes check their own counts, since the API gives its results to the program. They print
 * each status that they expect as "reached N", so that a test can check that every status occurs.
 */
#pragma once

#include <vktally/vktally.h>

#include "tests/apps/kit/kit.h"

#define ONE_TIME VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define MINUTE_NS UINT64_C(60000000000)

/* Checks that the call returns `status`, and logs one line for an error and none otherwise. */
#define GIVES(status, call) rig_check_status(status, (rig_clear_log(), call), #call, __LINE__)
#define OK(call) GIVES(VKTALLY_OK, call)
/* Checks the status but not the log, so any thread may use it. */
#define QUIETLY_OK(call) KIT_EXPECT((call) == VKTALLY_OK)
#define EQUAL(found, expected) \
    rig_check_number((double)(found), (double)(expected), #found, __LINE__)
#define IDS(...) (const uint32_t[]){__VA_ARGS__}, KIT_COUNT(((const uint32_t[]){__VA_ARGS__}))

struct rig {
    struct kit *kit;
    vktally_device device;
    struct kit_pass pass;
    VkPipeline pipeline, compute;
};

/* The running scene's fixture. */
extern struct rig rig;
extern const struct kit_scene device_scenes[], session_scenes[], secondary_scenes[], tag_scenes[],
    misuse_scenes[], failure_scenes[], shader_scenes[], engine_scenes[], plain_copy_scenes[],
    random_call_scenes[];

/* `options` may be NULL. With KIT_DYNAMIC_RENDERING, `rig.pass` uses dynamic rendering. */
void rig_open(const struct kit_options *options);
void rig_close(void);

void rig_clear_log(void);
void rig_check_status(vktally_status expected, vktally_status found, const char *call, int line);
void rig_check_number(double found, double expected, const char *what, int line);
/* Whether the line that the last checked call logged contains `text`. */
bool rig_logged(const char *text);

uint32_t rig_counter(const char *name);
/* Records a render pass with one draw. */
void rig_draw_in_pass(VkCommandBuffer commands, uint32_t vertices);

/* Creates and begins a session. */
vktally_session rig_session(const char *counters, vktally_strategy strategy);
/* Begins a primary and attaches it. */
VkCommandBuffer rig_attached(vktally_session session, uint32_t pass,
                             VkCommandBufferUsageFlags usage);
/* Records a sample around one dispatch. */
void rig_sample_dispatch(vktally_session session, VkCommandBuffer commands, uint32_t id,
                         uint32_t groups);
/* Ends the session, and waits for it. */
void rig_finish(vktally_session session);
/* Reads a value, and fails the scene if it is absent. */
double rig_value(vktally_session session, uint32_t id, uint32_t execution, const char *counter);
uint32_t rig_executions(vktally_session session, uint32_t id);
void rig_expect_samples(vktally_session session, const uint32_t *ids, uint32_t count);

vktally_collector rig_collector(const char *counters, uint32_t tag_limit);
/* Polls until frame `number` is the latest finished one, and returns its number of tags. */
uint32_t rig_await_frame(vktally_collector collector, uint64_t number);
/* Like rig_value(), for a tag. VKTALLY_NO_TAG reads the whole frame. */
double rig_tag_value(vktally_collector collector, uint32_t tag, uint32_t occurrence,
                     const char *counter);
