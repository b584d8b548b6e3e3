#include "cli/render/text/vulkan_call_table.h"

#include "cli/analysis/summary/call_totals.h"
#include "cli/render/text/counter_columns.h"

size_t vulkan_call_table_lines(const struct summary *summary)
{
    size_t rows = 0;
    for (enum call_type type = 0; type < CALL_TYPE_COUNT; type++)
        rows += call_totals_is_notable(summary, type);
    return rows > 0 ? rows + 2 : 0;
}

bool vulkan_call_table_print(struct page *page, const struct summary *summary)
{
    if (vulkan_call_table_lines(summary) == 0)
        return true;
    struct table table = {0};
    table_column(&table, ROLE_NAME, "on the CPU, in total");
    table_column(&table, ROLE_NUMBER, "calls");
    table_column(&table, ROLE_NUMBER, "time");
    table_column(&table, ROLE_NUMBER, "bytes");
    for (enum call_type type = 0; type < CALL_TYPE_COUNT; type++) {
        const struct call_amounts *amounts = &summary->vulkan_calls.by_type[type];
        if (!call_totals_is_notable(summary, type))
            continue;
        table_cell(&table, STYLE_PLAIN, call_type_name(type));
        number_cell(&table, (double)amounts->calls, UNIT_ITEMS, false);
        number_cell(&table, (double)amounts->busy_ns, UNIT_NANOSECONDS, false);
        number_cell(&table, call_amounts_have_bytes(amounts) ? (double)amounts->bytes : NAN,
                    UNIT_BYTES, false);
    }
    fputc('\n', page->out);
    return table_print(&table, page);
}
