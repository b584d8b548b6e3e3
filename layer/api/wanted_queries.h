/*
 * The queries that the capture, a session or a collector wants in a command buffer. They all have
 * to share one set, because Vulkan allows only one active query of each type.
 */
#pragma once

#include "layer/api/device.h"
#include "layer/api/schedule.h"
#include "layer/record/recording.h"

struct wanted_queries {
    struct sampling sampling; /* what this queue family records */
    /* What is asked for, so that a segment that lacks some of it can say why. */
    uint32_t builtins;
    bool hardware, shaders;
};

/*
 * Adds the time, the statistics and the occlusion of a pass, or of EVERY_PASS. Unlike hardware and
 * shader counters, these conflict with nothing.
 */
void wanted_queries_add_shared(struct wanted_queries *wanted, const struct schedule *schedule,
                               uint32_t pass, const struct family *family);
/*
 * Finds the queries for a new binding of `owner`. EVERY_PASS stands for pass 0 and what the others
 * can share with it. Logs and fails if they conflict with those of another binding.
 */
vktally_status wanted_queries_choose(struct wanted_queries *wanted, const struct api_device *api,
                                     const struct schedule *schedule, uint32_t pass,
                                     const struct recording *recording, const void *owner);
/* Counting twins run alone, so if only one side has them, `more` replaces the queries of `all`. */
void wanted_queries_merge(struct wanted_queries *all, const struct wanted_queries *more);
