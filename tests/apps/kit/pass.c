#include "tests/apps/kit/kit.h"

#define SUBPASSES_MAX 4
#define ATTACHMENT_STAGES                                                                         \
    (VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT | VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | \
     VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT)
#define ATTACHMENT_WRITES \
    (VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT)
#define ATTACHMENT_ACCESS                                      \
    (ATTACHMENT_WRITES | VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | \
     VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT)

/* The members that both versions of a render pass have in common. */
#define ATTACHMENT(which)                                                                       \
    .format = (which), .samples = VK_SAMPLE_COUNT_1_BIT, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, \
    .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,                                           \
    .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE, .finalLayout = VK_IMAGE_LAYOUT_GENERAL
#define DEPENDENCY(from, to)                                                     \
    .srcSubpass = (from), .dstSubpass = (to), .srcStageMask = ATTACHMENT_STAGES, \
    .dstStageMask = ATTACHMENT_STAGES, .srcAccessMask = ATTACHMENT_WRITES,       \
    .dstAccessMask = ATTACHMENT_ACCESS

static const VkClearValue clear_values[] = {{.color = {{0}}}, {.depthStencil = {.depth = 1}}};

static VkImageSubresourceRange whole_image(VkImageAspectFlags aspect)
{
    return (VkImageSubresourceRange){aspect, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS};
}

static VkImageView create_target(struct kit *kit, const struct kit_pass_options *options,
                                 bool depth, VkImage *image)
{
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = depth ? KIT_DEPTH_FORMAT : KIT_FORMAT,
        .extent = {options->width, options->height, 1},
        .mipLevels = 1,
        .arrayLayers = options->views ? options->views : 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                        : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
    };
    if (options->shaders_read)
        info.usage |= depth ? VK_IMAGE_USAGE_SAMPLED_BIT : VK_IMAGE_USAGE_STORAGE_BIT;
    *image = kit_image(kit, &info);

    VkImageViewCreateInfo view_info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = *image,
        .viewType = options->views ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
        .format = info.format,
        .subresourceRange =
            whole_image(depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT),
    };
    VkImageView view;
    KIT_CHECK(vkCreateImageView(kit->device, &view_info, NULL, &view));
    kit_own(kit, VK_OBJECT_TYPE_IMAGE_VIEW, (uint64_t)view);
    return view;
}

static void create_render_pass(const struct kit *kit, struct kit_pass *pass)
{
    uint32_t count = pass->options.subpasses;
    VkAttachmentDescription attachments[] = {{ATTACHMENT(KIT_FORMAT)},
                                             {ATTACHMENT(KIT_DEPTH_FORMAT)}};
    VkAttachmentReference color = {0, VK_IMAGE_LAYOUT_GENERAL};
    VkAttachmentReference depth = {1, VK_IMAGE_LAYOUT_GENERAL};
    VkSubpassDescription subpasses[SUBPASSES_MAX];
    VkSubpassDependency dependencies[SUBPASSES_MAX];
    uint32_t view_masks[SUBPASSES_MAX];
    for (uint32_t i = 0; i < count; i++) {
        subpasses[i] = (VkSubpassDescription){
            .colorAttachmentCount = 1,
            .pColorAttachments = &color,
            .pDepthStencilAttachment = pass->options.depth ? &depth : NULL,
        };
        dependencies[i] = (VkSubpassDependency){DEPENDENCY(i ? i - 1 : VK_SUBPASS_EXTERNAL, i)};
        view_masks[i] = pass->view_mask;
    }
    VkRenderPassMultiviewCreateInfo multiview = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO,
        .subpassCount = count,
        .pViewMasks = view_masks,
    };
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .pNext = pass->view_mask ? &multiview : NULL,
        .attachmentCount = pass->options.depth ? 2 : 1,
        .pAttachments = attachments,
        .subpassCount = count,
        .pSubpasses = subpasses,
        .dependencyCount = count,
        .pDependencies = dependencies,
    };
    KIT_CHECK(vkCreateRenderPass(kit->device, &info, NULL, &pass->render_pass));
}

static void create_render_pass2(const struct kit *kit, struct kit_pass *pass)
{
    uint32_t count = pass->options.subpasses;
    VkAttachmentDescription2 attachments[] = {
        {.sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2, ATTACHMENT(KIT_FORMAT)},
        {.sType = VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2, ATTACHMENT(KIT_DEPTH_FORMAT)},
    };
    VkAttachmentReference2 color = {
        .sType = VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2,
        .layout = VK_IMAGE_LAYOUT_GENERAL,
    };
    VkAttachmentReference2 depth = color;
    depth.attachment = 1;
    VkSubpassDescription2 subpasses[SUBPASSES_MAX];
    VkSubpassDependency2 dependencies[SUBPASSES_MAX];
    for (uint32_t i = 0; i < count; i++) {
        subpasses[i] = (VkSubpassDescription2){
            .sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
            .viewMask = pass->view_mask,
            .colorAttachmentCount = 1,
            .pColorAttachments = &color,
            .pDepthStencilAttachment = pass->options.depth ? &depth : NULL,
        };
        dependencies[i] = (VkSubpassDependency2){
            .sType = VK_STRUCTURE_TYPE_SUBPASS_DEPENDENCY_2,
            DEPENDENCY(i ? i - 1 : VK_SUBPASS_EXTERNAL, i),
        };
    }
    VkRenderPassCreateInfo2 info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
        .attachmentCount = pass->options.depth ? 2 : 1,
        .pAttachments = attachments,
        .subpassCount = count,
        .pSubpasses = subpasses,
        .dependencyCount = count,
        .pDependencies = dependencies,
    };
    KIT_CHECK(vkCreateRenderPass2(kit->device, &info, NULL, &pass->render_pass));
}

static void create_framebuffer(struct kit *kit, struct kit_pass *pass)
{
    VkImageView views[] = {pass->view, pass->depth_view};
    VkFramebufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = pass->render_pass,
        .attachmentCount = pass->options.depth ? 2 : 1,
        .pAttachments = views,
        .width = pass->options.width,
        .height = pass->options.height,
        .layers = 1,
    };
    KIT_CHECK(vkCreateFramebuffer(kit->device, &info, NULL, &pass->framebuffer));
    kit_own(kit, VK_OBJECT_TYPE_FRAMEBUFFER, (uint64_t)pass->framebuffer);
}

struct kit_pass kit_pass(struct kit *kit, const struct kit_pass_options *options)
{
    struct kit_pass pass = {0};
    if (options)
        pass.options = *options;
    pass.options.width = pass.options.width ? pass.options.width : 64;
    pass.options.height = pass.options.height ? pass.options.height : 64;
    pass.options.subpasses = pass.options.subpasses ? pass.options.subpasses : 1;
    KIT_EXPECT(pass.options.subpasses <= SUBPASSES_MAX);
    pass.view_mask = (1U << pass.options.views) - 1;

    pass.view = create_target(kit, &pass.options, false, &pass.image);
    if (pass.options.depth)
        pass.depth_view = create_target(kit, &pass.options, true, &pass.depth_image);
    if (pass.options.dynamic)
        return pass;

    if (pass.options.version2)
        create_render_pass2(kit, &pass);
    else
        create_render_pass(kit, &pass);
    kit_own(kit, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass.render_pass);
    if (pass.options.name)
        kit_name(kit, VK_OBJECT_TYPE_RENDER_PASS, (uint64_t)pass.render_pass, pass.options.name);
    create_framebuffer(kit, &pass);
    return pass;
}

static void discard_target(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = ATTACHMENT_WRITES,
        .dstAccessMask = ATTACHMENT_ACCESS,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = whole_image(aspect),
    };
    vkCmdPipelineBarrier(commands, ATTACHMENT_STAGES, ATTACHMENT_STAGES, 0, 0, NULL, 0, NULL, 1,
                         &barrier);
}

static void begin_rendering(VkCommandBuffer commands, const struct kit_pass *pass, unsigned how)
{
    if (!(how & KIT_RESUMING)) {
        discard_target(commands, pass->image, VK_IMAGE_ASPECT_COLOR_BIT);
        if (pass->options.depth)
            discard_target(commands, pass->depth_image, VK_IMAGE_ASPECT_DEPTH_BIT);
    }
    VkRenderingAttachmentInfo color = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = pass->view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
    };
    VkRenderingAttachmentInfo depth = color;
    depth.imageView = pass->depth_view;
    depth.clearValue = clear_values[1];
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .flags = how,
        .renderArea.extent = {pass->options.width, pass->options.height},
        .layerCount = 1,
        .viewMask = pass->view_mask,
        .colorAttachmentCount = 1,
        .pColorAttachments = &color,
        .pDepthAttachment = pass->options.depth ? &depth : NULL,
    };
    vkCmdBeginRendering(commands, &info);
}

static VkSubpassBeginInfo subpass_begin(unsigned how)
{
    VkSubpassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO};
    if (how & KIT_SECONDARIES)
        info.contents = VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
#ifdef VK_EXT_nested_command_buffer
    if (how & KIT_MIXED)
        info.contents = VK_SUBPASS_CONTENTS_INLINE_AND_SECONDARY_COMMAND_BUFFERS_EXT;
#endif
    return info;
}

static const VkSubpassEndInfo subpass_end = {.sType = VK_STRUCTURE_TYPE_SUBPASS_END_INFO};

void kit_begin_pass(VkCommandBuffer commands, const struct kit_pass *pass, unsigned how)
{
    VkSubpassBeginInfo subpass = subpass_begin(how);
    VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = pass->render_pass,
        .framebuffer = pass->framebuffer,
        .renderArea.extent = {pass->options.width, pass->options.height},
        .clearValueCount = pass->options.depth ? 2 : 1,
        .pClearValues = clear_values,
    };
    if (pass->options.dynamic)
        begin_rendering(commands, pass, how);
    else if (pass->options.version2)
        vkCmdBeginRenderPass2(commands, &info, &subpass);
    else
        vkCmdBeginRenderPass(commands, &info, subpass.contents);
}

void kit_next_subpass(VkCommandBuffer commands, const struct kit_pass *pass, unsigned how)
{
    VkSubpassBeginInfo subpass = subpass_begin(how);
    if (pass->options.version2)
        vkCmdNextSubpass2(commands, &subpass, &subpass_end);
    else
        vkCmdNextSubpass(commands, subpass.contents);
}

void kit_end_pass(VkCommandBuffer commands, const struct kit_pass *pass)
{
    if (pass->options.dynamic)
        vkCmdEndRendering(commands);
    else if (pass->options.version2)
        vkCmdEndRenderPass2(commands, &subpass_end);
    else
        vkCmdEndRenderPass(commands);
}
