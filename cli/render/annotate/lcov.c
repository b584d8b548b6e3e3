#include "cli/render/annotate/lcov.h"

#include <inttypes.h>

bool coverage_write_lcov(FILE *out, const struct coverage *coverage)
{
    struct text text = {.file = out};
    const struct covered_line *lines = coverage->lines.items;
    for (size_t at = 0; at < coverage->lines.count;) {
        size_t first = at, hit = 0;
        text_add(&text, "TN:\nSF:");
        text_terminal(&text, lines[first].file);
        for (; at < coverage->lines.count && strcmp(lines[at].file, lines[first].file) == 0; at++) {
            text_format(&text, "\nDA:%" PRIu32 ",%" PRIu64, lines[at].number, lines[at].executions);
            hit += lines[at].executions > 0;
        }
        text_format(&text, "\nLF:%zu\nLH:%zu\nend_of_record\n", at - first, hit);
    }
    return text_finish(&text);
}
