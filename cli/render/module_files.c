#include "cli/render/module_files.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/analysis/shaders/wording.h"
#include "cli/support/command.h"
#include "common/os/path.h"
#include "common/util/hash_index.h"
#include "common/util/log.h"

#define STEM_LENGTH_MAX 80

/* The program chose the name, so only characters that are harmless in any shell and path stay. */
static void append_file_name(struct text *path, const struct shader *shader)
{
    const char *stem = *shader->given_name ? shader->given_name : shader->entry_point;
    for (size_t i = 0; stem[i] && i < STEM_LENGTH_MAX; i++) {
        char c = stem[i];
        bool is_kept = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                       (i > 0 && (c == '.' || c == '-'));
        text_char(path, (char)(is_kept ? c : '_'));
    }
    text_format(path, "%s%08" PRIx32 ".spv", *stem ? "-" : "", shader->module_hash);
}

static bool write_file(const char *path, const struct shader *shader)
{
    FILE *file = fopen(path, "wbe");
    bool written = file && fwrite(shader->code, 1, shader->size, file) == shader->size;
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        command_error("cannot write %s: %s", path, strerror(errno));
    return written;
}

static bool write_module(const struct shader *shader, const char *folder, FILE *list)
{
    struct text path = {0};
    text_format(&path, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    append_file_name(&path, shader);
    if (path.error)
        command_error("out of memory");
    bool written = !path.error && write_file(text_string(&path), shader);
    if (written)
        fprintf(list, "%s\n", text_string(&path));
    text_finish(&path);
    return written;
}

bool module_files_write(const struct shader_table *table, const char *pattern, const char *folder,
                        FILE *list)
{
    struct hash_index written = {0};
    size_t without_code = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < table->shaders.count; i++) {
        const struct shader *shader = &table->shaders.items[i];
        if (pattern && !shader_matches(shader, pattern))
            continue;
        without_code += !shader->code;
        if (!shader->code ||
            hash_index_next(&written, shader->module_hash, &(uint32_t){0}) != HASH_INDEX_NONE)
            continue;
        ok = (written.count > 0 || os_folder_create(folder)) &&
             hash_index_add(&written, shader->module_hash, 0);
        if (!ok)
            command_error("cannot create the folder %s: %s", folder, strerror(errno));
        ok = ok && write_module(shader, folder, list);
    }
    if (ok && written.count == 0) {
        command_error(table->has_code
                          ? "the capture lacks the code of the selected shaders"
                          : "the capture holds no code; make it with " RUN_FOR_SHADER_CODE);
        ok = false;
    } else if (ok && without_code > 0) {
        log_warn("the capture lacks the code of %zu of the shaders", without_code);
    }
    hash_index_finish(&written);
    return ok;
}
