/*
 * Cuts a source text into lines, and numbers them as its compiler did: by its #line directives.
 * It is no preprocessor, so it also follows a directive in a branch of #if that was not taken.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SOURCE_NAME_SIZE 4096

struct source_text {
    /* The line that source_text_next() gave. */
    const char *line;
    uint32_t number;
    char file[SOURCE_NAME_SIZE]; /* from the last directive with a name; else empty */
    bool may_have_code;          /* it is not only space, comments or a directive */

    char *rest;
    bool is_in_comment;
    bool directives_number_themselves; /* as before GLSL 3.30, and not the line after them */
    const char *directive;             /* what follows "#line" in `line`, or NULL */
};

/* The lines are cut in place. */
void source_text_init(struct source_text *source, char *text);
/* False at the end. */
bool source_text_next(struct source_text *source);
