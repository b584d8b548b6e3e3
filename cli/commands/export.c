/* `vktally export`: writes one table of a capture in a format that other programs read. */
#include "cli/analysis/memory/usage.h"
#include "cli/analysis/summary/shader_load.h"
#include "cli/render/rows/memory_rows.h"
#include "cli/render/rows/rows.h"
#include "cli/render/rows/shader_rows.h"
#include "cli/render/trace/trace.h"
#include "cli/support/output.h"
#include "common/os/terminal.h"
#include "common/util/log.h"
#include "common/util/memory.h"

typedef void write_function(struct input *input, struct text *out);

/* The first format is the default. */
static const struct export_format {
    const char *name;
    write_function *write;
    /* A trace has none of these. */
    write_function *write_calls;
    void (*write_shaders)(const struct shader_table *table, struct text *out);
    bool is_binary, is_trace;
} formats[] = {
    {"csv", rows_write_csv, rows_write_calls_csv, shader_rows_write_csv, false, false},
    {"jsonl", rows_write_jsonl, rows_write_calls_jsonl, shader_rows_write_jsonl, false, false},
    {"chrome", trace_write_chrome, .is_trace = true},
    {"perfetto", trace_write_perfetto, .is_binary = true, .is_trace = true},
};

static const struct export_format *choose_format(const struct arguments *arguments)
{
    const char *names[ARRAY_LENGTH(formats) + 1] = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        names[i] = formats[i].name;
    int index = 0;
    return arguments_choice(arguments, "format", names, &index) ? &formats[index] : NULL;
}

static bool finish_text(struct text *out)
{
    if (text_finish(out))
        return true;
    command_error("cannot write the export: %s", strerror(out->error));
    clearerr(out->file);
    return false;
}

static int write_format(const struct export_format *format, write_function *write,
                        struct input *input, const struct arguments *arguments)
{
    struct text out = {.file = output_open(arguments)};
    if (!out.file)
        return STATUS_ERROR;
    if (format->is_binary && os_stream_is_terminal(out.file)) {
        command_error("%s is a binary format: give -o FILE, or redirect the output", format->name);
        return output_close(out.file, arguments, STATUS_ERROR);
    }
    input->show_progress &= !os_stream_is_terminal(out.file);
    write(input, &out);

    int status = STATUS_DONE;
    if (!finish_text(&out) || !input_warn(input)) {
        status = STATUS_ERROR;
    } else if (!input->saw_frame) {
        log_warn("%s: the capture has no frames%s", input->path,
                 arguments_has(arguments, "frames") ? " in that range" : "");
    }
    return output_close(out.file, arguments, status);
}

static int export_frames(const struct export_format *format, write_function *write,
                         bool has_merged_paths, const struct arguments *arguments)
{
    struct scope_options options = {0};
    struct input input = {0};
    int status = STATUS_ERROR;
    if (input_options_read(&options, arguments) &&
        input_open(&input, arguments->operands[0], &options) &&
        (!has_merged_paths || input_prepare_merged_paths(&input)))
        status = write_format(format, write, &input, arguments);
    input_close(&input);
    input_options_finish(&options);
    return status;
}

static int export_shaders(const struct export_format *format, const struct arguments *arguments)
{
    struct shader_table *table =
        shader_table_load(arguments->operands[0], arguments, SHADER_FRAMES_ALL);
    struct text out = {.file = table ? output_open(arguments) : NULL};
    int status = STATUS_ERROR;
    if (out.file) {
        format->write_shaders(table, &out);
        status = output_close(out.file, arguments, finish_text(&out) ? STATUS_DONE : STATUS_ERROR);
    }
    shader_table_destroy(table);
    return status;
}

/* Reads the frames, for the time that they cover. Returns false after printing an error. */
static bool read_allocations(struct input *input, const struct scope_options *options,
                             struct memory_periods *periods, struct allocations *allocations)
{
    const struct capture_file *file = scope_stream_file(input->stream);
    bool ok = true;
    for (const struct scope_frame *frame; ok && (frame = input_next(input));)
        ok = memory_periods_add(periods, frame, file->info.start_ns);
    memory_periods_close(periods, options);
    if (!input_warn(input))
        return false;
    if (!ok || !allocations_read(allocations, file, periods)) {
        command_error("%s: out of memory", input->path);
        return false;
    }
    if (allocations->heaps.count == 0) {
        command_error("%s: the capture does not follow memory. If an older vktally made it, "
                      "capture it again with `vktally run`",
                      input->path);
        return false;
    }
    struct text losses = {0};
    memory_losses_explain(&losses, &allocations->heaps.losses, file->info.start_ns);
    if (losses.length > 0)
        log_warn("%s: %s", input->path, text_string(&losses));
    text_finish(&losses);
    if (options->has_frame_range && !input->saw_frame)
        log_warn("%s: the capture has no frames in that range", input->path);
    return true;
}

static int export_memory(const struct export_format *format, const struct arguments *arguments)
{
    struct scope_options options = {.without_derived = true};
    struct input input = {0};
    struct memory_periods periods = {0};
    struct allocations allocations = {0};
    bool is_read = input_options_read(&options, arguments) &&
                   input_open(&input, arguments->operands[0], &options) &&
                   read_allocations(&input, &options, &periods, &allocations);
    struct text out = {.file = is_read ? output_open(arguments) : NULL};
    int status = STATUS_ERROR;
    if (out.file) {
        memory_rows_write(scope_stream_file(input.stream), &allocations,
                          options.has_frame_range ? &periods : NULL,
                          format->write == rows_write_jsonl, &out);
        status = output_close(out.file, arguments, finish_text(&out) ? STATUS_DONE : STATUS_ERROR);
    }
    allocations_finish(&allocations);
    memory_periods_finish(&periods);
    input_close(&input);
    input_options_finish(&options);
    return status;
}

static int run(const struct arguments *arguments)
{
    enum {
        SCOPES,
        CALLS,
        MEMORY,
        SHADERS
    };
    static const char *const tables[] = {"scopes", "calls", "memory", "shaders", NULL};
    const struct export_format *format = choose_format(arguments);
    int table = SCOPES;
    if (!format || !arguments_choice(arguments, "table", tables, &table))
        return STATUS_ERROR;
    if (table == SCOPES)
        return export_frames(format, format->write, !format->is_trace, arguments);
    if (format->is_trace)
        return command_error("--table %s can be written as csv or jsonl, not as a trace",
                             tables[table]);
    if (arguments_has(arguments, "define") || arguments_has(arguments, "rename"))
        return command_error("--define and --rename apply only to --table scopes");
    if (table == MEMORY)
        return export_memory(format, arguments);
    return table == CALLS ? export_frames(format, format->write_calls, false, arguments)
                          : export_shaders(format, arguments);
}

static const struct command_option export_options[] = {
    {"format", 'f', "FORMAT", "csv (the default), jsonl, chrome or perfetto"},
    {"table", 0, "TABLE", "scopes (the default), calls, memory or shaders"},
    OUTPUT_COMMAND_OPTION,
    FRAMES_COMMAND_OPTION,
    FRAME_END_COMMAND_OPTION,
    DEFINE_COMMAND_OPTION,
    RENAME_COMMAND_OPTION,
    {0},
};

const struct command export_command = {
    .name = "export",
    .summary = "Write every scope, call, resource or shader of a capture for other programs",
    .operands = "FILE",
    .description =
        "Writes the scopes of the capture FILE, or of standard input for `-`, in the "
        "order in which they began on each queue. csv has a header row, and an empty "
        "cell for a value that is absent; jsonl has one object to a line, and null. "
        "chrome (JSON) and perfetto (protobuf) are traces with a track for each queue "
        "and each thread. --table memory has a row for each allocation, buffer and image.",
    .min_operands = 1,
    .max_operands = 1,
    .options = export_options,
    .run = run,
};
