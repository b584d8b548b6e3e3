#include "tests/api/scenes/painter.h"

#include "painted.frag.h"
#include "painted.vert.h"

/* Adds its colour to the target. */
static VkPipeline create_painter(void)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        kit_stage(rig.kit, VK_SHADER_STAGE_VERTEX_BIT, painted_vert, sizeof(painted_vert)),
        kit_stage(rig.kit, VK_SHADER_STAGE_FRAGMENT_BIT, painted_frag, sizeof(painted_frag)),
    };
    struct kit_graphics graphics;
    kit_graphics_init(&graphics, rig.kit, &rig.pass, stages, 2);
    graphics.input.vertexBindingDescriptionCount = 1;
    graphics.input.pVertexBindingDescriptions =
        &(VkVertexInputBindingDescription){.stride = 2 * sizeof(float)};
    graphics.input.vertexAttributeDescriptionCount = 1;
    graphics.input.pVertexAttributeDescriptions =
        &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32G32_SFLOAT};
    graphics.attachment.blendEnable = VK_TRUE;
    graphics.attachment.srcColorBlendFactor = VK_BLEND_FACTOR_ONE;
    graphics.attachment.dstColorBlendFactor = VK_BLEND_FACTOR_ONE;
    graphics.info.pDynamicState = &(VkPipelineDynamicStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = 2,
        .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR},
    };
    VkPipeline pipeline;
    KIT_CHECK(vkCreateGraphicsPipelines(rig.kit->device, VK_NULL_HANDLE, 1, &graphics.info, NULL,
                                        &pipeline));
    kit_own(rig.kit, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline);
    return pipeline;
}

static VkBuffer buffer_with(const void *data, size_t size, VkBufferUsageFlags usage)
{
    struct kit_buffer buffer = kit_buffer(rig.kit, size, usage);
    memcpy(buffer.data, data, size);
    return buffer.handle;
}

static void bind_indices(VkCommandBuffer commands, bool is_newer)
{
    typedef void(VKAPI_PTR * bind_function)(VkCommandBuffer, VkBuffer, VkDeviceSize, VkDeviceSize,
                                            VkIndexType);
    const uint32_t indices[] = {0, 0, 1, 2};
    VkBuffer buffer = buffer_with(indices, sizeof(indices), VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    if (is_newer)
        ((bind_function)kit_proc(rig.kit, "vkCmdBindIndexBuffer2KHR"))(commands, buffer, 4, 12,
                                                                       VK_INDEX_TYPE_UINT32);
    else
        vkCmdBindIndexBuffer(commands, buffer, 4, VK_INDEX_TYPE_UINT32);
}

void paint(VkCommandBuffer commands, bool is_newer)
{
    const float blue[4] = {0, 0, 5, 0}, corners[] = {9, 9, -1, -1, 3, -1, -1, 3};
    struct kit_descriptor uniform = {
        VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_SHADER_STAGE_VERTEX_BIT,
        .buffer = buffer_with(blue, sizeof(blue), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT)};
    struct kit_set set =
        kit_set(rig.kit, &uniform, 1, &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, 16});
    VkPipelineLayout layout = rig.kit->layout;
    VkBuffer vertices = buffer_with(corners, sizeof(corners), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);

    kit_begin_label(rig.kit, commands, "paint");
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, create_painter());
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set.handle, 0,
                            NULL);
    vkCmdBindVertexBuffers(commands, 0, 1, &vertices, &(VkDeviceSize){2 * sizeof(float)});
    bind_indices(commands, is_newer);
    vkCmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, TARGET_SIZE, TARGET_SIZE, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &(VkRect2D){{0, 0}, {TARGET_SIZE / 2, TARGET_SIZE / 2}});
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, 16, (float[4]){10});
    for (uint32_t i = 0; i < 3; i++)
        vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdSetViewport(commands, 0, 1,
                     &(VkViewport){TARGET_SIZE / 2.0F, 0, TARGET_SIZE / 2.0F, TARGET_SIZE, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &(VkRect2D){{0, 0}, {TARGET_SIZE, TARGET_SIZE}});
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, 16, (float[4]){0, 20});
    vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
    kit_end_label(rig.kit, commands);
}

void expect_painted(uint32_t views, uint32_t times)
{
    struct kit_buffer pixels =
        kit_buffer(rig.kit, (VkDeviceSize)views * TARGET_SIZE * TARGET_SIZE * 4, 0);
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = views},
                             .imageExtent = {TARGET_SIZE, TARGET_SIZE, 1}};
    VkCommandBuffer commands = kit_primary(rig.kit, ONE_TIME);
    kit_barrier(commands);
    vkCmdCopyImageToBuffer(commands, rig.pass.image, VK_IMAGE_LAYOUT_GENERAL, pixels.handle, 1,
                           &all);
    kit_barrier(commands);
    kit_end_and_run(rig.kit, commands);
    for (size_t i = 0; i < (size_t)TARGET_SIZE * TARGET_SIZE; i++) {
        uint32_t greens = i % TARGET_SIZE >= TARGET_SIZE / 2 ? times : 0;
        uint32_t reds = !greens && i / TARGET_SIZE < TARGET_SIZE / 2 ? 3 * times : 0;
        const uint32_t expected[] = {10 * reds, 20 * greens, 5 * (reds + greens)};
        for (size_t channel = 0; channel < 3; channel++) {
            /* Lavapipe 22.3 draws all views into the first layer, so the layers are added up. */
            uint32_t sum = 0;
            for (size_t view = 0; view < views; view++)
                sum += ((const uint8_t *)
                            pixels.data)[4 * (view * TARGET_SIZE * TARGET_SIZE + i) + channel];
            EQUAL(sum, views * expected[channel]);
        }
    }
}
