#include "layer/worker/open_labels.h"

#include <string.h>

void open_labels_finish(struct open_labels *labels)
{
    for (size_t i = 0; i < labels->begins.count; i++)
        memory_free((char *)labels->begins.items[i].edge.name);
    array_finish(&labels->begins);
    labels->is_incomplete = false;
}

/* Makes the labels from `first` on, whose names are borrowed, into restatements that own them. */
static void adopt(struct open_labels *labels, size_t first)
{
    struct event *begins = labels->begins.items;
    size_t count = first;
    for (size_t i = first; i < labels->begins.count; i++) {
        struct event_edge edge = {.time_ns = EVENT_TIME_OF_CONTENTS,
                                  .key = begins[i].edge.key,
                                  .name = memory_copy_text(begins[i].edge.name)};
        if (edge.name)
            begins[count++] = (struct event){
                .type = EVENT_BEGIN, .kind = SCOPE_LABEL, .flags = SCOPE_CONTINUED, .edge = edge};
    }
    labels->is_incomplete |= count < labels->begins.count;
    labels->begins.count = count;
}

/* The first `*owned` labels own their names. */
static void end_label(struct open_labels *labels, uint64_t stack, size_t *owned)
{
    struct event *begins = labels->begins.items;
    size_t end = labels->begins.count;
    while (end > 0 && begins[end - 1].edge.key != stack)
        end--;
    if (end == 0)
        return;
    if (end <= *owned) {
        memory_free((char *)begins[end - 1].edge.name);
        --*owned;
    }
    if (end < labels->begins.count)
        memmove(&begins[end - 1], &begins[end], (labels->begins.count - end) * sizeof(*begins));
    labels->begins.count--;
}

/* Most labels end in the record in which they begin, so only the others have their names copied. */
void open_labels_follow(struct open_labels *labels, const struct record *record)
{
    if (record->restates_labels)
        open_labels_finish(labels);
    size_t owned = labels->begins.count;
    for (size_t i = 0; i < record->event_count; i++) {
        const struct event *event = &record->events[i];
        if (event->type == EVENT_BEGIN && event->kind == SCOPE_LABEL)
            labels->is_incomplete |= !array_push(&labels->begins, *event);
        else if (event->type == EVENT_END && event->kind == SCOPE_LABEL)
            end_label(labels, event->edge.key, &owned);
    }
    adopt(labels, owned);
}

void open_labels_copy(struct open_labels *copy, const struct open_labels *labels)
{
    for (size_t i = 0; i < labels->begins.count; i++)
        (void)array_push(&copy->begins, labels->begins.items[i]);
    adopt(copy, 0);
}
