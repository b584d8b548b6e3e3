/* Summaries of modules that are put together here, word by word. */
#include "common/spirv/summary.h"

#include "common/util/memory.h"
#include "tests/unit/spirv_words.h"
#include "tests/unit/unit.h"

#define FUNCTION(id) OP(Function, 1, id, 0, 3)
#define MODULE(...)                      \
    {                                    \
        HEADER, __VA_ARGS__, FUNCTION(2) \
    }
/* The name is one letter. */
#define COMPUTE(function, name) OP(EntryPoint, SpvExecutionModelGLCompute, function, name)
#define LOCAL_SIZE(function, x, y, z) \
    OP(ExecutionMode, function, SpvExecutionModeLocalSize, x, y, z)
#define BUILTIN(id) OP(Decorate, id, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize)
#define SPEC_ID(id, number) OP(Decorate, id, SpvDecorationSpecId, number)
#define UINT 9

#define INVOCATIONS(code, name, specialization) \
    invocations((code), sizeof(code), (name), (specialization))

static uint32_t invocations(const uint32_t *code, size_t size, const char *name,
                            const VkSpecializationInfo *specialization)
{
    struct spirv_summary *summary = spirv_summary_create(code, size);
    struct spirv_shader shader;
    spirv_summary_find(summary, name, VK_SHADER_STAGE_COMPUTE_BIT, specialization, &shader);
    memory_free(summary);
    return shader.workgroup_size[0] * shader.workgroup_size[1] * shader.workgroup_size[2];
}

static const uint32_t value_64 = 64;
static const VkSpecializationInfo id_5_is_64 = {1, &(VkSpecializationMapEntry){5, 0, 4}, 4,
                                                &value_64};

static void each_entry_point_has_its_own_size(void **state)
{
    (void)state;
    const uint32_t code[] =
        MODULE(COMPUTE(2, 'a'), COMPUTE(4, 'b'), LOCAL_SIZE(4, 8, 8, 2), LOCAL_SIZE(2, 3, 5, 7));
    assert_int_equal(INVOCATIONS(code, "a", NULL), 3 * 5 * 7);
    assert_int_equal(INVOCATIONS(code, "b", &id_5_is_64), 8 * 8 * 2);
    assert_int_equal(INVOCATIONS(code, "c", NULL), 0);
    for (size_t size = 0; size < sizeof(code); size++)
        assert_int_equal(invocations(code, size, "a", NULL), 0);
}

static void a_size_by_ids_follows_the_specialization(void **state)
{
    (void)state;
    const uint32_t code[] =
        MODULE(COMPUTE(2, 'a'), OP(ExecutionModeId, 2, SpvExecutionModeLocalSizeId, 10, 11, 11),
               SPEC_ID(10, 5), OP(SpecConstant, UINT, 10, 16), OP(Constant, UINT, 11, 2));
    assert_int_equal(INVOCATIONS(code, "a", NULL), 16 * 2 * 2);
    assert_int_equal(INVOCATIONS(code, "a", &id_5_is_64), 64 * 2 * 2);
    VkSpecializationInfo too_short = id_5_is_64;
    too_short.dataSize = 2;
    assert_int_equal(INVOCATIONS(code, "a", &too_short), 0);
}

static void the_built_in_overrides_the_execution_mode(void **state)
{
    (void)state;
    const uint32_t code[] =
        MODULE(COMPUTE(2, 'a'), LOCAL_SIZE(2, 1, 1, 1), SPEC_ID(10, 5), BUILTIN(12),
               OP(SpecConstant, UINT, 10, 4), OP(Constant, UINT, 11, 3),
               OP(SpecConstantComposite, 8, 12, 11, 10, 11));
    assert_int_equal(INVOCATIONS(code, "a", NULL), 3 * 4 * 3);
    assert_int_equal(INVOCATIONS(code, "a", &id_5_is_64), 3 * 64 * 3);
}

static void a_size_that_is_not_certain_is_unknown(void **state)
{
    (void)state;
    const uint32_t expression[] =
        MODULE(COMPUTE(2, 'a'), LOCAL_SIZE(2, 1, 1, 1), BUILTIN(12), OP(Constant, UINT, 11, 3),
               OP(SpecConstantOp, UINT, 10, SpvOpIAdd, 11, 11),
               OP(SpecConstantComposite, 8, 12, 10, 11, 11));
    assert_int_equal(INVOCATIONS(expression, "a", NULL), 0);
    const uint32_t linked[] =
        MODULE(COMPUTE(2, 'a'), COMPUTE(4, 'b'), LOCAL_SIZE(2, 1, 1, 1), BUILTIN(12),
               OP(Constant, UINT, 11, 3), OP(ConstantComposite, 8, 12, 11, 11, 11));
    assert_int_equal(INVOCATIONS(linked, "a", NULL), 0);
    const uint32_t overflowing[] = MODULE(COMPUTE(2, 'a'), LOCAL_SIZE(2, 65537, 65537, 1));
    assert_int_equal(INVOCATIONS(overflowing, "a", NULL), 0);
}

static void the_stage_tells_entry_points_of_one_name_apart(void **state)
{
    (void)state;
    const uint32_t code[] = MODULE(OP(EntryPoint, SpvExecutionModelMeshEXT, 2, 'a'),
                                   OP(EntryPoint, SpvExecutionModelTaskEXT, 4, 'a'),
                                   OP(EntryPoint, SpvExecutionModelMissKHR, 5, 'a'),
                                   LOCAL_SIZE(2, 32, 2, 1), LOCAL_SIZE(4, 7, 1, 1));
    struct spirv_summary *summary = spirv_summary_create(code, sizeof(code));
    struct spirv_shader shader;
    assert_true(spirv_summary_find(summary, "a", VK_SHADER_STAGE_MESH_BIT_EXT, NULL, &shader));
    assert_memory_equal(shader.workgroup_size, ((uint32_t[]){32, 2, 1}), 12);
    assert_true(spirv_summary_find(summary, "a", VK_SHADER_STAGE_TASK_BIT_EXT, NULL, &shader));
    assert_memory_equal(shader.workgroup_size, ((uint32_t[]){7, 1, 1}), 12);
    assert_true(spirv_summary_find(summary, "a", VK_SHADER_STAGE_MISS_BIT_KHR, NULL, &shader));
    assert_int_equal(shader.workgroup_size[0], 0);
    assert_false(spirv_summary_find(summary, "a", VK_SHADER_STAGE_VERTEX_BIT, NULL, &shader));
    memory_free(summary);
}

#define ADD OP(IAdd, UINT, 20, 21, 21)
#define CALL(id) OP(FunctionCall, 1, 22, id)

/* a calls 4 twice and 5; 4 calls 5; only b reaches 6. */
/* clang-format off */
static const uint32_t calls[] = {
    HEADER, COMPUTE(2, 'a'), COMPUTE(6, 'b'),
    FUNCTION(2), ADD, CALL(4), CALL(4), CALL(5), BARE(FunctionEnd),
    FUNCTION(4), ADD, ADD, OP(LoopMerge, 30, 31, 0), CALL(5), BARE(FunctionEnd),
    FUNCTION(5), OP(ImageFetch, 8, 23, 24, 25), OP(ImageWrite, 24, 25, 23), BARE(FunctionEnd),
    FUNCTION(6), ADD, CALL(6), BARE(FunctionEnd),
};
/* clang-format on */

static void static_counts_hold_each_reached_function_once(void **state)
{
    (void)state;
    struct spirv_summary *summary = spirv_summary_create(calls, sizeof(calls));
    struct spirv_shader shader;
    assert_true(spirv_summary_find(summary, "a", VK_SHADER_STAGE_COMPUTE_BIT, NULL, &shader));
    assert_memory_equal(shader.static_counts, ((uint32_t[]){1 + 2, 1, 1, 1}), 16);
    assert_true(spirv_summary_find(summary, "b", VK_SHADER_STAGE_COMPUTE_BIT, NULL, &shader));
    assert_memory_equal(shader.static_counts, ((uint32_t[]){1, 0, 0, 0}), 16);
    memory_free(summary);
}

static void each_failed_allocation_gives_no_summary(void **state)
{
    (void)state;
    struct spirv_summary *summary = NULL;
    long allowed = 0;
    for (; !summary; allowed++) {
        memory_fail_after(allowed);
        summary = spirv_summary_create(calls, sizeof(calls));
    }
    memory_fail_after(-1);
    assert_true(allowed > 1);
    struct spirv_shader shader;
    assert_true(spirv_summary_find(summary, "a", VK_SHADER_STAGE_COMPUTE_BIT, NULL, &shader));
    assert_int_equal(shader.static_counts[STATIC_ALU], 1 + 2);
    memory_free(summary);
}

/* Each text has at most 15 characters. */
static void check_names(const char *path, const char *function, const char *source_file,
                        const char *debug_name)
{
    uint32_t p[4] = {0}, f[4] = {0};
    memcpy(p, path, strlen(path) + 1);
    memcpy(f, function, strlen(function) + 1);
    const uint32_t code[] =
        MODULE(COMPUTE(2, 'a'), OP(String, 10, 'x'), OP(String, 11, p[0], p[1], p[2], p[3]),
               OP(Source, 2, 450, 10), OP(Name, 2, f[0], f[1], f[2], f[3]), OP(Line, 11, 1, 1));
    struct spirv_summary *summary = spirv_summary_create(code, sizeof(code));
    struct spirv_shader shader;
    assert_true(spirv_summary_find(summary, "a", VK_SHADER_STAGE_COMPUTE_BIT, NULL, &shader));
    assert_string_equal(shader.source_file, source_file);
    assert_string_equal(shader.debug_name, debug_name);
    memory_free(summary);
}

static void the_debug_name_has_no_folders_and_no_placeholders(void **state)
{
    (void)state;
    check_names("/a/water.frag", "main", "/a/water.frag", "water.frag");
    check_names("C:\\a\\post.hlsl", "blur(vf2;", "C:\\a\\post.hlsl", "post.hlsl:blur");
    check_names("stdin", "blur", "", "blur");
    check_names("/dev/stdin", "main(", "", "");
    check_names("<source>", "__dxc_setup", "", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_entry_point_has_its_own_size),
        cmocka_unit_test(a_size_by_ids_follows_the_specialization),
        cmocka_unit_test(the_built_in_overrides_the_execution_mode),
        cmocka_unit_test(a_size_that_is_not_certain_is_unknown),
        cmocka_unit_test(the_stage_tells_entry_points_of_one_name_apart),
        cmocka_unit_test(static_counts_hold_each_reached_function_once),
        cmocka_unit_test(each_failed_allocation_gives_no_summary),
        cmocka_unit_test(the_debug_name_has_no_folders_and_no_placeholders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
