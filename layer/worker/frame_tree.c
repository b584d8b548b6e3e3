#include "layer/worker/frame_tree.h"

#include <string.h>

#include "common/util/log.h"

static struct frame_row *add_row(struct frame_tree *tree, uint32_t parent, struct row_key key,
                                 struct row_order order)
{
    size_t sum_size = segment_sum_size(tree->layout);
    struct frame_row *row = arena_alloc(&tree->arena, sizeof(*row) + sum_size);
    key.name = arena_copy_text(&tree->arena, key.name, SCOPE_NAME_MAX);
    if (!row || !key.name || !array_push(&tree->rows, row))
        return NULL;
    *row = (struct frame_row){.key = key,
                              .index = (uint32_t)tree->rows.count - 1,
                              .parent = parent,
                              .order = order,
                              .sum = memset(row + 1, 0, sum_size)};
    return row;
}

struct frame_tree *frame_tree_create(struct frame_id id, const struct sum_layout *layout,
                                     uint32_t queue_count)
{
    struct frame_tree *tree = memory_alloc(1, sizeof(*tree) + queue_count * sizeof(*tree->queues));
    if (!tree)
        return NULL;
    tree->id = id;
    tree->layout = layout;
    struct row_key key = {.kind = SCOPE_FRAME, .name = scope_kind_name(SCOPE_FRAME)};
    struct frame_row *frame = add_row(tree, 0, key, (struct row_order){0});
    if (!frame) {
        frame_tree_destroy(tree);
        return NULL;
    }
    frame->calls = 1;
    return tree;
}

void frame_tree_destroy(struct frame_tree *tree)
{
    if (!tree)
        return;
    array_finish(&tree->rows);
    span_union_finish(&tree->busy);
    hash_index_finish(&tree->index);
    arena_finish(&tree->arena);
    memory_free(tree);
}

struct frame_row *frame_tree_row(struct frame_tree *tree, const struct frame_row *parent,
                                 struct row_key key, struct row_order order)
{
    uint32_t hash = hash_name((uint32_t)hash_pair(parent->index, key.pipeline), key.name);
    for (uint32_t probe = 0, index;
         (index = hash_index_next(&tree->index, hash, &probe)) != HASH_INDEX_NONE;) {
        struct frame_row *row = tree->rows.items[index];
        if (row->parent != parent->index || row->key.kind != key.kind ||
            row->key.pipeline != key.pipeline ||
            strncmp(row->key.name, key.name, SCOPE_NAME_MAX) != 0)
            continue;
        if (row_order_compare(order, row->order) < 0)
            row->order = order;
        return row;
    }
    struct frame_row *row =
        tree->rows.count < FRAME_ROWS_MAX ? add_row(tree, parent->index, key, order) : NULL;
    tree->is_lost |= !row || !hash_index_add(&tree->index, hash, row->index);
    return tree->is_lost ? NULL : row;
}

void frame_tree_close(struct frame_tree *tree)
{
    tree->rows.items[0]->time = span_union_take(&tree->busy);
    if (tree->is_lost && tree->rows.count == FRAME_ROWS_MAX)
        log_warn_once("the API skips a frame with more than %d different labels and passes",
                      FRAME_ROWS_MAX - 1);
}
