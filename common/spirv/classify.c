#include "common/spirv/classify.h"

#include <string.h>

#include "common/util/memory.h"

bool spirv_walk_init(struct spirv_walk *walk, const uint32_t *code, size_t size)
{
    *walk = (struct spirv_walk){.code = code};
    if (!spirv_reader_init(&walk->reader, code, size) || walk->reader.count > INT32_MAX ||
        code[SPIRV_BOUND_WORD] > SPIRV_BOUND_MAX)
        return false;
    walk->bound = code[SPIRV_BOUND_WORD];
    /* Id 0 is never defined, and stands in for those beyond the bound. */
    walk->ids = memory_alloc(walk->bound + 1, sizeof(*walk->ids));
    return walk->ids != NULL;
}

void spirv_walk_finish(struct spirv_walk *walk)
{
    memory_free(walk->ids);
    walk->ids = NULL;
}

static struct walked_id find(const struct spirv_walk *walk, uint32_t id)
{
    return walk->ids[id < walk->bound ? id : 0];
}

uint32_t spirv_walk_offset(const struct spirv_walk *walk, uint32_t id)
{
    return find(walk, id).offset;
}

struct spirv_instruction spirv_walk_definition(const struct spirv_walk *walk, uint32_t id)
{
    uint32_t offset = find(walk, id).offset;
    return offset ? spirv_instruction_at(walk->code, offset) : (struct spirv_instruction){0};
}

uint32_t spirv_walk_constant(const struct spirv_walk *walk, uint32_t id)
{
    struct spirv_instruction constant = spirv_walk_definition(walk, id);
    bool is_number = constant.opcode == SpvOpConstant || constant.opcode == SpvOpSpecConstant;
    return is_number ? spirv_operand(&constant, 2) : 0;
}

const char *spirv_walk_string(const struct spirv_walk *walk, uint32_t id)
{
    struct spirv_instruction string = spirv_walk_definition(walk, id);
    return string.opcode == SpvOpString ? spirv_text(&string, 1) : "";
}

enum instruction_set spirv_walk_set(const struct spirv_walk *walk, uint32_t id)
{
    bool is_import = spirv_walk_definition(walk, id).opcode == SpvOpExtInstImport;
    return is_import ? find(walk, id).detail : SET_UNKNOWN;
}

struct spirv_instruction spirv_walk_type(const struct spirv_walk *walk, uint32_t value)
{
    return spirv_walk_definition(walk, find(walk, value).detail);
}

uint32_t spirv_walk_storage_class(const struct spirv_walk *walk, uint32_t id)
{
    struct spirv_instruction type = spirv_walk_type(walk, id);
    bool is_pointer = opcode_info(type.opcode).kind == OPCODE_POINTER_TYPE;
    return is_pointer ? spirv_operand(&type, 1) : SpvStorageClassMax;
}

bool spirv_walk_points_to_memory(const struct spirv_walk *walk, uint32_t pointer)
{
    switch (spirv_walk_storage_class(walk, pointer)) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassTaskPayloadWorkgroupEXT:
        return true;
    default:
        return false;
    }
}

static uint32_t type_bytes(const struct spirv_walk *walk, uint32_t type)
{
    return find(walk, type).detail;
}

static uint32_t value_bytes(const struct spirv_walk *walk, uint32_t value)
{
    return type_bytes(walk, find(walk, value).detail);
}

/* Without padding. Opaque types, such as cooperative matrices, have none. */
static uint32_t measure_type(const struct spirv_walk *walk, const struct spirv_instruction *type)
{
    uint32_t first = spirv_operand(type, 1), second = spirv_operand(type, 2), sum = 0;
    switch (type->opcode) {
    case SpvOpTypeBool:
        return sizeof(uint32_t);
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return first / 8;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return type_bytes(walk, first) * second;
    case SpvOpTypeArray:
        return type_bytes(walk, first) * spirv_walk_constant(walk, second);
    case SpvOpTypeStruct:
        for (uint32_t i = 1; i < type->operand_count; i++)
            sum += type_bytes(walk, type->operands[i]);
        return sum;
    default:
        return 0;
    }
}

static enum instruction_set identify_set(const char *name)
{
    if (strcmp(name, "GLSL.std.450") == 0 || strncmp(name, "SPV_AMD_", 8) == 0)
        return SET_ARITHMETIC;
    /* Later versions, such as glslang's 102, only add to version 100. */
    if (strncmp(name, "NonSemantic.Shader.DebugInfo.1", 30) == 0)
        return SET_SHADER_DEBUG;
    if (strncmp(name, "NonSemantic.", 12) == 0 || strcmp(name, "OpenCL.DebugInfo.100") == 0)
        return SET_NON_SEMANTIC;
    return SET_UNKNOWN;
}

static void remember(struct spirv_walk *walk, const struct classified_instruction *next,
                     uint32_t result_word)
{
    const struct spirv_instruction *instruction = &next->instruction;
    uint32_t id = spirv_operand(instruction, result_word - 1), detail = 0;
    if (id == 0 || id >= walk->bound)
        return;
    if (result_word == 2)
        detail = instruction->operands[0];
    else if (next->kind == OPCODE_TYPE)
        detail = measure_type(walk, instruction);
    else if (next->kind == OPCODE_POINTER_TYPE)
        detail = sizeof(uint64_t);
    else if (instruction->opcode == SpvOpExtInstImport)
        detail = identify_set(spirv_text(instruction, 1));
    walk->ids[id] = (struct walked_id){next->offset, detail};
}

static void count_access(struct classified_instruction *next, uint32_t loaded, uint32_t stored)
{
    next->counts_as = SHADER_MEMORY;
    next->loaded_bytes = loaded;
    next->stored_bytes = stored;
}

static void classify_copy(const struct spirv_walk *walk, struct classified_instruction *next)
{
    const struct spirv_instruction *copy = &next->instruction;
    uint32_t target = spirv_operand(copy, 0), source = spirv_operand(copy, 1);
    /* One of the two pointers may be untyped. */
    struct spirv_instruction type = spirv_walk_type(walk, target);
    if (type.opcode != SpvOpTypePointer)
        type = spirv_walk_type(walk, source);
    uint32_t bytes = copy->opcode == SpvOpCopyMemorySized
                         ? spirv_walk_constant(walk, spirv_operand(copy, 2))
                         : type_bytes(walk, spirv_operand(&type, 2));
    bool loads = spirv_walk_points_to_memory(walk, source),
         stores = spirv_walk_points_to_memory(walk, target);
    if (loads || stores)
        count_access(next, loads ? bytes : 0, stores ? bytes : 0);
}

/* A sparse read returns a struct of its residency code and the texel. */
static uint32_t texel_bytes(const struct spirv_walk *walk, uint32_t result_type)
{
    struct spirv_instruction type = spirv_walk_definition(walk, result_type);
    return type_bytes(walk, type.opcode == SpvOpTypeStruct ? spirv_operand(&type, 2) : result_type);
}

static void classify(const struct spirv_walk *walk, struct classified_instruction *next)
{
    const struct spirv_instruction *instruction = &next->instruction;
    uint32_t first = spirv_operand(instruction, 0);
    switch (next->kind) {
    case OPCODE_EXTENDED: {
        enum instruction_set set = spirv_walk_set(walk, spirv_operand(instruction, 2));
        if (set == SET_ARITHMETIC)
            next->counts_as = SHADER_ALU;
        else if (set == SET_UNKNOWN)
            next->kind = OPCODE_UNKNOWN;
        break;
    }
    case OPCODE_ALU:
        next->counts_as = SHADER_ALU;
        break;
    case OPCODE_TEXTURE:
        next->counts_as = SHADER_TEXTURE;
        break;
    case OPCODE_DISCARD:
        next->counts_as = SHADER_DISCARDS;
        break;
    case OPCODE_LOAD:
        if (spirv_walk_points_to_memory(walk, spirv_operand(instruction, 2)))
            count_access(next, type_bytes(walk, first), 0);
        break;
    case OPCODE_STORE:
        if (spirv_walk_points_to_memory(walk, first))
            count_access(next, 0, value_bytes(walk, spirv_operand(instruction, 1)));
        break;
    case OPCODE_COPY:
        classify_copy(walk, next);
        break;
    case OPCODE_IMAGE_READ:
    case OPCODE_TILE_READ:
    case OPCODE_ATOMIC_LOAD:
        count_access(next, texel_bytes(walk, first), 0);
        break;
    case OPCODE_IMAGE_WRITE:
        count_access(next, 0, value_bytes(walk, spirv_operand(instruction, 2)));
        break;
    case OPCODE_ATOMIC_STORE:
        count_access(next, 0, value_bytes(walk, spirv_operand(instruction, 3)));
        break;
    case OPCODE_ATOMIC_UPDATE:
        count_access(next, type_bytes(walk, first), type_bytes(walk, first));
        break;
    default:
        break;
    }
}

bool spirv_walk_next(struct spirv_walk *walk, struct classified_instruction *next)
{
    next->offset = (uint32_t)(walk->reader.words - walk->code);
    if (!spirv_reader_next(&walk->reader, &next->instruction))
        return false;
    struct opcode_info info = opcode_info(next->instruction.opcode);
    next->kind = info.kind;
    next->counts_as = COUNTS_AS_NOTHING;
    next->loaded_bytes = next->stored_bytes = 0;
    if (info.kind != OPCODE_OTHER)
        classify(walk, next);
    uint32_t first = spirv_operand(&next->instruction, 0);
    if (info.result_word)
        remember(walk, next, info.result_word);
    else if (next->instruction.opcode == SpvOpTypeForwardPointer && first && first < walk->bound)
        walk->ids[first].detail = sizeof(uint64_t); /* for the structs that hold it meanwhile */
    return true;
}
