#include "cli/support/capture_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/format/output_file.h"
#include "common/os/path.h"
#include "common/settings/settings.h"
#include "common/util/log.h"

struct lister {
    struct capture_list *list;
    const char *name;
    const char *folder; /* set if only this run's captures are wanted */
    bool out_of_memory;
};

/* Takes over `descriptor`. */
static void read_description(struct listed_capture *capture, os_file descriptor)
{
    struct capture_file *file = capture_file_create(descriptor, NULL);
    if (!file)
        return;
    capture->program = memory_copy_text(file->info.program);
    for (uint32_t i = 0; i < file->info.setting_count && !capture->output_setting; i++) {
        if (strcmp(file->info.settings[i].name, settings_table[SETTING_OUTPUT].name) == 0)
            capture->output_setting = memory_copy_text(file->info.settings[i].value);
    }
    capture_file_close(file);
}

static void add_if_capture(struct lister *lister, const char *path, uint64_t number)
{
    struct os_file_info info;
    if (!os_path_get_info(path, &info) || info.kind != OS_FILE_REGULAR)
        return;
    struct listed_capture capture = {.number = number, .size = info.size};
    os_file descriptor = os_file_open_nonblocking(path);
    if (descriptor == OS_NO_FILE || !output_file_read_header(descriptor, &capture.header) ||
        (lister->folder && capture.header.run != output_file_run_hash())) {
        os_file_close(descriptor);
        return;
    }
    if (!array_reserve(&lister->list->captures, 1) || !(capture.path = memory_copy_text(path))) {
        lister->out_of_memory = true;
        os_file_close(descriptor);
        return;
    }
    capture.being_written = os_file_has_writer(descriptor);
    read_description(&capture, descriptor);
    lister->list->captures.items[lister->list->captures.count++] = capture;
}

/* The layer never makes a link, so one with a numbered name is the user's. */
static void add_if_numbered(const char *file_name, void *context)
{
    struct lister *lister = context;
    const char *dash = strrchr(file_name, '-');
    uint64_t number = dash ? strtoull(dash + 1, NULL, 10) : 0;
    char path[PATH_MAX];
    if (number >= 2 && output_file_numbered_name(lister->name, number, path) &&
        strcmp(os_path_file_name(path), file_name) == 0 && !os_path_is_link(path))
        add_if_capture(lister, path, number);
}

static int compare_numbers(const void *left, const void *right)
{
    const struct listed_capture *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

bool capture_list_init(struct capture_list *list, const char *name)
{
    *list = (struct capture_list){0};
    struct lister lister = {.list = list, .name = name};
    char copy[PATH_MAX];
    snprintf(copy, sizeof(copy), "%s", name);
    add_if_capture(&lister, name, 1);
    os_folder_visit(os_path_folder(copy), add_if_numbered, &lister);
    if (list->captures.count > 1)
        qsort(list->captures.items, list->captures.count, sizeof(*list->captures.items),
              compare_numbers);
    return !lister.out_of_memory;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* `lister->name` is what follows the pattern's last code. A numbered name or a save has .tally. */
static void add_if_of_run(const char *file_name, void *context)
{
    struct lister *lister = context;
    char path[PATH_MAX];
    if ((ends_with(file_name, lister->name) || ends_with(file_name, ".tally")) &&
        snprintf(path, sizeof(path), "%s/%s", lister->folder, file_name) < PATH_MAX)
        add_if_capture(lister, path, 0);
}

static int compare_paths(const void *left, const void *right)
{
    const struct listed_capture *a = left, *b = right;
    return strcmp(a->path, b->path);
}

bool capture_list_init_of_run(struct capture_list *list, const char *pattern)
{
    *list = (struct capture_list){0};
    char copy[PATH_MAX], folder[PATH_MAX];
    snprintf(copy, sizeof(copy), "%s", pattern);
    output_file_anchor_pattern(copy);
    if (!output_file_fixed_name(os_path_folder(copy), folder))
        return true;
    const char *name = os_path_file_name(pattern), *code = strrchr(name, '%');
    struct lister lister = {
        .list = list, .name = code && code[1] ? code + 2 : name, .folder = folder};
    os_folder_visit(folder, add_if_of_run, &lister);
    if (list->captures.count > 1)
        qsort(list->captures.items, list->captures.count, sizeof(*list->captures.items),
              compare_paths);
    return !lister.out_of_memory;
}

void capture_list_finish(struct capture_list *list)
{
    for (size_t i = 0; i < list->captures.count; i++) {
        memory_free(list->captures.items[i].path);
        memory_free(list->captures.items[i].program);
        memory_free(list->captures.items[i].output_setting);
    }
    array_finish(&list->captures);
}

const struct listed_capture *capture_list_named(const struct capture_list *list)
{
    const struct listed_capture *first = list->captures.items;
    return list->captures.count > 0 && first->number == 1 ? first : NULL;
}

void capture_list_announce(const char *role, const struct listed_capture *capture, const char *path)
{
    log_warn("%s, of %s%s: %s", role, capture->program ? capture->program : "an unknown program",
             capture->being_written ? ", is still being written" : "", path);
}
