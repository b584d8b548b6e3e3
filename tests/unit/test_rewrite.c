/* Counting plans of modules that are put together here, word by word. */
#include "layer/shaders/rewrite_plan.h"
#include "layer/shaders/rewrite_refusals.h"
#include "tests/unit/spirv_words.h"
#include "tests/unit/unit.h"

enum {
    VOID = 1,
    UINT,
    ULONG,
    VALUE,
    LONG_VALUE,
    RESULT,
    MAIN,
    HELPER,
    LEAF,
    UNUSED
};

/* Labels have the ids from 20 on. */
#define START                                                                            \
    HEADER, OP(MemoryModel, 0, 1), OP(EntryPoint, SpvExecutionModelFragment, MAIN, 'm'), \
        OP(TypeVoid, VOID), OP(TypeInt, UINT, 32, 0), OP(TypeInt, ULONG, 64, 0),         \
        OP(Undef, UINT, VALUE), OP(Undef, ULONG, LONG_VALUE)
#define FUNCTION(id, label) OP(Function, VOID, id, 0, 19), LABEL(label)
#define LABEL(id) OP(Label, id)
#define GOTO(id) OP(Branch, id)
#define IF(then, other) OP(BranchConditional, VALUE, then, other)
#define ADD OP(IAdd, UINT, RESULT, VALUE, VALUE)
#define CALL(id) OP(FunctionCall, VOID, RESULT, id)
#define END BARE(Return), BARE(FunctionEnd)

#define REQUEST(words) \
    (&(struct rewrite_request){words, sizeof(words), "m", STAGE_FRAGMENT, true, false, true})

/* `expected` has a letter for each span. Spans with the same letter must share their counter. */
static void check_spans(const struct rewrite_request *request, const char *expected)
{
    const char *why_not;
    struct counting_plan *plan = counting_plan_create(request, &why_not);
    assert_non_null(plan);
    assert_int_equal(plan->span_count, strlen(expected));
    for (uint32_t a = 0; a < plan->span_count; a++) {
        for (uint32_t b = 0; b < a; b++)
            assert_int_equal(plan->spans[a].counter == plan->spans[b].counter,
                             expected[a] == expected[b]);
    }
    memory_free(plan);
}

/* clang-format off */
static const uint32_t branch_and_loop[] = {
    START, FUNCTION(MAIN, 20), IF(21, 22),
    LABEL(21), GOTO(22),
    LABEL(22), GOTO(23),
    LABEL(23), ADD, OP(LoopMerge, 26, 25, 0), IF(24, 26),
    LABEL(24), GOTO(25),
    LABEL(25), GOTO(23),
    LABEL(26), END,
};
static const uint32_t early_return[] = {
    START, FUNCTION(MAIN, 20), IF(21, 22),
    LABEL(21), BARE(Return),
    LABEL(22), END,
};
/* The literal's upper word is also the id of a label. */
static const uint32_t long_switch[] = {
    START, FUNCTION(MAIN, 20), OP(Switch, LONG_VALUE, 23, 1, 22, 21),
    LABEL(21), GOTO(22),
    LABEL(22), GOTO(23),
    LABEL(23), END,
};
static const uint32_t demoting_callee[] = {
    START, FUNCTION(MAIN, 20), CALL(LEAF), ADD, CALL(HELPER), ADD, END,
    FUNCTION(HELPER, 21), IF(22, 23),
    LABEL(22), BARE(DemoteToHelperInvocation), ADD, GOTO(23),
    LABEL(23), END,
    FUNCTION(UNUSED, 24), END,
    FUNCTION(LEAF, 25), END,
};
/* main calls the helper once, and again in a loop. The helper calls the leaf twice. */
static const uint32_t nested_calls[] = {
    START, FUNCTION(LEAF, 20), ADD, END,
    FUNCTION(MAIN, 21), CALL(HELPER), GOTO(22),
    LABEL(22), ADD, CALL(HELPER), OP(LoopMerge, 23, 22, 0), IF(22, 23),
    LABEL(23), END,
    FUNCTION(HELPER, 24), CALL(LEAF), CALL(LEAF), OP(ImageFetch, UINT, RESULT, VALUE, VALUE), END,
};
/* clang-format on */

static void blocks_share_a_count_only_if_they_run_equally_often(void **state)
{
    (void)state;
    check_spans(REQUEST(branch_and_loop), "abacdda");
    check_spans(REQUEST(early_return), "abc");
    check_spans(REQUEST(long_switch), "abba");
}

static void a_span_ends_where_the_invocation_may_end(void **state)
{
    (void)state;
    check_spans(REQUEST(demoting_callee), "abcdefg");
}

static void the_counts_of_callees_follow_from_their_calls(void **state)
{
    (void)state;
    const char *why_not;
    struct counting_plan *plan = counting_plan_create(REQUEST(nested_calls), &why_not);
    const struct full_plan *full = full_plan_of(plan);
    assert_int_equal(full->region_count, 2);
    assert_false(full->regions[0].is_private);
    assert_true(full->regions[1].is_private);

    /* 10 invocations, in the first and the last copy, run the loop 5 billion times in all. */
    const uint64_t rounds = 5000000000, calls = 10 + rounds;
    uint64_t *values = memory_alloc(plan->value_count, sizeof(*values));
    values[0] = 4;
    values[plan->value_count - full->copy_stride] = 6;
    values[1] = rounds;
    uint64_t executions[4] = {0}, amounts[SHADER_AMOUNT_COUNT] = {0};
    assert_int_equal(plan->execution_count, 4);
    for (uint64_t reads = 1; reads <= 2; reads++) {
        counting_plan_read(plan, values, executions, amounts);
        const uint64_t by_span[] = {2 * calls, 10, rounds, 10, calls};
        for (size_t i = 0; i < ARRAY_LENGTH(by_span); i++)
            assert_int_equal(executions[plan->spans[i].counter], reads * by_span[i]);
        assert_int_equal(amounts[SHADER_INVOCATIONS], reads * 10);
        assert_int_equal(amounts[SHADER_ALU], reads * (rounds + 2 * calls));
        assert_int_equal(amounts[SHADER_TEXTURE], reads * calls);
        assert_int_equal(amounts[SHADER_ACTIVE_LANES], reads * (rounds + 3 * calls));
    }
    memory_free(values);
    memory_free(plan);
}

static void the_count_of_a_loop_header_follows_from_entries_and_rounds(void **state)
{
    (void)state;
    const char *why_not;
    struct counting_plan *plan = counting_plan_create(REQUEST(branch_and_loop), &why_not);
    assert_int_equal(full_plan_of(plan)->region_count, 3);
    uint64_t *values = memory_alloc(plan->value_count, sizeof(*values));
    memcpy(values, (uint64_t[]){10, 3, 70}, 3 * sizeof(*values));
    uint64_t executions[4] = {0}, amounts[SHADER_AMOUNT_COUNT] = {0};
    counting_plan_read(plan, values, executions, amounts);
    const uint64_t by_span[] = {10, 3, 10, 10 + 70, 70, 70, 10};
    for (size_t i = 0; i < ARRAY_LENGTH(by_span); i++)
        assert_int_equal(executions[plan->spans[i].counter], by_span[i]);
    assert_int_equal(amounts[SHADER_ALU], 10 + 70);
    memory_free(values);
    memory_free(plan);
}

static void check_refusal(const struct rewrite_request *request, const char *expected)
{
    const char *why_not = NULL;
    assert_null(counting_plan_create(request, &why_not));
    assert_string_equal(why_not, expected);
}

static void what_is_not_understood_is_refused(void **state)
{
    (void)state;
    const uint32_t unknown[] = {START, FUNCTION(MAIN, 20), 1u << SpvWordCountShift | 0xfff0, END};
    check_refusal(REQUEST(unknown), REFUSAL_UNKNOWN_OPCODE);
    const uint32_t recursive[] = {
        START, FUNCTION(MAIN, 20), CALL(LEAF), END, FUNCTION(LEAF, 21), CALL(LEAF), END};
    check_refusal(REQUEST(recursive), REFUSAL_INVALID);
    const uint32_t leaving[] = {START, FUNCTION(LEAF, 20), GOTO(21), LABEL(21),
                                END,   FUNCTION(MAIN, 22), GOTO(21), BARE(FunctionEnd)};
    check_refusal(REQUEST(leaving), REFUSAL_INVALID);
    const uint32_t outside[] = {START, FUNCTION(MAIN, 20), GOTO(21), ADD, LABEL(21), END};
    check_refusal(REQUEST(outside), REFUSAL_INVALID);
    const uint32_t in_block[] = {
        START, OP(MemberDecorate, 30, 0, SpvDecorationBuiltIn, SpvBuiltInFragCoord),
        FUNCTION(MAIN, 20), END};
    check_refusal(REQUEST(in_block), REFUSAL_BUILTIN);

    uint32_t changed[] = {START, FUNCTION(MAIN, 20), END};
    struct rewrite_request *request = REQUEST(changed);
    changed[SPIRV_BOUND_WORD] = SPIRV_BOUND_MAX;
    check_refusal(request, REFUSAL_TOO_LARGE);
    changed[SPIRV_BOUND_WORD] = 100;
    request->stage = STAGE_VERTEX;
    check_refusal(request, REFUSAL_NO_ENTRY_POINT);
    request->stage = STAGE_OTHER;
    check_refusal(request, REFUSAL_STAGE);
    request->stage = STAGE_FRAGMENT;
    for (request->size = 0; request->size < sizeof(changed); request->size++)
        check_refusal(request, REFUSAL_INVALID);
    changed[SPIRV_VERSION_WORD] = SPIRV_VERSION(2, 0);
    check_refusal(request, REFUSAL_NEWER_VERSION);
}

static void the_pipeline_can_keep_the_tests_late(void **state)
{
    (void)state;
    struct rewrite_request *request = REQUEST(early_return);
    for (int allowed = 0; allowed < 2; allowed++) {
        const char *why_not;
        request->state_allows_early_tests = allowed;
        struct counting_plan *plan = counting_plan_create(request, &why_not);
        assert_int_equal(plan->tests_late, !allowed);
        memory_free(plan);
    }
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    const struct rewrite_request *request = REQUEST(nested_calls);
    struct counting_plan *plan = NULL;
    for (long allowed = 0; !plan; allowed++) {
        const char *why_not = NULL;
        memory_fail_after(allowed);
        plan = counting_plan_create(request, &why_not);
        if (!plan)
            assert_string_equal(why_not, REFUSAL_NO_MEMORY);
    }
    memory_fail_after(-1);
    size_t whole_size, size = 0;
    uint32_t *whole = counting_plan_rewrite(plan, request, 8, &whole_size), *module = NULL;
    for (long allowed = 0; !module; allowed++) {
        memory_fail_after(allowed);
        module = counting_plan_rewrite(plan, request, 8, &size);
    }
    memory_fail_after(-1);
    assert_int_equal(size, whole_size);
    assert_memory_equal(module, whole, size);
    memory_free(module);
    memory_free(whole);
    memory_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_share_a_count_only_if_they_run_equally_often),
        cmocka_unit_test(a_span_ends_where_the_invocation_may_end),
        cmocka_unit_test(the_counts_of_callees_follow_from_their_calls),
        cmocka_unit_test(the_count_of_a_loop_header_follows_from_entries_and_rounds),
        cmocka_unit_test(what_is_not_understood_is_refused),
        cmocka_unit_test(the_pipeline_can_keep_the_tests_late),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
