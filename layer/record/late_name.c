#include "layer/record/late_name.h"

void late_name_begin(struct recorder *r)
{
    struct object_log *log = &r->device->object_log;
    if (r->doubtfully_named)
        object_log_add_late_name(log, r->doubtfully_named, CAPTURE_OBJECT_RECORDING, "");
    r->doubtfully_named = 0;
    r->recording->object = object_log_new_id(log, CAPTURE_OBJECT_RECORDING);
}

uint64_t late_name_expect(const struct recorder *r)
{
    struct recording *recording = r->recording;
    if (recording->has_late_name || (given_name_or(&r->name, NULL) && !r->name_is_spent))
        return 0;
    atomic_store_explicit(&recording->wants_name, true, memory_order_relaxed);
    return recording->object;
}

void late_name_note_submit(const struct recording *recording)
{
    for (uint32_t i = 0; i < recording->child_count; i++) {
        struct recording *secondary = recording->children[i].recording;
        atomic_store_explicit(&secondary->was_submitted, true, memory_order_relaxed);
        late_name_note_submit(secondary);
    }
}

void late_name_set(struct recorder *r, const char *text)
{
    if (!given_name_set(&r->name, text))
        return;
    r->doubtfully_named = 0;
    r->name_is_spent = false;
    struct recording *recording = r->recording;
    const char *name = given_name_or(&r->name, NULL);
    if (!name || !recording || !recording->wants_name || recording->has_late_name)
        return;
    object_log_add_late_name(&r->device->object_log, recording->object, CAPTURE_OBJECT_RECORDING,
                             name);
    object_log_hold(&r->device->object_log, recording->object, 1);
    recording->has_late_name = true;
    if (r->secondary && !recording->was_submitted)
        r->name_is_spent = true;
    else
        r->doubtfully_named = recording->object;
}
