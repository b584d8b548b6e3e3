/* The members of baselines and diffs that are about shaders. Each adds to the open object. */
#pragma once

#include "cli/analysis/comparison/diff.h"
#include "cli/support/json_writer.h"

/* Without `with_uncounted` it stores only the shaders that have counts. */
void shader_json_put_table(struct json_writer *json, const struct shader_table *table,
                           bool with_uncounted);
void shader_json_put_changes(struct json_writer *json, const struct diff *diff);
void shader_json_put_gate(struct json_writer *json, const struct gate *gate);
