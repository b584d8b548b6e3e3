#include "cli/render/report_rows.h"

#include <stdlib.h>
#include <string.h>

#include "cli/analysis/summary/self.h"

/* The least share for a "(self)" row: in a tree that has room for all paths, and in any other. */
#define SELF_SHARE_MIN 0.0005
#define SELF_SHARE_MIN_IF_CUT 0.005
/*
 * A label with one render pass with one pipeline says the same thing three times. A path that has
 * this share of its parent's weight and no choice of paths inside it ranks lower, by the factor.
 */
#define REPEAT_SHARE_MIN 0.9
#define REPEAT_RANK_FACTOR 0.1

void report_rows_clear(struct report_rows *rows)
{
    rows->list.count = 0;
    arena_clear(&rows->arena);
}

void report_rows_finish(struct report_rows *rows)
{
    array_finish(&rows->list);
    arena_finish(&rows->arena);
}

void report_row_add_render_area(struct text *text, const struct summary *summary,
                                const struct report_row *row)
{
    const struct summary_path *path =
        row->path == SUMMARY_NONE ? NULL : &summary->paths.items[row->path];
    if (!path || path->kind != SCOPE_RENDER_PASS || path->is_named ||
        summary->names != NAMES_MERGED)
        return;
    const double *facts = path->facts.values;
    if (!isnan(facts[FACT_WIDTH] + facts[FACT_HEIGHT]))
        text_format(text, " [%.0fx%.0f]", facts[FACT_WIDTH], facts[FACT_HEIGHT]);
    else if (!isnan(facts[FACT_AREA]))
        text_add(text, " [size varies]");
}

/* A path or group, with the keys that it is sorted by. */
struct rank {
    uint32_t item, parent;
    double weight;
    const char *name;
};

/* Sorting by name or by order still keeps the most costly rows. */
static double weight_of(const struct report *report, const struct stats *stats)
{
    double weight = summary_cost(report->summary, stats, report->per != REPORT_PER_FRAME);
    if (report->sort == REPORT_SORT_MEDIAN)
        weight = stats->time.median;
    else if (report->sort == REPORT_SORT_P95)
        weight = stats->time.p95;
    else if (report->sort == REPORT_SORT_COUNTER && report->per == REPORT_PER_RUN)
        weight = summary_call_total(report->totals, stats, report->sort_column);
    else if (report->sort == REPORT_SORT_COUNTER)
        weight = stats->by_column[report->sort_column].mean;
    return isnan(weight) ? -HUGE_VAL : weight;
}

/*
 * Orders by parent, then by the sort key. Ties go to the lower index, so a parent comes before a
 * child of the same weight.
 */
static int compare_ranks(const void *left_rank, const void *right_rank, void *context)
{
    const struct rank *left = left_rank;
    const struct rank *right = right_rank;
    enum report_sort sort = *(const enum report_sort *)context;
    if (left->parent != right->parent)
        return left->parent < right->parent ? -1 : 1;
    int order = sort == REPORT_SORT_NAME ? strverscmp(left->name, right->name) : 0;
    if (sort != REPORT_SORT_NAME && sort != REPORT_SORT_ORDER)
        order = (left->weight < right->weight) - (left->weight > right->weight);
    return order ? order : (left->item > right->item) - (left->item < right->item);
}

static void sort_ranks(struct rank *ranks, size_t count, enum report_sort sort)
{
    qsort_r(ranks, count, sizeof(*ranks), compare_ranks, &sort);
}

/* Unless --top gave the limit, one extra row is kept: "(1 more)" would take the same room. */
static size_t rows_to_keep(const struct report *report, size_t count, size_t max_rows)
{
    return count <= max_rows || (count == max_rows + 1 && report->rows == 0) ? count : max_rows;
}

struct stats *report_sum_start(struct arena *arena, const struct summary *summary)
{
    struct stats *sum = arena_alloc(arena, sizeof(*sum));
    struct column_stats *columns = arena_alloc(arena, summary->columns.count * sizeof(*columns));
    if (!sum || !columns)
        return NULL;
    *sum = (struct stats){.by_column = columns};
    for (uint32_t i = 0; i < summary->columns.count; i++) {
        bool is_summable = i < summary->measured_count &&
                           summary->columns.items[i].counter->definition.merge != MERGE_NONE;
        columns[i] = (struct column_stats){is_summable ? 0 : SUMMARY_ABSENT, SUMMARY_ABSENT, 0};
    }
    return sum;
}

void report_sum_add(struct stats *sum, const struct summary *summary, const struct stats *part,
                    double weight)
{
    sum->share += part->share;
    sum->is_estimate |= part->is_estimate;
    for (uint32_t i = 0; i < summary->measured_count; i++)
        sum->by_column[i].mean += part->by_column[i].mean * weight;
}

bool report_rows_of_groups(struct report_rows *rows, const struct report *report,
                           const struct summary_group *groups, size_t count, size_t max_rows)
{
    struct rank *ranks = memory_alloc(count + 1, sizeof(*ranks));
    size_t kept = rows_to_keep(report, count, max_rows);
    struct stats *sum = report_sum_start(&rows->arena, report->summary);
    if (!ranks || !sum || !array_reserve(&rows->list, kept + 1)) {
        memory_free(ranks);
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = (struct rank){i, 0, weight_of(report, &groups[i].stats), groups[i].name};
    sort_ranks(ranks, count, REPORT_SORT_TIME);
    sort_ranks(ranks, kept, report->sort);
    for (size_t i = 0; i < count; i++) {
        const struct stats *stats = &groups[ranks[i].item].stats;
        if (i < kept)
            rows->list.items[rows->list.count++] = (struct report_row){
                .name = ranks[i].name, .stats = stats, .path = SUMMARY_NONE, .share = stats->share};
        else
            report_sum_add(sum, report->summary, stats, stats_rate(stats));
    }
    bool are_pipelines = report->group == KEY_PIPELINE ||
                         (report->group == KEY_PATH && report->per == REPORT_PER_FRAME);
    if (kept < count)
        rows->list.items[rows->list.count++] =
            (struct report_row){.sum = are_pipelines ? sum : NULL,
                                .path = SUMMARY_NONE,
                                .omitted_count = count - kept,
                                .share = are_pipelines ? sum->share : SUMMARY_ABSENT};
    memory_free(ranks);
    return true;
}

static struct report_row path_row(const struct summary *summary, uint32_t index)
{
    const struct summary_path *path = &summary->paths.items[index];
    return (struct report_row){.name = path->name,
                               .stats = &path->stats,
                               .pipeline = path->pipeline,
                               .path = index,
                               .depth = path->depth,
                               .share = path->stats.share};
}

bool report_rows_of_list(struct report_rows *rows, const struct report *report)
{
    const struct summary *summary = report->summary;
    struct rank *ranks = memory_alloc(summary->paths.count, sizeof(*ranks));
    if (!ranks)
        return false;
    size_t count = 0;
    for (uint32_t i = SUMMARY_ROOT + 1; i < summary->paths.count; i++) {
        const struct summary_path *path = &summary->paths.items[i];
        if (report_shows_path(report, i))
            ranks[count++] = (struct rank){i, 0, weight_of(report, &path->stats), path->name};
    }
    sort_ranks(ranks, count, report->sort);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = array_push(&rows->list, path_row(summary, ranks[i].item));
    memory_free(ranks);
    return ok;
}

struct subtree {
    double weight; /* the largest of any path in the subtree */
    bool kept;
    bool branches;                      /* it, or a path inside it, has several children */
    uint32_t first_child, next_sibling; /* among the kept ones, in the order of the report */
};

/*
 * Ranks each path by the largest weight in its subtree. A parent then never ranks below its child,
 * so cutting the list anywhere leaves a connected tree.
 */
static size_t rank_paths(const struct report *report, struct subtree *subtrees, struct rank *ranks)
{
    const struct summary_path *paths = report->summary->paths.items;
    uint32_t total = (uint32_t)report->summary->paths.count;
    for (uint32_t i = 0; i < total; i++)
        subtrees[i] = (struct subtree){.weight = weight_of(report, &paths[i].stats),
                                       .first_child = SUMMARY_NONE,
                                       .next_sibling = SUMMARY_NONE};
    size_t count = 0;
    for (uint32_t i = total - 1; i > 0; i--) {
        struct subtree *parent = &subtrees[paths[i].parent];
        if (!report_shows_path(report, i))
            continue;
        parent->weight = fmax(parent->weight, subtrees[i].weight);
        parent->branches |= subtrees[i].branches || paths[i].next_sibling != SUMMARY_NONE;
    }
    for (uint32_t i = 1; i < total; i++) {
        if (!report_shows_path(report, i))
            continue;
        const struct summary_path *parent = &paths[paths[i].parent];
        const struct subtree *around = &subtrees[paths[i].parent];
        double parent_weight = weight_of(report, &parent->stats);
        if (parent->depth > 0 && parent->selected && !around->branches && parent_weight > 0 &&
            subtrees[i].weight >= REPEAT_SHARE_MIN * parent_weight)
            subtrees[i].weight *= REPEAT_RANK_FACTOR;
        subtrees[i].weight = fmin(subtrees[i].weight, around->weight);
        ranks[count++] = (struct rank){i, 0, subtrees[i].weight, paths[i].name};
    }
    sort_ranks(ranks, count, REPORT_SORT_TIME);
    return count;
}

/* Links the first `kept` ranked paths into a tree whose siblings are in the order of the report. */
static void link_kept(const struct report *report, struct subtree *subtrees, struct rank *ranks,
                      size_t kept)
{
    const struct summary_path *paths = report->summary->paths.items;
    for (size_t i = 0; i < kept; i++) {
        double own = weight_of(report, &paths[ranks[i].item].stats);
        ranks[i].parent = paths[ranks[i].item].parent;
        ranks[i].weight = isinf(own) ? ranks[i].weight : own;
        subtrees[ranks[i].item].kept = true;
    }
    sort_ranks(ranks, kept, report->sort);
    for (size_t i = kept; i-- > 0;) {
        subtrees[ranks[i].item].next_sibling = subtrees[ranks[i].parent].first_child;
        subtrees[ranks[i].parent].first_child = ranks[i].item;
    }
}

struct row_tree {
    const struct report *report;
    struct subtree *subtrees;
    double least_kept_weight; /* -HUGE_VAL if every path was kept */
    struct stats self;        /* scratch */
};

/* Counts the children of a path that were cut, and adds them to `sum` unless that is NULL. */
static uint64_t count_omitted(const struct row_tree *tree, uint32_t index, struct stats *sum)
{
    const struct summary *summary = tree->report->summary;
    const struct summary_path *paths = summary->paths.items;
    uint64_t count = 0;
    for (uint32_t child = paths[index].first_child; child != SUMMARY_NONE;
         child = paths[child].next_sibling) {
        if (!report_shows_path(tree->report, child) || tree->subtrees[child].kept)
            continue;
        count++;
        if (sum && !paths[child].is_crossing)
            report_sum_add(sum, summary, &paths[child].stats,
                           stats_rate(&paths[child].stats) / stats_rate(&paths[index].stats));
    }
    return count;
}

static bool is_self_worth_a_row(const struct row_tree *tree)
{
    const struct summary *summary = tree->report->summary;
    const struct stats *self = &tree->self;
    bool has_commands = summary_mean(summary, self, COUNTER_DRAWS) > 0 ||
                        summary_mean(summary, self, COUNTER_DISPATCHES) > 0;
    if (!isinf(tree->least_kept_weight))
        return fabs(self->share) >= SELF_SHARE_MIN_IF_CUT ||
               (has_commands && weight_of(tree->report, self) >= tree->least_kept_weight);
    return has_commands || fabs(self->share) >= SELF_SHARE_MIN ||
           (tree->report->rows == REPORT_ALL_ROWS && fabs(self->share) > 0);
}

static bool append_self_row(struct report_rows *rows, const struct row_tree *tree, uint32_t depth)
{
    size_t size = tree->report->summary->columns.count * sizeof(struct column_stats);
    struct stats *self = arena_copy(&rows->arena, &tree->self, sizeof(*self));
    if (!self)
        return false;
    self->by_column = arena_copy(&rows->arena, tree->self.by_column, size);
    struct report_row row = {.name = self->share < 0 ? "(overlap)" : "(self)",
                             .stats = self,
                             .path = SUMMARY_NONE,
                             .depth = depth,
                             .share = self->share,
                             .is_self = true};
    return self->by_column && array_push(&rows->list, row);
}

/* Returns the row of the only child that was cut, which takes no more room than "(1 more)". */
static struct report_row only_omitted_row(const struct row_tree *tree, uint32_t index)
{
    const struct summary *summary = tree->report->summary;
    uint32_t child = summary->paths.items[index].first_child;
    while (!report_shows_path(tree->report, child) || tree->subtrees[child].kept)
        child = summary->paths.items[child].next_sibling;
    struct report_row row = path_row(summary, child);
    row.omitted_count = count_omitted(tree, child, NULL);
    return row;
}

/* Appends what follows the kept children of a path, so that the rows add up to it. */
static bool append_rest(struct report_rows *rows, struct row_tree *tree, uint32_t index)
{
    const struct summary *summary = tree->report->summary;
    struct stats *sum = report_sum_start(&rows->arena, summary);
    if (!sum)
        return false;
    struct report_row omitted = {.sum = sum,
                                 .path = SUMMARY_NONE,
                                 .depth = summary->paths.items[index].depth + 1,
                                 .omitted_count = count_omitted(tree, index, sum)};
    /* A path that only leads to what --path selects does not show all of its parts. */
    if (summary->paths.items[index].selected &&
        summary_self(tree->report->unsummed ? tree->report->unsummed : summary, index,
                     &tree->self)) {
        bool is_worth_a_row = is_self_worth_a_row(tree);
        bool is_outranked = omitted.omitted_count > 0 && !(tree->self.share < 0) &&
                            weight_of(tree->report, &tree->self) < tree->least_kept_weight;
        if (!is_worth_a_row || is_outranked) {
            omitted.omitted_count += is_worth_a_row;
            report_sum_add(sum, summary, &tree->self, 1);
        } else if (!append_self_row(rows, tree, omitted.depth)) {
            return false;
        }
    }
    omitted.share = sum->share;
    if (omitted.omitted_count == 1 && tree->report->rows == 0)
        return array_push(&rows->list, only_omitted_row(tree, index));
    return omitted.omitted_count == 0 || array_push(&rows->list, omitted);
}

static bool append_tree_rows(struct report_rows *rows, struct row_tree *tree)
{
    const struct summary *summary = tree->report->summary;
    const struct subtree *subtrees = tree->subtrees;
    for (uint32_t index = SUMMARY_ROOT; index != SUMMARY_NONE;) {
        struct report_row row = path_row(summary, index);
        bool is_leaf = subtrees[index].first_child == SUMMARY_NONE;
        if (is_leaf)
            row.omitted_count = count_omitted(tree, index, NULL);
        if (!array_push(&rows->list, row))
            return false;
        if (!is_leaf) {
            index = subtrees[index].first_child;
            continue;
        }
        while (index != SUMMARY_ROOT && subtrees[index].next_sibling == SUMMARY_NONE) {
            index = summary->paths.items[index].parent;
            if (!append_rest(rows, tree, index))
                return false;
        }
        index = subtrees[index].next_sibling;
    }
    return true;
}

bool report_rows_of_tree(struct report_rows *rows, const struct report *report, size_t max_rows)
{
    const struct summary *summary = report->summary;
    struct row_tree tree = {
        .report = report,
        .subtrees = memory_alloc(summary->paths.count, sizeof(*tree.subtrees)),
        .self.by_column = memory_alloc(summary->columns.count, sizeof(*tree.self.by_column)),
    };
    struct rank *ranks = memory_alloc(summary->paths.count, sizeof(*ranks));
    bool ok = tree.subtrees && tree.self.by_column && ranks;
    if (ok) {
        size_t count = rank_paths(report, tree.subtrees, ranks);
        size_t kept = rows_to_keep(report, count, max_rows);
        tree.least_kept_weight = kept > 0 && kept < count ? ranks[kept - 1].weight : -HUGE_VAL;
        link_kept(report, tree.subtrees, ranks, kept);
        ok = append_tree_rows(rows, &tree);
    }
    memory_free(tree.subtrees);
    memory_free(tree.self.by_column);
    memory_free(ranks);
    return ok;
}
