#include "layer/device/frame_progress.h"

void frame_progress_restart(struct frame_progress *progress)
{
    progress->run.id.numbering++;
    progress->frame = progress->run;
}

static void add_call(struct frame_so_far *frame, const struct frame_place *place, bool has_work)
{
    frame->records += place->is_read;
    frame->lacks_work |= has_work && !place->is_read;
}

void frame_progress_add_call(struct frame_progress *progress, struct frame_place *place,
                             bool has_work, uint64_t cpu_ns)
{
    struct frame_so_far *frame = &progress->frame;
    add_call(&progress->run, place, has_work);
    add_call(frame, place, has_work);
    place->first = *frame;
    place->run_records = progress->run.records;
    if (place->next == frame->id.number)
        return;
    *frame = (struct frame_so_far){.id = {frame->id.numbering, place->next}, .from_ns = cpu_ns};
    if (place->last == place->next)
        add_call(frame, place, has_work);
}

void frame_progress_roll_back(struct frame_progress *progress, struct frame_place *place)
{
    if (progress->frame.id.numbering != place->first.id.numbering)
        return;
    uint64_t later_records = progress->run.records - place->run_records;
    progress->frame = place->first;
    progress->frame.records += later_records;
    place->last = place->next = place->first.id.number;
}
