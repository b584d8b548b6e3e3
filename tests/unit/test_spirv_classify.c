/* What single instructions count as, by the table in docs/shader-opcodes.md. */
#include "common/spirv/classify.h"

#include "tests/unit/spirv_words.h"
#include "tests/unit/unit.h"

enum {
    UINT = 1,
    FLOAT,
    VEC3,
    VEC4,
    FIVE,
    FIVE_VEC3,
    NODE_POINTER,
    NODE,
    SPARSE,
    BUFFER_TYPE,
    SHARED_TYPE,
    LOCAL_TYPE,
    PUSHED_TYPE,
    BUFFER,
    SHARED,
    LOCAL,
    PUSHED,
    COLOR,
    ARRAY_VALUE,
    GLSL,
    PRINTF,
    OTHER_SET,
    RESULT,
};

static const uint32_t declarations[] = {
    HEADER,
    OP(ExtInstImport, GLSL, TEXT('G', 'L', 'S', 'L'), TEXT('.', 's', 't', 'd'),
       TEXT('.', '4', '5', '0'), 0),
    OP(ExtInstImport, PRINTF, TEXT('N', 'o', 'n', 'S'), TEXT('e', 'm', 'a', 'n'),
       TEXT('t', 'i', 'c', '.'), 'P'),
    OP(ExtInstImport, OTHER_SET, 'X'),
    OP(TypeInt, UINT, 32, 0),
    OP(TypeFloat, FLOAT, 32),
    OP(TypeVector, VEC3, FLOAT, 3),
    OP(TypeVector, VEC4, FLOAT, 4),
    OP(Constant, UINT, FIVE, 5),
    OP(TypeArray, FIVE_VEC3, VEC3, FIVE),
    OP(TypeForwardPointer, NODE_POINTER, SpvStorageClassPhysicalStorageBuffer),
    OP(TypeStruct, NODE, NODE_POINTER, VEC3),
    OP(TypeStruct, SPARSE, UINT, VEC4),
    OP(TypePointer, BUFFER_TYPE, SpvStorageClassStorageBuffer, NODE),
    OP(TypePointer, SHARED_TYPE, SpvStorageClassWorkgroup, FIVE_VEC3),
    OP(TypePointer, LOCAL_TYPE, SpvStorageClassFunction, NODE),
    OP(TypePointer, PUSHED_TYPE, SpvStorageClassPushConstant, NODE),
    OP(Undef, BUFFER_TYPE, BUFFER),
    OP(Undef, SHARED_TYPE, SHARED),
    OP(Undef, LOCAL_TYPE, LOCAL),
    OP(Undef, PUSHED_TYPE, PUSHED),
    OP(Undef, VEC4, COLOR),
    OP(Undef, FIVE_VEC3, ARRAY_VALUE),
};

#define CLASSIFY(...) classify((const uint32_t[]){__VA_ARGS__})

static struct classified_instruction classify(const uint32_t *instruction)
{
    uint32_t code[sizeof(declarations) / 4 + 8];
    size_t size = (instruction[0] >> SpvWordCountShift) * sizeof(*code);
    memcpy(code, declarations, sizeof(declarations));
    memcpy(code + sizeof(declarations) / 4, instruction, size);
    struct spirv_walk walk;
    assert_true(spirv_walk_init(&walk, code, sizeof(declarations) + size));
    struct classified_instruction last = {0};
    for (struct classified_instruction next; spirv_walk_next(&walk, &next);)
        last = next;
    spirv_walk_finish(&walk);
    assert_int_equal(last.offset, sizeof(declarations) / 4);
    return last;
}

#define CHECK(instruction, amount, loaded, stored)                   \
    do {                                                             \
        struct classified_instruction found = CLASSIFY(instruction); \
        assert_int_equal(found.counts_as, amount);                   \
        assert_int_equal(found.loaded_bytes, loaded);                \
        assert_int_equal(found.stored_bytes, stored);                \
    } while (0)

static void the_opcode_gives_the_class(void **state)
{
    (void)state;
    CHECK(OP(FMul, VEC4, RESULT, COLOR, COLOR), SHADER_ALU, 0, 0);
    CHECK(OP(Bitcast, FLOAT, RESULT, FIVE), SHADER_ALU, 0, 0);
    CHECK(OP(GroupNonUniformIAdd, UINT, RESULT, FIVE, 0, FIVE), SHADER_ALU, 0, 0);
    CHECK(OP(ExtInst, VEC4, RESULT, GLSL, 4, COLOR), SHADER_ALU, 0, 0);
    CHECK(OP(ImageSampleImplicitLod, VEC4, RESULT, 90, 91), SHADER_TEXTURE, 0, 0);
    CHECK(OP(ImageSparseDrefGather, SPARSE, RESULT, 90, 91, 92), SHADER_TEXTURE, 0, 0);
    CHECK(BARE(DemoteToHelperInvocation), SHADER_DISCARDS, 0, 0);
    CHECK(OP(ExtInst, UINT, RESULT, PRINTF, 1), COUNTS_AS_NOTHING, 0, 0);
    CHECK(OP(SampledImage, 89, RESULT, 90, 91), COUNTS_AS_NOTHING, 0, 0);
    CHECK(OP(CompositeExtract, FLOAT, RESULT, COLOR, 1), COUNTS_AS_NOTHING, 0, 0);
}

static void an_access_counts_by_its_storage_class_and_type(void **state)
{
    (void)state;
    CHECK(OP(Load, NODE, RESULT, BUFFER), SHADER_MEMORY, 8 + 12, 0);
    CHECK(OP(Store, SHARED, ARRAY_VALUE), SHADER_MEMORY, 0, 5 * 12);
    CHECK(OP(CopyMemory, LOCAL, BUFFER), SHADER_MEMORY, 8 + 12, 0);
    CHECK(OP(CopyMemory, BUFFER, BUFFER), SHADER_MEMORY, 8 + 12, 8 + 12);
    CHECK(OP(AtomicIAdd, UINT, RESULT, 90, FIVE, FIVE, FIVE), SHADER_MEMORY, 4, 4);
    CHECK(OP(AtomicStore, 90, FIVE, FIVE, FIVE), SHADER_MEMORY, 0, 4);
    CHECK(OP(ImageSparseRead, SPARSE, RESULT, 90, 91), SHADER_MEMORY, 16, 0);
    CHECK(OP(ImageWrite, 90, 91, COLOR), SHADER_MEMORY, 0, 16);
    CHECK(OP(Load, NODE, RESULT, LOCAL), COUNTS_AS_NOTHING, 0, 0);
    CHECK(OP(CopyMemory, LOCAL, PUSHED), COUNTS_AS_NOTHING, 0, 0);
    CHECK(OP(Load, NODE, RESULT, UINT32_MAX), COUNTS_AS_NOTHING, 0, 0);
}

static void a_new_opcode_or_instruction_set_is_unknown(void **state)
{
    (void)state;
    assert_int_equal(CLASSIFY(1u << SpvWordCountShift | 0xfff0).kind, OPCODE_UNKNOWN);
    assert_int_equal(CLASSIFY(OP(ExtInst, UINT, RESULT, OTHER_SET, 1)).kind, OPCODE_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_opcode_gives_the_class),
        cmocka_unit_test(an_access_counts_by_its_storage_class_and_type),
        cmocka_unit_test(a_new_opcode_or_instruction_set_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
