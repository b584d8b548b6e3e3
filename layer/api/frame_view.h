/*
 * A sorted index of a finished frame's results, for the calls that read them. Values are computed
 * only on request, so a display that shows a few tags pays only for those.
 */
#pragma once

#include "layer/api/tag_collector.h"
#include "layer/api/totals.h"

struct result_list {
    const struct sample_result **items;
    uint32_t count;
};

struct view_pass {
    /* The results of the tags: in submission order, and sorted by tag and then by that order. */
    struct result_list in_sequence, by_tag;
    struct result_list frame_parts;
};

struct frame_view {
    struct result_set *frame;
    /* What vktally_tag_at() lists, taken from pass 0: every occurrence, or with VKTALLY_REPEATS_SUM
     * the first of each tag. */
    const struct sample_result **rows;
    uint32_t row_count;
    struct view_pass passes[];
};

/* Becomes a reader of `frame`, which must be closed. Returns NULL when memory runs out. */
struct frame_view *frame_view_create(struct result_set *frame,
                                     const VkAllocationCallbacks *allocator);
/* Accepts NULL. */
void frame_view_destroy(struct frame_view *view, const VkAllocationCallbacks *allocator);

/* Looks up a collector. Returns VKTALLY_NOT_READY if it has no frame to read yet. */
vktally_status frame_view_find(uint64_t id, const struct tag_collector **collector);

vktally_tag_info frame_view_row(const struct frame_view *view, uint32_t position);
/*
 * Returns the totals of an occurrence, which must exist in pass 0, of the tag with this key; or
 * with VKTALLY_NO_TAG those of the whole frame. The caller destroys them. Returns NULL when memory
 * runs out.
 */
struct totals *frame_view_totals(const struct tag_collector *collector, uint32_t key,
                                 uint32_t occurrence);
