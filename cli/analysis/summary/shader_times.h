/* Gives the pipelines in a summary's table of shaders the times that its totals have for them. */
#pragma once

#include "cli/analysis/scopes/renames.h"
#include "cli/analysis/summary/summary.h"

/* `renames` are those of the finished summary. Returns false when memory runs out. */
bool shader_times_set(const struct summary *summary, const struct renames *renames);
/* Writes the name that a pipeline has among the summary's totals by pipeline. */
void shader_pipeline_group_name(const struct summary *summary,
                                const struct shader_pipeline *pipeline,
                                const struct renames *renames, char name[SCOPE_NAME_MAX + 1]);
