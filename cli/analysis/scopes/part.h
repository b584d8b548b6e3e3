/*
 * The scopes of a frame that are in memory. Usually that is all of them; a very large frame is
 * delivered in several parts, so that memory stays bounded.
 *
 * Row 0 is the frame itself. When a part is full it is delivered, and the rows of the open scopes
 * move to the front. The other rows are dropped, since a closed scope cannot be the parent of a
 * later one.
 */
#pragma once

#include "cli/analysis/scopes/columns.h"
#include "cli/analysis/scopes/paths.h"

/* The most scopes open at once, on all queues. */
#define PART_OPEN_MAX 4096

/* Where a scope lies among the others. The tree is built from this. */
struct row_extent {
    uint64_t begin, end; /* the numbers of its edges, counted over all queues */
    uint64_t work;       /* the draws and dispatches that it holds */
    uint64_t children;
    uint32_t moves_to; /* set by part_plan_move() */
    bool open;
    bool crossed;   /* it overlaps a scope that takes precedence in merged paths */
    bool innermost; /* every scope that was open when it began holds it */
};

struct frame_part {
    const struct columns *columns;
    size_t limit;
    size_t count;
    size_t first_new; /* the rows before it were delivered in an earlier part */
    size_t kept;      /* the rows that were there when the part began */
    struct scope *scopes;
    struct row_extent *extents;
    uint64_t *cells;
    char *texts; /* the texts of the names that have no id */
    size_t texts_size;
    size_t name_bytes; /* of the new rows' names, listed or not */
    ARRAY(struct scope_call) calls;
    struct arena shader_counts; /* of those calls */
    size_t shader_bytes;
};

/* `limit` is the number of rows; 0 chooses a default. Call part_finish() even after a failure. */
bool part_init(struct frame_part *part, const struct columns *columns, size_t limit);
void part_finish(struct frame_part *part);

/*
 * The answer depends on the capture alone, so that the main reader and the lookahead agree on it.
 */
bool part_is_full(const struct frame_part *part);
/* Adds an open row to a part that is not full, and copies its unlisted names. */
struct scope *part_add(struct frame_part *part, struct scope_name name, struct scope_name pipeline);
/* Adds a call, with a copy of its shaders' counts. Returns false when memory runs out. */
bool part_add_call(struct frame_part *part, struct scope_call call);
/* The number of cells that hold a row's values and their presence, from `scope->values` on. */
size_t part_cell_count(const struct frame_part *part);

/* part_plan_move() sets `moves_to` for each open row. part_move() moves them and drops the rest. */
void part_plan_move(struct frame_part *part);
void part_move(struct frame_part *part);
