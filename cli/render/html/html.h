/*
 * `vktally report --format html`: writes one self-contained file.
 *
 * The markup and the scripts in page/ are fixed. Everything from the capture is embedded as JSON,
 * so a name in the capture can never be interpreted as markup. Figures and sentences come from the
 * code of the text views; the page only orders and draws them.
 */
#pragma once

#include "cli/analysis/source/source_file.h"
#include "cli/render/html/frames.h"
#include "cli/render/report.h"

struct html_request {
    const struct report *report;
    struct html_frames *frames; /* filled while the summary was loaded */
    const struct shader_table *shaders;
    const struct renames *renames;
    struct source_folders source_folders;
};

/* False if memory ran out or writing failed. */
bool html_write(FILE *file, const struct html_request *request);
