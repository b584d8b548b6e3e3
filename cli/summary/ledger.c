#include "cli/summary/ledger.h"

#define PREFETCH_AHEAD 3

/* An account's frames of one structure. */
struct variant {
    struct ledger_sums sums;
    uint32_t account, structure, next;
    bool joined;
};

void ledger_finish(struct ledger *ledger)
{
    array_finish(&ledger->accounts);
    array_finish(&ledger->variants);
    index_finish(&ledger->variant_index);
    arena_finish(&ledger->arena);
}

static struct ledger_sums empty_sums(const struct ledger *ledger, struct tally *tallies)
{
    for (uint32_t i = 0; i < ledger->width; i++)
        tallies[i] = (struct tally){0, SUMMARY_ABSENT, 0};
    return (struct ledger_sums){0, tallies};
}

uint32_t ledger_open(struct ledger *ledger, struct tally *tallies)
{
    struct account account = {.sums = empty_sums(ledger, tallies), .first_variant = SUMMARY_NONE};
    if (!array_push(&ledger->accounts, account))
        return SUMMARY_NONE;
    return (uint32_t)ledger->accounts.count - 1;
}

static void add(struct ledger_sums *sums, const double *values, uint32_t width)
{
    struct tally *tallies = sums->tallies;
    sums->frames++;
    for (uint32_t i = 0; i < width; i++) {
        if (isnan(values[i]))
            tallies[i].frames++;
        else if (values[i] != 0)
            tallies[i].mean += values[i];
    }
}

static bool post_variant(struct ledger *ledger, uint32_t account, const double *values,
                         uint32_t structure)
{
    uint32_t hash = index_hash_number((uint64_t)account << 32 | structure);
    uint32_t step = 0;
    for (uint32_t item; (item = index_next(&ledger->variant_index, hash, &step)) != INDEX_NONE;) {
        struct variant *variant = &ledger->variants.items[item];
        if (variant->account == account && variant->structure == structure) {
            add(&variant->sums, values, ledger->width);
            return true;
        }
    }
    size_t size = ledger->width * sizeof(struct tally);
    size_t cost = size + 2 * sizeof(struct variant);
    if (ledger->room < cost)
        return true; /* the frame stays unjoined */
    ledger->room -= cost;
    struct tally *tallies = arena_alloc(&ledger->arena, size);
    if (!tallies)
        return false;
    uint32_t *first = &ledger->accounts.items[account].first_variant;
    struct variant variant = {empty_sums(ledger, tallies), account, structure, *first, false};
    add(&variant.sums, values, ledger->width);
    *first = (uint32_t)ledger->variants.count;
    return array_push(&ledger->variants, variant) &&
           index_add(&ledger->variant_index, hash, *first);
}

bool ledger_post(struct ledger *ledger, uint32_t account, const double *values, uint32_t structure,
                 bool first_frame)
{
    struct account *target = &ledger->accounts.items[account];
    /* Frames repeat their order, and the sums of ten thousand draws do not stay in the cache. */
    if (account + PREFETCH_AHEAD < ledger->accounts.count) {
        const struct tally *ahead = target[PREFETCH_AHEAD].sums.tallies;
        for (uint32_t i = 0; i < ledger->width; i += 2)
            __builtin_prefetch(&ahead[i], 1);
    }
    add(&target->sums, values, ledger->width);
    if (first_frame) {
        target->in_first_frame = true;
        for (uint32_t i = 0; i < ledger->width; i++)
            target->sums.tallies[i].first = values[i];
    }
    return !ledger->rotates || post_variant(ledger, account, values, structure);
}

static bool is_rotating(const struct account *account, uint32_t column)
{
    uint64_t frames = account->sums.tallies[column].frames;
    return frames > 0 && frames < account->sums.frames;
}

/* Marks the variants that have every rotating counter, and returns their number of frames. */
static uint64_t mark_joined(struct ledger *ledger, const struct account *account)
{
    struct variant *variants = ledger->variants.items;
    uint64_t frames = 0;
    for (uint32_t item = account->first_variant; item != SUMMARY_NONE; item = variants[item].next) {
        bool joined = true;
        for (uint32_t i = 0; joined && i < ledger->width; i++)
            joined = !is_rotating(account, i) || variants[item].sums.tallies[i].frames > 0;
        variants[item].joined = joined;
        frames += joined ? variants[item].sums.frames : 0;
    }
    return frames;
}

static struct tally joined_tally(const struct ledger *ledger, const struct account *account,
                                 uint32_t column, uint64_t joined_frames)
{
    const struct variant *variants = ledger->variants.items;
    struct tally tally = {0, SUMMARY_ABSENT, 0};
    for (uint32_t item = account->first_variant; item != SUMMARY_NONE; item = variants[item].next) {
        const struct tally *part = &variants[item].sums.tallies[column];
        if (variants[item].joined) {
            tally.mean += part->mean / (double)part->frames * (double)variants[item].sums.frames;
            tally.frames += part->frames;
        }
    }
    tally.mean = joined_frames ? tally.mean / (double)joined_frames : SUMMARY_ABSENT;
    return tally;
}

static void close_account(struct ledger *ledger, struct account *account)
{
    uint64_t joined_frames = ledger->rotates ? mark_joined(ledger, account) : 0;
    for (uint32_t i = 0; i < ledger->width; i++) {
        struct tally *tally = &account->sums.tallies[i];
        if (ledger->rotates && is_rotating(account, i)) {
            *tally = joined_tally(ledger, account, i, joined_frames);
            account->unjoined_frames = account->sums.frames - joined_frames;
        } else {
            tally->mean = tally->frames ? tally->mean / (double)tally->frames : SUMMARY_ABSENT;
        }
    }
}

static void count_present(const struct ledger *ledger, const struct ledger_sums *sums)
{
    for (uint32_t i = 0; i < ledger->width; i++)
        sums->tallies[i].frames = sums->frames - sums->tallies[i].frames;
}

void ledger_close(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->variants.count; i++)
        count_present(ledger, &ledger->variants.items[i].sums);
    for (size_t i = 0; i < ledger->accounts.count; i++)
        count_present(ledger, &ledger->accounts.items[i].sums);
    for (size_t i = 0; i < ledger->accounts.count; i++)
        close_account(ledger, &ledger->accounts.items[i]);
}
