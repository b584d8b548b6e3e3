#include "cli/analysis/source/source_text.h"

#include <string.h>

#include "common/util/scan.h"

/* Returns what follows `word` and the space after it, or NULL. */
static const char *after(const char *text, const char *word)
{
    size_t length = strlen(word);
    return text && strncmp(text, word, length) == 0 ? text + length + strspn(text + length, " \t")
                                                    : NULL;
}

void source_text_init(struct source_text *source, char *text)
{
    /* Before SPIR-V 1.1, glslang puts its options in front of the text that it embeds. */
    static const char options_end[] = "\n#line 1\n", byte_order_mark[] = "\xef\xbb\xbf";
    char *end = after(text, "// OpModuleProcessed") ? strstr(text, options_end) : NULL;
    if (end)
        text = end + strlen(options_end);
    if (after(text, byte_order_mark))
        text += strlen(byte_order_mark);
    *source = (struct source_text){.rest = text};
}

/* Passes the line's comments, and returns its first character outside them, or NULL. */
static const char *find_code(struct source_text *source)
{
    const char *code = NULL;
    for (const char *at = source->line; *at; at++) {
        if (!source->is_in_comment && at[0] == '/' && at[1] == '/')
            break;
        if (source->is_in_comment ? at[0] == '*' && at[1] == '/' : at[0] == '/' && at[1] == '*') {
            source->is_in_comment = !source->is_in_comment;
            at++;
        } else if (!code && !source->is_in_comment && *at != ' ' && *at != '\t') {
            code = at;
        }
    }
    return code;
}

static void follow_directive(struct source_text *source, const char *at)
{
    uint64_t number;
    if (!scan_uint64(&at, &number))
        return;
    source->number = (uint32_t)number + source->directives_number_themselves;
    at += strspn(at, " \t");
    if (*at++ != '"')
        return;
    size_t length = 0;
    for (; *at && *at != '"' && length + 1 < sizeof(source->file); at++) {
        at += at[0] == '\\' && at[1] == '\\';
        source->file[length++] = *at;
    }
    source->file[length] = 0;
}

bool source_text_next(struct source_text *source)
{
    if (!*source->rest)
        return false;
    source->number++;
    if (source->directive)
        follow_directive(source, source->directive);

    source->line = source->rest;
    char *end = source->rest + strcspn(source->rest, "\r\n");
    source->rest = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
    *end = 0;

    const char *code = find_code(source), *directive = after(code, "#");
    const char *version = after(directive, "version");
    uint64_t number;
    if (version && scan_uint64(&version, &number))
        source->directives_number_themselves = number < 330 && !strstr(version, "es");
    source->may_have_code = code && !directive;
    source->directive = after(directive, "line");
    return true;
}
