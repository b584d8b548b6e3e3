/*
 * vktally's C API: GPU counters for a program's own use. SPDX-License-Identifier: MIT
 *
 * There is nothing to link. The layer provides a table of functions through vkGetDeviceProcAddr,
 * and the functions here forward to it. Without the layer, each returns VKTALLY_NOT_PRESENT. Define
 * VKTALLY_OFF to get that result at compile time. With volk, include volk.h first.
 *
 * The layer is on if the user sets VKTALLY=1, or if the program uses vktally_instance_create().
 *
 * There are three ways to get results. A snapshot is the latest finished frame, with the debug
 * labels and render passes that the program has anyway. A session suits a tool that replays work:
 * it measures samples, which are ranges of commands with an id. A collector measures each frame,
 * and the tags in it, with counters that can change. In sessions and collectors, a "pass" is one
 * run of the work that collects one subset of the enabled counters; it has nothing to do with a
 * render pass.
 *
 * Every call first fills its outputs with zeros. A call that fails logs one line that says how to
 * fix it, and changes nothing else, except that a tag's begin still takes its end. Handles are
 * small structs that are passed by value; a call on a zeroed handle returns VKTALLY_NOT_PRESENT.
 * vkDestroyDevice destroys the device's remaining snapshots, sessions and collectors, so no call on
 * any of them or on the device may overlap it.
 *
 * A call that takes a command buffer needs the same synchronisation as a vkCmd* call on it.
 *
 * Later releases only add to this header. Names that end in an underscore are private to it.
 */
#ifndef VKTALLY_VKTALLY_H
#define VKTALLY_VKTALLY_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VKTALLY_API_VERSION 1
#define VKTALLY_FOREVER UINT64_MAX    /* as a timeout */
#define VKTALLY_LAST_FRAME UINT64_MAX /* for vktally_frame_wait() and vktally_snapshot_wait() */
#define VKTALLY_NEXT_FRAME (UINT64_MAX - 1) /* for vktally_snapshot_wait() */
#define VKTALLY_TEXT_SIZE 4352              /* holds any path or message that a call gives */
#define VKTALLY_NO_ROW UINT32_MAX
#define VKTALLY_NO_TAG UINT32_MAX
#define VKTALLY_TAGS_MAX 1048576

/* ---- Statuses ---- */

/* clang-format off */
#define VKTALLY_STATUSES_(X) \
    X(VKTALLY_OK, 0, "ok") \
    X(VKTALLY_NOT_PRESENT, 1, "not present") \
    X(VKTALLY_NOT_READY, 2, "not ready") \
    X(VKTALLY_TIMEOUT, 3, "timed out") \
    X(VKTALLY_NOT_MEASURED, 4, "not measured") \
    X(VKTALLY_UNDEFINED, 5, "the formula has no value here") \
    X(VKTALLY_ERROR_NULL_ARGUMENT, -1, "a pointer is null") \
    X(VKTALLY_ERROR_INVALID_ARGUMENT, -2, "an argument is out of range") \
    X(VKTALLY_ERROR_INVALID_HANDLE, -3, "the handle was destroyed") \
    X(VKTALLY_ERROR_OUT_OF_MEMORY, -4, "out of memory") \
    X(VKTALLY_ERROR_DEVICE_LOST, -5, "the device was lost") \
    X(VKTALLY_ERROR_NOT_SUPPORTED, -6, "not supported on this device") \
    X(VKTALLY_ERROR_LAYER_ORDER, -7, "a layer above vktally wraps handles") \
    X(VKTALLY_ERROR_CLOCKS_DENIED, -8, "no permission to set the clocks") \
    X(VKTALLY_ERROR_CLOCKS_BUSY, -9, "someone else has pinned the clocks") \
    X(VKTALLY_ERROR_CLOCKS_FAILED, -10, "the driver did not set the clocks") \
    X(VKTALLY_ERROR_UNKNOWN_COUNTER, -11, "no such counter") \
    X(VKTALLY_ERROR_COUNTER_NOT_OFFERED, -12, "the device lacks this counter") \
    X(VKTALLY_ERROR_COUNTER_NOT_ENABLED, -13, "the counter is not enabled") \
    X(VKTALLY_ERROR_FRAMES_ONLY, -14, "only whole frames have this counter") \
    X(VKTALLY_ERROR_NO_COUNTERS, -15, "no counter is enabled") \
    X(VKTALLY_ERROR_COUNTER_CONFLICT, -16, "other hardware counters are being collected") \
    X(VKTALLY_ERROR_SESSION_NOT_BEGUN, -17, "the session has not begun") \
    X(VKTALLY_ERROR_SESSION_RUNNING, -18, "the session is running") \
    X(VKTALLY_ERROR_SESSION_ENDED, -19, "the session has ended") \
    X(VKTALLY_ERROR_UNKNOWN_PASS, -20, "no such pass") \
    X(VKTALLY_ERROR_UNKNOWN_COMMAND_BUFFER, -21, "not a command buffer of this device") \
    X(VKTALLY_ERROR_NOT_RECORDING, -22, "the command buffer is not being recorded") \
    X(VKTALLY_ERROR_STILL_RECORDING, -23, "the command buffer is still being recorded") \
    X(VKTALLY_ERROR_NOT_ATTACHED, -24, "the command buffer is not attached") \
    X(VKTALLY_ERROR_ALREADY_ATTACHED, -25, "the command buffer is already attached") \
    X(VKTALLY_ERROR_NOT_PRIMARY, -26, "not a primary command buffer") \
    X(VKTALLY_ERROR_DUPLICATE_ID, -27, "the pass already has a sample with this id") \
    X(VKTALLY_ERROR_UNKNOWN_SAMPLE, -28, "no such sample") \
    X(VKTALLY_ERROR_UNKNOWN_EXECUTION, -29, "the sample has not run that often") \
    X(VKTALLY_ERROR_NOT_OPEN, -30, "the sample or tag is not open here") \
    X(VKTALLY_ERROR_ALREADY_OPEN, -31, "the sample is already open here") \
    X(VKTALLY_ERROR_NOT_INNERMOST, -32, "a sample inside this one is open") \
    X(VKTALLY_ERROR_STILL_OPEN, -33, "a sample or tag was not ended") \
    X(VKTALLY_ERROR_NOT_EXECUTED, -34, "the primary has not executed this secondary") \
    X(VKTALLY_ERROR_ID_COUNT, -35, "the numbers of ids and samples differ") \
    X(VKTALLY_ERROR_ALREADY_RENAMED, -36, "this execution already has new ids") \
    X(VKTALLY_ERROR_PASS_MISMATCH, -37, "the passes do not hold the same samples or tags") \
    X(VKTALLY_ERROR_NOT_SUBMITTED, -38, "the work was never submitted") \
    X(VKTALLY_ERROR_SIMULTANEOUS_USE, -39, "executions of a command buffer would share queries") \
    X(VKTALLY_ERROR_BUFFER_TOO_SMALL, -40, "the buffer is too small") \
    X(VKTALLY_ERROR_DOES_NOT_FIT, -41, "the value does not fit this type") \
    X(VKTALLY_ERROR_FRAME_OPEN, -42, "a frame is open") \
    X(VKTALLY_ERROR_NO_FRAME, -43, "no frame is open") \
    X(VKTALLY_ERROR_PASS_OPEN, -44, "a pass is open") \
    X(VKTALLY_ERROR_NO_PASS, -45, "no pass is open") \
    X(VKTALLY_ERROR_PASSES_LEFT, -46, "the frame needs more passes") \
    X(VKTALLY_ERROR_TAG_LIMIT, -47, "the collector's tag limit is exceeded") \
    X(VKTALLY_ERROR_UNKNOWN_TAG, -48, "the frame has no such tag or occurrence") \
    X(VKTALLY_ERROR_WRITE_FAILED, -49, "the file could not be written") \
    X(VKTALLY_ERROR_NO_RECORDER, -50, "the flight recorder is off") \
    X(VKTALLY_ERROR_BAD_FORMULA, -51, "the definition is not valid")

/* Errors are negative. A positive status is not the caller's fault, and logs nothing. */
typedef enum vktally_status {
#define VKTALLY_STATUS_(name, number, text) name = number,
    VKTALLY_STATUSES_(VKTALLY_STATUS_)
#undef VKTALLY_STATUS_
    VKTALLY_STATUS_MAX_ = 0x7fffffff
} vktally_status;
/* clang-format on */

/* Never returns NULL. Works without the layer. */
static inline const char *vktally_status_text(vktally_status status)
{
#define VKTALLY_STATUS_(name, number, text) \
    if (status == name)                     \
        return text;
    VKTALLY_STATUSES_(VKTALLY_STATUS_)
#undef VKTALLY_STATUS_
    return "unknown status from a later release";
}

/* ---- Types ---- */

/* Any thread may use a device. */
typedef struct vktally_device {
    const struct vktally_functions *functions;
    uint64_t id;
} vktally_device;

/*
 * A call that chooses counters or the strategy, or that begins, resets or destroys the session,
 * must not overlap any other call on it. All other calls may run on several threads at once.
 */
typedef struct vktally_session {
    const struct vktally_functions *functions;
    uint64_t id;
} vktally_session;

/*
 * Three groups of calls may overlap each other, but not vktally_collector_destroy():
 *  - on any threads at once, vktally_pass_attach() and those that begin, end, find and enable tags;
 *  - on one thread at a time, those that select a finished frame and read it;
 *  - on one thread at a time, all others.
 */
typedef struct vktally_collector {
    const struct vktally_functions *functions;
    uint64_t id;
} vktally_collector;

/* The strings stay valid until the VkDevice is destroyed. */
typedef struct vktally_device_info {
    const char *name;
    const char *driver_name, *driver_info; /* empty if the driver does not report them */
    const char *layer_version;
    uint32_t vendor_id, device_id;
    uint32_t driver_version, api_version; /* as in VkPhysicalDeviceProperties */
    uint32_t counter_count;               /* counters are numbered from 0 */
} vktally_device_info;

typedef enum vktally_type {
    VKTALLY_TYPE_UINT64 = 0,
    VKTALLY_TYPE_INT64 = 1,
    VKTALLY_TYPE_DOUBLE = 2,
    VKTALLY_TYPE_MAX_ = 0x7fffffff
} vktally_type;

/* The strings are those that `vktally counters` prints, and stay valid as long as the VkDevice. */
typedef struct vktally_counter_info {
    const char *name, *description;
    const char *group, *category, *unit;
    const char *formula; /* empty unless the counter is derived */
    vktally_type type;
    VkBool32 frames_only;
    uint32_t queue_families; /* bit N is set if queue family N can collect it */
    uint8_t uuid[VK_UUID_SIZE];
} vktally_counter_info;

typedef enum vktally_clock_mode {
    VKTALLY_CLOCKS_DEFAULT = 0,
    VKTALLY_CLOCKS_STABLE = 1,
    VKTALLY_CLOCKS_PEAK = 2,
    VKTALLY_CLOCKS_MIN_ENGINE = 3,
    VKTALLY_CLOCKS_MIN_MEMORY = 4,
    VKTALLY_CLOCKS_MAX_ = 0x7fffffff
} vktally_clock_mode;

typedef struct vktally_clock_info {
    vktally_clock_mode mode;
    uint32_t engine_mhz, memory_mhz; /* 0 where the GPU has no such sensor */
} vktally_clock_info;

typedef enum vktally_log_level {
    VKTALLY_LOG_ERROR = 0, /* a call of this API failed, or a misuse was found later */
    VKTALLY_LOG_WARNING = 1,
    VKTALLY_LOG_INFO = 2,
    VKTALLY_LOG_DEBUG = 3,
    VKTALLY_LOG_MAX_ = 0x7fffffff
} vktally_log_level;

/*
 * May be called on any thread, including the layer's own, and on several at once.
 *
 * The layer holds locks while it runs, so it must not call Vulkan or this API. Nor may it wait for
 * a thread that is inside such a call, for example by taking a mutex that the program holds around
 * one. Either can deadlock.
 */
typedef void (*vktally_log_function)(void *user, vktally_log_level level, const char *line);

/* How counters are split into passes. */
typedef enum vktally_strategy {
    VKTALLY_PASSES_FEWEST = 0,
    VKTALLY_PASSES_TIME_APART = 1, /* time gets a pass of its own, so counting cannot slow it */
    VKTALLY_PASSES_ONE_EACH = 2,
    VKTALLY_PASSES_MAX_ = 0x7fffffff
} vktally_strategy;

typedef struct vktally_value {
    uint32_t counter;
    vktally_type type;
    vktally_status status;
    VkBool32 is_present; /* true if there is a value; a zeroed struct has VKTALLY_OK but none */
    union {
        uint64_t u64;
        int64_t i64;
        double f64;
    } exact;            /* read the member that `type` names */
    double number;      /* the same value, converted to double */
    const char *reason; /* the name of the scope flag that says why it is absent, or NULL */
} vktally_value;

typedef struct vktally_sample_mismatch {
    uint32_t id;
    uint32_t pass_with, pass_without;
} vktally_sample_mismatch;

typedef enum vktally_repeats {
    VKTALLY_REPEATS_EACH = 0, /* each occurrence of a tag has its own values */
    VKTALLY_REPEATS_SUM = 1,  /* a tag has one occurrence, which holds the sum of all */
    VKTALLY_REPEATS_MAX_ = 0x7fffffff
} vktally_repeats;

typedef struct vktally_frame_info {
    uint64_t number;    /* a collector numbers its frames from 0 */
    uint32_t tag_count; /* the number of positions for vktally_tag_at() */
} vktally_frame_info;

typedef struct vktally_tag_info {
    uint32_t tag, occurrence;
    uint32_t depth;   /* 0 for an outermost tag */
    uint32_t repeats; /* how often the tag ran in the frame */
    /* NULL for a tag that has only a number. It is valid while this frame is selected, and after
     * that until the name loses its number; see vktally_tag_find(). */
    const char *name;
} vktally_tag_info;

/*
 * The first position at which the tags of `pass` differ from those of pass 0, which are the
 * expected ones. A tag of VKTALLY_NO_TAG means that the pass has no more tags.
 */
typedef struct vktally_tag_mismatch {
    uint32_t pass, position;
    uint32_t expected_tag, expected_depth;
    uint32_t found_tag, found_depth;
} vktally_tag_mismatch;

/* Returns the name to print for a tag, or NULL to print its own name or number. */
typedef const char *(*vktally_tag_namer)(void *user, uint32_t tag);

typedef enum vktally_row_kind {
    VKTALLY_ROW_FRAME = 0,
    VKTALLY_ROW_LABEL = 1,
    VKTALLY_ROW_RENDER_PASS = 2,
    VKTALLY_ROW_SUBPASS = 3,
    VKTALLY_ROW_BATCH = 4, /* outside render passes: dispatches with one pipeline, or transfers */
    VKTALLY_ROW_MAX_ = 0x7fffffff
} vktally_row_kind;

/* Siblings of one name share a row, whose values are the sums of all and include their children. */
typedef struct vktally_row {
    const char *name;
    vktally_row_kind kind;
    uint32_t depth;         /* 0 for the frame */
    uint32_t parent;        /* the index of a row; VKTALLY_NO_ROW for the frame */
    uint32_t calls;         /* for a batch of dispatches, their number */
    vktally_value gpu_time; /* the counter gpu_time_ns */
} vktally_row;

/*
 * One finished frame. It never changes, so any threads may read it at once. Its rows and their
 * names are valid until it is released, or the VkDevice is destroyed.
 */
typedef struct vktally_snapshot {
    const struct vktally_functions *functions;
    uint64_t id, device_;
    uint64_t frame; /* its number, as in a capture */
    /* Row 0 is the frame. Children follow their parent, in the order in which they first ran. */
    const vktally_row *rows;
    uint32_t row_count;
} vktally_snapshot;

/* ---- The layer's function table. It is private, and releases only append to it. ---- */

#define VKTALLY_ENTRY_POINT_ "vkGetFunctionsVKTALLY"

typedef int (*vktally_writer_)(void *file, const char *text);

typedef struct vktally_functions {
    size_t size;
    vktally_status (*device_open)(VkDevice, uint64_t *);
    vktally_status (*device_describe)(uint64_t, vktally_device_info *);
    vktally_status (*device_set_log)(uint64_t, vktally_log_function, void *);
    vktally_status (*device_set_clocks)(uint64_t, vktally_clock_mode);
    vktally_status (*device_get_clocks)(uint64_t, vktally_clock_info *);
    vktally_status (*counter_describe)(uint64_t, uint32_t, vktally_counter_info *);
    vktally_status (*counter_find)(uint64_t, const char *, uint32_t *);

    vktally_status (*choose_names)(uint64_t, const char *, VkBool32);
    vktally_status (*choose_counter)(uint64_t, uint32_t, VkBool32);
    vktally_status (*choose_strategy)(uint64_t, vktally_strategy);
    vktally_status (*list_counters)(uint64_t, uint32_t *, uint32_t, uint32_t *);
    vktally_status (*count_passes)(uint64_t, uint32_t *);
    vktally_status (*list_pass_counters)(uint64_t, uint32_t, uint32_t *, uint32_t, uint32_t *);

    vktally_status (*session_create)(uint64_t, uint64_t *);
    vktally_status (*session_copy)(uint64_t, uint64_t *);
    vktally_status (*session_destroy)(uint64_t);
    vktally_status (*session_begin)(uint64_t);
    vktally_status (*session_check)(uint64_t, vktally_sample_mismatch *);
    vktally_status (*session_end)(uint64_t);
    vktally_status (*session_reset)(uint64_t);
    vktally_status (*session_attach)(uint64_t, VkCommandBuffer, uint32_t);
    vktally_status (*sample_begin)(uint64_t, VkCommandBuffer, uint32_t);
    vktally_status (*sample_continue)(uint64_t, VkCommandBuffer, uint32_t);
    vktally_status (*sample_end)(uint64_t, VkCommandBuffer, uint32_t);
    vktally_status (*rename_secondary)(uint64_t, VkCommandBuffer, VkCommandBuffer, const uint32_t *,
                                       uint32_t);
    vktally_status (*rename_next_submit)(uint64_t, VkCommandBuffer, const uint32_t *, uint32_t);
    vktally_status (*session_wait)(uint64_t, uint64_t);
    vktally_status (*session_pass_wait)(uint64_t, uint32_t, uint64_t);
    vktally_status (*sample_wait)(uint64_t, uint32_t, uint64_t);
    vktally_status (*session_samples)(uint64_t, uint32_t *, uint32_t, uint32_t *);
    vktally_status (*sample_executions)(uint64_t, uint32_t, uint32_t *);
    vktally_status (*sample_size)(uint64_t, size_t *);
    vktally_status (*sample_read)(uint64_t, uint32_t, uint32_t, vktally_value *, size_t);
    vktally_status (*sample_uint32)(uint64_t, uint32_t, uint32_t, uint32_t, uint32_t *);
    vktally_status (*sample_uint64)(uint64_t, uint32_t, uint32_t, uint32_t, uint64_t *);
    vktally_status (*sample_float)(uint64_t, uint32_t, uint32_t, uint32_t, float *);
    vktally_status (*sample_double)(uint64_t, uint32_t, uint32_t, uint32_t, double *);

    vktally_status (*collector_create)(uint64_t, uint32_t, const VkAllocationCallbacks *,
                                       uint64_t *);
    vktally_status (*collector_destroy)(uint64_t);
    vktally_status (*collector_set_repeats)(uint64_t, vktally_repeats);
    vktally_status (*frame_begin)(uint64_t, uint32_t *);
    vktally_status (*frame_end)(uint64_t);
    vktally_status (*pass_begin)(uint64_t, VkCommandBuffer);
    vktally_status (*pass_attach)(uint64_t, VkCommandBuffer);
    vktally_status (*pass_end)(uint64_t, VkCommandBuffer);
    vktally_status (*tag_begin)(uint64_t, VkCommandBuffer, uint32_t);
    vktally_status (*tag_begin_named)(uint64_t, VkCommandBuffer, const char *);
    vktally_status (*tag_end)(uint64_t, VkCommandBuffer);
    vktally_status (*tag_find)(uint64_t, const char *, uint32_t *);
    vktally_status (*tag_enable)(uint64_t, uint32_t, VkBool32);
    vktally_status (*tag_enable_all)(uint64_t, VkBool32);
    vktally_status (*frame_latest)(uint64_t, vktally_frame_info *);
    vktally_status (*frame_check)(uint64_t, vktally_tag_mismatch *);
    vktally_status (*frame_value)(uint64_t, uint32_t, vktally_value *);
    vktally_status (*tag_value)(uint64_t, uint32_t, uint32_t, uint32_t, vktally_value *);
    vktally_status (*tag_at)(uint64_t, uint32_t, vktally_tag_info *);
    vktally_status (*frame_print)(uint64_t, vktally_writer_, void *);
    vktally_status (*tags_print)(uint64_t, vktally_writer_, void *, vktally_tag_namer, void *);

    vktally_status (*get_strategy)(uint64_t, vktally_strategy *);
    vktally_status (*collector_get_repeats)(uint64_t, vktally_repeats *);
    vktally_status (*tag_is_enabled)(uint64_t, uint32_t, VkBool32 *);
    vktally_status (*frame_wait)(uint64_t, uint64_t, uint64_t, vktally_frame_info *);

    vktally_status (*snapshot_latest)(uint64_t, vktally_snapshot *);
    vktally_status (*snapshot_wait)(uint64_t, uint64_t, uint64_t, vktally_snapshot *);
    vktally_status (*snapshot_release)(uint64_t, uint64_t);
    vktally_status (*snapshot_value)(uint64_t, uint64_t, uint32_t, uint32_t, vktally_value *);
    vktally_status (*snapshot_print)(uint64_t, uint64_t, vktally_writer_, void *);
    vktally_status (*set_sampling)(uint64_t, VkBool32);
    vktally_status (*device_end_frame)(uint64_t, uint64_t *);
    vktally_status (*save_begin)(uint64_t);
    vktally_status (*save_wait)(uint64_t, uint64_t, char *, size_t);
    vktally_status (*counter_define)(uint64_t, const char *, char *, size_t);
} vktally_functions;

typedef const vktally_functions *(VKAPI_PTR *vktally_entry_point_)(void);

#ifdef __cplusplus
#define VKTALLY_CAST_(type, value) reinterpret_cast<type>(value)
#define VKTALLY_NULL_ nullptr
#else
#define VKTALLY_CAST_(type, value) ((type)(value))
#define VKTALLY_NULL_ NULL
#endif

#ifdef VKTALLY_OFF
#define VKTALLY_ON_ 0
#else
#define VKTALLY_ON_ 1
#endif

/* A layer that is older than this header has a shorter table, so check the size. */
#define VKTALLY_CALL_(handle, name, arguments)                            \
    (VKTALLY_ON_ && (handle).functions &&                                 \
             (handle).functions->size > offsetof(vktally_functions, name) \
         ? (handle).functions->name arguments                             \
         : VKTALLY_NOT_PRESENT)

#define VKTALLY_ZERO_(output) vktally_zero_(output, sizeof(*(output)))
/* The address to which the layer writes a new handle's id. The layer reports a NULL itself. */
#define VKTALLY_ID_OF_(output) ((output) ? &(output)->id : VKTALLY_NULL_)

static inline void vktally_zero_(void *output, size_t size)
{
    if (output)
        memset(output, 0, size);
}

static inline int vktally_write_(void *file, const char *text)
{
    return fputs(text, VKTALLY_CAST_(FILE *, file)) >= 0;
}

/* ---- Device ---- */

/* `get_address` is the program's vkGetDeviceProcAddr. There is nothing to close. */
static inline vktally_status
vktally_device_open(VkDevice handle, PFN_vkGetDeviceProcAddr get_address, vktally_device *device)
{
    vktally_device found = {VKTALLY_NULL_, 0};
    vktally_status status;
    VKTALLY_ZERO_(device);
    if (VKTALLY_ON_ && handle && get_address) {
        PFN_vkVoidFunction entry = get_address(handle, VKTALLY_ENTRY_POINT_);
        if (entry)
            found.functions = VKTALLY_CAST_(vktally_entry_point_, entry)();
    }
    status = VKTALLY_CALL_(found, device_open, (handle, VKTALLY_ID_OF_(device)));
    if (device && status == VKTALLY_OK)
        device->functions = found.functions;
    return status;
}

static inline vktally_status vktally_device_describe(vktally_device device,
                                                     vktally_device_info *info)
{
    VKTALLY_ZERO_(info);
    return VKTALLY_CALL_(device, device_describe, (device.id, info));
}

/*
 * Sends the messages of failed calls to `function` instead of standard error. It also gets a copy
 * of the layer's other messages. Pass NULL to remove it. When this call returns, the previous
 * function has finished running and will not be called again.
 */
static inline vktally_status vktally_device_set_log(vktally_device device,
                                                    vktally_log_function function, void *user)
{
    return VKTALLY_CALL_(device, device_set_log, (device.id, function, user));
}

/*
 * The mode applies to the whole GPU. It lasts until you set VKTALLY_CLOCKS_DEFAULT, destroy the
 * device or exit.
 */
static inline vktally_status vktally_device_set_clocks(vktally_device device,
                                                       vktally_clock_mode mode)
{
    return VKTALLY_CALL_(device, device_set_clocks, (device.id, mode));
}

static inline vktally_status vktally_device_get_clocks(vktally_device device,
                                                       vktally_clock_info *info)
{
    VKTALLY_ZERO_(info);
    return VKTALLY_CALL_(device, device_get_clocks, (device.id, info));
}

static inline vktally_status vktally_counter_describe(vktally_device device, uint32_t counter,
                                                      vktally_counter_info *info)
{
    VKTALLY_ZERO_(info);
    return VKTALLY_CALL_(device, counter_describe, (device.id, counter, info));
}

/*
 * Ignores letter case. A counter's number varies between devices and releases; its name does not.
 */
static inline vktally_status vktally_counter_find(vktally_device device, const char *name,
                                                  uint32_t *counter)
{
    VKTALLY_ZERO_(counter);
    return VKTALLY_CALL_(device, counter_find, (device.id, name, counter));
}

/*
 * Adds derived counters from "NAME=FORMULA", or from several of those with `;` between them. They
 * get the next numbers, and work at once in snapshots, sessions and collectors; a capture does not
 * have them. A definition may be repeated, but not changed. On VKTALLY_ERROR_BAD_FORMULA, `message`
 * gets what is wrong and where, cut to `size` bytes. It may be NULL.
 */
static inline vktally_status vktally_counter_define(vktally_device device, const char *definitions,
                                                    char *message, size_t size)
{
    vktally_zero_(message, size);
    return VKTALLY_CALL_(device, counter_define, (device.id, definitions, message, size));
}

/* ---- Sampling, frames and the flight recorder ---- */

/*
 * These two set the switch of `vktally start` and `vktally stop`. It takes effect between frames,
 * and does not restrict sessions and collectors. Starting also asks for snapshots.
 */
static inline vktally_status vktally_sampling_start(vktally_device device)
{
    return VKTALLY_CALL_(device, set_sampling, (device.id, VK_TRUE));
}

static inline vktally_status vktally_sampling_stop(vktally_device device)
{
    return VKTALLY_CALL_(device, set_sampling, (device.id, VK_FALSE));
}

/*
 * Ends the layer's frame after the submits so far, as VK_EXT_frame_boundary would; a collector's
 * frames are its own. From the first call on, presents and submits end no frames. `number` may be
 * NULL, and gets the number of the frame. If the setting `frame_end` is not `auto`, the call ends
 * no frame: it returns VKTALLY_NOT_MEASURED, and `number` gets VKTALLY_LAST_FRAME.
 */
static inline vktally_status vktally_device_end_frame(vktally_device device, uint64_t *number)
{
    VKTALLY_ZERO_(number);
    return VKTALLY_CALL_(device, device_end_frame, (device.id, number));
}

/*
 * Has the flight recorder save its frames, as `vktally save` does. Never blocks. It returns
 * VKTALLY_NOT_MEASURED if no frame has been sampled yet.
 */
static inline vktally_status vktally_save_begin(vktally_device device)
{
    return VKTALLY_CALL_(device, save_begin, (device.id));
}

/*
 * Waits for the save that was begun last. `text` may be NULL. It gets the capture's path, or else
 * why there is none. If the time runs out the save goes on, and the call returns VKTALLY_TIMEOUT,
 * or VKTALLY_NOT_READY for a timeout of 0.
 */
static inline vktally_status vktally_save_wait(vktally_device device, uint64_t timeout_ns,
                                               char *text, size_t size)
{
    vktally_zero_(text, size);
    return VKTALLY_CALL_(device, save_wait, (device.id, timeout_ns, text, size));
}

/* ---- Snapshots ---- */

/*
 * Takes the latest finished frame, which you must release. Never blocks: it returns
 * VKTALLY_NOT_READY until a first frame has finished.
 *
 * The layer makes snapshots only of the frames that begin after the first call of this,
 * vktally_snapshot_wait() or vktally_sampling_start(). If it writes no capture, command buffers
 * that were recorded before then have no values.
 */
static inline vktally_status vktally_snapshot_latest(vktally_device device,
                                                     vktally_snapshot *snapshot)
{
    vktally_status status;
    VKTALLY_ZERO_(snapshot);
    status = VKTALLY_CALL_(device, snapshot_latest, (device.id, snapshot));
    if (snapshot && status == VKTALLY_OK)
        snapshot->functions = device.functions;
    return status;
}

/*
 * Does the same once frame `number` or a later one has finished. VKTALLY_LAST_FRAME stands for the
 * frame that ended last, and gives VKTALLY_NOT_READY if there is none. VKTALLY_NEXT_FRAME stands
 * for any that is newer than the latest finished one. If the time runs out it returns
 * VKTALLY_TIMEOUT, or VKTALLY_NOT_READY for a timeout of 0. It returns VKTALLY_NOT_MEASURED if the
 * frame has ended, but was not sampled or has lost a part.
 */
static inline vktally_status vktally_snapshot_wait(vktally_device device, uint64_t number,
                                                   uint64_t timeout_ns, vktally_snapshot *snapshot)
{
    vktally_status status;
    VKTALLY_ZERO_(snapshot);
    status = VKTALLY_CALL_(device, snapshot_wait, (device.id, number, timeout_ns, snapshot));
    if (snapshot && status == VKTALLY_OK)
        snapshot->functions = device.functions;
    return status;
}

/* It must not overlap any other use of this handle. It ignores the zeroed one of a failed call. */
static inline vktally_status vktally_snapshot_release(vktally_snapshot snapshot)
{
    return VKTALLY_CALL_(snapshot, snapshot_release, (snapshot.device_, snapshot.id));
}

/*
 * Reads a counter that the layer's `counters` setting collects, or any formula of such counters.
 * Returns the value's status.
 */
static inline vktally_status vktally_snapshot_value(vktally_snapshot snapshot, uint32_t row,
                                                    uint32_t counter, vktally_value *value)
{
    VKTALLY_ZERO_(value);
    return VKTALLY_CALL_(snapshot, snapshot_value,
                         (snapshot.device_, snapshot.id, row, counter, value));
}

/* Prints one line for each row, indented by depth, with its time and its nonzero counters. */
static inline vktally_status vktally_snapshot_print(vktally_snapshot snapshot, FILE *file)
{
    return VKTALLY_CALL_(snapshot, snapshot_print,
                         (snapshot.device_, snapshot.id, vktally_write_, file));
}

/* ---- Sessions ---- */

static inline vktally_status vktally_session_create(vktally_device device, vktally_session *session)
{
    vktally_status status;
    VKTALLY_ZERO_(session);
    status = VKTALLY_CALL_(device, session_create, (device.id, VKTALLY_ID_OF_(session)));
    if (session && status == VKTALLY_OK)
        session->functions = device.functions;
    return status;
}

/*
 * Creates a session that has the same counters and passes, and has not begun. As long as neither
 * session's counters change, vktally_rename_secondary() can send executions of the source's
 * secondaries to the copy.
 */
static inline vktally_status vktally_session_copy(vktally_session source, vktally_session *copy)
{
    vktally_status status;
    VKTALLY_ZERO_(copy);
    status = VKTALLY_CALL_(source, session_copy, (source.id, VKTALLY_ID_OF_(copy)));
    if (copy && status == VKTALLY_OK)
        copy->functions = source.functions;
    return status;
}

/* Allowed at any time, even with work in flight. Attached command buffers stay valid. */
static inline vktally_status vktally_session_destroy(vktally_session session)
{
    return VKTALLY_CALL_(session, session_destroy, (session.id));
}

/*
 * `names` is a comma-separated list of counters and groups, such as "time,ia_vertices", or "all".
 * "all" does not enable the group "shader". That group is offered only if the layer's `counters`
 * setting asked for it when the device was created, and it takes a pass of its own.
 */
static inline vktally_status vktally_session_enable(vktally_session session, const char *names)
{
    return VKTALLY_CALL_(session, choose_names, (session.id, names, VK_TRUE));
}

static inline vktally_status vktally_session_disable(vktally_session session, const char *names)
{
    return VKTALLY_CALL_(session, choose_names, (session.id, names, VK_FALSE));
}

static inline vktally_status vktally_session_set_counter(vktally_session session, uint32_t counter,
                                                         VkBool32 enabled)
{
    return VKTALLY_CALL_(session, choose_counter, (session.id, counter, enabled));
}

static inline vktally_status vktally_session_set_strategy(vktally_session session,
                                                          vktally_strategy strategy)
{
    return VKTALLY_CALL_(session, choose_strategy, (session.id, strategy));
}

static inline vktally_status vktally_session_get_strategy(vktally_session session,
                                                          vktally_strategy *strategy)
{
    VKTALLY_ZERO_(strategy);
    return VKTALLY_CALL_(session, get_strategy, (session.id, strategy));
}

/*
 * Lists the enabled counters in ascending order. Like every call that lists, it sets `*count` to
 * the length of the whole list, even with VKTALLY_ERROR_BUFFER_TOO_SMALL. Pass NULL and 0 to get
 * only the length.
 */
static inline vktally_status vktally_session_counters(vktally_session session, uint32_t *counters,
                                                      uint32_t capacity, uint32_t *count)
{
    vktally_zero_(counters, capacity * sizeof(*counters));
    VKTALLY_ZERO_(count);
    return VKTALLY_CALL_(session, list_counters, (session.id, counters, capacity, count));
}

/* Gets the number of times that the work must be recorded and run to collect all counters. */
static inline vktally_status vktally_session_pass_count(vktally_session session, uint32_t *count)
{
    VKTALLY_ZERO_(count);
    return VKTALLY_CALL_(session, count_passes, (session.id, count));
}

/*
 * Lists the counters of one pass. Each enabled counter is listed in exactly one; a derived counter
 * whose inputs need several passes is listed in the last of them.
 */
static inline vktally_status vktally_session_pass_counters(vktally_session session, uint32_t pass,
                                                           uint32_t *counters, uint32_t capacity,
                                                           uint32_t *count)
{
    vktally_zero_(counters, capacity * sizeof(*counters));
    VKTALLY_ZERO_(count);
    return VKTALLY_CALL_(session, list_pass_counters,
                         (session.id, pass, counters, capacity, count));
}

static inline vktally_status vktally_session_begin(vktally_session session)
{
    return VKTALLY_CALL_(session, session_begin, (session.id));
}

/*
 * Ends the recording of samples; their command buffers may still be submitted afterwards. Fails if
 * a sample is open, or if the passes do not have the same samples.
 */
static inline vktally_status vktally_session_end(vktally_session session)
{
    return VKTALLY_CALL_(session, session_end, (session.id));
}

/*
 * Checks that all passes have the same samples. If not, returns VKTALLY_ERROR_PASS_MISMATCH and
 * describes the lowest id that some pass lacks. `mismatch` may be NULL.
 */
static inline vktally_status vktally_session_check(vktally_session session,
                                                   vktally_sample_mismatch *mismatch)
{
    VKTALLY_ZERO_(mismatch);
    return VKTALLY_CALL_(session, session_check, (session.id, mismatch));
}

/* Discards the samples and their results, and keeps the enabled counters. Allowed at any time. */
static inline vktally_status vktally_session_reset(vktally_session session)
{
    return VKTALLY_CALL_(session, session_reset, (session.id));
}

/*
 * Makes the rest of this recording collect the counters of `pass`. Call it after
 * vkBeginCommandBuffer, also for each secondary that runs inside a sample. If you attach a
 * simultaneous-use secondary, run it on one queue at a time. A repeat within a render pass has only
 * its time and what the CPU knows.
 */
static inline vktally_status vktally_session_attach(vktally_session session,
                                                    VkCommandBuffer commands, uint32_t pass)
{
    return VKTALLY_CALL_(session, session_attach, (session.id, commands, pass));
}

/*
 * Any id may be used, once in each pass. Samples may nest, and may begin and end inside or outside
 * render passes.
 */
static inline vktally_status vktally_sample_begin(vktally_session session, VkCommandBuffer commands,
                                                  uint32_t id)
{
    return VKTALLY_CALL_(session, sample_begin, (session.id, commands, id));
}

/*
 * Continues a sample that is still open in another primary. The sample covers the rest of that
 * primary, and this one from here on.
 */
static inline vktally_status vktally_sample_continue(vktally_session session,
                                                     VkCommandBuffer commands, uint32_t id)
{
    return VKTALLY_CALL_(session, sample_continue, (session.id, commands, id));
}

static inline vktally_status vktally_sample_end(vktally_session session, VkCommandBuffer commands,
                                                uint32_t id)
{
    return VKTALLY_CALL_(session, sample_end, (session.id, commands, id));
}

/*
 * Gives new ids to the latest execution of `secondary` in `primary`; call it after
 * vkCmdExecuteCommands. `ids` has one id for each of the secondary's samples, in the order in which
 * they begin. `session` receives the results, and is the secondary's session or a copy of it. Pass
 * NULL and 0 to keep the ids, which is useful with a copy.
 */
static inline vktally_status vktally_rename_secondary(vktally_session session,
                                                      VkCommandBuffer primary,
                                                      VkCommandBuffer secondary,
                                                      const uint32_t *ids, uint32_t count)
{
    return VKTALLY_CALL_(session, rename_secondary, (session.id, primary, secondary, ids, count));
}

/* Does the same for the next submit of a primary. Call it after vkEndCommandBuffer. */
static inline vktally_status vktally_rename_next_submit(vktally_session session,
                                                        VkCommandBuffer primary,
                                                        const uint32_t *ids, uint32_t count)
{
    return VKTALLY_CALL_(session, rename_next_submit, (session.id, primary, ids, count));
}

/*
 * Waits until every attached command buffer has been submitted or reset, and all submitted work has
 * its results. It does not wait for a secondary that no primary executes. Call
 * vktally_session_end() first. If the time runs out it returns VKTALLY_TIMEOUT, or
 * VKTALLY_NOT_READY for a timeout of 0.
 */
static inline vktally_status vktally_session_wait(vktally_session session, uint64_t timeout_ns)
{
    return VKTALLY_CALL_(session, session_wait, (session.id, timeout_ns));
}

static inline vktally_status vktally_session_pass_wait(vktally_session session, uint32_t pass,
                                                       uint64_t timeout_ns)
{
    return VKTALLY_CALL_(session, session_pass_wait, (session.id, pass, timeout_ns));
}

/* Waits until the sample has run in every pass, and each submitted execution has its results. */
static inline vktally_status vktally_sample_wait(vktally_session session, uint32_t id,
                                                 uint64_t timeout_ns)
{
    return VKTALLY_CALL_(session, sample_wait, (session.id, id, timeout_ns));
}

/* These three never block. They return VKTALLY_NOT_READY where the calls above would wait. */
static inline vktally_status vktally_session_ready(vktally_session session)
{
    return vktally_session_wait(session, 0);
}

static inline vktally_status vktally_session_pass_ready(vktally_session session, uint32_t pass)
{
    return vktally_session_pass_wait(session, pass, 0);
}

static inline vktally_status vktally_sample_ready(vktally_session session, uint32_t id)
{
    return vktally_sample_wait(session, id, 0);
}

/* Lists the sample ids in ascending order. */
static inline vktally_status vktally_session_samples(vktally_session session, uint32_t *ids,
                                                     uint32_t capacity, uint32_t *count)
{
    vktally_zero_(ids, capacity * sizeof(*ids));
    VKTALLY_ZERO_(count);
    return VKTALLY_CALL_(session, session_samples, (session.id, ids, capacity, count));
}

/*
 * Gets the number of times that the sample has been submitted in all of its passes. Executions are
 * numbered from 0 in submission order.
 */
static inline vktally_status vktally_sample_executions(vktally_session session, uint32_t id,
                                                       uint32_t *count)
{
    VKTALLY_ZERO_(count);
    return VKTALLY_CALL_(session, sample_executions, (session.id, id, count));
}

/* Gets the bytes that vktally_sample_read() needs: one vktally_value for each enabled counter. */
static inline vktally_status vktally_sample_size(vktally_session session, size_t *size)
{
    VKTALLY_ZERO_(size);
    return VKTALLY_CALL_(session, sample_size, (session.id, size));
}

/*
 * Reads all values of one execution, in the order of vktally_session_counters(). Never blocks. Each
 * value has its own status.
 */
static inline vktally_status vktally_sample_read(vktally_session session, uint32_t id,
                                                 uint32_t execution, vktally_value *values,
                                                 size_t size)
{
    vktally_zero_(values, size);
    return VKTALLY_CALL_(session, sample_read, (session.id, id, execution, values, size));
}

/*
 * These four read one value and return its status. The integer forms round to the nearest. A value
 * that is out of range is not clamped: the call returns VKTALLY_ERROR_DOES_NOT_FIT.
 */
static inline vktally_status vktally_sample_uint32(vktally_session session, uint32_t id,
                                                   uint32_t execution, uint32_t counter,
                                                   uint32_t *value)
{
    VKTALLY_ZERO_(value);
    return VKTALLY_CALL_(session, sample_uint32, (session.id, id, execution, counter, value));
}

static inline vktally_status vktally_sample_uint64(vktally_session session, uint32_t id,
                                                   uint32_t execution, uint32_t counter,
                                                   uint64_t *value)
{
    VKTALLY_ZERO_(value);
    return VKTALLY_CALL_(session, sample_uint64, (session.id, id, execution, counter, value));
}

static inline vktally_status vktally_sample_float(vktally_session session, uint32_t id,
                                                  uint32_t execution, uint32_t counter,
                                                  float *value)
{
    VKTALLY_ZERO_(value);
    return VKTALLY_CALL_(session, sample_float, (session.id, id, execution, counter, value));
}

static inline vktally_status vktally_sample_double(vktally_session session, uint32_t id,
                                                   uint32_t execution, uint32_t counter,
                                                   double *value)
{
    VKTALLY_ZERO_(value);
    return VKTALLY_CALL_(session, sample_double, (session.id, id, execution, counter, value));
}

/* ---- Frames and tags ---- */

/*
 * Tags are numbered from 0 to `tag_limit` - 1. `allocator` may be NULL. It provides the memory of
 * the collector and of the frame that is being read, and is called only during your own calls.
 */
static inline vktally_status vktally_collector_create(vktally_device device, uint32_t tag_limit,
                                                      const VkAllocationCallbacks *allocator,
                                                      vktally_collector *collector)
{
    vktally_status status;
    VKTALLY_ZERO_(collector);
    status = VKTALLY_CALL_(device, collector_create,
                           (device.id, tag_limit, allocator, VKTALLY_ID_OF_(collector)));
    if (collector && status == VKTALLY_OK)
        collector->functions = device.functions;
    return status;
}

/* Allowed at any time, even with work in flight. Attached command buffers stay valid. */
static inline vktally_status vktally_collector_destroy(vktally_collector collector)
{
    return VKTALLY_CALL_(collector, collector_destroy, (collector.id));
}

/*
 * These work as they do for a session. Change a collector only between frames; earlier frames keep
 * the counters that they were recorded with.
 */
static inline vktally_status vktally_collector_enable(vktally_collector collector,
                                                      const char *names)
{
    return VKTALLY_CALL_(collector, choose_names, (collector.id, names, VK_TRUE));
}

static inline vktally_status vktally_collector_disable(vktally_collector collector,
                                                       const char *names)
{
    return VKTALLY_CALL_(collector, choose_names, (collector.id, names, VK_FALSE));
}

static inline vktally_status vktally_collector_clear(vktally_collector collector)
{
    return vktally_collector_disable(collector, "all");
}

static inline vktally_status vktally_collector_set_counter(vktally_collector collector,
                                                           uint32_t counter, VkBool32 enabled)
{
    return VKTALLY_CALL_(collector, choose_counter, (collector.id, counter, enabled));
}

static inline vktally_status vktally_collector_set_strategy(vktally_collector collector,
                                                            vktally_strategy strategy)
{
    return VKTALLY_CALL_(collector, choose_strategy, (collector.id, strategy));
}

static inline vktally_status vktally_collector_get_strategy(vktally_collector collector,
                                                            vktally_strategy *strategy)
{
    VKTALLY_ZERO_(strategy);
    return VKTALLY_CALL_(collector, get_strategy, (collector.id, strategy));
}

static inline vktally_status vktally_collector_set_repeats(vktally_collector collector,
                                                           vktally_repeats repeats)
{
    return VKTALLY_CALL_(collector, collector_set_repeats, (collector.id, repeats));
}

static inline vktally_status vktally_collector_get_repeats(vktally_collector collector,
                                                           vktally_repeats *repeats)
{
    VKTALLY_ZERO_(repeats);
    return VKTALLY_CALL_(collector, collector_get_repeats, (collector.id, repeats));
}

static inline vktally_status vktally_collector_counters(vktally_collector collector,
                                                        uint32_t *counters, uint32_t capacity,
                                                        uint32_t *count)
{
    vktally_zero_(counters, capacity * sizeof(*counters));
    VKTALLY_ZERO_(count);
    return VKTALLY_CALL_(collector, list_counters, (collector.id, counters, capacity, count));
}

/* Gets the number that the next vktally_frame_begin() will give. */
static inline vktally_status vktally_collector_pass_count(vktally_collector collector,
                                                          uint32_t *count)
{
    VKTALLY_ZERO_(count);
    return VKTALLY_CALL_(collector, count_passes, (collector.id, count));
}

/*
 * `pass_count` may be NULL. It is set to 1 unless hardware or shader counters or the strategy need
 * more passes. Without the layer it is 0, like every output, so draw the passes in a do-while loop.
 *
 * With no counter enabled, a frame's calls succeed, record nothing and give no frame to read.
 */
static inline vktally_status vktally_frame_begin(vktally_collector collector, uint32_t *pass_count)
{
    VKTALLY_ZERO_(pass_count);
    return VKTALLY_CALL_(collector, frame_begin, (collector.id, pass_count));
}

/* The frame's command buffers may be submitted before or after this. */
static inline vktally_status vktally_frame_end(vktally_collector collector)
{
    return VKTALLY_CALL_(collector, frame_end, (collector.id));
}

/* Begins the frame's next pass, and attaches `commands` to it unless that is VK_NULL_HANDLE. */
static inline vktally_status vktally_pass_begin(vktally_collector collector,
                                                VkCommandBuffer commands)
{
    return VKTALLY_CALL_(collector, pass_begin, (collector.id, commands));
}

/*
 * Makes the rest of this recording count towards the frame. A command buffer's first tag also
 * attaches it. If a primary was attached and recorded earlier, its next submit counts. A secondary
 * counts with the primary that executes it, and needs this call only for hardware and shader
 * counters, and in some cases of simultaneous use; see docs/api.md.
 */
static inline vktally_status vktally_pass_attach(vktally_collector collector,
                                                 VkCommandBuffer commands)
{
    return VKTALLY_CALL_(collector, pass_attach, (collector.id, commands));
}

/*
 * Ends the pass; later commands in `commands` no longer count. `commands` may be VK_NULL_HANDLE, or
 * a command buffer whose recording has ended.
 */
static inline vktally_status vktally_pass_end(vktally_collector collector, VkCommandBuffer commands)
{
    return VKTALLY_CALL_(collector, pass_end, (collector.id, commands));
}

/*
 * Tags may nest. Each must end in the command buffer in which it began, but need not lie within a
 * frame. If the call fails, the tag acts as a disabled one: end it as usual.
 */
static inline vktally_status vktally_tag_begin(vktally_collector collector,
                                               VkCommandBuffer commands, uint32_t tag)
{
    return VKTALLY_CALL_(collector, tag_begin, (collector.id, commands, tag));
}

static inline vktally_status vktally_tag_begin_named(vktally_collector collector,
                                                     VkCommandBuffer commands, const char *name)
{
    return VKTALLY_CALL_(collector, tag_begin_named, (collector.id, commands, name));
}

/* Ends the innermost open tag. */
static inline vktally_status vktally_tag_end(vktally_collector collector, VkCommandBuffer commands)
{
    return VKTALLY_CALL_(collector, tag_end, (collector.id, commands));
}

/*
 * Gets the number of a named tag, by which it can also be begun. A new name is copied, and keeps
 * the highest unused number for good.
 *
 * A name that vktally_tag_begin_named() added only borrows its number. When the numbers run out, it
 * loses it, unless it is in a command buffer that can still run or a frame that can still be read.
 * Until this call has been made for it, it also makes way for vktally_tag_begin() of that number.
 */
static inline vktally_status vktally_tag_find(vktally_collector collector, const char *name,
                                              uint32_t *tag)
{
    VKTALLY_ZERO_(tag);
    return VKTALLY_CALL_(collector, tag_find, (collector.id, name, tag));
}

/* All tags start enabled. A disabled tag records nothing, but must still be ended. */
static inline vktally_status vktally_tag_enable(vktally_collector collector, uint32_t tag,
                                                VkBool32 enabled)
{
    return VKTALLY_CALL_(collector, tag_enable, (collector.id, tag, enabled));
}

static inline vktally_status vktally_tag_is_enabled(vktally_collector collector, uint32_t tag,
                                                    VkBool32 *enabled)
{
    VKTALLY_ZERO_(enabled);
    return VKTALLY_CALL_(collector, tag_is_enabled, (collector.id, tag, enabled));
}

static inline vktally_status vktally_tag_enable_all(vktally_collector collector, VkBool32 enabled)
{
    return VKTALLY_CALL_(collector, tag_enable_all, (collector.id, enabled));
}

/*
 * Selects the latest finished frame. The calls below read that frame until this is called again.
 * Never blocks: it returns VKTALLY_NOT_READY until a first frame has finished. `info` may be NULL.
 */
static inline vktally_status vktally_frame_latest(vktally_collector collector,
                                                  vktally_frame_info *info)
{
    VKTALLY_ZERO_(info);
    return VKTALLY_CALL_(collector, frame_latest, (collector.id, info));
}

/*
 * Does the same once frame `number` or a later one has finished. VKTALLY_LAST_FRAME stands for the
 * frame that ended last, and gives VKTALLY_NOT_READY if there is none. If the time runs out it
 * returns VKTALLY_TIMEOUT, or VKTALLY_NOT_READY for a timeout of 0. It returns VKTALLY_NOT_MEASURED
 * if the frame had no counters or lost its results.
 */
static inline vktally_status vktally_frame_wait(vktally_collector collector, uint64_t number,
                                                uint64_t timeout_ns, vktally_frame_info *info)
{
    VKTALLY_ZERO_(info);
    return VKTALLY_CALL_(collector, frame_wait, (collector.id, number, timeout_ns, info));
}

/*
 * Returns VKTALLY_ERROR_PASS_MISMATCH unless all passes ran the same tags. `mismatch` may be NULL.
 */
static inline vktally_status vktally_frame_check(vktally_collector collector,
                                                 vktally_tag_mismatch *mismatch)
{
    VKTALLY_ZERO_(mismatch);
    return VKTALLY_CALL_(collector, frame_check, (collector.id, mismatch));
}

/*
 * Reads a value of all the attached work, tagged or not. This call and vktally_tag_value() return
 * the value's status.
 */
static inline vktally_status vktally_frame_value(vktally_collector collector, uint32_t counter,
                                                 vktally_value *value)
{
    VKTALLY_ZERO_(value);
    return VKTALLY_CALL_(collector, frame_value, (collector.id, counter, value));
}

static inline vktally_status vktally_tag_value(vktally_collector collector, uint32_t tag,
                                               uint32_t occurrence, uint32_t counter,
                                               vktally_value *value)
{
    VKTALLY_ZERO_(value);
    return VKTALLY_CALL_(collector, tag_value, (collector.id, tag, occurrence, counter, value));
}

/*
 * Describes one of the frame's tags. Positions follow the order in which tags begin, as submitted.
 */
static inline vktally_status vktally_tag_at(vktally_collector collector, uint32_t position,
                                            vktally_tag_info *info)
{
    VKTALLY_ZERO_(info);
    return VKTALLY_CALL_(collector, tag_at, (collector.id, position, info));
}

static inline vktally_status vktally_frame_print(vktally_collector collector, FILE *file)
{
    return VKTALLY_CALL_(collector, frame_print, (collector.id, vktally_write_, file));
}

/* Prints one line for each tag, in that order and indented by depth. `namer` may be NULL. */
static inline vktally_status vktally_tags_print(vktally_collector collector, FILE *file,
                                                vktally_tag_namer namer, void *user)
{
    return VKTALLY_CALL_(collector, tags_print, (collector.id, vktally_write_, file, namer, user));
}

/* ---- Turning the layer on ---- */

#if UINTPTR_MAX > UINT32_MAX
#define VKTALLY_LAYER_NAME "VK_LAYER_VKTALLY_profiler"
#define VKTALLY_COPY_FOLDER_ "/vktally-layer-64"
#else
#define VKTALLY_LAYER_NAME "VK_LAYER_VKTALLY_profiler_32"
#define VKTALLY_COPY_FOLDER_ "/vktally-layer-32"
#endif

/* One of the layer's settings, with its value as text: {"counters", "time,statistics"}. */
typedef struct vktally_setting {
    const char *name, *value;
} vktally_setting;

#if VKTALLY_ON_ && defined(__linux__)

#define VKTALLY_PATH_MAX_ 4096

/* VK_EXT_layer_settings, which Vulkan's headers have only since 1.3.272. */
#define VKTALLY_LAYER_SETTINGS_TYPE_ 1000496000
#define VKTALLY_LAYER_SETTING_STRING_ 7

typedef struct vktally_layer_setting_ {
    const char *layer, *name;
    uint32_t type, count;
    const void *values;
} vktally_layer_setting_;

typedef struct vktally_layer_settings_ {
    uint32_t type;
    const void *next;
    uint32_t count;
    const vktally_layer_setting_ *settings;
} vktally_layer_settings_;

/*
 * The C library's functions, under names of this header's own. The library's headers hide some of
 * them in strict ISO C, and would take names such as `random` from the program.
 */
void *vktally_calloc_(size_t, size_t) __asm__("calloc");
void vktally_free_(void *) __asm__("free");
char *vktally_getenv_(const char *) __asm__("getenv");
int vktally_setenv_(const char *, const char *, int) __asm__("setenv");
int vktally_unsetenv_(const char *) __asm__("unsetenv");
ptrdiff_t vktally_readlink_(const char *, char *, size_t) __asm__("readlink");
int vktally_access_(const char *, int) __asm__("access");

/* Counts the settings of all layers in a pNext chain, and copies them unless `to` is NULL. */
static inline uint32_t vktally_chained_settings_(const void *chain, vktally_layer_setting_ *to)
{
    uint32_t count = 0;
    while (chain) {
        VkBaseInStructure base;
        vktally_layer_settings_ given;
        memcpy(&base, chain, sizeof(base));
        if (base.sType == VKTALLY_LAYER_SETTINGS_TYPE_) {
            memcpy(&given, chain, sizeof(given));
            if (to && given.count)
                memcpy(to + count, given.settings, given.count * sizeof(*to));
            count += given.count;
        }
        chain = base.pNext;
    }
    return count;
}

static inline vktally_layer_setting_ vktally_text_setting_(const vktally_setting *setting)
{
    vktally_layer_setting_ text = {VKTALLY_LAYER_NAME, setting->name, VKTALLY_LAYER_SETTING_STRING_,
                                   1, &setting->value};
    return text;
}

/* Asks first, because the loader reports a missing layer to the program's messenger as an error. */
static inline int vktally_create_if_found_(const VkInstanceCreateInfo *info,
                                           const VkAllocationCallbacks *allocator,
                                           PFN_vkGetInstanceProcAddr get_address,
                                           VkInstance *instance)
{
    PFN_vkEnumerateInstanceExtensionProperties list =
        VKTALLY_CAST_(PFN_vkEnumerateInstanceExtensionProperties,
                      get_address(VKTALLY_NULL_, "vkEnumerateInstanceExtensionProperties"));
    PFN_vkCreateInstance create =
        VKTALLY_CAST_(PFN_vkCreateInstance, get_address(VKTALLY_NULL_, "vkCreateInstance"));
    uint32_t count = 0;
    return list && list(VKTALLY_LAYER_NAME, &count, VKTALLY_NULL_) == VK_SUCCESS &&
           create(info, allocator, instance) == VK_SUCCESS;
}

/*
 * Only the environment can show the loader a folder. It searches XDG_CONFIG_DIRS before the places
 * where layers are installed, whereas a layer in VK_ADD_LAYER_PATH would lose to an installed one.
 */
static inline int vktally_create_with_copy_(const VkInstanceCreateInfo *info,
                                            const VkAllocationCallbacks *allocator,
                                            PFN_vkGetInstanceProcAddr get_address,
                                            VkInstance *instance)
{
    const char *const variable = "XDG_CONFIG_DIRS";
    const char *before = vktally_getenv_(variable);
    const char *others = before && *before ? before : "/etc/xdg";
    const size_t size = VKTALLY_PATH_MAX_ + sizeof(VKTALLY_COPY_FOLDER_) + strlen(others);
    char *path = VKTALLY_CAST_(char *, vktally_calloc_(size, 1));
    ptrdiff_t length = path ? vktally_readlink_("/proc/self/exe", path, VKTALLY_PATH_MAX_) : 0;
    int created = 0;
    if (length > 0 && length < VKTALLY_PATH_MAX_) {
        while (length > 0 && path[--length] != '/')
            continue;
        memcpy(path + length, VKTALLY_COPY_FOLDER_, sizeof(VKTALLY_COPY_FOLDER_));
        /* The loader would take the text after a colon for a path from the working directory. */
        if (!strchr(path, ':') && vktally_access_(path, 0) == 0) {
            char *end = path + strlen(path);
            const char *old_value = !before ? VKTALLY_NULL_ : *before ? end + 1 : "";
            *end = ':';
            memcpy(end + 1, others, strlen(others) + 1);
            created = vktally_setenv_(variable, path, 1) == 0 &&
                      vktally_create_if_found_(info, allocator, get_address, instance);
            if (old_value)
                vktally_setenv_(variable, old_value, 1);
            else
                vktally_unsetenv_(variable);
        }
    }
    vktally_free_(path);
    return created;
}

static inline int vktally_create_with_layer_(const VkInstanceCreateInfo *info,
                                             const VkAllocationCallbacks *allocator,
                                             PFN_vkGetInstanceProcAddr get_address,
                                             const vktally_setting *settings, uint32_t count,
                                             VkInstance *instance)
{
    const vktally_setting no_capture = {"output", "none"};
    const char *variable = vktally_getenv_("VKTALLY");
    const int user_enabled = variable && strcmp(variable, "1") == 0;
    const uint32_t chained = vktally_chained_settings_(info->pNext, VKTALLY_NULL_);
    const char **layers =
        VKTALLY_CAST_(const char **, vktally_calloc_(info->enabledLayerCount + 1, sizeof(*layers)));
    vktally_layer_setting_ *all =
        VKTALLY_CAST_(vktally_layer_setting_ *, vktally_calloc_(count + chained + 1, sizeof(*all)));
    vktally_layer_settings_ head = {VKTALLY_LAYER_SETTINGS_TYPE_, info->pNext, 0, all};
    VkInstanceCreateInfo with = *info;
    int created = 0;
    uint32_t i;
    if (layers && all) {
        /* The first mention of a setting wins. Some layers read only the chain's first struct of
         * settings, so this one repeats the program's. */
        for (i = 0; i < count; i++)
            all[head.count++] = vktally_text_setting_(&settings[i]);
        head.count += vktally_chained_settings_(info->pNext, all + head.count);
        if (!user_enabled)
            all[head.count++] = vktally_text_setting_(&no_capture);
        with.pNext = head.count ? &head : info->pNext;

        layers[0] = VKTALLY_LAYER_NAME;
        with.ppEnabledLayerNames = layers;
        with.enabledLayerCount = 1;
        for (i = 0; i < info->enabledLayerCount; i++) {
            if (strcmp(info->ppEnabledLayerNames[i], VKTALLY_LAYER_NAME) != 0)
                layers[with.enabledLayerCount++] = info->ppEnabledLayerNames[i];
        }
        created =
            (user_enabled && vktally_create_if_found_(&with, allocator, get_address, instance)) ||
            vktally_create_with_copy_(&with, allocator, get_address, instance) ||
            (!user_enabled && vktally_create_if_found_(&with, allocator, get_address, instance));
    }
    vktally_free_(all);
    vktally_free_(layers);
    return created;
}

#endif

/*
 * Use it in place of vkCreateInstance. It adds the layer above the program's own layers, and gives
 * it `count` settings; `settings` may be NULL if that is 0. `get_address` is the program's
 * vkGetInstanceProcAddr. If the layer is absent or does not load, or if the variable
 * VKTALLY_DISABLE is set, the result is that of vkCreateInstance with `info` as it is.
 *
 * It prefers a copy of the layer beside the executable to an installed one, and the setting
 * `output` defaults to "none". Neither holds if the user sets VKTALLY=1, as `vktally run` does.
 *
 * If there is such a copy, the call changes a variable and restores it. As with setenv(), no other
 * thread may use the environment meanwhile.
 */
static inline VkResult vktally_instance_create(const VkInstanceCreateInfo *info,
                                               const VkAllocationCallbacks *allocator,
                                               PFN_vkGetInstanceProcAddr get_address,
                                               const vktally_setting *settings, uint32_t count,
                                               VkInstance *instance)
{
    PFN_vkVoidFunction create =
        get_address ? get_address(VKTALLY_NULL_, "vkCreateInstance") : VKTALLY_NULL_;
    if (!create)
        return VK_ERROR_INITIALIZATION_FAILED;
#if VKTALLY_ON_ && defined(__linux__)
    /* The loader ignores this variable for a layer that the program names. */
    if (!vktally_getenv_("VKTALLY_DISABLE") &&
        vktally_create_with_layer_(info, allocator, get_address, settings, count, instance))
        return VK_SUCCESS;
#else
    (void)settings;
    (void)count;
#endif
    return VKTALLY_CAST_(PFN_vkCreateInstance, create)(info, allocator, instance);
}

#ifdef __cplusplus
}
#endif

#endif
