/* A listing for people: the shader's totals, its hot loops, and its lines. */
#pragma once

#include "cli/render/annotate/excerpt.h"

/* The listing's shader is one of the table's, and has run. Returns false if memory runs out. */
bool listing_write_text(FILE *out, const struct code_listing *listing,
                        const struct shader_table *table, struct excerpt_options options);

/* The words of that text, which the HTML report has too. Nothing is escaped. */

#define LISTING_AMBIGUOUS_MARK "  [#line gives other code this number too]"
#define LISTING_LACKS_LINES \
    "This text lacks lines that the module refers to, so it may not be the one that was compiled."

/* Gives each sentence on what the listing's view lacks. Returns false when memory runs out. */
bool listing_text_walk_notes(const struct code_listing *listing,
                             void (*read)(void *context, const char *note), void *context);
/* Appends "water.frag:31, inside water.frag:28". */
void listing_text_add_loop(struct text *text, const struct code_listing *listing,
                           const struct shader_loop *loop);
const char *listing_text_file_title(const struct code_listing *listing,
                                    const struct listing_file *file);
