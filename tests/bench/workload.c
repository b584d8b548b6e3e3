#include "tests/bench/workload.h"

#include <stdio.h>
#include <string.h>

#include "triangles.vert.h"

#define COMPUTE_STATISTICS VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT
#define GRAPHICS_STATISTICS (COMPUTE_STATISTICS - 1)
#define OPTIONAL_STAGE_STATISTICS                                          \
    (VK_QUERY_PIPELINE_STATISTIC_GEOMETRY_SHADER_INVOCATIONS_BIT |         \
     VK_QUERY_PIPELINE_STATISTIC_GEOMETRY_SHADER_PRIMITIVES_BIT |          \
     VK_QUERY_PIPELINE_STATISTIC_TESSELLATION_CONTROL_SHADER_PATCHES_BIT | \
     VK_QUERY_PIPELINE_STATISTIC_TESSELLATION_EVALUATION_SHADER_INVOCATIONS_BIT)
#define GAME_SIZE 512
#define GAME_DISPATCHES 2 /* after each pass */
#define RESULT_FLAGS (VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT)

/* A command buffer while it is being recorded. */
struct cursor {
    const struct workload *workload;
    const struct workload_buffer *buffer;
    uint32_t timestamps, counts; /* used so far */
};

static VkPipeline create_pipeline(struct workload *workload, const char *name)
{
    struct kit *kit = workload->kit;
    if (workload->options.work == WORK_DISPATCHES)
        return kit_compute_pipeline(kit, name);
    VkSpecializationMapEntry entry = {.size = sizeof(uint32_t)};
    VkSpecializationInfo size = {1, &entry, entry.size, &workload->options.size};
    VkPipelineShaderStageCreateInfo vertex =
        kit_stage(kit, VK_SHADER_STAGE_VERTEX_BIT, triangles_vert, sizeof(triangles_vert));
    vertex.pSpecializationInfo = &size;
    struct kit_pipeline_options options = {.name = name, .stages = &vertex, .stage_count = 1};
    return kit_pipeline(kit, &workload->pass, &options);
}

static VkQueryPipelineStatisticFlags chosen_statistics(const struct workload_options *options)
{
    if (options->statistics == STATISTICS_NONE || options->queries == QUERIES_NONE)
        return 0;
    if (options->statistics == STATISTICS_ALL)
        return GRAPHICS_STATISTICS | COMPUTE_STATISTICS;
    /* A direct dispatch's invocations are known without a query. */
    return options->work == WORK_DISPATCHES ? 0 : GRAPHICS_STATISTICS & ~OPTIONAL_STAGE_STATISTICS;
}

/* Each effect costs more than the one before, so that a report can rank them. */
static void create_game_pipelines(struct workload *workload)
{
    for (uint32_t i = 0; i < GAME_EFFECTS; i++) {
        char name[32];
        snprintf(name, sizeof(name), "effect %c", 'a' + i);
        struct kit_pipeline_options options = {
            .name = name, .cover = true, .loops = workload->options.loops * (i + 1)};
        workload->effects[i] = kit_pipeline(workload->kit, &workload->pass, &options);
    }
    workload->kernels[0] = kit_compute_pipeline(workload->kit, "cull");
    workload->kernels[1] = kit_compute_pipeline(workload->kit, "compact");
}

void workload_init(struct workload *workload, const struct workload_options *options)
{
    VkQueryPipelineStatisticFlags statistics = chosen_statistics(options);
    struct kit *kit = kit_create(&(struct kit_options){
        .api_version = VK_API_VERSION_1_2,
        .features.pipelineStatisticsQuery = statistics != 0,
    });
    bool is_large =
        options->work == WORK_GAME && kit->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    uint32_t size = is_large ? GAME_SIZE : 0;
    *workload = (struct workload){
        .options = *options,
        .kit = kit,
        .pass = kit_pass(kit, &(struct kit_pass_options){.width = size, .height = size}),
        .statistics = statistics,
        /* With one timestamp, lavapipe gives a draw's time to the draw before it. */
        .timestamps_per_edge = strstr(kit->properties.deviceName, "llvmpipe") ? 2 : 1,
        .bind = KIT_PROC(kit, vkCmdBindPipeline),
        .draw = KIT_PROC(kit, vkCmdDraw),
        .dispatch = KIT_PROC(kit, vkCmdDispatch),
        .set_scissor = KIT_PROC(kit, vkCmdSetScissor),
        .set_stencil = KIT_PROC(kit, vkCmdSetStencilReference),
        .write_timestamp = KIT_PROC(kit, vkCmdWriteTimestamp),
        .begin_query = KIT_PROC(kit, vkCmdBeginQuery),
        .end_query = KIT_PROC(kit, vkCmdEndQuery),
        .fence_status = KIT_PROC(kit, vkGetFenceStatus),
        .polled = kit_fence(kit),
    };
    workload->pipelines[0] = create_pipeline(workload, "even");
    workload->pipelines[1] = create_pipeline(workload, "odd");
    if (options->work == WORK_GAME)
        create_game_pipelines(workload);
}

void workload_finish(struct workload *workload)
{
    kit_destroy(workload->kit);
}

/* The same number in every frame, because `one_pass_in` divides `passes`. */
static uint32_t count_segments(const struct workload_options *options)
{
    if (options->queries == QUERIES_BUFFER)
        return 1;
    uint32_t detailed =
        options->queries == QUERIES_COMMAND ? options->passes / options->one_pass_in : 0;
    return detailed * options->commands + options->passes - detailed;
}

static struct query_range create_range(struct kit *kit, uint32_t count,
                                       VkQueryPipelineStatisticFlags statistics)
{
    VkQueryType type = statistics ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_TIMESTAMP;
    uint32_t result_count = statistics ? (uint32_t)__builtin_popcount(statistics) : 1;
    return (struct query_range){
        .pool = kit_query_pool(kit, type, count, statistics),
        .count = count,
        .result_count = result_count,
        .results = kit_buffer(kit, sizeof(uint64_t) * result_count * count, 0),
    };
}

void workload_init_buffer(const struct workload *workload, struct workload_buffer *buffer,
                          VkCommandPool pool, uint32_t index_in_frame)
{
    struct kit *kit = workload->kit;
    const struct workload_options *options = &workload->options;
    uint32_t segments = count_segments(options), edges = segments + 1;
    if (options->work == WORK_GAME && options->queries >= QUERIES_PASS)
        edges += GAME_DISPATCHES * options->passes;
    *buffer = (struct workload_buffer){
        .commands = kit_command_buffer(kit, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY),
        .first_pass = index_in_frame * options->passes,
    };
    if (options->queries != QUERIES_NONE)
        buffer->timestamps = create_range(kit, edges * workload->timestamps_per_edge, 0);
    if (workload->statistics)
        buffer->counts = create_range(kit, segments, workload->statistics);
}

static void write_edge_timestamps(struct cursor *cursor)
{
    const struct workload_buffer *buffer = cursor->buffer;
    for (uint32_t i = 0; i < cursor->workload->timestamps_per_edge; i++)
        cursor->workload->write_timestamp(buffer->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                          buffer->timestamps.pool, cursor->timestamps++);
}

static void begin_segment(const struct cursor *cursor)
{
    const struct workload_buffer *buffer = cursor->buffer;
    if (buffer->counts.pool)
        cursor->workload->begin_query(buffer->commands, buffer->counts.pool, cursor->counts, 0);
}

static void end_query(struct cursor *cursor)
{
    const struct workload_buffer *buffer = cursor->buffer;
    if (buffer->counts.pool)
        cursor->workload->end_query(buffer->commands, buffer->counts.pool, cursor->counts++);
}

static void end_segment(struct cursor *cursor)
{
    end_query(cursor);
    write_edge_timestamps(cursor);
}

static void record_pass(struct cursor *cursor, VkPipeline pipeline, bool each_command)
{
    const struct workload *workload = cursor->workload;
    VkCommandBuffer commands = cursor->buffer->commands;
    bool draws = workload->options.work == WORK_DRAWS;

    if (draws)
        kit_begin_pass(commands, &workload->pass, 0);
    vkCmdBindPipeline(commands,
                      draws ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE,
                      pipeline);
    for (uint32_t i = 0; i < workload->options.commands; i++) {
        if (each_command)
            begin_segment(cursor);
        if (draws)
            workload->draw(commands, workload->options.vertices, 1, 0, 0);
        else
            workload->dispatch(commands, 1, 1, 1);
        if (each_command)
            end_segment(cursor);
    }
    if (draws)
        kit_end_pass(commands, &workload->pass);
}

static void record_game_pass(struct cursor *cursor, uint32_t pass, bool each_command)
{
    const struct workload *workload = cursor->workload;
    VkCommandBuffer commands = cursor->buffer->commands;
    bool has_edges = workload->options.queries >= QUERIES_PASS;
    char name[32];
    snprintf(name, sizeof(name), "pass %u", pass);

    kit_begin_label(workload->kit, commands, name);
    kit_barrier(commands);
    kit_begin_pass(commands, &workload->pass, 0);
    for (uint32_t i = 0; i < workload->options.commands; i++) {
        workload->bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                       i ? workload->pipelines[i % 2] : workload->effects[pass % GAME_EFFECTS]);
        if (each_command || (has_edges && i == 0))
            begin_segment(cursor);
        workload->draw(commands, i ? workload->options.vertices : 3, 1, 0, 0);
        if (each_command)
            end_segment(cursor);
    }
    if (has_edges && !each_command)
        end_query(cursor);
    kit_end_pass(commands, &workload->pass);
    if (has_edges && !each_command)
        write_edge_timestamps(cursor);
    for (uint32_t i = 0; i < GAME_DISPATCHES; i++) {
        kit_barrier(commands);
        workload->bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE, workload->kernels[i]);
        workload->dispatch(commands, 1, 1, 1);
        if (has_edges)
            write_edge_timestamps(cursor);
    }
    kit_end_label(workload->kit, commands);
}

static void reset_range(VkCommandBuffer commands, const struct query_range *range)
{
    if (range->pool)
        vkCmdResetQueryPool(commands, range->pool, 0, range->count);
}

static void copy_range(VkCommandBuffer commands, const struct query_range *range)
{
    if (range->pool)
        vkCmdCopyQueryPoolResults(commands, range->pool, 0, range->count, range->results.handle, 0,
                                  sizeof(uint64_t) * range->result_count, RESULT_FLAGS);
}

static void set_states(const struct workload *workload, VkCommandBuffer commands)
{
    for (uint32_t i = 0; i < workload->options.commands; i++) {
        if (i % 2)
            workload->set_stencil(commands, VK_STENCIL_FACE_FRONT_AND_BACK, i);
        else
            workload->set_scissor(commands, 0, 1, &(VkRect2D){.extent = {i % 64, 64}});
    }
}

/* The buffers of a pass share one allocation, which is freed too. */
static void churn_resources(const struct workload *workload)
{
    const struct kit *kit = workload->kit;
    const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                     .size = 256,
                                     .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    for (uint32_t i = 0; i < workload->options.commands; i++) {
        VkBuffer buffer;
        VkMemoryRequirements needs;
        KIT_CHECK(vkCreateBuffer(kit->device, &info, NULL, &buffer));
        vkGetBufferMemoryRequirements(kit->device, buffer, &needs);
        if (!memory) {
            VkMemoryAllocateInfo whole = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                          (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
            KIT_CHECK(vkAllocateMemory(kit->device, &whole, NULL, &memory));
        }
        KIT_CHECK(vkBindBufferMemory(kit->device, buffer, memory, 0));
        kit_name(kit, VK_OBJECT_TYPE_BUFFER, (uint64_t)buffer, "staging");
        vkDestroyBuffer(kit->device, buffer, NULL);
    }
    vkFreeMemory(kit->device, memory, NULL);
}

void workload_record(const struct workload *workload, const struct workload_buffer *buffer,
                     uint32_t frame)
{
    const struct workload_options *options = &workload->options;
    struct cursor cursor = {.workload = workload, .buffer = buffer};
    VkCommandBuffer commands = buffer->commands;

    kit_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    reset_range(commands, &buffer->timestamps);
    reset_range(commands, &buffer->counts);
    if (options->queries != QUERIES_NONE)
        write_edge_timestamps(&cursor);
    if (options->queries == QUERIES_BUFFER)
        begin_segment(&cursor);
    for (uint32_t pass = 0; pass < options->passes; pass++) {
        bool each_command = options->queries == QUERIES_COMMAND &&
                            pass % options->one_pass_in == frame % options->one_pass_in;
        if (options->work == WORK_STATES) {
            set_states(workload, commands);
            continue;
        }
        if (options->work == WORK_POLLS) {
            for (uint32_t i = 0; i < options->commands; i++)
                workload->fence_status(workload->kit->device, workload->polled);
            continue;
        }
        if (options->work == WORK_RESOURCES) {
            churn_resources(workload);
            continue;
        }
        if (options->work == WORK_GAME) {
            record_game_pass(&cursor, buffer->first_pass + pass, each_command);
            continue;
        }
        bool whole_pass = options->queries >= QUERIES_PASS && !each_command;
        if (options->isolate)
            kit_barrier(commands);
        if (whole_pass)
            begin_segment(&cursor);
        record_pass(&cursor, workload->pipelines[pass % 2], each_command);
        if (whole_pass)
            end_segment(&cursor);
    }
    if (options->queries == QUERIES_BUFFER)
        end_segment(&cursor);
    if (options->queries != QUERIES_NONE && options->read == READ_COPY) {
        copy_range(commands, &buffer->timestamps);
        copy_range(commands, &buffer->counts);
        kit_barrier(commands);
    }
    kit_end(commands);
}

static void read_range(const struct kit *kit, const struct query_range *range)
{
    size_t stride = sizeof(uint64_t) * range->result_count;
    if (range->pool)
        KIT_CHECK(vkGetQueryPoolResults(kit->device, range->pool, 0, range->count,
                                        stride * range->count, range->results.data, stride,
                                        RESULT_FLAGS));
}

void workload_read(const struct workload *workload, const struct workload_buffer *buffer)
{
    if (workload->options.read == READ_HOST) {
        read_range(workload->kit, &buffer->timestamps);
        read_range(workload->kit, &buffer->counts);
    }
}

void workload_check(const struct workload *workload, const struct workload_buffer *buffer)
{
    const struct workload_options *options = &workload->options;
    const uint64_t *timestamps = buffer->timestamps.results.data;
    if (buffer->timestamps.pool)
        KIT_EXPECT(timestamps[0] != timestamps[buffer->timestamps.count - 1]);
    if (!buffer->counts.pool)
        return;

    /* Vertices are the first statistic, and compute invocations the last. */
    bool draws = options->work != WORK_DISPATCHES;
    const uint64_t *counts = buffer->counts.results.data;
    size_t result_count = buffer->counts.result_count;
    uint64_t sum = 0;
    for (size_t i = 0; i < buffer->counts.count; i++)
        sum += counts[i * result_count + (draws ? 0 : result_count - 1)];
    uint64_t each = draws ? options->vertices : KIT_GROUP_SIZE;
    uint64_t first = options->work == WORK_GAME ? 3 : each;
    KIT_EXPECT(sum == (first + each * (options->commands - 1)) * options->passes);
}
