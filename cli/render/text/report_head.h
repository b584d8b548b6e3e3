/* The first lines of the text report: the device, what the figures cover, and the layer's cost. */
#pragma once

#include "cli/render/report.h"
#include "cli/support/table.h"

/* Takes a line such as "Rate" with its text. An empty prefix goes with an option to paste. */
typedef void report_head_reader(void *context, const char *prefix, const char *text);

/* Returns false when memory runs out. */
bool report_head_walk(const struct report *report, report_head_reader *read, void *context);
/* Returns false when memory runs out. `lines` receives their number, not counting wrapped ones. */
bool report_head_print(struct page *page, const struct report *report, size_t *lines);
