#include "layer/shaders/rewrite_code.h"

#define EMIT(op, ...) builder_emit(code->builder, SECTION_FUNCTIONS, SpvOp##op, WORDS(__VA_ARGS__))
#define VALUE(op, type, ...) \
    builder_value(code->builder, SECTION_FUNCTIONS, SpvOp##op, type, WORDS(__VA_ARGS__))
#define TYPE(op, ...) builder_type(code->builder, SpvOpType##op, WORDS(__VA_ARGS__))
#define DECORATE(...) \
    builder_emit(code->builder, SECTION_DECORATIONS, SpvOpDecorate, WORDS(__VA_ARGS__))

/* Below this, the counts of a subgroup's 128 lanes at most have a sum that fits into 32 bits. */
#define SUMMABLE_COUNT_LIMIT (UINT32_C(1) << 25)

static uint32_t uint_constant(struct counting_code *code, uint32_t value)
{
    return builder_value(code->builder, SECTION_DECLARATIONS, SpvOpConstant, code->uint_type,
                         WORDS(value));
}

static uint32_t ulong_constant(struct counting_code *code, uint64_t value)
{
    return builder_value(code->builder, SECTION_DECLARATIONS, SpvOpConstant, code->ulong_type,
                         WORDS((uint32_t)value, (uint32_t)(value >> 32)));
}

static uint32_t bool_constant(struct counting_code *code, bool value)
{
    return builder_value(code->builder, SECTION_DECLARATIONS,
                         value ? SpvOpConstantTrue : SpvOpConstantFalse, code->bool_type, NULL, 0);
}

static uint32_t declare_private(struct counting_code *code, uint32_t pointer_type, uint32_t initial)
{
    uint32_t id = builder_value(code->builder, SECTION_DECLARATIONS, SpvOpVariable, pointer_type,
                                WORDS(SpvStorageClassPrivate, initial));
    /* From SPIR-V 1.4 on, an entry point lists all its global variables. */
    if (code->request->code[SPIRV_VERSION_WORD] >= SPIRV_VERSION(1, 4))
        builder_append(code->builder, SECTION_INTERFACE, &id, 1);
    return id;
}

bool counting_code_init(struct counting_code *code, struct module_builder *builder,
                        const struct full_plan *plan, const struct rewrite_request *request,
                        uint64_t address)
{
    *code = (struct counting_code){
        .builder = builder,
        .plan = plan,
        .request = request,
        .address = address,
        .private_counts = memory_alloc(plan->region_count, sizeof(*code->private_counts)),
    };
    if (!code->private_counts)
        return false;
    code->void_type = builder_type(builder, SpvOpTypeVoid, NULL, 0);
    code->bool_type = builder_type(builder, SpvOpTypeBool, NULL, 0);
    code->uint_type = TYPE(Int, 32, 0);
    code->ulong_type = TYPE(Int, 64, 0);
    code->zero = uint_constant(code, 0);
    code->one = uint_constant(code, 1);
    code->long_zero = ulong_constant(code, 0);
    code->add_function = builder_id(builder);
    code->flush_function = builder_id(builder);
    code->end_function = builder_id(builder);

    uint32_t uint_pointer = TYPE(Pointer, SpvStorageClassPrivate, code->uint_type);
    code->copy_offset = declare_private(code, uint_pointer, code->zero);
    for (uint32_t i = 0; i < plan->region_count; i++) {
        if (plan->regions[i].is_private)
            code->private_counts[i] = declare_private(code, uint_pointer, code->zero);
    }
    if (request->stage == STAGE_FRAGMENT) {
        uint32_t pointer = TYPE(Pointer, SpvStorageClassPrivate, code->bool_type);
        code->is_counting = declare_private(code, pointer, bool_constant(code, false));
    }
    if (request->has_subgroups) {
        code->ballot_type = TYPE(Vector, code->uint_type, 4);
        code->subgroup_scope = uint_constant(code, SpvScopeSubgroup);
        uint32_t pointer = TYPE(Pointer, SpvStorageClassPrivate, code->ulong_type);
        code->issued = declare_private(code, pointer, code->long_zero);
    }
    return true;
}

void counting_code_finish(struct counting_code *code)
{
    memory_free(code->private_counts);
}

/* The entry point's variable for a built-in, which is declared if it has none. */
static struct builtin_input find_input(struct counting_code *code, enum counting_input which,
                                       uint32_t component_type, uint32_t component_count)
{
    struct builtin_input input = code->plan->entry.inputs[which];
    if (input.variable)
        return input;
    input.component_type = component_type;
    input.type =
        component_count > 1 ? TYPE(Vector, component_type, component_count) : component_type;
    input.variable =
        builder_value(code->builder, SECTION_DECLARATIONS, SpvOpVariable,
                      TYPE(Pointer, SpvStorageClassInput, input.type), WORDS(SpvStorageClassInput));
    builder_append(code->builder, SECTION_INTERFACE, &input.variable, 1);
    DECORATE(input.variable, SpvDecorationBuiltIn, input.builtin);
    /* VUID-StandaloneSpirv-Flat-04744 */
    if (code->request->stage == STAGE_FRAGMENT && component_type == code->uint_type)
        DECORATE(input.variable, SpvDecorationFlat);
    return input;
}

/* It is read once, before any demotion, and lavapipe 22 crashes if it is volatile. */
static uint32_t load_is_helper(struct counting_code *code)
{
    uint32_t variable = find_input(code, INPUT_HELPER, code->bool_type, 1).variable;
    return VALUE(Load, code->bool_type, variable);
}

/* Loads the first `wanted` components of a built-in as unsigned integers. */
static void load_input(struct counting_code *code, enum counting_input which, uint32_t wanted,
                       uint32_t *components)
{
    uint32_t builtin = code->plan->entry.inputs[which].builtin;
    bool is_float = builtin == SpvBuiltInFragCoord;
    struct builtin_input input = is_float ? find_input(code, which, TYPE(Float, 32), 4)
                                          : find_input(code, which, code->uint_type, wanted);
    uint32_t loaded = VALUE(Load, input.type, input.variable);
    for (uint32_t i = 0; i < wanted; i++) {
        components[i] =
            wanted > 1 ? VALUE(CompositeExtract, input.component_type, loaded, i) : loaded;
        if (is_float)
            components[i] = VALUE(ConvertFToU, code->uint_type, components[i]);
        else if (input.component_type != code->uint_type)
            components[i] = VALUE(Bitcast, code->uint_type, components[i]);
    }
}

/*
 * On a GPU, neighboring subgroups run at the same time and should have different copies. On a CPU
 * a thread should stay with its copy, for a whole tile of 64 by 64 pixels or a run of workgroups.
 */
static void emit_choice_of_copy(struct counting_code *code)
{
    static const uint32_t factors[3] = {1, 23, 101};
    bool on_cpu = code->request->runs_on_cpu;
    uint32_t count = 3, shifts[3] = {on_cpu ? 4 : 0, 0, 0}, position[3];
    if (code->request->stage == STAGE_FRAGMENT) {
        count = 2;
        shifts[0] = shifts[1] = on_cpu ? 6 : 3;
    } else if (code->request->stage == STAGE_VERTEX) {
        count = 1;
        shifts[0] = 5;
    }
    load_input(code, INPUT_POSITION, count, position);
    uint32_t type = code->uint_type, sum = code->zero;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t coarse =
            VALUE(ShiftRightLogical, type, position[i], uint_constant(code, shifts[i]));
        uint32_t term = VALUE(IMul, type, coarse, uint_constant(code, factors[i]));
        sum = VALUE(IAdd, type, sum, term);
    }
    uint32_t copy = VALUE(BitwiseAnd, type, sum, uint_constant(code, code->plan->copy_count - 1));
    uint32_t bytes = uint_constant(code, code->plan->copy_stride * sizeof(uint64_t));
    EMIT(Store, code->copy_offset, VALUE(IMul, type, copy, bytes));
}

static void emit_begin(struct counting_code *code)
{
    if (code->is_counting) {
        uint32_t is_helper = load_is_helper(code);
        EMIT(Store, code->is_counting, VALUE(LogicalNot, code->bool_type, is_helper));
    }
    if (code->plan->copy_count > 1)
        emit_choice_of_copy(code);
}

static uint32_t load_is_counting(struct counting_code *code)
{
    return code->is_counting ? VALUE(Load, code->bool_type, code->is_counting)
                             : bool_constant(code, true);
}

static void emit_increase(struct counting_code *code, uint32_t variable, uint32_t type,
                          uint32_t amount)
{
    uint32_t before = VALUE(Load, type, variable);
    EMIT(Store, variable, VALUE(IAdd, type, before, amount));
}

/* Calls the function for add or flush. */
static void emit_call(struct counting_code *code, uint32_t function, uint32_t index, uint32_t value)
{
    VALUE(FunctionCall, code->void_type, function, ulong_constant(code, index * sizeof(uint64_t)),
          value);
}

static uint32_t count_lanes(struct counting_code *code, uint32_t ballot, SpvGroupOperation which)
{
    return VALUE(GroupNonUniformBallotBitCount, code->uint_type, code->subgroup_scope, which,
                 ballot);
}

static void emit_region(struct counting_code *code, uint32_t index)
{
    const struct counted_region *region = &code->plan->regions[index];
    uint64_t instructions = region->amounts[SHADER_ACTIVE_LANES];
    if (region->is_private) {
        emit_increase(code, code->private_counts[index], code->uint_type, code->one);
        if (!instructions)
            return;
    }
    /* One lane acts for its subgroup. OpGroupNonUniformElect might choose a helper invocation. */
    uint32_t acts = load_is_counting(code), ballot = 0;
    if (code->request->has_subgroups) {
        ballot = VALUE(GroupNonUniformBallot, code->ballot_type, code->subgroup_scope, acts);
        uint32_t before = count_lanes(code, ballot, SpvGroupOperationExclusiveScan);
        uint32_t is_first = VALUE(IEqual, code->bool_type, before, code->zero);
        acts = VALUE(LogicalAnd, code->bool_type, acts, is_first);
    }
    if (instructions) {
        uint32_t issued = VALUE(Select, code->ulong_type, acts, ulong_constant(code, instructions),
                                code->long_zero);
        emit_increase(code, code->issued, code->ulong_type, issued);
    }
    if (!region->is_private) {
        uint32_t lanes = ballot ? count_lanes(code, ballot, SpvGroupOperationReduce) : code->one;
        uint32_t value = VALUE(Select, code->uint_type, acts, lanes, code->zero);
        emit_call(code, code->add_function, index, VALUE(UConvert, code->ulong_type, value));
    }
}

void counting_code_emit_site(struct counting_code *code, const struct counting_site *site)
{
    if (site->begins_invocation)
        emit_begin(code);
    if (site->region != FLOW_NONE)
        emit_region(code, site->region);
    if (site->ends_invocation)
        VALUE(FunctionCall, code->void_type, code->end_function);
}

/* Its parameters are an offset into the copy, in bytes, and a value. */
static void begin_adding_function(struct counting_code *code, uint32_t id, uint32_t value_type,
                                  uint32_t *offset, uint32_t *value)
{
    uint32_t type = TYPE(Function, code->void_type, code->ulong_type, value_type);
    *offset = builder_id(code->builder);
    *value = builder_id(code->builder);
    EMIT(Function, code->void_type, id, SpvFunctionControlInlineMask, type);
    EMIT(FunctionParameter, code->ulong_type, *offset);
    EMIT(FunctionParameter, value_type, *value);
    EMIT(Label, builder_id(code->builder));
}

/* Returns the label for end_if_and_function(). */
static uint32_t begin_if(struct counting_code *code, uint32_t condition)
{
    uint32_t then = builder_id(code->builder), merge = builder_id(code->builder);
    EMIT(SelectionMerge, merge, SpvSelectionControlMaskNone);
    EMIT(BranchConditional, condition, then, merge);
    EMIT(Label, then);
    return merge;
}

/* Each of the functions is one `if`. */
static void end_if_and_function(struct counting_code *code, uint32_t merge)
{
    EMIT(Branch, merge);
    EMIT(Label, merge);
    builder_emit(code->builder, SECTION_FUNCTIONS, SpvOpReturn, NULL, 0);
    builder_emit(code->builder, SECTION_FUNCTIONS, SpvOpFunctionEnd, NULL, 0);
}

static void emit_add_function(struct counting_code *code)
{
    uint32_t offset, value, type = code->ulong_type;
    begin_adding_function(code, code->add_function, type, &offset, &value);
    uint32_t merge = begin_if(code, VALUE(INotEqual, code->bool_type, value, code->long_zero));
    uint32_t copy_offset = VALUE(Load, code->uint_type, code->copy_offset);
    uint32_t long_offset = VALUE(UConvert, type, copy_offset);
    uint32_t copy = VALUE(IAdd, type, ulong_constant(code, code->address), long_offset);
    uint32_t address = VALUE(IAdd, type, copy, offset);
    uint32_t pointer_type = TYPE(Pointer, SpvStorageClassPhysicalStorageBuffer, type);
    uint32_t pointer = VALUE(ConvertUToPtr, pointer_type, address);
    /* Under the Vulkan memory model, the scope Device would need a capability and a feature. */
    uint32_t scope = uint_constant(
        code, code->plan->entry.has_vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice);
    VALUE(AtomicIAdd, type, pointer, scope, code->zero, value);
    end_if_and_function(code, merge);
}

/*
 * The first lane gets the sum. A count too large for that stays with its lane, since a sum of 64
 * bits would need shaderSubgroupExtendedTypes.
 */
static uint32_t emit_subgroup_sum(struct counting_code *code, uint32_t count)
{
    uint32_t type = code->uint_type;
    uint32_t is_summable =
        VALUE(ULessThan, code->bool_type, count, uint_constant(code, SUMMABLE_COUNT_LIMIT));
    uint32_t shared = VALUE(Select, type, is_summable, count, code->zero);
    uint32_t kept = VALUE(ISub, type, count, shared);
    uint32_t sum =
        VALUE(GroupNonUniformIAdd, type, code->subgroup_scope, SpvGroupOperationReduce, shared);
    uint32_t is_first = VALUE(GroupNonUniformElect, code->bool_type, code->subgroup_scope);
    uint32_t received = VALUE(Select, type, is_first, sum, code->zero);
    uint32_t long_kept = VALUE(UConvert, code->ulong_type, kept);
    uint32_t long_received = VALUE(UConvert, code->ulong_type, received);
    return VALUE(IAdd, code->ulong_type, long_kept, long_received);
}

/* No helper invocation calls it. The test lets a compiler drop counts that are still 0 at an exit.
 */
static void emit_flush_function(struct counting_code *code)
{
    uint32_t offset, count;
    begin_adding_function(code, code->flush_function, code->uint_type, &offset, &count);
    uint32_t merge = begin_if(code, VALUE(INotEqual, code->bool_type, count, code->zero));
    uint32_t value = code->request->has_subgroups ? emit_subgroup_sum(code, count)
                                                  : VALUE(UConvert, code->ulong_type, count);
    VALUE(FunctionCall, code->void_type, code->add_function, offset, value);
    end_if_and_function(code, merge);
}

static void emit_end_function(struct counting_code *code)
{
    EMIT(Function, code->void_type, code->end_function, SpvFunctionControlInlineMask,
         TYPE(Function, code->void_type));
    EMIT(Label, builder_id(code->builder));
    uint32_t is_counting = load_is_counting(code);
    if (code->is_counting)
        EMIT(Store, code->is_counting, bool_constant(code, false));
    uint32_t merge = begin_if(code, is_counting);
    for (uint32_t i = 0; i < code->plan->region_count; i++) {
        if (code->private_counts[i])
            emit_call(code, code->flush_function, i,
                      VALUE(Load, code->uint_type, code->private_counts[i]));
    }
    if (code->issued) {
        uint32_t size;
        load_input(code, INPUT_SUBGROUP_SIZE, 1, &size);
        uint32_t long_size = VALUE(UConvert, code->ulong_type, size);
        uint32_t issued = VALUE(Load, code->ulong_type, code->issued);
        emit_call(code, code->add_function, code->plan->region_count,
                  VALUE(IMul, code->ulong_type, issued, long_size));
    }
    end_if_and_function(code, merge);
}

void counting_code_emit_functions(struct counting_code *code)
{
    emit_add_function(code);
    emit_flush_function(code);
    emit_end_function(code);
}
