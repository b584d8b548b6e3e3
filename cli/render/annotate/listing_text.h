/* A listing for people: the shader's totals, its hot loops, and its lines. */
#pragma once

#include "cli/render/annotate/excerpt.h"

/* The listing's shader is one of the table's, and has run. Returns false if memory runs out. */
bool listing_write_text(FILE *out, const struct code_listing *listing,
                        const struct shader_table *table, struct excerpt_options options);
