/*
 * A test-only Vulkan layer that sits between the profiler and the driver. README.md in the folder
 * above lists its variables and rules.
 *
 * It always tracks the state of every query slot, runs each submitted command buffer against that
 * model, and reports broken rules. With SHIM_FAMILIES it also simulates a GPU. It then implements
 * queues, fences, semaphores, timestamps and hardware counters itself, and the driver only executes
 * one command buffer at a time. Every time and counter follows from the recorded work by
 * arithmetic.
 *
 * One lock guards all shared state. It is never held while the driver executes.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <vulkan/vk_layer.h>
#include <vulkan/vulkan.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define FAMILIES_MAX 8
#define COUNTERS_MAX 8
/* VK_QUEUE_VIDEO_DECODE_BIT_KHR, which old headers keep among the provisional names. */
#define QUEUE_VIDEO_DECODE 0x20U

/* settings.c */

struct settings {
    bool simulated;
    uint32_t family_count;
    VkQueueFamilyProperties families[FAMILIES_MAX];
    float period;
    uint64_t ticks_per_unit;
    uint64_t wrap_after_ms, wrap_in_submit;
    uint64_t reversed_units;
    uint64_t counters_per_pass;
    uint64_t lose_at_submit;
    uint64_t refresh_ns;
    uint32_t driver_id; /* 0: the driver's own */
    char fail_name[48];
    uint64_t fail_first, fail_count;
    char traits[256];
};

void settings_read(struct settings *settings);
bool settings_have(const struct settings *settings, const char *trait);

/* heaps.c */

/* Counts an allocation of that memory type, or with the negated size its end. */
void heaps_add(uint32_t type, VkDeviceSize bytes);

/* objects.c */

struct hook {
    const char *name; /* without a KHR or EXT suffix: it serves all aliases */
    PFN_vkVoidFunction function;
    /*
     * When the hook applies. NULL: whenever the driver has the command. HOOK_SIMULATED: the same,
     * but only on a simulated device. Any other string names a trait; with that trait the shim
     * provides the command even if the driver lacks it.
     */
    const char *condition;
};
#define HOOK_SIMULATED ""
#define HOOK(name, condition)                                  \
    {                                                          \
        "vk" #name, (PFN_vkVoidFunction)shim_##name, condition \
    }

/* Each table ends with an empty entry. */
extern const struct hook physical_hooks[], pool_hooks[], command_hooks[], query_hooks[],
    queue_hooks[], sync_hooks[], memory_hooks[], clock_hooks[], performance_hooks[], fault_hooks[],
    shader_hooks[], display_hooks[], heap_hooks[];

struct object {
    VkObjectType type;
    uint64_t handle;
    struct device *device; /* NULL for instances and devices */
    bool exempt;           /* created by the program, so SHIM_FAIL never fails a call on it */
};

extern pthread_mutex_t shim_lock; /* recursive */

/* Returns zeroed memory. A failure ends the process, because the test could not be trusted. */
void *shim_allocate(size_t size);
/* `size` is the size of the caller's struct, whose first member must be a struct object. */
void *object_create(struct device *device, VkObjectType type, uint64_t handle, size_t size);
void *object_find(VkObjectType type, uint64_t handle); /* NULL if unknown */
void object_destroy(void *object);                     /* accepts NULL */
struct instance *instance_of(const void *dispatchable);
struct device *device_of(const void *dispatchable);
/* The result is not const, because the shim edits both output chains and some input chains. */
void *chain_find(const void *chain, VkStructureType type);

/* Prints "shim: violation RULE: ..." to standard error. */
void violation(const char *rule, const char *format, ...) __attribute__((format(printf, 2, 3)));
void device_report(struct device *device);

/* entry.c */

/* clang-format off */
#define INSTANCE_COMMANDS(X) \
    X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDeviceGroups) \
    X(GetPhysicalDeviceFeatures) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceProperties) \
    X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetPhysicalDeviceMemoryProperties)

#define DEVICE_COMMANDS(X) \
    X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit) X(QueueSubmit2) X(QueueWaitIdle) \
    X(CreateFence) X(DestroyFence) X(CreateSemaphore) X(DestroySemaphore) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) X(CreateBuffer) X(DestroyBuffer) \
    X(BindBufferMemory) X(GetBufferMemoryRequirements) \
    X(CreateQueryPool) X(DestroyQueryPool) X(ResetQueryPool) X(GetQueryPoolResults) \
    X(CreateRenderPass) X(CreateRenderPass2) X(DestroyRenderPass) \
    X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool) X(AllocateCommandBuffers) \
    X(FreeCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) X(ResetCommandBuffer) \
    X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdNextSubpass) X(CmdNextSubpass2) \
    X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdBeginRendering) X(CmdEndRendering) \
    X(CmdExecuteCommands) X(CmdDraw) X(CmdDispatch) X(CmdFillBuffer) X(CmdPipelineBarrier) \
    X(CmdCopyBuffer) X(GetSwapchainImagesKHR) \
    X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CmdWriteTimestamp2) X(CmdBeginQuery) \
    X(CmdEndQuery) X(CmdCopyQueryPoolResults) X(CmdBeginQueryIndexedEXT) \
    X(CmdEndQueryIndexedEXT) X(SetDebugUtilsObjectNameEXT) X(CreateShaderModule) \
    X(CreateComputePipelines)
/* clang-format on */
#define COMMAND_POINTER(name) PFN_vk##name name;

struct instance {
    struct object object;
    VkInstance handle;
    struct settings settings;
    PFN_vkGetInstanceProcAddr next_lookup;
    struct {
        INSTANCE_COMMANDS(COMMAND_POINTER)
    } next;
};

/* The counts that are written to the SHIM_REPORT file for each device. */
struct totals {
    uint64_t submits;                 /* executed batches that had command buffers */
    uint64_t command_buffers, fences; /* submitted */
    uint64_t query_commands;          /* executed timestamp writes and query begins */
    uint64_t host_reads;              /* calls of vkGetQueryPoolResults */
    uint64_t copies_without_barrier;  /* submits with no host barrier after their last copy */
    uint64_t early_signals;           /* batches whose semaphores may signal before they finish */
    uint64_t statistics;              /* the bits of all statistics pools */
    uint64_t timestamps_in_passes;    /* recorded */
    uint64_t performance_slots;       /* of all performance query pools */
    uint64_t invalidated_bytes;
    uint64_t calibrations;
    uint64_t wraps_in_work;
    uint64_t lock_requests;
    uint64_t failable_calls, failed_calls;
    uint64_t module_sum;                          /* of the words of all shader modules */
    uint64_t compute_pipelines, cached_pipelines; /* all, and those made with a pipeline cache */
    uint64_t shader_features;
};

/* The simulated GPU's clock. It follows the host's while idle. When busy, only work moves it. */
struct gpu_clock {
    uint64_t origin_ns, origin_ticks; /* set when the clock is first read */
    uint64_t ticks;
};

struct device {
    struct object object;
    VkDevice handle;
    struct settings settings;
    PFN_vkGetDeviceProcAddr next_lookup;
    struct {
        DEVICE_COMMANDS(COMMAND_POINTER)
    } next;
    VkQueueFamilyProperties families[FAMILIES_MAX];
    bool is_group, has_host_reset, has_performance_pools;

    uint64_t live_objects;
    struct totals totals;
    bool exempting; /* the program is creating its own objects, so no call fails */
    bool holds_profiling_lock;
    bool lost;
    uint64_t stall_ns; /* see vkStallNextCallSHIM */
    uint64_t acquires, image_free_ns;
    struct gpu_clock clock;
    struct gpu *gpu;        /* queues.c; NULL unless simulated */
    pthread_cond_t changed; /* a job was queued or done, or a semaphore signalled */
};

/* physical.c */

uint32_t physical_families(VkPhysicalDevice physical, VkQueueFamilyProperties *families);
/* Creates the driver's device, leaving out the features that only the shim offers. */
VkResult physical_create_device(VkPhysicalDevice physical, PFN_vkCreateDevice create,
                                const VkDeviceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDevice *handle);

/* pools.c, commands.c */

struct work {
    uint64_t draws, vertices, groups, words;
};

enum op_type {
    OP_RESET,
    OP_TIMESTAMP,
    OP_BEGIN,
    OP_END,
    OP_COPY,
    OP_WORK,
    OP_HOST_BARRIER,
    OP_SECONDARY,
};

/* A recorded command that the model cares about. */
struct op {
    enum op_type type;
    VkQueryPool pool;
    uint32_t first, count; /* slots; a write takes one for each view */
    VkBuffer buffer;
    VkDeviceSize offset, stride;
    VkQueryResultFlags flags;
    struct work work;
    VkCommandBuffer secondary;
};

struct command_pool {
    struct object object;
    uint32_t family;
    bool is_protected;
    struct command_buffer *buffers;
};

struct command_buffer {
    struct object object;
    struct command_pool *pool;
    struct command_buffer *sibling;
    bool is_secondary, executable;
    bool in_pass, secondaries_only;
    VkRenderPass render_pass;
    uint32_t subpass, views;
    VkQueryPipelineStatisticFlags active_statistics;
    VkQueryPool performance_pool;
    struct op *ops;
    size_t op_count, op_capacity;
};

struct command_buffer *command_buffer_of(VkCommandBuffer handle);
void command_buffer_add(struct command_buffer *buffer, struct op op);
/* The number of slots that a query takes in a subpass. */
uint32_t render_pass_views(VkRenderPass handle, uint32_t subpass);
uint32_t views_in_mask(uint32_t mask);

/* queries.c */

enum slot_state {
    SLOT_NEW,
    SLOT_RESET,
    SLOT_ACTIVE,
    SLOT_WRITTEN,
    SLOT_EXTRA_VIEW,
};

struct slot {
    enum slot_state state;
    uint64_t ticks;
    uint64_t written_ns; /* a timestamp on the host's clock */
    struct work work;    /* the work between the query's begin and end */
};

struct query_pool {
    struct object object;
    VkQueryType type;
    VkQueryPipelineStatisticFlags statistics;
    bool emulated; /* the driver never sees commands on it */
    uint32_t family, counter_count, counters[COUNTERS_MAX];
    uint32_t slot_count;
    struct slot slots[];
};

/* The state of one submit batch while the model runs it. */
struct execution {
    struct device *device;
    struct work work;
    bool copy_needs_barrier;
    bool primary_counts, secondary_counts; /* such a command buffer began a performance query */
};

/* Returns NULL for a pool whose query type the model does not track. */
struct query_pool *query_pool_of(VkQueryPool handle);
void execution_run(struct execution *execution, VkCommandBuffer handle);
/* Checks the rules for the batch as a whole. */
void execution_end(const struct execution *execution);

/* queues.c, sync.c */

void gpu_create(struct device *device, const VkDeviceCreateInfo *info);
void gpu_destroy(struct device *device);
/* The driver's queue stays idle between these two calls. Pause before taking shim_lock. */
void gpu_pause(struct device *device);
void gpu_resume(struct device *device);

/* A fence or a semaphore. Fences and binary semaphores have the value 0 or 1. */
struct sync_object {
    struct object object;
    bool is_timeline;
    bool pending; /* a submitted fence that has not signalled yet */
    uint64_t value;
    uint64_t signal_ns; /* when it gets that value, which on a virtual clock may lie ahead */
};

/* memory.c: where the GPU sees these bytes of the buffer, or NULL if they lie outside it. */
void *buffer_address(VkBuffer handle, VkDeviceSize offset, VkDeviceSize size);

/* clock.c; all but the first two need shim_lock */

uint64_t host_now_ns(void);
void host_sleep_until(uint64_t time_ns);
/* `ready_ns` is when the submit could have started on an idle GPU. */
void clock_start_submit(struct device *device, uint64_t ready_ns);
void clock_add_work(struct device *device, const struct work *work);
uint64_t clock_timestamp(const struct device *device, uint32_t family);
/* The host's time at which the GPU's clock shows its current value. */
uint64_t clock_host_ns(const struct device *device);

/* performance.c */

void performance_init_pool(struct query_pool *pool, const VkQueryPoolCreateInfo *info);
void performance_use_pool(struct command_buffer *buffer, VkQueryPool handle);
void performance_check_begin(struct command_buffer *buffer, VkQueryPool handle);
void performance_write(const struct query_pool *pool, const struct slot *slot, void *results);

/* faults.c: counts the call, and returns whether SHIM_FAIL says that it must fail. */
bool should_inject_fault(struct device *device, const char *command);
/* Sleeps for as long as the scene has asked with vkStallNextCallSHIM. */
void stall_if_asked(struct device *device);
/* How many are on of the five features that counting in shaders uses. */
uint64_t shader_features_enabled(const VkDeviceCreateInfo *info);
/* Whether waits succeed on a lost device, so that only the next submit reports the loss. */
bool device_hides_loss(const struct device *device);
