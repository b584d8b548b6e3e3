#include "cli/render/text/memory_table.h"

#include <vulkan/vulkan_core.h>

#include "cli/analysis/memory/wording.h"
#include "cli/render/text/counter_columns.h"
#include "cli/support/units.h"

#define RESOURCES_ON_TERMINAL 3
#define RESOURCES_WITHOUT_TERMINAL 5
#define LINES_BEFORE_ROWS 2

static bool uses_several_heaps(const struct memory_usage *usage)
{
    size_t used_heaps = 0;
    for (size_t i = 0; i < MEMORY_HEAPS_MAX; i++)
        used_heaps += usage->peaks[i].bytes > 0;
    return used_heaps > 1;
}

bool memory_table_has_row(const struct memory_usage *usage, size_t total)
{
    return total == MEMORY_TOTAL_ALL ? uses_several_heaps(usage) : usage->peaks[total].bytes > 0;
}

static const struct heap_budget *budget_of(const struct memory_usage *usage, size_t total)
{
    bool has_budget = total < MEMORY_HEAPS_MAX && memory_table_has_row(usage, total) &&
                      usage->budgets[total].budget > 0;
    return has_budget ? &usage->budgets[total] : NULL;
}

/* A software driver's usage is that of the whole machine, which says nothing of the program. */
static bool shows_usage(const struct memory_usage *usage, size_t total)
{
    return budget_of(usage, total) && !usage->is_software;
}

static bool missed_peak(const struct memory_usage *usage, size_t total)
{
    return shows_usage(usage, total) &&
           usage->budgets[total].allocated != usage->peaks[total].bytes;
}

static size_t resource_rows(const struct page *page, const struct report *report)
{
    uint64_t rows = report->rows   ? report->rows
                    : page->height ? RESOURCES_ON_TERMINAL
                                   : RESOURCES_WITHOUT_TERMINAL;
    size_t count = report->summary->memory->largest_count;
    return rows < count ? (size_t)rows : count;
}

size_t memory_table_lines(const struct page *page, const struct report *report)
{
    const struct memory_usage *usage = report->summary->memory;
    size_t lines = 0;
    for (size_t total = 0; usage && total < MEMORY_TOTAL_COUNT; total++)
        lines += (size_t)memory_table_has_row(usage, total) + missed_peak(usage, total);
    if (lines == 0)
        return 0;
    size_t resources = resource_rows(page, report);
    return LINES_BEFORE_ROWS + lines + (resources > 0 ? LINES_BEFORE_ROWS + resources : 0);
}

static void bytes_cell(struct table *table, uint64_t bytes)
{
    number_cell(table, (double)bytes, UNIT_BYTES, false);
}

void memory_table_name_total(char name[MEMORY_TOTAL_NAME_SIZE], const struct memory_usage *usage,
                             size_t total)
{
    if (total < MEMORY_HEAPS_MAX)
        snprintf(name, MEMORY_TOTAL_NAME_SIZE, "heap %zu (%s)", total,
                 usage->heaps.heaps[total].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT ? "device"
                                                                                   : "host");
    else
        snprintf(name, MEMORY_TOTAL_NAME_SIZE,
                 total == MEMORY_TOTAL_ALL ? "all heaps" : "imported");
}

static void add_peak(struct table *table, const struct memory_usage *usage, size_t total,
                     bool with_budgets)
{
    const struct memory_peak *peak = &usage->peaks[total];
    bool is_heap = total < MEMORY_HEAPS_MAX;
    char name[MEMORY_TOTAL_NAME_SIZE];
    memory_table_name_total(name, usage, total);
    table_cell(table, STYLE_PLAIN, name);
    bytes_cell(table, peak->bytes);
    bytes_cell(table, peak->occupied_bytes);
    number_cell(table, (double)(peak->time.from_ns - usage->start_ns), UNIT_NANOSECONDS, false);
    const struct heap_budget *budget = budget_of(usage, total);
    if (budget || (is_heap && !with_budgets)) {
        uint64_t limit = budget ? budget->budget : usage->heaps.heaps[total].size;
        bytes_cell(table, limit);
        share_cell(table, limit ? (double)peak->bytes / (double)limit : SUMMARY_ABSENT, false);
    }
    if (shows_usage(usage, total))
        bytes_cell(table, budget->usage);
    table_end_row(table);
}

static bool print_peaks(struct page *page, const struct memory_usage *usage)
{
    bool with_budgets = false;
    for (size_t heap = 0; heap < MEMORY_HEAPS_MAX; heap++)
        with_budgets |= budget_of(usage, heap) != NULL;
    struct table table = {0};
    table_column(&table, ROLE_NAME, "peak memory");
    table_column(&table, ROLE_NUMBER, "allocated");
    table_column(&table, ROLE_NUMBER, "occupied");
    table_column(&table, ROLE_NUMBER, "at");
    table_column(&table, ROLE_OPTIONAL, with_budgets ? "budget" : "heap size");
    table_column(&table, ROLE_OPTIONAL, with_budgets ? "of budget" : "of heap");
    if (with_budgets && !usage->is_software)
        table_column(&table, ROLE_OPTIONAL, "driver's usage");
    for (size_t total = 0; total < MEMORY_TOTAL_COUNT; total++) {
        if (memory_table_has_row(usage, total))
            add_peak(&table, usage, total, with_budgets);
    }
    fputc('\n', page->out);
    bool ok = table_print(&table, page);
    for (size_t heap = 0; heap < MEMORY_HEAPS_MAX; heap++) {
        if (missed_peak(usage, heap))
            page_paragraph(page, STYLE_DIM, NULL, 0, "(the driver was asked when heap %zu held %s)",
                           heap,
                           units_value((double)usage->budgets[heap].allocated, UNIT_BYTES).text);
    }
    return ok;
}

static void add_resource(struct table *table, const struct large_resource *resource, bool with_heap,
                         struct text *text)
{
    const struct memory_object *object = &resource->object;
    text->length = 0;
    if (object->name)
        text_format(text, "%s: ", object->name);
    memory_add_description(text, object);
    text_add(text, resource->is_imported ? ", imported" : "");
    table_cell(table, STYLE_PLAIN, text_string(text));
    bytes_cell(table, resource->bytes);
    number_cell(table, (double)resource->count, UNIT_ITEMS, false);
    if (with_heap)
        number_cell(table, resource->heap, UNIT_ITEMS, false);
    text->length = 0;
    memory_add_main_usage(text, object);
    table_cell(table, STYLE_PLAIN, text_string(text));
}

static bool print_resources(struct page *page, const struct memory_usage *usage, size_t rows)
{
    struct table table = {0};
    struct text text = {0};
    table_column(&table, ROLE_NAME, "largest resources");
    table_column(&table, ROLE_NUMBER, "each");
    table_column(&table, ROLE_NUMBER, "made");
    bool with_heap = uses_several_heaps(usage);
    if (with_heap)
        table_column(&table, ROLE_OPTIONAL, "heap");
    table_column(&table, ROLE_REMARK, "usage");
    for (size_t i = 0; i < rows; i++)
        add_resource(&table, &usage->largest[i], with_heap, &text);
    fputc('\n', page->out);
    bool ok = table_print(&table, page);
    return text_finish(&text) && ok;
}

bool memory_table_print(struct page *page, const struct report *report)
{
    if (memory_table_lines(page, report) == 0)
        return true;
    const struct memory_usage *usage = report->summary->memory;
    size_t rows = resource_rows(page, report);
    return print_peaks(page, usage) && (rows == 0 || print_resources(page, usage, rows));
}
