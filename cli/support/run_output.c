#include "cli/support/run_output.h"

#include <errno.h>
#include <string.h>

#include "cli/support/capture_list.h"
#include "common/format/output_file.h"
#include "common/format/reader.h"
#include "common/os/path.h"
#include "common/util/log.h"

/* These two are os_output_checks. */
static const char *check_same_capture(os_file file, const void *expected)
{
    struct file_header header;
    bool is_same = output_file_read_header(file, &header) &&
                   header.checksum == ((const struct file_header *)expected)->checksum;
    return is_same ? NULL : "has changed";
}

static const char *check_empty(os_file file, const void *context)
{
    (void)context;
    struct os_file_info info;
    return os_file_get_info(file, &info) && info.size == 0 ? NULL : "is not empty";
}

/* Follows the layer's own rules, which keep another user's file and one that is being written. */
static bool empty_capture(const struct listed_capture *capture)
{
    struct os_output file;
    const char *reason_to_keep;
    if (!os_output_replace(&file, capture->path, check_same_capture, &capture->header,
                           &reason_to_keep))
        return false;
    os_output_close(&file);
    return true;
}

/* A capture that the user gave its numbered name with `-o` is not one of these. */
static bool was_meant_for(const struct listed_capture *capture, const char *name)
{
    char wanted[PATH_MAX];
    return capture->output_setting && output_file_fixed_name(capture->output_setting, wanted) &&
           strcmp(os_path_file_name(wanted), os_path_file_name(name)) == 0;
}

static bool are_of_one_run(const struct file_header *first, const struct file_header *second)
{
    return first->process == second->process || (first->run && first->run == second->run);
}

static bool copies_an_earlier_one(const struct capture_list *list, size_t index)
{
    const struct listed_capture *captures = list->captures.items;
    for (size_t i = 0; i < index; i++) {
        if (captures[i].header.checksum == captures[index].header.checksum)
            return true;
    }
    return false;
}

static uint64_t first_free_number(const char *name)
{
    uint64_t number = 2;
    char path[PATH_MAX];
    struct os_file_info info;
    while (output_file_numbered_name(name, number, path) &&
           (os_path_is_link(path) || os_path_get_info(path, &info)))
        number++;
    return number;
}

/*
 * Removes what the layer wrote beside `named` in the same run. It always takes the first free
 * number, so a capture past a free one, such as NAME-20240131.tally, has its name from the user.
 */
static void remove_numbered(const struct capture_list *list, const struct listed_capture *named)
{
    uint64_t end = first_free_number(named->path);
    for (size_t i = 1; i < list->captures.count && list->captures.items[i].number < end; i++) {
        const struct listed_capture *other = &list->captures.items[i];
        if (are_of_one_run(&named->header, &other->header) && was_meant_for(other, named->path) &&
            !copies_an_earlier_one(list, i) &&
            os_output_remove(other->path, check_same_capture, &other->header))
            log_info("removed %s, of the run that this one replaces", other->path);
    }
}

void run_output_prepare(struct run_output *output, const struct settings *settings)
{
    output->emptied = false;
    if (*settings->output != '/' || !output_file_fixed_name(settings->output, output->name)) {
        output->name[0] = '\0';
        return;
    }
    struct capture_list list;
    if (!capture_list_init(&list, output->name))
        log_warn("out of memory; an earlier run's captures may remain");
    /* The file is emptied and not removed, so that it keeps its permissions and its links. */
    const struct listed_capture *named = capture_list_named(&list);
    output->emptied = named && empty_capture(named);
    if (output->emptied)
        remove_numbered(&list, named);
    capture_list_finish(&list);
}

struct work {
    uint64_t commands; /* draws and dispatches */
    uint64_t submits;
};

/* Stops reading once there are more than `enough` commands. */
static struct work count_work(const char *path, uint64_t enough)
{
    struct work work = {0};
    struct capture_file *file = capture_file_open(path, NULL);
    struct capture_reader *reader = file ? capture_reader_create(file, false) : NULL;
    struct record record;
    while (reader && work.commands <= enough &&
           capture_reader_record(reader, &record) == READER_RECORD) {
        work.submits += record.type == RECORD_SUBMIT;
        for (const struct event *event; (event = capture_reader_event(reader));) {
            if (event->type == EVENT_SEGMENT)
                work.commands += event->segment.cpu_counts[CPU_DRAWS] +
                                 event->segment.cpu_counts[CPU_DISPATCHES];
        }
    }
    capture_reader_destroy(reader);
    capture_file_close(file);
    return work;
}

static bool is_of_this_run(const struct listed_capture *capture)
{
    return capture->header.run == output_file_run_hash();
}

struct candidate {
    const struct listed_capture *capture;
    struct work work;
};

static void keep_better(struct candidate *best, const struct listed_capture *capture,
                        struct work work)
{
    bool is_better = !best->capture                         ? true
                     : work.commands != best->work.commands ? work.commands > best->work.commands
                     : work.submits != best->work.submits   ? work.submits > best->work.submits
                                                          : capture->number < best->capture->number;
    if (is_better)
        *best = (struct candidate){capture, work};
}

/*
 * Returns NULL unless this run has several captures. The largest file usually wins, so it is read
 * last and only until it has.
 */
static const struct listed_capture *choose_main(const struct capture_list *list)
{
    const struct listed_capture *largest = NULL;
    struct candidate best = {0};
    for (size_t i = 0; i < list->captures.count; i++) {
        const struct listed_capture *capture = &list->captures.items[i];
        if (!is_of_this_run(capture))
            continue;
        const struct listed_capture *smaller = capture;
        if (!largest || capture->size > largest->size) {
            smaller = largest;
            largest = capture;
        }
        if (smaller)
            keep_better(&best, smaller, count_work(smaller->path, UINT64_MAX));
    }
    if (best.capture)
        keep_better(&best, largest, count_work(largest->path, best.work.commands));
    return best.capture;
}

static bool exchange(const char *name, const char *other)
{
    char target[PATH_MAX];
    if (os_path_resolve(name, target) && os_path_exchange(target, other))
        return true;
    log_warn("cannot move the main capture to %s: %s", name, strerror(errno));
    return false;
}

/* Returns whether there are several, which it then lists. */
static bool put_main_first(const struct capture_list *list)
{
    const struct listed_capture *named = capture_list_named(list), *chosen = choose_main(list);
    if (!chosen)
        return false;
    bool moved =
        named && named != chosen && is_of_this_run(named) && exchange(named->path, chosen->path);
    capture_list_announce("the main capture", chosen, moved ? named->path : chosen->path);
    for (size_t i = 0; i < list->captures.count; i++) {
        const struct listed_capture *other = &list->captures.items[i];
        if (other != chosen && is_of_this_run(other))
            capture_list_announce("another capture", other,
                                  moved && other == named ? chosen->path : other->path);
    }
    return true;
}

/* Names the captures that could pass for this run's, but were not the tool's to remove. */
static void warn_of_other_runs(const struct capture_list *list, const char *name)
{
    for (size_t i = 0; i < list->captures.count; i++) {
        const struct listed_capture *capture = &list->captures.items[i];
        if (!is_of_this_run(capture) && (capture->number == 1 || was_meant_for(capture, name)))
            log_warn("%s is from another run, and was kept", capture->path);
    }
}

static bool settle_name(const char *name, bool is_fixed)
{
    /* A pipe or a device has taken the first capture, and that cannot be undone. */
    struct os_file_info info;
    bool is_stream = os_path_get_info(name, &info) && info.kind != OS_FILE_REGULAR;
    struct capture_list list;
    bool has_listed = false;
    if (!capture_list_init(&list, name))
        log_warn("out of memory; %s may not be the main capture", name);
    else if (!is_stream)
        has_listed = put_main_first(&list);
    if (is_fixed)
        warn_of_other_runs(&list, name);
    capture_list_finish(&list);
    return has_listed;
}

bool run_output_settle(const struct run_output *output, const struct run_notes *notes)
{
    if (output->emptied && os_output_remove(output->name, check_empty, NULL))
        log_warn("removed %s, which held the capture of an earlier run", output->name);
    bool has_listed = *output->name && settle_name(output->name, true);
    for (size_t i = 0; i < notes->taken_names.count; i++) {
        if (strcmp(notes->taken_names.items[i], output->name) != 0)
            has_listed |= settle_name(notes->taken_names.items[i], false);
    }
    return has_listed;
}
