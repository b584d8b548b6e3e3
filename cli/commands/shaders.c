/* `vktally shaders`: lists a capture's shaders by cost, or writes their modules to files. */
#include "cli/analysis/summary/shader_load.h"
#include "cli/render/module_files.h"
#include "cli/render/text/shader_text.h"
#include "cli/support/output.h"

#define ROWS_DEFAULT 10

static int write_shaders(const struct shader_text_request *request,
                         const struct arguments *arguments)
{
    bool has_match = !request->pattern;
    for (size_t i = 0; !has_match && i < request->table->shaders.count; i++)
        has_match = shader_matches(&request->table->shaders.items[i], request->pattern);
    if (!has_match)
        return command_error("no shader matches \"%s\"; --all lists the shaders", request->pattern);
    FILE *out = output_open(arguments);
    if (!out)
        return STATUS_ERROR;
    const char *folder = arguments_value(arguments, "dump");
    int status = STATUS_DONE;
    if (folder && !module_files_write(request->table, request->pattern, folder, out))
        status = STATUS_ERROR;
    else if (!folder && !shader_text_write(out, request) && !ferror(out))
        status = command_error("out of memory");
    return output_close(out, arguments, status);
}

static int run_shaders(const struct arguments *arguments)
{
    uint64_t rows = ROWS_DEFAULT;
    if (!arguments_count(arguments, "top", 1, UINT32_MAX, &rows))
        return STATUS_ERROR;
    struct shader_table *table =
        shader_table_load(arguments->operands[0], arguments, SHADER_FRAMES_STEADY);
    if (!table)
        return STATUS_ERROR;
    bool shows_all = arguments_has(arguments, "all");
    struct shader_text_request request = {
        .table = table,
        .source = arguments->operands[0],
        .pattern = arguments->operands[1],
        .rows = shows_all ? SIZE_MAX : (size_t)rows,
        .shows_all_pipelines = shows_all,
    };
    int status = write_shaders(&request, arguments);
    shader_table_destroy(table);
    return status;
}

static const struct command_option options[] = {
    {"dump", 0, "DIR", "Write each module to a file in DIR, and list those files instead"},
    OUTPUT_COMMAND_OPTION,
    SHADER_COMMAND_OPTIONS,
    {"top", 0, "N", "Show at most N shaders (default 10)"},
    {"all", 0, NULL, "Show every shader, with every pipeline"},
    {0},
};

const struct command shaders_command = {
    .name = "shaders",
    .summary = "List a capture's shaders by cost, with their pipelines",
    .operands = "FILE [SHADER]",
    .description =
        "Lists shaders by the instructions that they executed, if the run had `shader` among its "
        "counters. Otherwise they go by the time of their pipelines, or else by the size of their "
        "code. Each has the pipelines that use it, with their state and the driver's statistics. "
        "FILE is a capture; - is standard input.\n\n"
        "SHADER selects shaders by their name, source file, hash or pipeline. * matches any text, "
        "and :STAGE at the end selects one stage.\n\n"
        "  vktally run --counters time,shader -o game.tally -- ./game\n"
        "  vktally shaders game.tally\n"
        "  vktally shaders game.tally 'water*:fragment'\n"
        "  vktally shaders game.tally --dump modules",
    .min_operands = 1,
    .max_operands = 2,
    .options = options,
    .run = run_shaders,
};
