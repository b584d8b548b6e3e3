#include "cli/render/text/report_text.h"

#include "cli/render/numbered_siblings.h"
#include "cli/render/text/memory_table.h"
#include "cli/render/text/per_call_table.h"
#include "cli/render/text/per_frame_table.h"
#include "cli/render/text/report_head.h"
#include "cli/render/text/transfer_table.h"
#include "cli/render/text/vulkan_call_table.h"
#include "cli/support/units.h"

#define ROWS_WITHOUT_TERMINAL 60
#define ROWS_MIN 10
#define PIPELINE_ROWS_MIN 3
#define PIPELINE_ROWS_MAX 10
#define LINES_PER_PIPELINE_ROW 8
#define OMITTED_SHARE_MAX 0.25 /* above it, numbered siblings are summed and a hint follows */
#define RESERVED_LINES 8       /* for the tables' headings and first rows, and the shell's prompt */

static const char *const key_titles[] = {
    [KEY_PATH] = "path", [KEY_PIPELINE] = "pipeline", [KEY_NAME] = "name", [KEY_KIND] = "kind"};

/* The rows for the main table, if `taken` lines of the screen go to other things. */
static size_t rows_for_screen(const struct page *page, const struct report *report, size_t taken)
{
    if (report->rows || !page->height)
        return report->rows ? report->rows : ROWS_WITHOUT_TERMINAL;
    taken += RESERVED_LINES;
    return page->height > taken + ROWS_MIN ? page->height - taken : ROWS_MIN;
}

static size_t pipeline_rows_for_screen(const struct page *page)
{
    size_t rows = page->height / LINES_PER_PIPELINE_ROW;
    if (!page->height || rows > PIPELINE_ROWS_MAX)
        return PIPELINE_ROWS_MAX;
    return rows > PIPELINE_ROWS_MIN ? rows : PIPELINE_ROWS_MIN;
}

static bool print_groups(struct page *page, const struct report *report, const char *title,
                         const struct summary_groups *groups, size_t max_rows)
{
    fputc('\n', page->out);
    if (groups->list.count == 0) {
        page_paragraph(page, STYLE_PLAIN, NULL, 0, "There are no statistics by %s.", title);
        return true;
    }
    struct report_rows rows = {0};
    bool ok =
        report_rows_of_groups(&rows, report, groups->list.items, groups->list.count, max_rows) &&
        (report->per == REPORT_PER_FRAME ? per_frame_table_print(page, report, &rows, title)
                                         : per_call_table_print(page, report, &rows, title));
    report_rows_finish(&rows);
    return ok;
}

static bool print_pattern_totals(struct page *page, const struct report *report)
{
    const struct summary_groups *totals = &report->summary->pattern_totals;
    if (totals->list.count == 0)
        return true;
    if (report->per == REPORT_PER_FRAME)
        return print_groups(page, report, "pattern", totals, totals->list.count);
    fputc('\n', page->out);
    return per_call_table_print_patterns(page, report->summary);
}

static double omitted_share(const struct report_rows *rows)
{
    double share = 0;
    for (size_t i = 0; i < rows->list.count; i++)
        share += rows->list.items[i].stats ? 0 : rows->list.items[i].share;
    return share;
}

/* Rows such as "(3 more)" take lines too, so this keeps fewer paths until the tree fits. */
static bool fit_tree(struct report_rows *rows, const struct page *page, const struct report *report,
                     size_t max_rows)
{
    size_t max_lines = page->height && !report->rows ? max_rows + 2 : SIZE_MAX;
    do {
        report_rows_clear(rows);
        if (!report_rows_of_tree(rows, report, max_rows))
            return false;
    } while (rows->list.count > max_lines && --max_rows > 0);
    return true;
}

static bool print_tree(struct page *page, const struct report *report, size_t max_rows)
{
    struct report_rows rows = {0};
    struct numbered_siblings summed = {0};
    bool ok = fit_tree(&rows, page, report, max_rows);
    bool omits_much = ok && !report->rows && omitted_share(&rows) >= OMITTED_SHARE_MAX;
    if (omits_much && report->sort == REPORT_SORT_TIME && report->summary->patterns.count == 0) {
        ok = numbered_siblings_init(&summed, report) &&
             fit_tree(&rows, page, &summed.report, max_rows);
        if (ok)
            numbered_siblings_mark_rows(&summed, &rows);
    }
    ok = ok && per_frame_table_print(page, report, &rows, "path");
    if (ok && page->height && omits_much)
        page_paragraph(page, STYLE_DIM, NULL, 0,
                       "(--all shows every row; --group name totals the labels by name)");
    numbered_siblings_finish(&summed);
    report_rows_finish(&rows);
    return ok;
}

static bool print_tree_and_pipelines(struct page *page, const struct report *report, size_t taken)
{
    const struct summary_groups *pipelines = &report->summary->pipelines;
    size_t count = pipelines->list.count;
    size_t pipeline_rows = pipeline_rows_for_screen(page);
    taken += count <= pipeline_rows ? count : pipeline_rows + 1;
    fputc('\n', page->out);
    return print_tree(page, report, rows_for_screen(page, report, taken)) &&
           print_pattern_totals(page, report) &&
           (count == 0 || print_groups(page, report, "pipeline", pipelines,
                                       report->rows ? report->rows : pipeline_rows));
}

/* If the submits differ, a flat list of their kernels is only a poorer table of calls. */
static bool tree_adds_to_calls(const struct summary *summary)
{
    bool adds = summary->shape.frames_are_alike || summary->patterns.count > 0;
    for (size_t i = SUMMARY_ROOT + 1; !adds && i < summary->paths.count; i++) {
        const struct summary_path *path = &summary->paths.items[i];
        adds = path->depth > 1 || path->is_named || path->kind == SCOPE_RENDER_PASS;
    }
    return adds;
}

static bool print_calls_and_tree(struct page *page, const struct report *report, size_t taken)
{
    const struct summary *summary = report->summary;
    struct report per_call = *report;
    per_call.per = REPORT_PER_CALL;
    per_call.group = KEY_PIPELINE;
    struct report_rows rows = {0};
    fputc('\n', page->out);
    const char *extent = summary->has_budget ? "sampled submits" : "whole run";
    if (isnan(summary->run_time))
        page_paragraph(page, STYLE_BOLD, NULL, 0, "Per call, over the %s", extent);
    else
        page_paragraph(page, STYLE_BOLD, NULL, 0, "Per call, over the %s (%s of GPU time)", extent,
                       units_time(summary->run_time).text);
    bool ok =
        report_rows_of_groups(&rows, &per_call, summary->calls.list.items,
                              summary->calls.list.count, rows_for_screen(page, report, taken)) &&
        per_call_table_print(page, &per_call, &rows, "pipeline");
    report_rows_finish(&rows);
    if (!tree_adds_to_calls(summary))
        return ok;
    page_heading(page, "Per frame, where each submit is a frame");
    return ok && print_tree(page, report, rows_for_screen(page, report, taken)) &&
           print_pattern_totals(page, report);
}

static const struct summary_groups *groups_of(const struct report *report)
{
    const struct summary *summary = report->summary;
    if (report->per != REPORT_PER_FRAME)
        return &summary->calls;
    return report->group == KEY_NAME   ? &summary->named
           : report->group == KEY_KIND ? &summary->kinds
                                       : &summary->pipelines;
}

static bool print_totals(struct page *page, const struct report *report)
{
    return transfer_table_print(page, report->summary) && memory_table_print(page, report);
}

/* The head took `taken` lines. */
static bool print_tables(struct page *page, const struct report *report, size_t taken)
{
    size_t patterns = report->summary->pattern_totals.list.count;
    taken += patterns > 0 ? patterns + 2 : 0;
    size_t with_totals =
        taken + transfer_table_lines(report->summary) + memory_table_lines(page, report);
    if (report->leads_with_calls)
        return print_calls_and_tree(page, report, with_totals) && print_totals(page, report);
    if (report->group == KEY_PATH && report->per == REPORT_PER_FRAME)
        return print_tree_and_pipelines(page, report, with_totals) && print_totals(page, report);
    return print_groups(page, report,
                        report->by_grid ? "pipeline [grid]" : key_titles[report->group],
                        groups_of(report), rows_for_screen(page, report, taken)) &&
           print_pattern_totals(page, report) &&
           (report->per != REPORT_PER_RUN || print_totals(page, report));
}

static void print_notes(struct page *page, const char *title, enum style style,
                        const struct summary_note *notes, size_t count)
{
    if (count > 0)
        page_heading(page, title);
    for (size_t i = 0; i < count; i++) {
        if (!notes[i].is_repeat)
            page_paragraph(page, style, "*", 2, "%s", notes[i].text);
    }
}

bool report_write_text(FILE *out, const struct report *report)
{
    const struct summary *summary = report->summary;
    struct page page = page_open(out);
    size_t lines;
    if (!report_head_print(&page, report, &lines) ||
        (summary_frames(summary) > 0 &&
         !print_tables(&page, report, lines + vulkan_call_table_lines(summary))) ||
        !vulkan_call_table_print(&page, summary))
        return false;
    print_notes(&page, "Findings", STYLE_WARNING, summary->findings.items, summary->findings.count);
    print_notes(&page, "Not measured", STYLE_DIM, summary->not_measured.items,
                summary->not_measured.count);
    return !page.failed;
}
