#include "layer/record/render_pass.h"

#include <stdio.h>

#include "layer/device/chain.h"
#include "layer/device/name_builder.h"
#include "layer/record/counting.h"
#include "layer/record/edge.h"
#include "layer/record/execute.h"
#include "layer/record/timestamp.h"

static uint32_t views_of_mask(uint32_t mask)
{
    return mask ? (uint32_t)__builtin_popcount(mask) : 1;
}

static uint32_t views_of_subpass(const struct object *render_pass, uint32_t subpass)
{
    bool known = render_pass && subpass < render_pass->subpass_count;
    return views_of_mask(known ? render_pass->subpasses[subpass].view_mask : 0);
}

static bool has_subpass_scopes(const struct render_pass_state *pass)
{
    return pass->object && pass->object->subpass_count > 1;
}

static void begin_scope(struct recorder *r, enum scope_kind kind, const char *name,
                        struct render_pass_use use)
{
    const struct render_pass_use *kept = arena_copy(&r->recording->arena, &use, sizeof(use));
    if (!kept)
        recording_mark_incomplete(r->recording);
    recorder_add_edge(r, (struct op){.type = OP_BEGIN,
                                     .kind = (uint8_t)kind,
                                     .edge.name = recording_copy_name(r->recording, name),
                                     .edge.render_pass = kept});
}

/* `object` is NULL with dynamic rendering. */
static void begin_pass_scope(struct recorder *r, struct object *object, const char *formats,
                             struct target_facts facts)
{
    const char *given_name = object ? object_use_name(object) : NULL;
    struct render_pass_use use = {facts, object && !given_name ? object->current_id : 0};
    char name[sizeof(struct name_builder) + 32];
    if (!given_name) {
        snprintf(name, sizeof(name), "%ux%u%s%s", facts.width, facts.height, formats[0] ? " " : "",
                 formats);
    }
    render_pass_abandon(r);
    recorder_end_segment(r);
    recorder_before_action(r);
    execute_run_deferred_resets(r);
    begin_scope(r, SCOPE_RENDER_PASS, given_name ? given_name : name, use);
}

static void begin_subpass_scope(struct recorder *r, uint32_t subpass, struct target_facts facts)
{
    char name[24];
    snprintf(name, sizeof(name), "subpass %u", subpass);
    begin_scope(r, SCOPE_SUBPASS, name, (struct render_pass_use){.facts = facts});
}

void render_pass_begin(struct recorder *r, const VkRenderPassBeginInfo *info)
{
    struct object *object =
        object_find(&r->device->objects, OBJECT_RENDER_PASS, HANDLE_KEY(info->renderPass));
    struct render_pass_state pass = {
        .inside = true,
        .object = object,
        .handle = info->renderPass,
        .facts = {info->renderArea.extent.width, info->renderArea.extent.height,
                  views_of_subpass(object, 0), object ? object->samples : 1},
    };
    begin_pass_scope(r, object, object ? object->description : "", pass.facts);
    if (has_subpass_scopes(&pass))
        begin_subpass_scope(r, 0, pass.facts);
    recorder_add_work(r);
    r->state.render_pass = pass;
    recorder_choose_detail(r);
}

void render_pass_next(struct recorder *r)
{
    struct render_pass_state *pass = &r->state.render_pass;
    recorder_end_segment(r);
    if (has_subpass_scopes(pass))
        recorder_add_edge(r, (struct op){.type = OP_END, .kind = SCOPE_SUBPASS});
    pass->facts.views = views_of_subpass(pass->object, ++pass->subpass);
}

static void set_contents(struct recorder *r, bool only_secondaries)
{
    /* Such a subpass may hold no command but vkCmdExecuteCommands. */
    if (only_secondaries)
        recorder_block_queries(r, SCOPE_SECONDARY_CONTENTS);
    else
        recorder_unblock_queries(r, SCOPE_SECONDARY_CONTENTS);
}

void render_pass_entered(struct recorder *r, VkSubpassContents contents)
{
    const struct render_pass_state *pass = &r->state.render_pass;
    set_contents(r, contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    if (pass->subpass > 0 && has_subpass_scopes(pass))
        begin_subpass_scope(r, pass->subpass, pass->facts);
}

static void describe_attachment(struct recorder *r, const VkRenderingAttachmentInfo *attachment,
                                struct name_builder *formats, struct target_facts *facts)
{
    const struct object *view = attachment ? object_find(&r->device->objects, OBJECT_IMAGE_VIEW,
                                                         HANDLE_KEY(attachment->imageView))
                                           : NULL;
    if (view) {
        name_builder_join(formats, view->description);
        facts->samples = view->samples > facts->samples ? view->samples : facts->samples;
    }
}

void render_pass_begin_rendering(struct recorder *r, const VkRenderingInfo *info)
{
    struct render_pass_state pass = {
        .inside = true,
        .facts = {info->renderArea.extent.width, info->renderArea.extent.height,
                  views_of_mask(info->viewMask), 1},
        .suspends = info->flags & VK_RENDERING_SUSPENDING_BIT,
    };
    if (!(info->flags & VK_RENDERING_RESUMING_BIT)) {
        struct name_builder formats;
        name_builder_init(&formats);
        for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
            describe_attachment(r, &info->pColorAttachments[i], &formats, &pass.facts);
        bool has_depth = info->pDepthAttachment && info->pDepthAttachment->imageView;
        describe_attachment(r, has_depth ? info->pDepthAttachment : info->pStencilAttachment,
                            &formats, &pass.facts);
        begin_pass_scope(r, NULL, formats.text, pass.facts);
        recorder_add_work(r);
    } else if (r->state.suspension == SUSPENSION_UNKNOWN) {
        recorder_starts_resuming(r);
    }
    r->state.render_pass = pass;
    recorder_choose_detail(r);
}

void render_pass_entered_rendering(struct recorder *r, const VkRenderingInfo *info)
{
    set_contents(r, (info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) &&
                        !(info->flags & RENDERING_CONTENTS_INLINE));
    r->state.suspension = SUSPENSION_OUTSIDE;
    recorder_before_action(r);
}

void render_pass_end(struct recorder *r)
{
    recorder_end_segment(r);
    if (r->state.render_pass.suspends)
        recorder_timestamp(r);
}

void render_pass_ended(struct recorder *r)
{
    struct render_pass_state pass = r->state.render_pass;
    r->state.render_pass = (struct render_pass_state){.facts.views = 1};
    r->state.timestamp_pending = false;
    set_contents(r, false);
    if (pass.suspends) {
        r->state.suspension = SUSPENSION_INSIDE;
        return;
    }
    counting_read(r);
    recorder_add_work(r);
    if (has_subpass_scopes(&pass))
        recorder_add_edge(r, (struct op){.type = OP_END, .kind = SCOPE_SUBPASS});
    recorder_add_edge(r, (struct op){.type = OP_END, .kind = SCOPE_RENDER_PASS});
}

void render_pass_abandon(struct recorder *r)
{
    if (r->state.render_pass.inside && !r->state.render_pass.inherited) {
        render_pass_end(r);
        render_pass_ended(r);
        recorder_add_work(r); /* keeps the time of the following commands out of the render pass */
    }
}

void render_pass_inherit(struct recorder *r, const VkCommandBufferInheritanceInfo *info)
{
    const struct object *object =
        object_find(&r->device->objects, OBJECT_RENDER_PASS, HANDLE_KEY(info->renderPass));
    const VkCommandBufferInheritanceRenderingInfo *rendering =
        info->renderPass
            ? NULL
            : chain_find(info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    r->state.render_pass = (struct render_pass_state){
        .inside = true,
        .inherited = true,
        .suspends = rendering && (rendering->flags & VK_RENDERING_SUSPENDING_BIT),
        .facts.views = rendering ? views_of_mask(rendering->viewMask)
                                 : views_of_subpass(object, info->subpass),
    };
    r->state.suspension = SUSPENSION_OUTSIDE;
    recorder_choose_detail(r);
}
