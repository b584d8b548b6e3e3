/*
 * Feeds any bytes to `annotate` and to the search for the hottest loop, as the module of a counted
 * shader. The views that come from libraries are left out: those run in processes of their own.
 */
#include <stdlib.h>

#include "cli/analysis/source/hottest_loop.h"
#include "cli/render/annotate/listing_text.h"

#define IDS_MAX 1024
#define SPANS_MAX 256

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Each block gets a span, and a count that follows from its id. */
static uint32_t make_spans(const struct shader *shader, struct code_span *spans,
                           uint64_t *executions)
{
    struct spirv_reader reader = {0};
    struct spirv_instruction next;
    uint32_t count = 0;
    bool is_module = spirv_reader_init(&reader, shader->code, shader->size);
    while (is_module && count < SPANS_MAX && spirv_reader_next(&reader, &next)) {
        if (next.opcode != SpvOpLabel)
            continue;
        spans[count] = (struct code_span){(uint32_t)(next.operands - 1 - shader->code), count};
        executions[count++] = hash_number(spirv_operand(&next, 0)) % 16;
    }
    return count;
}

static void check_sum(const struct code_listing *listing)
{
    uint64_t sum = instruction_counts_sum(listing->unplaced);
    for (size_t i = 0; i < listing->lines.count; i++)
        sum += instruction_counts_sum(listing->lines.items[i].counts);
    if (sum != instruction_counts_sum(listing->profile.total))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *out;
    out = out ? out : fopen("/dev/null", "we");
    uint32_t *code = malloc(size + 1);
    if (!out || !code)
        abort();
    memcpy(code, data, size);
    struct code_span spans[SPANS_MAX];
    uint64_t executions[SPANS_MAX];
    struct shader shader = {.name = "",
                            .entry_point = "",
                            .code = code,
                            .size = size,
                            .spans = spans,
                            .executions = executions,
                            .frames = 1};
    shader.span_count = shader.execution_count = make_spans(&shader, spans, executions);

    /* Tables for millions of ids would take most of the fuzzer's time. */
    if (size >= SPIRV_HEADER_WORDS * sizeof(*code) && code[SPIRV_BOUND_WORD] > IDS_MAX)
        code[SPIRV_BOUND_WORD] = IDS_MAX;

    struct hottest_loop hottest;
    hottest_loop_find(&shader, &hottest);
    struct code_listing listing;
    if (!listing_init(&listing, &shader, VIEW_SOURCE, (struct source_folders){0})) {
        check_sum(&listing);
        listing_write_text(out, &listing, &(struct shader_table){.frames = 1, .counted_frames = 1},
                           (struct excerpt_options){.top = size % 8 / 4, .context = 1});
    }
    listing_finish(&listing);
    free(code);
    return 0;
}
