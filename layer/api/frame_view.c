#include "layer/api/frame_view.h"

#include <stdlib.h>

#include "layer/api/tag_table.h"

static int compare_sequence(const void *left, const void *right)
{
    const struct sample_result *a = *(const struct sample_result *const *)left;
    const struct sample_result *b = *(const struct sample_result *const *)right;
    if (a->serial != b->serial)
        return a->serial < b->serial ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static int compare_tags(const void *left, const void *right)
{
    const struct sample_result *a = *(const struct sample_result *const *)left;
    const struct sample_result *b = *(const struct sample_result *const *)right;
    return a->id == b->id ? compare_sequence(left, right) : a->id < b->id ? -1 : 1;
}

/* Returns the number of results in a pass, and stores them in `items` unless that is NULL. */
static size_t list_results(const struct pending_result *pending, const struct sample_result **items)
{
    size_t count = 0;
    for (; pending; pending = pending->next) {
        for (size_t i = 0; i < pending->executions.count; i++) {
            const struct binding_execution *execution = pending->executions.items[i];
            for (uint32_t range = 0; items && range < execution->count; range++)
                items[count + range] = sample_result_at(execution, range);
            count += execution->count;
        }
    }
    return count;
}

/* Builds the pass's lists in the array `items`. Returns the first unused element. */
static const struct sample_result **sort_pass(struct view_pass *view,
                                              const struct pending_result *pass,
                                              const struct sample_result **items)
{
    uint32_t count = (uint32_t)list_results(pass, items);
    qsort(items, count, sizeof(*items), compare_tags);
    /* Frame ranges sort last, because their id is VKTALLY_NO_TAG. */
    uint32_t tags = count;
    while (tags > 0 && items[tags - 1]->is_frame)
        tags--;
    view->by_tag = (struct result_list){items, tags};
    view->frame_parts = (struct result_list){items + tags, count - tags};
    view->in_sequence = (struct result_list){items + count, tags};
    memcpy(view->in_sequence.items, items, tags * sizeof(*items));
    qsort(view->in_sequence.items, tags, sizeof(*items), compare_sequence);
    return items + count + tags;
}

/* Returns the number of results whose tag has a key below `key`. */
static uint32_t count_below(const struct result_list *by_tag, uint64_t key)
{
    uint32_t low = 0, high = by_tag->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (by_tag->items[middle]->id < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct result_list occurrences_of(const struct view_pass *pass, uint32_t key)
{
    uint32_t first = count_below(&pass->by_tag, key);
    return (struct result_list){pass->by_tag.items + first,
                                count_below(&pass->by_tag, (uint64_t)key + 1) - first};
}

struct frame_view *frame_view_create(struct result_set *frame,
                                     const VkAllocationCallbacks *allocator)
{
    uint32_t pass_count = frame->schedule->pass_count;
    size_t item_count = list_results(frame->passes[0], NULL);
    for (uint32_t pass = 0; pass < pass_count; pass++)
        item_count += 2 * list_results(frame->passes[pass], NULL);
    struct frame_view *view =
        tag_collector_alloc(allocator, sizeof(*view) + pass_count * sizeof(view->passes[0]) +
                                           item_count * sizeof(*view->rows));
    if (!view)
        return NULL;
    result_set_add_reader(frame);
    view->frame = frame;
    view->rows = (const struct sample_result **)&view->passes[pass_count];
    for (uint32_t pass = 0; pass < pass_count; pass++)
        view->rows = sort_pass(&view->passes[pass], frame->passes[pass], view->rows);

    const struct view_pass *first = &view->passes[0];
    for (uint32_t i = 0; i < first->in_sequence.count; i++) {
        const struct sample_result *result = first->in_sequence.items[i];
        if (frame->repeats == VKTALLY_REPEATS_EACH ||
            occurrences_of(first, result->id).items[0] == result)
            view->rows[view->row_count++] = result;
    }
    return view;
}

void frame_view_destroy(struct frame_view *view, const VkAllocationCallbacks *allocator)
{
    if (view) {
        result_set_close(view->frame);
        tag_collector_free(allocator, view);
    }
}

vktally_status frame_view_find(uint64_t id, const struct tag_collector **collector)
{
    *collector = handle_find(id, HANDLE_COLLECTOR);
    if (!*collector)
        return VKTALLY_ERROR_INVALID_HANDLE;
    return (*collector)->view ? VKTALLY_OK : VKTALLY_NOT_READY;
}

vktally_tag_info frame_view_row(const struct frame_view *view, uint32_t position)
{
    const struct sample_result *result = view->rows[position];
    struct result_list all = occurrences_of(&view->passes[0], result->id);
    const struct sample_result **found =
        bsearch(&result, all.items, all.count, sizeof(*all.items), compare_sequence);
    return (vktally_tag_info){
        .tag = tag_table_number(view->frame->tags, result->id),
        .occurrence = (uint32_t)(found - all.items),
        .depth = result->depth,
        .repeats = all.count,
        .name = tag_table_name(view->frame->tags, result->id),
    };
}

static void add_outermost(struct totals *totals, uint32_t pass, struct result_list list)
{
    for (uint32_t i = 0; i < list.count; i++) {
        if (!list.items[i]->is_nested_repeat)
            totals_add(totals, pass, list.items[i]);
    }
}

struct totals *frame_view_totals(const struct tag_collector *collector, uint32_t key,
                                 uint32_t occurrence)
{
    const struct frame_view *view = collector->view;
    bool is_frame = key == VKTALLY_NO_TAG;
    struct totals *totals = totals_create(tag_collector_api(collector), view->frame, is_frame);
    uint32_t repeats = occurrences_of(&view->passes[0], key).count;
    for (uint32_t pass = 0; totals && pass < view->frame->schedule->pass_count; pass++) {
        const struct view_pass *source = &view->passes[pass];
        struct result_list list = is_frame ? source->frame_parts : occurrences_of(source, key);
        if (source->frame_parts.count == 0)
            totals_fail(totals, pass, VKTALLY_ERROR_NOT_SUBMITTED);
        else if (!is_frame && list.count != repeats)
            totals_fail(totals, pass, VKTALLY_ERROR_PASS_MISMATCH);
        else if (is_frame || view->frame->repeats == VKTALLY_REPEATS_SUM)
            add_outermost(totals, pass, list);
        else
            totals_add(totals, pass, list.items[occurrence]);
    }
    return totals;
}

static vktally_status read_value(const struct tag_collector *collector, uint32_t key,
                                 uint32_t occurrence, uint32_t counter, vktally_value *value)
{
    if (!value)
        return api_fail_null(tag_collector_api(collector), "`value`");
    struct totals *totals = frame_view_totals(collector, key, occurrence);
    if (!totals)
        return api_fail_memory(tag_collector_api(collector));
    vktally_status status = totals_read(totals, counter, value);
    totals_destroy(totals);
    return status;
}

vktally_status api_frame_value(uint64_t id, uint32_t counter, vktally_value *value)
{
    const struct tag_collector *collector;
    vktally_status status = frame_view_find(id, &collector);
    return status == VKTALLY_OK ? read_value(collector, VKTALLY_NO_TAG, 0, counter, value) : status;
}

vktally_status api_tag_value(uint64_t id, uint32_t tag, uint32_t occurrence, uint32_t counter,
                             vktally_value *value)
{
    const struct tag_collector *collector;
    vktally_status status = frame_view_find(id, &collector);
    if (status != VKTALLY_OK)
        return status;
    uint32_t key =
        tag < collector->tags->limit ? tag_table_key(collector->tags, tag) : VKTALLY_NO_TAG;
    uint32_t count = occurrences_of(&collector->view->passes[0], key).count;
    if (count > 1 && collector->view->frame->repeats == VKTALLY_REPEATS_SUM)
        count = 1;
    if (occurrence >= count) {
        return api_fail(tag_collector_api(collector), VKTALLY_ERROR_UNKNOWN_TAG,
                        "tag %u has %u occurrences in this frame; vktally_tag_at() lists them", tag,
                        count);
    }
    return read_value(collector, key, occurrence, counter, value);
}

vktally_status api_tag_at(uint64_t id, uint32_t position, vktally_tag_info *info)
{
    const struct tag_collector *collector;
    vktally_status status = frame_view_find(id, &collector);
    if (status != VKTALLY_OK)
        return status;
    if (!info)
        return api_fail_null(tag_collector_api(collector), "`info`");
    if (position >= collector->view->row_count) {
        return api_fail(tag_collector_api(collector), VKTALLY_ERROR_UNKNOWN_TAG,
                        "use a position below %u, not %u", collector->view->row_count, position);
    }
    *info = frame_view_row(collector->view, position);
    return VKTALLY_OK;
}

/* Finds the first position at which `pass` differs from pass 0. It gives the tags as keys. */
static bool find_difference(const struct frame_view *view, uint32_t pass,
                            vktally_tag_mismatch *where)
{
    static const struct sample_result none = {.id = VKTALLY_NO_TAG};
    const struct result_list *first = &view->passes[0].in_sequence;
    const struct result_list *other = &view->passes[pass].in_sequence;
    for (uint32_t i = 0; i < first->count || i < other->count; i++) {
        const struct sample_result *expected = i < first->count ? first->items[i] : &none;
        const struct sample_result *found = i < other->count ? other->items[i] : &none;
        *where =
            (vktally_tag_mismatch){pass, i, expected->id, expected->depth, found->id, found->depth};
        if (expected->id != found->id || expected->depth != found->depth)
            return true;
    }
    return false;
}

static const char *describe_tag(const struct tag_table *tags, uint32_t key, uint32_t depth,
                                char *text, size_t size)
{
    if (key == VKTALLY_NO_TAG)
        return "no more tags";
    const char *name = tag_table_name(tags, key);
    if (name)
        snprintf(text, size, "'%.80s' at depth %u", name, depth);
    else
        snprintf(text, size, "tag %u at depth %u", key, depth);
    return text;
}

vktally_status api_frame_check(uint64_t id, vktally_tag_mismatch *mismatch)
{
    const struct tag_collector *collector;
    vktally_status status = frame_view_find(id, &collector);
    if (status != VKTALLY_OK)
        return status;
    for (uint32_t pass = 1; pass < collector->view->frame->schedule->pass_count; pass++) {
        vktally_tag_mismatch at;
        if (!find_difference(collector->view, pass, &at))
            continue;
        if (mismatch) {
            *mismatch = at;
            mismatch->expected_tag = tag_table_number(collector->tags, at.expected_tag);
            mismatch->found_tag = tag_table_number(collector->tags, at.found_tag);
        }
        char expected[128], found[128];
        return api_fail(
            tag_collector_api(collector), VKTALLY_ERROR_PASS_MISMATCH,
            "at position %u, pass 0 has %s and pass %u has %s; record the same tags in every pass",
            at.position,
            describe_tag(collector->tags, at.expected_tag, at.expected_depth, expected,
                         sizeof(expected)),
            pass,
            describe_tag(collector->tags, at.found_tag, at.found_depth, found, sizeof(found)));
    }
    return VKTALLY_OK;
}
