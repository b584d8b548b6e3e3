/*
 * The writers of the page's data. page/data.js and page/frame_data.js read what they write.
 *
 * What the first screen needs is one JSON document. The bulk is in lines of JSON, of which the page
 * parses only those that it shows. A writer that runs out of memory sets `error` in its output.
 */
#pragma once

#include <errno.h>

#include "cli/render/html/html.h"
#include "cli/support/json_writer.h"

/* These add members to the open object. */

/* The counters, and the rows of paths and pipelines. */
void html_put_rows(struct json_writer *json, const struct html_request *request);
/* Appends the listings to `listings`, one to a line. */
void html_put_shaders(struct json_writer *json, const struct html_request *request,
                      struct text *listings);
void html_put_memory(struct json_writer *json, const struct memory_usage *usage);

/*
 * Appends a line with the annotated source of a shader that has code and counts, or with the reason
 * why there is none. Returns false, and appends nothing, if that takes more than `room` bytes.
 */
bool html_add_listing(struct text *listings, size_t room, const struct html_request *request,
                      const struct shader *shader);

/* Writes `text` as a string, and leaves it empty and freed. */
static inline void html_put_text(struct json_writer *json, const char *key, struct text *text)
{
    json_put_string(json, key, text_string(text));
    if (!text_finish(text))
        json->out->error = ENOMEM;
    *text = (struct text){0};
}
