/*
 * The program's Vulkan calls that can block or take long, as a capture stores them.
 *
 * A long call has a record of its own. Short ones are added up for each thread and type, between
 * two calls on a queue, so that a total lies in one frame whichever rule ends frames. Short submits
 * are left out, because each has a `struct record`.
 *
 * Captures store a row's position, so add rows at the end only.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CALL_LONG_NS 100000
/* A thread that polls again within this time did nothing else. docs/counters.md gives it. */
#define CALL_SPIN_GAP_NS 250000

enum call_class {
    CALL_CLASS_WAIT_GPU,
    CALL_CLASS_WAIT_DISPLAY,
    CALL_CLASS_SUBMIT,
    CALL_CLASS_COMPILE,
    CALL_CLASS_MEMORY,
    CALL_CLASS_HOST_COPY,
    CALL_CLASS_SWAPCHAIN,
    CALL_CLASS_COUNT,
};

/* clang-format off */

/* X(enumerator, the command's name, its class). A name also stands for the command's variants. */
#define CALL_TYPES(X) \
    X(CALL_WAIT_FOR_FENCES,              "vkWaitForFences",                CALL_CLASS_WAIT_GPU) \
    X(CALL_GET_FENCE_STATUS,             "vkGetFenceStatus",               CALL_CLASS_WAIT_GPU) \
    X(CALL_WAIT_SEMAPHORES,              "vkWaitSemaphores",               CALL_CLASS_WAIT_GPU) \
    X(CALL_GET_SEMAPHORE_VALUE,          "vkGetSemaphoreCounterValue",     CALL_CLASS_WAIT_GPU) \
    X(CALL_QUEUE_WAIT_IDLE,              "vkQueueWaitIdle",                CALL_CLASS_WAIT_GPU) \
    X(CALL_DEVICE_WAIT_IDLE,             "vkDeviceWaitIdle",               CALL_CLASS_WAIT_GPU) \
    X(CALL_GET_QUERY_RESULTS,            "vkGetQueryPoolResults",          CALL_CLASS_WAIT_GPU) \
    X(CALL_ACQUIRE,                      "vkAcquireNextImageKHR",          CALL_CLASS_WAIT_DISPLAY) \
    X(CALL_PRESENT,                      "vkQueuePresentKHR",              CALL_CLASS_WAIT_DISPLAY) \
    X(CALL_WAIT_FOR_PRESENT,             "vkWaitForPresentKHR",            CALL_CLASS_WAIT_DISPLAY) \
    X(CALL_SUBMIT,                       "vkQueueSubmit",                  CALL_CLASS_SUBMIT) \
    X(CALL_CREATE_GRAPHICS_PIPELINES,    "vkCreateGraphicsPipelines",      CALL_CLASS_COMPILE) \
    X(CALL_CREATE_COMPUTE_PIPELINES,     "vkCreateComputePipelines",       CALL_CLASS_COMPILE) \
    X(CALL_CREATE_RAY_TRACING_PIPELINES, "vkCreateRayTracingPipelinesKHR", CALL_CLASS_COMPILE) \
    X(CALL_CREATE_SHADERS,               "vkCreateShadersEXT",             CALL_CLASS_COMPILE) \
    X(CALL_CREATE_SHADER_MODULE,         "vkCreateShaderModule",           CALL_CLASS_COMPILE) \
    X(CALL_ALLOCATE_MEMORY,              "vkAllocateMemory",               CALL_CLASS_MEMORY) \
    X(CALL_FREE_MEMORY,                  "vkFreeMemory",                   CALL_CLASS_MEMORY) \
    X(CALL_MAP_MEMORY,                   "vkMapMemory",                    CALL_CLASS_MEMORY) \
    X(CALL_UNMAP_MEMORY,                 "vkUnmapMemory",                  CALL_CLASS_MEMORY) \
    X(CALL_COPY_MEMORY_TO_IMAGE,         "vkCopyMemoryToImage",            CALL_CLASS_HOST_COPY) \
    X(CALL_COPY_IMAGE_TO_MEMORY,         "vkCopyImageToMemory",            CALL_CLASS_HOST_COPY) \
    X(CALL_COPY_IMAGE_TO_IMAGE,          "vkCopyImageToImage",             CALL_CLASS_HOST_COPY) \
    X(CALL_CREATE_SWAPCHAIN,             "vkCreateSwapchainKHR",           CALL_CLASS_SWAPCHAIN)

#define CALLS_ENUMERATOR(enumerator, name, class) enumerator,

enum call_type { CALL_TYPES(CALLS_ENUMERATOR) CALL_TYPE_COUNT };

/* clang-format on */

/* What calls add up to. */
struct call_amounts {
    uint64_t calls;
    uint64_t busy_ns; /* spent inside them, without the layer's own work */
    /* Allocated, freed, mapped or copied. Known only if `sized_calls` equals `calls`. */
    uint64_t bytes, sized_calls;
    uint64_t created; /* pipelines, shaders or modules */
    /* Of those, the pipelines with creation feedback, those that it found in the program's pipeline
     * cache, and the time that it gives for them all. */
    uint64_t with_feedback, cache_hits, feedback_ns;
    uint64_t spin_ns; /* the short gaps between polls of something that was not ready */
};

/* One call, or the total of several short ones. */
struct call {
    enum call_type type;
    uint32_t thread;           /* the system's id */
    uint64_t begin_ns, end_ns; /* of the first and the last, on CLOCK_MONOTONIC */
    /* The id of the swapchain, the memory or the first new pipeline; 0 if they have no one id. */
    uint64_t object;
    int32_t result; /* the last one's VkResult */
    struct call_amounts amounts;
};

const char *call_type_name(enum call_type type);
enum call_class call_type_class(enum call_type type);
/* The word for it in exports, such as "wait_gpu". */
const char *call_class_name(enum call_class class);
/* The word for a VkPresentModeKHR, such as "fifo". */
const char *present_mode_name(uint64_t mode);

static inline bool call_class_is_wait(enum call_class class)
{
    return class == CALL_CLASS_WAIT_GPU || class == CALL_CLASS_WAIT_DISPLAY;
}

static inline void call_amounts_add(struct call_amounts *sum, const struct call_amounts *more)
{
    sum->calls += more->calls;
    sum->busy_ns += more->busy_ns;
    sum->bytes += more->bytes;
    sum->sized_calls += more->sized_calls;
    sum->created += more->created;
    sum->with_feedback += more->with_feedback;
    sum->cache_hits += more->cache_hits;
    sum->feedback_ns += more->feedback_ns;
    sum->spin_ns += more->spin_ns;
}

static inline bool call_amounts_have_bytes(const struct call_amounts *amounts)
{
    return amounts->sized_calls > 0 && amounts->sized_calls == amounts->calls;
}
