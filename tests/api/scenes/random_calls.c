/*
 * random-calls FIRST COUNT: programs of random calls, many of them out of order, one for each seed.
 *
 * The model knows nothing of frames, passes or attaching. It only adds up the work that was
 * recorded between each begin and its end, which every value that the API gives as present must
 * equal.
 */
#include <math.h>
#include <stdlib.h>

#include "tests/api/scenes/rig.h"

enum {
    STEPS = 600,
    SLOTS = 4, /* command buffers that are recorded at once; the first two are primaries */
    TAG_LIMIT = 24,
    DEPTH_MAX = 4,
    STATIC_MAX = 8,
};

/* A tag or a sample. A tag by name is called by its index, which is also a sample's id. */
struct scope {
    uint64_t work;   /* vertices plus compute invocations */
    uint32_t number; /* of a tag that was begun by number, else VKTALLY_NO_TAG */
    bool is_accepted, is_ended;
};

struct stack {
    struct scope *scopes[DEPTH_MAX];
    uint32_t depth;
};

struct slot {
    VkCommandBuffer commands; /* NULL unless it is being recorded */
    VkCommandBufferUsageFlags usage;
    uint64_t work;
    struct stack tags, samples;
    bool in_pass, has_refusal;
};

static struct {
    unsigned seed, state;
    bool skips_refused_ends;
    bool tags_all_work; /* so a frame is the sum of its outermost tags */
    vktally_collector collector;
    vktally_session session;
    struct slot slots[SLOTS], statics[STATIC_MAX];
    uint32_t static_count;
    struct scope scopes[STEPS];
    uint32_t scope_count;
} program;

static unsigned long frames_checked, tags_checked, samples_checked, calls_refused;

static uint32_t below(uint32_t limit)
{
    return (uint32_t)rand_r(&program.state) % limit;
}

static bool succeeds(vktally_status status)
{
    calls_refused += status < 0;
    return status == VKTALLY_OK;
}

static bool is_primary(const struct slot *slot)
{
    return slot < &program.slots[2];
}

static void add_work(struct slot *slot, uint64_t work)
{
    slot->work += work;
    for (uint32_t i = 0; i < slot->tags.depth; i++)
        slot->tags.scopes[i]->work += work;
    for (uint32_t i = 0; i < slot->samples.depth; i++)
        slot->samples.scopes[i]->work += work;
}

static void record_work(struct slot *slot)
{
    uint32_t size = below(40) + 1;
    if (program.tags_all_work && !(slot->tags.depth && slot->tags.scopes[0]->is_accepted))
        return;
    if (slot->in_pass)
        kit_draw(slot->commands, rig.pipeline, 3 * size);
    else
        kit_dispatch(slot->commands, rig.compute, size);
    add_work(slot, (uint64_t)size * (slot->in_pass ? 3 : KIT_GROUP_SIZE));
}

static void toggle_render_pass(struct slot *slot)
{
    if (slot->in_pass)
        kit_end_pass(slot->commands, &rig.pass);
    else
        kit_begin_pass(slot->commands, &rig.pass, 0);
    slot->in_pass = !slot->in_pass;
}

static void begin_tag(struct slot *slot)
{
    if (slot->tags.depth == DEPTH_MAX)
        return;
    char name[16];
    snprintf(name, sizeof(name), "%u", program.scope_count);
    struct scope *scope = &program.scopes[program.scope_count++];
    scope->number = below(3) ? VKTALLY_NO_TAG : below(TAG_LIMIT + 6) / 6 * 6 + below(2) * 5;
    scope->is_accepted =
        succeeds(scope->number == VKTALLY_NO_TAG
                     ? vktally_tag_begin_named(program.collector, slot->commands, name)
                     : vktally_tag_begin(program.collector, slot->commands, scope->number));
    slot->has_refusal |= !scope->is_accepted;
    /* Its end may pass for its parent's, and if a pass ends then, the parent has no value. */
    program.tags_all_work &= scope->is_accepted || program.skips_refused_ends || !slot->tags.depth;
    if (scope->is_accepted || !program.skips_refused_ends)
        slot->tags.scopes[slot->tags.depth++] = scope;
}

/* After a refusal, one end too many or too few is the correct program of the other habit. */
static void end_tag(struct slot *slot)
{
    if (slot->tags.depth == 0 && slot->has_refusal)
        return;
    succeeds(vktally_tag_end(program.collector, slot->commands));
    if (slot->tags.depth)
        slot->tags.scopes[--slot->tags.depth]->is_ended = true;
}

static void begin_sample(struct slot *slot)
{
    uint32_t id = program.scope_count;
    if (slot->samples.depth < DEPTH_MAX &&
        succeeds(vktally_sample_begin(program.session, slot->commands, id))) {
        program.scopes[id].number = VKTALLY_NO_TAG;
        slot->samples.scopes[slot->samples.depth++] = &program.scopes[program.scope_count++];
    }
}

/* It may not be the innermost. */
static void end_sample(struct slot *slot)
{
    struct stack *open = &slot->samples;
    struct scope *scope = open->depth ? open->scopes[below(open->depth)] : program.scopes;
    if (succeeds(vktally_sample_end(program.session, slot->commands,
                                    (uint32_t)(scope - program.scopes)))) {
        KIT_EXPECT(open->depth && scope == open->scopes[--open->depth]);
        scope->is_ended = true;
    }
}

static void begin_recording(struct slot *slot)
{
    *slot = (struct slot){.usage = below(3) ? ONE_TIME : is_primary(slot) ? 0 : SIMULTANEOUS};
    slot->in_pass = !is_primary(slot) && below(2);
    slot->commands = is_primary(slot)
                         ? kit_primary(rig.kit, slot->usage)
                         : kit_secondary(rig.kit, slot->usage, slot->in_pass ? &rig.pass : NULL, 0);
    if (below(4))
        succeeds(vktally_session_attach(program.session, slot->commands, below(8) == 0));
}

static void execute(struct slot *primary, const struct slot *secondary, uint32_t times)
{
    if (primary->in_pass)
        toggle_render_pass(primary);
    if (secondary->in_pass)
        kit_begin_pass(primary->commands, &rig.pass, KIT_SECONDARIES);
    for (uint32_t i = 0; i < times; i++) {
        vkCmdExecuteCommands(primary->commands, 1, &secondary->commands);
        add_work(primary, secondary->work);
    }
    if (secondary->in_pass)
        kit_end_pass(primary->commands, &rig.pass);
}

/* A primary is submitted, perhaps twice. A secondary is executed, kept for later, or culled. */
static void end_recording(struct slot *slot)
{
    while (slot->tags.depth && (slot->has_refusal || below(8)))
        end_tag(slot);
    while (slot->samples.depth && below(8))
        end_sample(slot);
    if (is_primary(slot) && slot->in_pass)
        toggle_render_pass(slot);
    kit_end(slot->commands);
    if (!below(4))
        succeeds(vktally_pass_attach(program.collector, slot->commands));
    struct slot *primary = &program.slots[below(2)];
    if (is_primary(slot)) {
        for (uint32_t runs = slot->usage ? 1 : below(2) + 1; runs > 0; runs--)
            kit_run(rig.kit, slot->commands);
    } else if (slot->usage == SIMULTANEOUS && program.static_count < STATIC_MAX) {
        program.statics[program.static_count++] = *slot;
    } else if (primary->commands) {
        execute(primary, slot, 1);
    }
    slot->commands = VK_NULL_HANDLE;
}

static void call_on_command_buffer(struct slot *slot)
{
    static void (*const calls[])(struct slot *) = {
        record_work, record_work, record_work,  begin_tag,  begin_tag,     begin_tag,
        end_tag,     end_tag,     begin_sample, end_sample, end_recording,
    };
    uint32_t choice = below(KIT_COUNT(calls) + 3);
    if (!slot->commands)
        begin_recording(slot);
    else if (choice < KIT_COUNT(calls))
        calls[choice](slot);
    else if (!below(3))
        succeeds(vktally_pass_attach(program.collector, slot->commands));
    else if (!below(12) && vkResetCommandBuffer(slot->commands, 0) == VK_SUCCESS)
        slot->commands = VK_NULL_HANDLE;
    else if (is_primary(slot) && program.static_count && below(2))
        execute(slot, &program.statics[below(program.static_count)], below(2) + 1);
    else if (is_primary(slot))
        toggle_render_pass(slot);
}

static bool is_some_tags_work(uint32_t number, double work)
{
    for (const struct scope *each = program.scopes; each < program.scopes + program.scope_count;
         each++) {
        if (each->number == number && each->is_ended && (double)each->work == work)
            return true;
    }
    return false;
}

/* Returns the value, or NAN if it is absent. */
static double check_tag(const vktally_tag_info *tag)
{
    vktally_value value;
    vktally_status status = vktally_tag_value(program.collector, tag->tag, tag->occurrence,
                                              rig_counter("work"), &value);
    KIT_EXPECT(value.is_present == (status == VKTALLY_OK));
    KIT_EXPECT(status != VKTALLY_NOT_MEASURED || value.reason);
    if (status != VKTALLY_OK)
        return NAN;
    const struct scope *named = tag->name ? &program.scopes[strtoul(tag->name, NULL, 10)] : NULL;
    if (named ? !named->is_accepted || !named->is_ended || (double)named->work != value.number
              : !is_some_tags_work(tag->tag, value.number))
        kit_fail("seed %u: tag %u '%s' has %.0f", program.seed, tag->tag, named ? tag->name : "",
                 value.number);
    tags_checked++;
    return value.number;
}

static void check_frame(void)
{
    vktally_frame_info frame;
    vktally_frame_wait(program.collector, VKTALLY_LAST_FRAME, 300000, NULL);
    if (vktally_frame_latest(program.collector, &frame) != VKTALLY_OK)
        return;
    double outermost = 0;
    for (uint32_t i = 0; i < frame.tag_count; i++) {
        vktally_tag_info tag;
        QUIETLY_OK(vktally_tag_at(program.collector, i, &tag));
        double work = check_tag(&tag);
        outermost += tag.depth == 0 ? work : 0;
    }
    vktally_value whole;
    if (isnan(outermost) || vktally_frame_check(program.collector, NULL) != VKTALLY_OK ||
        vktally_frame_value(program.collector, rig_counter("work"), &whole) != VKTALLY_OK)
        return;
    if (program.tags_all_work ? whole.number != outermost : whole.number < outermost)
        kit_fail("seed %u: the frame has %.0f, and its tags %.0f", program.seed, whole.number,
                 outermost);
    frames_checked++;
}

static void check_session(void)
{
    uint32_t ids[STEPS], count;
    vktally_session_samples(program.session, ids, STEPS, &count);
    for (uint32_t i = 0; i < count; i++) {
        double value;
        for (uint32_t run = 0; vktally_sample_double(program.session, ids[i], run,
                                                     rig_counter("work"), &value) == VKTALLY_OK;
             run++) {
            const struct scope *sample = &program.scopes[ids[i]];
            if (!sample->is_ended || (double)sample->work != value)
                kit_fail("seed %u: sample %u has %.0f", program.seed, ids[i], value);
            samples_checked++;
        }
    }
}

static void restart_session(void)
{
    check_session();
    succeeds(vktally_session_reset(program.session));
    succeeds(vktally_session_begin(program.session));
    for (struct slot *slot = program.slots; slot < program.slots + SLOTS; slot++)
        slot->samples.depth = 0;
}

/* Mostly the four calls of a frame, of which at most two fit at any time. */
static void call_on_frame(void)
{
    vktally_collector collector = program.collector;
    struct slot *slot = &program.slots[below(SLOTS)];
    VkCommandBuffer commands = below(2) ? slot->commands : VK_NULL_HANDLE;
    uint32_t choice = below(100);
    bool cuts_tags = commands && slot->tags.depth && choice >= 20 && choice < 55;
    if (choice < 20)
        succeeds(vktally_frame_begin(collector, NULL));
    else if (choice < 45)
        cuts_tags &= succeeds(vktally_pass_begin(collector, commands));
    else if (choice < 55)
        cuts_tags &= succeeds(vktally_pass_end(collector, commands));
    else if (choice < 75)
        succeeds(vktally_frame_end(collector));
    else if (choice < 85)
        check_frame();
    else if (choice < 87)
        succeeds(vktally_collector_disable(collector, program.tags_all_work ? "time" : "all"));
    else if (choice < 94)
        succeeds(vktally_collector_enable(collector, below(2) ? "work" : "work,time"));
    else if (choice < 95)
        succeeds(vktally_collector_set_strategy(collector, (vktally_strategy)below(2)));
    else if (choice < 98)
        succeeds(vktally_tag_enable(collector, below(3) * 6, program.tags_all_work || below(2)));
    else if (choice < 99)
        succeeds(vktally_session_end(program.session));
    else
        restart_session();
    program.tags_all_work &= !cuts_tags;
    /* Their ends would be too many, and might be taken for those of refused tags. */
    if (cuts_tags && program.skips_refused_ends)
        slot->tags.depth = 0;
}

static void run_program(unsigned seed)
{
    memset(&program, 0, sizeof(program));
    program.seed = program.state = seed;
    program.skips_refused_ends = seed % 2;
    program.tags_all_work = seed / 2 % 2;
    program.collector = rig_collector("work", TAG_LIMIT);
    program.session = rig_session("work", VKTALLY_PASSES_FEWEST);
    for (uint32_t step = 0; step < STEPS; step++) {
        if (below(10) < 7)
            call_on_command_buffer(&program.slots[below(SLOTS)]);
        else
            call_on_frame();
    }
    check_frame();
    check_session();
    QUIETLY_OK(vktally_collector_destroy(program.collector));
    QUIETLY_OK(vktally_session_destroy(program.session));
    KIT_CHECK(vkResetCommandPool(rig.kit->device, rig.kit->queues[0].pool, 0));
}

static void ignore_line(void *user, vktally_log_level level, const char *line)
{
    (void)user, (void)level, (void)line;
}

static void random_calls(void)
{
    rig_open(NULL);
    OK(vktally_device_set_log(rig.device, ignore_line, NULL));
    for (unsigned i = 0; i < kit_number(1, 1); i++)
        run_program(kit_number(0, 0) + i);
    printf("checked %lu %lu %lu, refused %lu\n", frames_checked, tags_checked, samples_checked,
           calls_refused);
    rig_close();
}

const struct kit_scene random_call_scenes[] = {
    {"random-calls", random_calls},
    {0},
};
