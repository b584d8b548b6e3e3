/*
 * A device with the API open, and the checks that the API's scenes share.
 *
 * The scenes check their own counts, since the API gives its results to the program. Each status
 * that one of them expects is printed as "reached N", so that a test can tell that all were.
 */
#pragma once

#include <vktally/vktally.h>

#include "tests/apps/kit/kit.h"

#define ONE_TIME VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
#define SIMULTANEOUS VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
#define MINUTE_NS UINT64_C(60000000000)

/* The call gives this status, and logs one line exactly if that is an error. */
#define GIVES(status, call) rig_check_status(status, (rig_forget_log(), call), #call, __LINE__)
#define OK(call) GIVES(VKTALLY_OK, call)
/* The same on a thread of the scene's own. */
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

/* The one that the scene is using. */
extern struct rig rig;
extern const struct kit_scene device_scenes[], session_scenes[], secondary_scenes[], tag_scenes[],
    misuse_scenes[], failure_scenes[];

/* `options` may be NULL. With KIT_DYNAMIC_RENDERING the pass is dynamic. */
void rig_open(const struct kit_options *options);
void rig_close(void);

void rig_forget_log(void);
void rig_check_status(vktally_status expected, vktally_status found, const char *call, int line);
void rig_check_number(double found, double expected, const char *what, int line);
/* Whether the last checked call's line has this text. */
bool rig_logged(const char *text);

uint32_t rig_counter(const char *name);
/* A render pass with one draw. */
void rig_draw_in_pass(VkCommandBuffer commands, uint32_t vertices);

/* A session that has begun. */
vktally_session rig_session(const char *counters, vktally_strategy strategy);
/* A primary that has begun, and is attached. */
VkCommandBuffer rig_attached(vktally_session session, uint32_t pass,
                             VkCommandBufferUsageFlags usage);
/* A sample that holds one dispatch. */
void rig_sample_dispatch(vktally_session session, VkCommandBuffer commands, uint32_t id,
                         uint32_t groups);
/* Ends the session, and waits for it. */
void rig_finish(vktally_session session);
/* A value that must be there. */
double rig_value(vktally_session session, uint32_t id, uint32_t execution, const char *counter);
uint32_t rig_executions(vktally_session session, uint32_t id);
void rig_expect_samples(vktally_session session, const uint32_t *ids, uint32_t count);

vktally_collector rig_collector(const char *counters, uint32_t tag_limit);
/* Polls until that frame is the latest finished one, and gives its number of tags. */
uint32_t rig_await_frame(vktally_collector collector, uint64_t number);
/* Values that must be there; VKTALLY_NO_TAG stands for the frame. */
double rig_tag_value(vktally_collector collector, uint32_t tag, uint32_t occurrence,
                     const char *counter);
