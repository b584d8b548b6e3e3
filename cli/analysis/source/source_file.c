#include "cli/analysis/source/source_file.h"

#include <errno.h>

#include "common/os/file.h"

bool source_folders_read(struct source_folders *folders, const struct arguments *arguments,
                         const char *fallback)
{
    size_t position = 0;
    bool has_memory = true;
    for (const char *path; (path = arguments_next(arguments, "source-dir", &position));) {
        struct os_file_info info;
        bool exists = os_path_get_info(path, &info);
        if (!exists || info.kind != OS_FILE_FOLDER) {
            command_error("--source-dir %s: %s", path, strerror(exists ? ENOTDIR : errno));
            return false;
        }
        has_memory &= array_push(&folders->paths, path);
    }
    if (folders->paths.count == 0 && fallback)
        has_memory &= array_push(&folders->paths, fallback);
    if (!has_memory)
        command_error("out of memory");
    return has_memory;
}

void source_folders_finish(struct source_folders *folders)
{
    array_finish(&folders->paths);
}

static bool is_source(const struct os_file_info *info)
{
    /* The files in /proc are regular and have the size 0. */
    return info->kind == OS_FILE_REGULAR && info->size > 0 && info->size <= SOURCE_FILE_BYTES_MAX;
}

/* Keeps the parts after the last one that is hidden or "..", with one slash between them. */
static void keep_safe_parts(const char *name, char tail[PATH_MAX])
{
    size_t length = 0;
    while (*name) {
        size_t size = strcspn(name, "/\\");
        if (size > 1 && *name == '.') {
            length = 0;
        } else if (size > 0 && *name != '.') {
            if (length > 0)
                tail[length++] = '/';
            memcpy(tail + length, name, size);
            length += size;
        }
        name += size + (name[size] != 0);
    }
    tail[length] = 0;
}

bool source_file_find(struct source_folders folders, const char *name, char path[PATH_MAX])
{
    char parts[PATH_MAX];
    if (strlen(name) >= sizeof(parts))
        return false;
    keep_safe_parts(name, parts);
    for (const char *tail = parts; *tail; tail += strcspn(tail, "/"), tail += *tail == '/') {
        for (size_t i = 0; i < folders.paths.count; i++) {
            const char *folder = folders.paths.items[i];
            bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
            struct os_file_info info;
            if (snprintf(path, PATH_MAX, "%s%s%s", folder, has_slash ? "" : "/", tail) < PATH_MAX &&
                os_path_get_info(path, &info) && is_source(&info))
                return true;
        }
    }
    return false;
}

bool source_file_read(const char *path, struct text *out)
{
    os_file file = os_file_open_nonblocking(path);
    struct os_file_info info;
    ptrdiff_t size = -1;
    if (file != OS_NO_FILE && os_file_get_info(file, &info) && is_source(&info) &&
        text_reserve(out, info.size))
        size = os_file_read_at(file, 0, out->bytes + out->length, info.size);
    os_file_close(file);
    out->length += size > 0 ? (size_t)size : 0;
    return size > 0;
}
