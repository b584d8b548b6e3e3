/* The report's tables of the peak of device memory, and of the largest resources. */
#pragma once

#include "cli/render/report.h"
#include "cli/support/table.h"

/* The lines that memory_table_print() takes. It is 0 if the program allocated nothing. */
size_t memory_table_lines(const struct page *page, const struct report *report);
/* Returns false when memory runs out. */
bool memory_table_print(struct page *page, const struct report *report);

#define MEMORY_TOTAL_NAME_SIZE sizeof("heap 18446744073709551615 (device)")

/* `total` is an enum memory_total or the index of a heap. */
bool memory_table_has_row(const struct memory_usage *usage, size_t total);
void memory_table_name_total(char name[MEMORY_TOTAL_NAME_SIZE], const struct memory_usage *usage,
                             size_t total);
