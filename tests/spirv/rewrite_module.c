/*
 * Rewrites each entry point of a SPIR-V file for counting: rewrite_module FILE PREFIX
 *
 * For entry point number N it writes PREFIX.N.gpu.spv, PREFIX.N.cpu.spv and, without subgroup
 * operations, PREFIX.N.plain.spv. It prints a line for each entry point, and its status is 1 if any
 * was refused.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/spirv/module.h"
#include "common/spirv/stage.h"
#include "common/util/memory.h"
#include "layer/shaders/rewrite.h"

static _Noreturn void fail(const char *path)
{
    perror(path);
    exit(2);
}

static uint32_t *read_module(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint32_t *code = length >= 0 ? memory_alloc(1, length + 1) : NULL;
    if (!code || fseek(file, 0, SEEK_SET) != 0)
        fail(path);
    *size = fread(code, 1, length, file);
    fclose(file);
    return code;
}

static void write_module(const struct counting_plan *plan, const struct rewrite_request *request,
                         const char *path)
{
    size_t size;
    uint32_t *code = counting_plan_rewrite(plan, request, UINT64_C(0x123456789ab0), &size);
    FILE *file = code ? fopen(path, "wb") : NULL;
    if (!file || fwrite(code, 1, size, file) != size || fclose(file) != 0)
        fail(path);
    memory_free(code);
}

static bool rewrite_entry_point(struct rewrite_request request, const char *prefix, int number)
{
    static const char *const variants[] = {"gpu", "cpu", "plain"};
    for (int i = 0; i < 3; i++) {
        request.runs_on_cpu = i == 1;
        request.has_subgroups = i != 2;
        const char *why_not;
        struct counting_plan *plan = counting_plan_create(&request, &why_not);
        if (!plan) {
            printf("%s refused: %s\n", request.entry_point, why_not);
            return false;
        }
        char path[4096];
        snprintf(path, sizeof(path), "%s.%d.%s.spv", prefix, number, variants[i]);
        write_module(plan, &request, path);
        if (i == 0)
            printf("%s spans=%u counts=%u tests_late=%d\n", request.entry_point, plan->span_count,
                   plan->execution_count, plan->tests_late);
        memory_free(plan);
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: rewrite_module FILE PREFIX\n");
        return 2;
    }
    struct rewrite_request request = {.state_allows_early_tests = true};
    uint32_t *code = read_module(argv[1], &request.size);
    request.code = code;
    struct spirv_reader reader = {0};
    bool all_rewritten = spirv_reader_init(&reader, code, request.size);
    int count = 0;
    for (struct spirv_instruction next; spirv_reader_next(&reader, &next);) {
        if (next.opcode != SpvOpEntryPoint)
            continue;
        request.stage = spirv_model_stage(spirv_operand(&next, 0));
        request.entry_point = spirv_text(&next, 2);
        all_rewritten &= rewrite_entry_point(request, argv[2], count++);
    }
    memory_free(code);
    if (count == 0)
        fprintf(stderr, "%s is no module with an entry point\n", argv[1]);
    return count && all_rewritten ? 0 : 1;
}
