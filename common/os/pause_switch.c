#include "common/os/pause_switch.h"

#define FILE_NAME "vktally-control-1"

bool pause_switch_init(struct pause_switch *pause, bool paused)
{
    uint32_t word = paused;
    atomic_init(&pause->fallback, word);
    bool is_shared = control_file_init(&pause->control, FILE_NAME, &word, sizeof(word));
    pause->paused = is_shared ? pause->control.content : &pause->fallback;
    return is_shared;
}

void pause_switch_finish(struct pause_switch *pause)
{
    control_file_finish(&pause->control);
    pause->paused = &pause->fallback;
}

struct switch_change {
    uint32_t word;
    int count;
};

static void write_switch(os_file file, const char *path, void *context)
{
    (void)path;
    struct switch_change *change = context;
    change->count += os_write_all(file, &change->word, sizeof(change->word));
}

int pause_switch_set_in_process(os_pid process, bool paused)
{
    struct switch_change change = {.word = paused};
    return control_file_each(process, FILE_NAME, write_switch, &change) < 0 ? -1 : change.count;
}

int pause_switch_count_in_process(os_pid process)
{
    return control_file_each(process, FILE_NAME, NULL, NULL);
}
