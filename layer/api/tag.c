/*
 * Records a collector's passes and tags. Beginning and ending a tag is the API's hot path. It takes
 * no lock, except for a command buffer's first tag in a pass, a tag's first use, and the end of
 * a tag that outlived its pass.
 */
#include "layer/api/cmd_binding.h"
#include "layer/api/tag_collector.h"

/* Returns the command buffer's active binding to the collector, or NULL. `r` may be NULL. */
static inline struct cmd_binding *find_binding(const struct tag_collector *collector,
                                               const struct recorder *r)
{
    return r && r->state.is_open ? cmd_binding_find(r->recording, collector->frames) : NULL;
}

/* A binding ends with its pass, but not inside a tag. */
static inline bool is_current(const struct cmd_binding *binding)
{
    return binding &&
           (binding->epoch == binding->frames->epoch || cmd_binding_has_open_tags(binding));
}

static void begin_binding(const struct tag_collector *collector, struct cmd_binding *binding,
                          struct recorder *r, const struct wanted_queries *wanted)
{
    binding->frames = frame_queue_hold(collector->frames);
    cmd_binding_begin(binding, r, collector->frames, wanted);
}

/* Gives the command buffer a new binding, for the open pass if there is one. */
static vktally_status attach_while_recording(struct tag_collector *collector, struct recorder *r)
{
    const struct api_device *api = tag_collector_api(collector);
    struct frame_queue *frames = collector->frames;
    struct cmd_binding *binding = cmd_binding_reserve(r);
    struct sample_range *frame_range = sample_range_reserve(r);
    if (!binding || !frame_range)
        return api_fail_memory(api);

    os_mutex_lock(&frames->lock);
    struct schedule *schedule = counter_config_hold_schedule(&collector->config);
    uint32_t pass = frame_queue_recorded_pass(frames);
    bool has_counters = schedule && schedule->pass_count > 0;
    /* A secondary that can run again may do so when there are counters, and keeps its tags. */
    bool is_idle = !has_counters && (!r->secondary || r->recording->one_time);
    struct wanted_queries wanted = {0};
    vktally_status status = schedule ? VKTALLY_OK : api_fail_memory(api);
    if (has_counters)
        status = wanted_queries_choose(&wanted, api, schedule, pass, r->recording, frames);
    if (status == VKTALLY_OK && has_counters && pass != EVERY_PASS &&
        !cmd_binding_expect(binding, r, frames->frame, pass))
        status = api_fail_memory(api);
    if (status == VKTALLY_OK)
        frame_queue_set_schedule(frames, schedule);
    binding->epoch = frames->epoch;
    os_mutex_unlock(&frames->lock);
    schedule_release(schedule);
    if (status != VKTALLY_OK)
        return status;

    begin_binding(collector, binding, r, is_idle ? NULL : &wanted);
    if (!is_idle)
        sample_range_begin(frame_range, binding, r, RANGE_FRAME, VKTALLY_NO_TAG);
    return VKTALLY_OK;
}

/* Makes the binding's next execution count in the open pass. */
static bool redirect_next_submit(struct frame_queue *frames, struct cmd_binding *binding,
                                 bool is_secondary)
{
    const struct pending_result *own = binding->pending;
    if (own && own->result_set == frames->frame && own->pass == frames->pass)
        return true;
    struct pending_result *pending = result_set_expect(frames->frame, frames->pass, is_secondary);
    if (pending)
        cmd_binding_set_next_submit(binding, pending);
    return pending != NULL;
}

/* Takes what was recorded for the open pass, or else for the last one. The caller holds the lock.
 */
static vktally_status attach_recorded(const struct tag_collector *collector,
                                      const struct recorder *r)
{
    const struct api_device *api = tag_collector_api(collector);
    struct frame_queue *frames = collector->frames;
    if (frames->stage != IN_PASS)
        return r->secondary ? VKTALLY_OK : tag_collector_check_stage(collector, IN_PASS);
    if (frames->schedule->pass_count == 0)
        return VKTALLY_OK;
    const struct cmd_binding *found = NULL;
    for (struct cmd_binding *each = r->recording->cmd_bindings; each; each = each->next) {
        if (each->frames == frames && !each->is_idle && (!found || each->pass == frames->pass))
            found = each;
    }
    if (!found && !r->secondary) {
        return api_fail(api, VKTALLY_ERROR_NOT_RECORDING,
                        "attach or tag a primary while it is being recorded, and with counters "
                        "enabled");
    }
    for (struct cmd_binding *each = r->recording->cmd_bindings; found && each; each = each->next) {
        if (each->frames == frames && !each->is_idle && each->pass == found->pass &&
            !redirect_next_submit(frames, each, r->secondary))
            return api_fail_memory(api);
    }
    return VKTALLY_OK;
}

/* With `cuts_tags`, a command buffer joins the open pass even if that ends its open tags. */
static vktally_status attach(struct tag_collector *collector, VkCommandBuffer cmdbuf,
                             bool cuts_tags)
{
    struct recorder *r;
    vktally_status status = api_find_recorder(tag_collector_api(collector), cmdbuf, &r);
    if (status != VKTALLY_OK || (!cuts_tags && is_current(find_binding(collector, r))))
        return status;
    if (r->state.is_open)
        return attach_while_recording(collector, r);
    os_mutex_lock(&collector->frames->lock);
    status = attach_recorded(collector, r);
    os_mutex_unlock(&collector->frames->lock);
    return status;
}

vktally_status api_pass_begin(uint64_t id, VkCommandBuffer cmdbuf)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    vktally_status status = tag_collector_check_stage(collector, BETWEEN_PASSES);
    if (status != VKTALLY_OK)
        return status;
    uint32_t pass = collector->frames->pass;
    if (pass == tag_collector_pass_count(collector)) {
        return api_fail(tag_collector_api(collector), VKTALLY_ERROR_UNKNOWN_PASS,
                        "all %u passes of this frame have ended; call vktally_frame_end()", pass);
    }
    frame_queue_set_pass(collector->frames, IN_PASS, pass);
    status = cmdbuf ? attach(collector, cmdbuf, true) : VKTALLY_OK;
    if (status != VKTALLY_OK)
        frame_queue_set_pass(collector->frames, BETWEEN_PASSES, pass);
    return status;
}

vktally_status api_pass_attach(uint64_t id, VkCommandBuffer cmdbuf)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    return collector ? attach(collector, cmdbuf, false) : VKTALLY_ERROR_INVALID_HANDLE;
}

vktally_status api_pass_end(uint64_t id, VkCommandBuffer cmdbuf)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    const struct api_device *api = tag_collector_api(collector);
    struct recorder *r = recorder_find(cmdbuf);
    vktally_status status = tag_collector_check_stage(collector, IN_PASS);
    /* Only an unknown command buffer is an error. One that was ended or reset needs no
     * detaching. */
    if (status == VKTALLY_OK && cmdbuf && (!r || r->device != api->device))
        status = api_find_recorder(api, cmdbuf, &r);
    if (status != VKTALLY_OK)
        return status;
    struct cmd_binding *binding = find_binding(collector, r);
    if (binding && cmd_binding_has_open_tags(binding)) {
        return api_fail(
            api, VKTALLY_ERROR_STILL_OPEN,
            "call vktally_tag_end() first, or pass VK_NULL_HANDLE to leave the tag open");
    }
    if (binding)
        cmd_binding_detach(binding, r);
    frame_queue_set_pass(collector->frames, BETWEEN_PASSES, collector->frames->pass + 1);
    return VKTALLY_OK;
}

static vktally_status check_number(const struct tag_collector *collector, uint32_t tag)
{
    if (tag < collector->tags->limit)
        return VKTALLY_OK;
    return api_fail(tag_collector_api(collector), VKTALLY_ERROR_TAG_LIMIT,
                    "use a tag below %u, not %u, or create the collector with a higher limit",
                    collector->tags->limit, tag);
}

/* Logs a failure of the tag table. `name` is NULL if the tag was begun by its number. */
static vktally_status report(const struct tag_collector *collector, vktally_status status,
                             const char *name)
{
    const struct api_device *api = tag_collector_api(collector);
    if (status == VKTALLY_ERROR_INVALID_ARGUMENT)
        return api_fail(api, status, "keep a tag's name within %d bytes", SCOPE_NAME_MAX);
    if (status != VKTALLY_ERROR_TAG_LIMIT)
        return status == VKTALLY_OK ? status : api_fail_memory(api);
    return api_fail(api, status,
                    "no tag number is left for '%s'; create the collector with a limit above %u",
                    name ? name : "the name that has this one", collector->tags->limit);
}

static inline struct recorder *find_recorder(VkCommandBuffer cmdbuf)
{
    struct recorder *r = map_find_at_home(&recorders, POINTER_KEY(cmdbuf));
    return __builtin_expect(r != NULL, 1) ? r : recorder_find(cmdbuf);
}

/* Where a tag begins. Without a `binding`, there is nothing that its end could close. */
struct tag_site {
    struct recorder *r;
    struct cmd_binding *binding;
};

/* The slow path: attaches the command buffer for its first tag in a pass, or reports a misuse. */
static vktally_status attach_for_tag(struct tag_collector *collector, VkCommandBuffer cmdbuf,
                                     struct tag_site *site)
{
    vktally_status status = api_find_open_recorder(tag_collector_api(collector), cmdbuf, &site->r);
    if (status != VKTALLY_OK)
        return status;
    status = attach_while_recording(collector, site->r);
    site->binding = find_binding(collector, site->r);
    if (!site->binding && (site->binding = cmd_binding_reserve(site->r)))
        begin_binding(collector, site->binding, site->r, NULL);
    return status;
}

static inline vktally_status find_site(struct tag_collector *collector, VkCommandBuffer cmdbuf,
                                       struct tag_site *site)
{
    site->r = find_recorder(cmdbuf);
    site->binding = find_binding(collector, site->r);
    return is_current(site->binding) ? VKTALLY_OK : attach_for_tag(collector, cmdbuf, site);
}

static inline void publish_open_tags(const struct cmd_binding *binding)
{
    if (binding->pending)
        atomic_store_explicit(&binding->pending->has_open_tag, cmd_binding_has_open_tags(binding),
                              memory_order_relaxed);
}

/* Begins a tag, a disabled one or, if `status` is an error, a refused one. Takes over the key. */
__attribute__((always_inline)) static inline vktally_status
begin_tag(const struct tag_collector *collector, struct tag_site site, vktally_status status,
          uint32_t key)
{
    struct cmd_binding *binding = site.binding;
    if (!binding)
        return status;
    struct sample_range *range = sample_range_reserve(site.r);
    enum range_kind kind = status != VKTALLY_OK                                 ? RANGE_REFUSED_TAG
                           : binding->is_idle || collector->tags->disabled[key] ? RANGE_DISABLED_TAG
                                                                                : RANGE_TAG;
    if (status == VKTALLY_OK && (kind != RANGE_TAG || !range))
        tag_table_release_key(collector->tags, key);
    if (!range) {
        /* The tag's end will close another tag. */
        recording_mark_incomplete(site.r->recording);
        return status == VKTALLY_OK ? api_fail_memory(tag_collector_api(collector)) : status;
    }
    binding->open_accepted += kind != RANGE_REFUSED_TAG;
    sample_range_begin(range, binding, site.r, kind, kind == RANGE_TAG ? key : VKTALLY_NO_TAG);
    if (kind == RANGE_REFUSED_TAG && !binding->first_refused && !binding->is_idle) {
        binding->first_refused = range;
        binding->first_refused_op = site.r->recording->ops.count;
    }
    publish_open_tags(binding);
    return status;
}

vktally_status api_tag_begin(uint64_t id, VkCommandBuffer cmdbuf, uint32_t tag)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    struct tag_site site;
    uint32_t key = tag;
    vktally_status status = find_site(collector, cmdbuf, &site);
    if (status == VKTALLY_OK)
        status = check_number(collector, tag);
    if (status == VKTALLY_OK && tag_table_key(collector->tags, tag) != tag)
        status = report(collector, tag_table_begin_number(collector->tags, tag, &key), NULL);
    return begin_tag(collector, site, status, key);
}

vktally_status api_tag_begin_named(uint64_t id, VkCommandBuffer cmdbuf, const char *name)
{
    struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    struct tag_site site;
    uint32_t key = VKTALLY_NO_TAG;
    vktally_status status = find_site(collector, cmdbuf, &site);
    if (status == VKTALLY_OK && !name)
        status = api_fail_null(tag_collector_api(collector), "`name`");
    if (status == VKTALLY_OK && !site.binding->is_idle)
        status = report(collector, tag_table_begin_name(collector->tags, name, &key), name);
    return begin_tag(collector, site, status, key);
}

static vktally_status fail_end(const struct tag_collector *collector, VkCommandBuffer cmdbuf)
{
    const struct api_device *api = tag_collector_api(collector);
    struct recorder *r;
    vktally_status status = api_find_open_recorder(api, cmdbuf, &r);
    if (status != VKTALLY_OK)
        return status;
    /* A pass may have ended inside a tag, which after a refusal looked like a skipped end. */
    for (const struct cmd_binding *each = r->recording->cmd_bindings; each; each = each->next) {
        if (each->frames == collector->frames && each->first_refused && !each->ends_refused)
            cmd_binding_invalidate_tags(each);
    }
    return api_fail(api, VKTALLY_ERROR_NOT_OPEN, "begin a tag on this command buffer first");
}

/* A tag that began outside the open pass has ended. Unless a frame waits for it, this one will. */
static void join_open_pass(struct cmd_binding *binding, const struct recorder *r)
{
    struct frame_queue *frames = binding->frames;
    struct pending_result *earlier = binding->pending;
    os_mutex_lock(&frames->lock);
    bool joins = frames->stage == IN_PASS && frames->schedule->pass_count > 0 &&
                 (!earlier || earlier->is_let_go);
    if (joins && cmd_binding_expect(binding, r, frames->frame, frames->pass)) {
        binding->epoch = frames->epoch;
        if (earlier)
            result_set_release(earlier->result_set);
    }
    os_mutex_unlock(&frames->lock);
}

vktally_status api_tag_end(uint64_t id, VkCommandBuffer cmdbuf)
{
    const struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    struct recorder *r = find_recorder(cmdbuf);
    struct cmd_binding *binding = find_binding(collector, r);
    if (!binding || !cmd_binding_can_end_tag(binding))
        return fail_end(collector, cmdbuf);
    if (binding->open_accepted)
        binding->open_accepted--;
    else
        binding->ends_refused = true;
    sample_range_end(binding, r);
    publish_open_tags(binding);
    if (!is_current(binding) && !binding->is_idle)
        join_open_pass(binding, r);
    return VKTALLY_OK;
}

vktally_status api_tag_find(uint64_t id, const char *name, uint32_t *tag)
{
    const struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!name || !tag)
        return api_fail_null(tag_collector_api(collector), "`name` and `tag`");
    return report(collector, tag_table_find(collector->tags, name, tag), name);
}

vktally_status api_tag_enable(uint64_t id, uint32_t tag, VkBool32 enabled)
{
    const struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    vktally_status status = check_number(collector, tag);
    if (status == VKTALLY_OK)
        tag_table_enable(collector->tags, tag, enabled);
    return status;
}

vktally_status api_tag_enable_all(uint64_t id, VkBool32 enabled)
{
    const struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    tag_table_enable_all(collector->tags, enabled);
    return VKTALLY_OK;
}

vktally_status api_tag_is_enabled(uint64_t id, uint32_t tag, VkBool32 *enabled)
{
    const struct tag_collector *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    if (!enabled)
        return api_fail_null(tag_collector_api(collector), "`enabled`");
    vktally_status status = check_number(collector, tag);
    if (status == VKTALLY_OK)
        *enabled = tag_table_is_enabled(collector->tags, tag);
    return status;
}
