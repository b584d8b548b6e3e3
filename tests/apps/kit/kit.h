/*
 * A small headless Vulkan kit for test programs.
 *
 * A test should read as a scene and its counts, so the kit hides set-up and clean-up: a call that
 * fails ends the program with a message, and kit_destroy() destroys all that the kit made. It
 * submits nothing and records no work command of its own, so every frame and every scope in a
 * capture comes from the scene. What it records is clean under synchronisation validation.
 *
 * Objects may be made on any thread. Command pools and queues follow Vulkan's own rules.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <vulkan/vulkan.h>

#define KIT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* A list of names for struct kit_options. */
#define KIT_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Ends the program unless the call gives VK_SUCCESS, or the condition holds. */
#define KIT_CHECK(call) kit_check((call), #call)
#define KIT_EXPECT(condition) \
    ((condition) ? (void)0 : kit_fail("%s:%d: expected %s", __FILE__, __LINE__, #condition))
/* A device command that must exist: KIT_PROC(kit, vkCmdDrawMultiEXT)(commands, ...). */
#define KIT_PROC(kit, name) ((PFN_##name)kit_proc((kit), #name))

/* The exit status of a scene that this driver cannot run. */
#define KIT_SKIPPED 77
#define KIT_QUEUES_MAX 32
#define KIT_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define KIT_DEPTH_FORMAT VK_FORMAT_D32_SFLOAT
/* Invocations in one group of the kit's compute pipeline. */
#define KIT_GROUP_SIZE 8
/* A value of `loops` that makes a draw take far longer than any other, even on a real GPU. */
#define KIT_HEAVY_LOOPS 20000

/* ---- Scenes ---- */

struct kit_scene {
    const char *name;
    void (*run)(void);
};

/* Runs `PROGRAM SCENE [ARGUMENT...]`; `PROGRAM --list` prints the names. The list of tables ends
 * with NULL, and each table with an empty entry. Returns the exit status. */
int kit_main(int argc, char **argv, const struct kit_scene *const *tables);
/* The arguments after the scene's name, from 0. */
const char *kit_argument(int index, const char *fallback);
uint32_t kit_number(int index, uint32_t fallback);

_Noreturn void kit_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void kit_check(VkResult result, const char *call);
/* Zeroed memory, for free(). */
void *kit_allocate(size_t count, size_t size);

/* ---- Instance and device ---- */

/* Features of Vulkan 1.1 to 1.3, each enabled through its own struct. */
enum kit_need {
    KIT_DYNAMIC_RENDERING = 1 << 0,
    KIT_SYNCHRONIZATION2 = 1 << 1,
    KIT_TIMELINE = 1 << 2,
    KIT_MULTIVIEW = 1 << 3,
    KIT_HOST_QUERY_RESET = 1 << 4,
};

/*
 * All zeros is a good default. The scene is skipped if the device lacks the version, an extension
 * or a core feature.
 */
struct kit_options {
    uint32_t api_version; /* 0: 1.3 */
    const char *const *layers;
    const char *const *instance_extensions; /* VK_EXT_debug_utils is always on */
    const void *instance_next;
    const char *const *extensions;
    const void *device_next; /* further feature structs */
    VkPhysicalDeviceFeatures features;
    unsigned needs;       /* enum kit_need */
    uint32_t queue_count; /* for each family, or as many as it has; 0: 1 */
    bool all_families;    /* else only the first that has graphics */
    VkDeviceQueueCreateFlags queue_flags;
    const VkAllocationCallbacks *allocator; /* of the instance and the device */
    /* If set, these are passed to Vulkan unchanged, in place of the options above. */
    const VkInstanceCreateInfo *instance_info;
    const VkDeviceCreateInfo *device_info;
    /* Called as soon as the device exists, before the kit makes anything on it. */
    void (*on_device)(VkDevice device);
};

struct kit_queue {
    VkQueue handle;
    uint32_t family, index;
    VkQueueFamilyProperties properties;
    VkCommandPool pool; /* its buffers can be reset one by one */
};

struct kit {
    VkInstance instance;
    VkPhysicalDevice physical; /* the first GPU, else the first device */
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    struct kit_queue queues[KIT_QUEUES_MAX]; /* the first has graphics */
    uint32_t queue_count;
    VkQueue queue;           /* the first one's handle */
    VkPipelineLayout layout; /* of the kit's pipelines; empty, unless the scene replaces it */

    const VkAllocationCallbacks *allocator;
    bool owns_instance;
    pthread_mutex_t lock;
    struct kit_object *objects; /* newest first */
};

/* `options` may be NULL. */
struct kit *kit_create(const struct kit_options *options);
/* The two halves of kit_create(), for a scene that asks the physical device first. */
struct kit *kit_create_instance(const struct kit_options *options);
void kit_create_device(struct kit *kit, const struct kit_options *options);
/* Another device on the instance of `first`, which must be destroyed last. */
struct kit *kit_create_beside(const struct kit *first, const struct kit_options *options);
/* Waits for the device, and goes on if that fails. Accepts NULL. */
void kit_destroy(struct kit *kit);

/* Prints "skip: DEVICE lacks WHAT" on standard error and exits with KIT_SKIPPED. */
_Noreturn void kit_skip(struct kit *kit, const char *what);
/* Skips a scene that needs newer headers than this build has. */
_Noreturn void kit_skip_headers(void);
bool kit_has_extension(const struct kit *kit, const char *name);
/* Fills a chain of feature structs with what the device offers. */
void kit_query_features(const struct kit *kit, void *chain);
PFN_vkVoidFunction kit_proc(const struct kit *kit, const char *name);
/* The first queue whose family has all of `with` and none of `without`, or NULL. */
struct kit_queue *kit_find_queue(struct kit *kit, VkQueueFlags with, VkQueueFlags without);

/* ---- Objects, all destroyed by kit_destroy() ---- */

/* Makes the kit destroy an object of a core type that the scene created itself. */
void kit_own(struct kit *kit, VkObjectType type, uint64_t handle);
void kit_name(const struct kit *kit, VkObjectType type, uint64_t handle, const char *name);

struct kit_buffer {
    VkBuffer handle;
    void *data;              /* mapped, coherent and zeroed */
    VkDeviceAddress address; /* with SHADER_DEVICE_ADDRESS usage */
};

/* Transfer usage is always added. */
struct kit_buffer kit_buffer(struct kit *kit, VkDeviceSize size, VkBufferUsageFlags usage);
/* A buffer in device memory of one of these types, whose usage is in the chain `next`. */
VkDeviceAddress kit_device_buffer(struct kit *kit, VkDeviceSize size, const void *next,
                                  uint32_t memory_types);
VkImage kit_image(struct kit *kit, const VkImageCreateInfo *info);
VkCommandPool kit_pool(struct kit *kit, uint32_t family, VkCommandPoolCreateFlags flags);
VkFence kit_fence(struct kit *kit);
VkSemaphore kit_timeline(struct kit *kit);
VkQueryPool kit_query_pool(struct kit *kit, VkQueryType type, uint32_t count,
                           VkQueryPipelineStatisticFlags statistics);
VkShaderModule kit_shader(struct kit *kit, const uint32_t *code, size_t bytes);

/* ---- Render passes ---- */

struct kit_pass_options {
    uint32_t width, height; /* 0: 64 */
    uint32_t subpasses;     /* 0: 1; at most 4. Each draws to the same target */
    uint32_t views;         /* 0: no multiview. Needs KIT_MULTIVIEW */
    bool depth;             /* with a depth attachment, tested with LESS */
    bool shaders_read;      /* colour is also a storage image, and depth a sampled one */
    bool version2;          /* vkCreateRenderPass2 and its commands */
    bool dynamic;           /* no render pass object. Needs KIT_DYNAMIC_RENDERING */
    const char *name;       /* of the render pass object */
};

/* A render target and the objects needed to draw to it. Beginning a render pass clears it. */
struct kit_pass {
    struct kit_pass_options options; /* with the defaults filled in */
    uint32_t view_mask;
    unsigned inherited_how;     /* the enum kit_begin that kit_begin_secondary() declares */
    VkImage image, depth_image; /* in the GENERAL layout after a pass */
    VkImageView view, depth_view;
    VkRenderPass render_pass;
    VkFramebuffer framebuffer;
};

/* How a render pass or subpass begins; 0 is inline contents. Only dynamic rendering can suspend. */
enum kit_begin {
    KIT_SECONDARIES = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
    KIT_SUSPENDING = VK_RENDERING_SUSPENDING_BIT,
    KIT_RESUMING = VK_RENDERING_RESUMING_BIT,
    /* With KIT_SECONDARIES: inline commands too, by VK_EXT_nested_command_buffer. */
    KIT_MIXED = 0x10,
};

/* `options` may be NULL. */
struct kit_pass kit_pass(struct kit *kit, const struct kit_pass_options *options);
void kit_begin_pass(VkCommandBuffer commands, const struct kit_pass *pass, unsigned how);
void kit_next_subpass(VkCommandBuffer commands, const struct kit_pass *pass, unsigned how);
void kit_end_pass(VkCommandBuffer commands, const struct kit_pass *pass);

/* ---- Pipelines ---- */

/*
 * A draw of N vertices needs no buffers. It gives N ia_vertices and vs_invocations, and N / 3
 * ia_primitives and clip_invocations. Its triangles touch no pixel, unless `cover` is set: then
 * each covers the whole target once.
 */
struct kit_pipeline_options {
    bool cover;
    uint32_t loops; /* of arithmetic in each fragment */
    uint32_t subpass;
    const char *name;
    /* In place of the kit's vertex shader. Tessellation takes patches of three points. */
    const VkPipelineShaderStageCreateInfo *stages;
    uint32_t stage_count;
    const VkPipelineShaderStageCreateInfo *fragment; /* in place of the kit's */
    bool translucent;                                /* blends by alpha, and writes no depth */
};

/* `options` may be NULL. */
VkPipeline kit_pipeline(struct kit *kit, const struct kit_pass *pass,
                        const struct kit_pipeline_options *options);
/* Each group gives KIT_GROUP_SIZE cs_invocations. `name` may be NULL. */
VkPipeline kit_compute_pipeline(struct kit *kit, const char *name);
/* The same with the scene's own shader. */
VkPipeline kit_compute_pipeline_of(struct kit *kit, const uint32_t *code, size_t bytes,
                                   const char *name);
VkPipelineShaderStageCreateInfo kit_stage(struct kit *kit, VkShaderStageFlagBits stage,
                                          const uint32_t *code, size_t bytes);

/* The create info of kit_pipeline(), for a scene that changes it. It points into itself. */
struct kit_graphics {
    VkRect2D area;
    VkViewport viewport;
    VkPipelineRenderingCreateInfo rendering;
    VkPipelineVertexInputStateCreateInfo input;
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineTessellationStateCreateInfo tessellation;
    VkPipelineViewportStateCreateInfo viewports;
    VkPipelineRasterizationStateCreateInfo rasterization;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkPipelineDepthStencilStateCreateInfo depth;
    VkPipelineColorBlendAttachmentState attachment;
    VkPipelineColorBlendStateCreateInfo blend;
    VkGraphicsPipelineCreateInfo info;
};

/* `stages` must outlive `graphics`. */
void kit_graphics_init(struct kit_graphics *graphics, const struct kit *kit,
                       const struct kit_pass *pass, const VkPipelineShaderStageCreateInfo *stages,
                       uint32_t stage_count);

/* ---- Descriptors ---- */

/* One descriptor, of which only the member for its type is read. */
struct kit_descriptor {
    VkDescriptorType type;
    VkShaderStageFlags stages;
    VkBuffer buffer;
    VkImageView view; /* in the GENERAL layout; it is sampled without filtering */
};

struct kit_set {
    VkDescriptorSet handle;
    VkDescriptorSetLayout layout;
};

/* A set with these descriptors at bindings 0, 1 and so on. It also replaces `kit->layout` with one
 * for that set and the push constants. */
struct kit_set kit_set(struct kit *kit, const struct kit_descriptor *descriptors, uint32_t count,
                       const VkPushConstantRange *push);

/* ---- Commands ---- */

VkCommandBuffer kit_command_buffer(const struct kit *kit, VkCommandPool pool,
                                   VkCommandBufferLevel level);
/* Begins a primary, or begins it again. */
void kit_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);
/* Begins a secondary for that subpass, or with NULL for use outside passes. */
void kit_begin_secondary(VkCommandBuffer commands, VkCommandBufferUsageFlags usage,
                         const struct kit_pass *pass, uint32_t subpass);
void kit_end(VkCommandBuffer commands);
/* A new buffer from the first queue's pool, already begun. */
VkCommandBuffer kit_primary(const struct kit *kit, VkCommandBufferUsageFlags usage);
VkCommandBuffer kit_secondary(const struct kit *kit, VkCommandBufferUsageFlags usage,
                              const struct kit_pass *pass, uint32_t subpass);

/* Each binds the pipeline first, unless that is VK_NULL_HANDLE. */
void kit_draw(VkCommandBuffer commands, VkPipeline pipeline, uint32_t vertices);
void kit_dispatch(VkCommandBuffer commands, VkPipeline pipeline, uint32_t groups);
/* Orders everything before it against everything after it, and against the host's reads. */
void kit_barrier(VkCommandBuffer commands);
void kit_begin_label(const struct kit *kit, VkCommandBuffer commands, const char *name);
void kit_end_label(const struct kit *kit, VkCommandBuffer commands);
void kit_insert_label(const struct kit *kit, VkCommandBuffer commands, const char *name);
void kit_begin_queue_label(const struct kit *kit, VkQueue queue, const char *name);
void kit_end_queue_label(const struct kit *kit, VkQueue queue);

/* One vkQueueSubmit with one batch. `fence` may be VK_NULL_HANDLE. */
void kit_submit(VkQueue queue, uint32_t count, const VkCommandBuffer *commands, VkFence fence);
/* Waits for the fence, and resets it. */
void kit_wait(const struct kit *kit, VkFence fence);
/* Submits one buffer to the first queue and waits for that queue. */
void kit_run(const struct kit *kit, VkCommandBuffer commands);
/* kit_end(), then kit_run(). */
void kit_end_and_run(const struct kit *kit, VkCommandBuffer commands);
