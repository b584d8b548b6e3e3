#include "layer/submit/shared_shaders.h"

/* The parts of `shader.queue_use`. */
#define USE_COUNT UINT64_C(0xffffffff) /* the measured submits that have entered */
#define USE_QUEUE_SHIFT 32             /* the queue of the latest submit */
#define USE_QUEUE (UINT64_C(0xffffff) << USE_QUEUE_SHIFT)
#define USE_UNMEASURED (UINT64_C(1) << 62) /* that submit may still be running, uncounted */
#define USE_MIXED (UINT64_C(1) << 63)      /* it stays until all submits have left */

static void note_submit(const struct recording *recording, uint32_t queue, bool is_measured)
{
    for (size_t i = 0; i < recording->counted_shaders.count; i++) {
        struct stage_shader *shader = recording->counted_shaders.items[i].shader;
        uint64_t before = shader->queue_use, after;
        do {
            uint64_t count = before & USE_COUNT, this_queue = (uint64_t)queue << USE_QUEUE_SHIFT;
            bool runs_elsewhere =
                (before & USE_QUEUE) != this_queue && (count || (before & USE_UNMEASURED));
            bool is_mixed = runs_elsewhere || (count && (before & USE_MIXED));
            after = (count + is_measured) | this_queue | (is_measured ? 0 : USE_UNMEASURED) |
                    (is_mixed ? USE_MIXED : 0);
        } while (!atomic_compare_exchange_weak(&shader->queue_use, &before, after));
    }
}

void shared_shaders_enter(const struct recording *recording, uint32_t queue)
{
    note_submit(recording, queue, true);
}

void shared_shaders_note_unmeasured(const struct recording *recording, uint32_t queue)
{
    note_submit(recording, queue, false);
}

void shared_shaders_leave(const struct recording *recording)
{
    for (size_t i = 0; i < recording->counted_shaders.count; i++)
        recording->counted_shaders.items[i].shader->queue_use--;
}

bool shared_shaders_are_mixed(const struct stage_shader *shader)
{
    return shader->queue_use & USE_MIXED;
}
