/* The table of the Vulkan calls that took much of the CPU's time, and of host image copies. */
#pragma once

#include "cli/analysis/summary/summary.h"
#include "cli/support/table.h"

/* With the empty line before it; 0 if there is no such call. */
size_t vulkan_call_table_lines(const struct summary *summary);
/* Returns false when memory runs out. */
bool vulkan_call_table_print(struct page *page, const struct summary *summary);
