/* The report's tables of the peak of device memory, and of the largest resources. */
#pragma once

#include "cli/render/report.h"
#include "cli/support/table.h"

/* The lines that memory_table_print() takes. It is 0 if the program allocated nothing. */
size_t memory_table_lines(const struct page *page, const struct report *report);
/* Returns false when memory runs out. */
bool memory_table_print(struct page *page, const struct report *report);
