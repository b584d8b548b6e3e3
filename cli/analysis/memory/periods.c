#include "cli/analysis/memory/periods.h"

void memory_periods_finish(struct memory_periods *periods)
{
    array_finish(&periods->list);
}

static void add_checkpoint(struct memory_periods *periods, struct memory_checkpoint checkpoint)
{
    if (periods->ended_frames++ % (UINT64_C(1) << periods->shift))
        return;
    if (periods->checkpoint_count == MEMORY_CHECKPOINTS_MAX) {
        periods->checkpoint_count /= 2;
        periods->shift++;
        for (size_t i = 0; i < periods->checkpoint_count; i++)
            periods->checkpoints[i] = periods->checkpoints[2 * i];
    }
    periods->checkpoints[periods->checkpoint_count++] = checkpoint;
}

bool memory_periods_add(struct memory_periods *periods, const struct scope_frame *frame,
                        uint64_t start_ns)
{
    if (!frame->first_part)
        return true;
    /* Where the capture lacks an end of the frame, the frame's own calls stand in for it. */
    struct memory_period period = {frame->cpu_calls.begin_ns, frame->cpu_calls.end_ns};
    if (!period.from_ns && frame->call_count > 0)
        period.from_ns = start_ns + (uint64_t)frame->calls[0].begin_ns;
    if (!period.to_ns && frame->call_count > 0)
        period.to_ns = start_ns + (uint64_t)frame->calls[frame->call_count - 1].end_ns;
    size_t count = periods->list.count;
    uint64_t last_ns = count > 0 ? periods->list.items[count - 1].to_ns : 0;
    if (!period.from_ns || period.to_ns < period.from_ns || period.to_ns < last_ns)
        return true;

    bool follows =
        count > 0 && (frame->number == periods->last_frame + 1 || period.from_ns <= last_ns);
    periods->last_frame = frame->number;
    periods->last_ns = period.to_ns;
    if (frame->ended)
        add_checkpoint(periods, (struct memory_checkpoint){frame->number, period.to_ns});
    if (follows)
        periods->list.items[count - 1].to_ns = period.to_ns;
    return follows || array_push(&periods->list, period);
}

void memory_periods_close(struct memory_periods *periods, const struct scope_options *options)
{
    if (periods->list.count > 0 && (!options->has_frame_range || options->last_frame == UINT64_MAX))
        periods->list.items[periods->list.count - 1].to_ns = MEMORY_NO_END;
}

void memory_periods_remove_losses(struct memory_periods *periods,
                                  const struct memory_losses *losses)
{
    struct memory_period whole = {losses->forgotten_ns,
                                  losses->stopped_ns ? losses->stopped_ns - 1 : MEMORY_NO_END};
    size_t kept = 0;
    for (size_t i = 0; i < periods->list.count; i++) {
        struct memory_period period = periods->list.items[i];
        period.from_ns = period.from_ns > whole.from_ns ? period.from_ns : whole.from_ns;
        period.to_ns = period.to_ns < whole.to_ns ? period.to_ns : whole.to_ns;
        if (period.from_ns <= period.to_ns)
            periods->list.items[kept++] = period;
    }
    periods->list.count = kept;
    kept = 0;
    for (size_t i = 0; i < periods->checkpoint_count; i++) {
        uint64_t time_ns = periods->checkpoints[i].time_ns;
        if (time_ns >= whole.from_ns && time_ns <= whole.to_ns)
            periods->checkpoints[kept++] = periods->checkpoints[i];
    }
    periods->checkpoint_count = kept;
}

bool memory_periods_meet(const struct memory_periods *periods, struct memory_period period)
{
    size_t low = 0, high = periods->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (periods->list.items[middle].to_ns < period.from_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low < periods->list.count && memory_period_meets(periods->list.items[low], period);
}
