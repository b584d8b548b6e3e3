#include <errno.h>

#include "cli/analysis/scopes/path_text.h"
#include "cli/analysis/summary/baseline.h"
#include "cli/analysis/summary/baseline_fields.h"
#include "cli/analysis/summary/baseline_shaders.h"
#include "cli/analysis/summary/first_frame.h"
#include "cli/analysis/summary/selection.h"
#include "cli/analysis/summary/series.h"
#include "common/settings/settings.h"
#include "common/util/encoding.h"
#include "common/util/scan.h"

/* This is deeper than the paths of any capture. */
#define DEPTH_MAX (4 * SCOPE_LABEL_DEPTH_MAX)
/* A limit on rows times columns, since a small file could otherwise demand gigabytes. */
#define CELLS_MAX ((size_t)8 << 20)

/* Version 2 may give them as a list, which stands for `frames` frames. */
static struct quantiles read_quantiles(struct baseline_reader *reader, const json_t *parent,
                                       const char *key, uint64_t frames)
{
    struct quantiles quantiles = quantiles_absent();
    json_t *list = json_object_get(parent, key);
    bool is_list = reader->summary->has_parts && json_is_array(list);
    json_t *object = is_list ? NULL : field_member(reader, parent, key, JSON_OBJECT, false);
    if (!object && !is_list)
        return quantiles;
    field_member(reader, object, "frames", JSON_REAL, !is_list);
    quantiles.count = field_count(reader, object, "frames", frames,
                                  reader->frames + reader->summary->unsampled_frames);
    quantiles.estimated = field_bool(reader, object, "estimated", false);
    double previous = 0;
    for (size_t i = 0; i < QUANTILES_FIELD_COUNT; i++) {
        const struct quantiles_field *field = &baseline_quantiles_fields[i];
        bool is_quantile = field->offset != offsetof(struct quantiles, drift);
        json_t *number = is_list ? json_array_get(list, i)
                                 : field_member(reader, object, field->key, JSON_REAL, is_quantile);
        double value = json_is_real(number) ? json_real_value(number) : SUMMARY_ABSENT;
        if (is_quantile && !(value >= previous))
            baseline_fail(reader, "the values of \"%s\" must rise from \"min\" to \"max\"", key);
        previous = value;
        memcpy((char *)&quantiles + field->offset, &value, sizeof(value));
    }
    return quantiles;
}

/* A flag that only a later release knows is read as `unsupported`. */
static uint32_t read_flags(struct baseline_reader *reader, const json_t *object)
{
    const char *words =
        json_string_value(field_member(reader, object, "flags", JSON_STRING, false));
    uint32_t flags = 0;
    while (words && *words) {
        size_t length = strcspn(words, "|");
        unsigned bit = 0;
        while (bit < SCOPE_FLAG_COUNT && (strlen(scope_flag_name(bit)) != length ||
                                          strncmp(scope_flag_name(bit), words, length) != 0))
            bit++;
        flags |= bit < SCOPE_FLAG_COUNT ? UINT32_C(1) << bit : SCOPE_UNSUPPORTED;
        words += length + (words[length] == '|');
    }
    return flags;
}

static void read_stats(struct baseline_reader *reader, const json_t *object, struct stats *stats)
{
    const struct summary *summary = reader->summary;
    bool is_frame = stats == &summary->paths.items[SUMMARY_ROOT].stats;
    field_member(reader, object, "frames", JSON_REAL, !summary->has_parts);
    stats->sampled_frames = field_number(reader, object, "sampled_frames", (double)reader->frames);
    if (stats->sampled_frames < 0)
        baseline_fail(reader, "\"sampled_frames\" must not be negative");
    stats->frames = field_count(reader, object, "frames", reader->frames, reader->frames);
    stats->sampled_frames = fmax(stats->sampled_frames, (double)stats->frames);
    stats->share = field_number(reader, object, "share", SUMMARY_ABSENT);
    stats->time = read_quantiles(reader, object, "time_ns", stats->frames);
    stats->flags = read_flags(reader, object);
    stats->calls =
        field_number(reader, object, "calls", summary->names == NAMES_MERGED ? 1 : SUMMARY_ABSENT);
    stats->is_estimate = field_bool(reader, object, "estimated", false);
    stats->short_excess_ns = field_bool(reader, object, "too_short", false);
    stats->in_first_frame = !json_is_false(json_object_get(object, "first_frame"));

    json_t *means = field_member(reader, object, "counters", JSON_OBJECT, false);
    json_t *frames = field_member(reader, object, "measured_frames", JSON_OBJECT, false);
    json_t *firsts = stats->in_first_frame
                         ? field_member(reader, object, "first_frame", JSON_OBJECT, false)
                         : NULL;
    for (uint32_t i = 0; i < summary->measured_count; i++) {
        const char *name = summary->columns.items[i].counter->definition.name;
        struct column_stats *column = &stats->by_column[i];
        bool is_assumed = summary->has_parts && !json_object_get(means, name);
        column->mean = is_assumed ? baseline_default_mean(&summary->columns.items[i], is_frame)
                                  : field_number(reader, means, name, SUMMARY_ABSENT);
        if (isnan(column->mean))
            continue;
        column->frames = field_count(reader, frames, name, stats->frames, stats->frames);
        if (stats->in_first_frame && !json_is_null(json_object_get(firsts, name)))
            column->first = field_number(reader, firsts, name, column->mean);
    }
}

/* A count that is the same in every frame has no range in the file. */
static void read_ranges(struct baseline_reader *reader, const json_t *item, struct stats *stats)
{
    struct summary *summary = reader->summary;
    json_t *ranges = field_member(reader, item, "ranges", JSON_OBJECT, false);
    stats->ranges = arena_alloc(&summary->arena, summary->measured_count * sizeof(*stats->ranges));
    if (!stats->ranges)
        baseline_fail(reader, "out of memory");
    for (uint32_t i = 0; stats->ranges && i < summary->measured_count; i++) {
        const char *name = summary->columns.items[i].counter->definition.name;
        json_t *pair = field_member(reader, ranges, name, JSON_ARRAY, false);
        struct value_range *range = &stats->ranges[i];
        *range = (struct value_range){stats->by_column[i].mean, stats->by_column[i].mean};
        if (pair &&
            (json_unpack(pair, "[ff!]", &range->min, &range->max) || range->min > range->max))
            baseline_fail(reader, "the range of %s must be its least and its greatest value", name);
    }
}

static void read_rules(struct baseline_reader *reader, const json_t *root)
{
    struct summary *summary = reader->summary;
    json_t *rules = field_member(reader, root, "rules", JSON_OBJECT, summary->has_parts);
    if (!rules)
        return;
    if (strcmp(field_text(reader, rules, "names", true), "merged") != 0)
        baseline_fail(reader, "\"names\" must be \"merged\"");
    summary->names = NAMES_MERGED;
    summary->frames_option = field_text(reader, rules, "frames", false);
    summary->frame_end_option = field_text(reader, rules, "frame_end", false);
    json_t *renames = field_member(reader, rules, "rename", JSON_ARRAY, false);
    for (size_t i = 0; i < json_array_size(renames); i++) {
        const char *rule = json_string_value(json_array_get(renames, i));
        if (!rule)
            baseline_fail(reader, "\"rename\" must be a list of strings");
        else if (!(rule = summary_keep(summary, rule)) || !array_push(&summary->renames, rule))
            baseline_fail(reader, "out of memory");
    }
}

/* Version 1 has all of a run's frames together, and only their number. */
static void read_shape(struct baseline_reader *reader, const json_t *root)
{
    struct summary *summary = reader->summary;
    struct run_shape *shape = &summary->shape;
    *shape = (struct run_shape){.frames = reader->frames,
                                .has_budget = summary->has_budget,
                                .unsampled_frames = summary->unsampled_frames,
                                .first_frame = summary->first_frame};
    json_t *object =
        summary->has_parts ? field_member(reader, root, "shape", JSON_OBJECT, true) : NULL;
    if (object) {
        shape->first_frame = field_any_count(reader, object, "first");
        shape->frames = field_any_count(reader, object, "frames");
        if (shape->frames < reader->frames)
            baseline_fail(reader, "\"shape\" must have at least the steady frames");
        shape->startup_frames =
            field_count(reader, object, "startup", 0, shape->frames - reader->frames);
        shape->cycle = field_count(reader, object, "cycle", 0, reader->frames);
        shape->has_unusual_end = field_bool(reader, object, "unusual_end", false);
        shape->frames_are_alike = field_bool(reader, object, "alike", false);
    }
    shape->has_start = shape->first_frame == 0;
}

static void read_run(struct baseline_reader *reader, const json_t *root)
{
    struct summary *summary = reader->summary;
    summary->from_baseline = true;
    read_rules(reader, root);
    summary->program = field_text(reader, root, "program", true);
    summary->device = field_text(reader, root, "device", true);
    summary->driver = field_text(reader, root, "driver", true);
    summary->counts_vary = field_bool(reader, root, "counts_vary", false);
    summary->frame_end = field_text(reader, root, "frame_end", true);
    const char *detail = field_text(reader, root, "detail", true);
    int chosen = scan_choice(detail, detail_names);
    if (chosen < 0)
        baseline_fail(reader, "\"detail\" is \"%.40s\"; allowed: submit, pass, draw", detail);
    else
        summary->detail = (enum detail)chosen;
    summary->draw_share = field_number(reader, root, "draw_share", 1);
    summary->pass_count = (uint32_t)field_count(reader, root, "counter_passes", 1, UINT32_MAX);

    json_t *settings = field_member(reader, root, "settings", JSON_OBJECT, false);
    for (void *item = json_object_iter(settings); item;
         item = json_object_iter_next(settings, item)) {
        const char *name = summary_keep(summary, json_object_iter_key(item));
        if (!name ||
            !array_push(&summary->settings,
                        (struct summary_setting){name, field_text(reader, settings, name, true)}))
            baseline_fail(reader, "out of memory");
    }

    json_t *frames = field_member(reader, root, "frames", JSON_OBJECT, true);
    field_member(reader, frames, "count", JSON_REAL, true);
    reader->frames = field_any_count(reader, frames, "count");
    summary->first_frame = field_any_count(reader, frames, "first");
    summary->last_frame = field_any_count(reader, frames, "last");
    summary->skipped_frames = field_any_count(reader, frames, "skipped");
    summary->incomplete_frames = field_any_count(reader, frames, "incomplete");
    summary->unsampled_frames = field_count(reader, frames, "unsampled", 0, INT64_MAX);
    summary->bursts = field_any_count(reader, frames, "bursts");
    summary->has_budget = field_bool(reader, root, "budget", false);
    summary->unended_frame = field_bool(reader, frames, "unended", false);
    summary->frame_time = read_quantiles(reader, root, "cpu_time_ns", reader->frames);
    summary->window_count = (uint32_t)field_count(reader, frames, "windows", 0, UINT32_MAX);
    read_shape(reader, root);

    json_t *losses = field_member(reader, root, "losses", JSON_OBJECT, true);
    summary->dropped = field_bool(reader, losses, "dropped", false);
    summary->unlisted_scopes = field_any_count(reader, losses, "unlisted_scopes");
    summary->ungrouped_scopes = field_any_count(reader, losses, "ungrouped_scopes");
    summary->damage = field_text(reader, losses, "damage", false);
    summary->reached_label_limit = field_bool(reader, losses, "label_limit", false);

    json_t *cost = field_member(reader, root, "layer_cost", JSON_OBJECT, false);
    summary->has_cost = cost != NULL;
    summary->cost = (struct layer_cost){
        .worker_cpu_ns = field_any_count(reader, cost, "worker_cpu_ns"),
        .submit_cpu_ns = field_any_count(reader, cost, "submit_cpu_ns"),
        .host_bytes = field_any_count(reader, cost, "host_bytes"),
        .device_bytes = field_any_count(reader, cost, "device_bytes"),
        .query_slots = field_any_count(reader, cost, "query_slots"),
        .submits = field_any_count(reader, cost, "submits"),
        .dropped_samples = field_any_count(reader, cost, "dropped_samples"),
    };
}

/* Adds a counter that is not built in: a hardware counter or a user's formula. */
static bool restore_counter(struct baseline_reader *reader, const json_t *item, const char *name,
                            const char *formula, uint32_t *index)
{
    struct counter_definition definition = {
        .name = name,
        .driver_name = "",
        .category = "",
        .description = "",
        .formula = formula ? formula : "",
        .group = formula ? GROUP_DERIVED : GROUP_HARDWARE,
        .source = formula ? SOURCE_FORMULA : SOURCE_HARDWARE,
        .type = TYPE_FLOAT64,
        .flags = formula ? COUNTER_USER_DEFINED : 0,
    };
    const char *unit = field_text(reader, item, "unit", true);
    while (definition.unit < UNIT_GENERIC && strcmp(counter_unit_name(definition.unit), unit) != 0)
        definition.unit++;
    struct counter_error error;
    return catalog_restore(reader->summary->catalog, &definition, index, &error) ||
           baseline_fail(reader, "%s", error.message);
}

static void read_counter(struct baseline_reader *reader, const json_t *item, bool derived)
{
    struct summary *summary = reader->summary;
    const char *formula = field_text(reader, item, "formula", false);
    if ((formula != NULL) != derived)
        return;
    const char *name = field_text(reader, item, "name", true);
    uint32_t index = catalog_find(summary->catalog, name, NULL);
    /* Another formula under a shipped name is a user's, from before that name was shipped. */
    bool is_new = index == COUNTER_NONE ||
                  (formula && summary_column_of(summary, index) == SUMMARY_NONE &&
                   strcmp(catalog_at(summary->catalog, index)->definition.formula, formula) != 0);
    if (is_new && !restore_counter(reader, item, name, formula, &index))
        return;
    if ((catalog_at(summary->catalog, index)->formula != NULL) != derived)
        baseline_fail(reader, "%s %s have a \"formula\"", name, derived ? "cannot" : "must");
    else if (summary_column_of(summary, index) != SUMMARY_NONE)
        baseline_fail(reader, "%s is listed twice", name);
    else if (!summary_add_column(summary, index, field_bool(reader, item, "requested", true),
                                 field_bool(reader, item, "collected", true)))
        baseline_fail(reader, "out of memory");
}

static void read_counters(struct baseline_reader *reader, const json_t *root,
                          const char *definitions)
{
    struct summary *summary = reader->summary;
    json_t *list = field_member(reader, root, "counters", JSON_ARRAY, true);
    for (int derived = 0; derived < 2; derived++) {
        for (size_t i = 0; !reader->failed && i < json_array_size(list); i++)
            read_counter(reader, field_item(reader, list, "counters", i), derived);
    }
    *reader->location = '\0';
    struct counter_error error;
    if (summary_column_of(summary, COUNTER_GPU_TIME_NS) == SUMMARY_NONE)
        baseline_fail(reader, "\"counters\" must list gpu_time_ns");
    else if (definitions && !catalog_define(summary->catalog, definitions, &error))
        baseline_fail(reader, "%s", error.message);
    else if (!summary_add_derived(summary, true))
        baseline_fail(reader, "out of memory");
}

static bool check_size(struct baseline_reader *reader)
{
    const struct summary *summary = reader->summary;
    size_t rows = summary->paths.count + summary->pipelines.list.count + summary->kinds.list.count +
                  summary->named.list.count;
    return rows * summary->columns.count < CELLS_MAX ||
           baseline_fail(reader, "too many paths for this number of counters");
}

/* `path_indices` maps the text of each path so far to its index. */
static uint32_t find_parent(struct baseline_reader *reader, const json_t *path_indices,
                            const char *path_text, const char *name)
{
    size_t length = strlen(path_text);
    size_t name_length = strlen(name);
    if (strcmp(path_text, name) == 0)
        return SUMMARY_ROOT;
    size_t cut = length > name_length ? length - name_length - 1 : length;
    if (path_text[cut] != PATH_SEPARATOR || strcmp(path_text + cut + 1, name) != 0) {
        baseline_fail(reader, "\"path\" must end with \"name\"");
        return SUMMARY_ROOT;
    }
    json_t *found = json_object_getn(path_indices, path_text, cut);
    uint32_t parent = (uint32_t)json_integer_value(found);
    if (!found)
        baseline_fail(reader, "the parent of \"%.300s\" must be listed before it", path_text);
    else if (reader->summary->paths.items[parent].depth >= DEPTH_MAX)
        baseline_fail(reader, "paths are nested more than %d deep", DEPTH_MAX);
    return parent;
}

static void read_path(struct baseline_reader *reader, const json_t *item, json_t *path_indices,
                      struct path_selection *selection)
{
    struct summary *summary = reader->summary;
    const char *path_text =
        json_string_value(field_member(reader, item, "path", JSON_STRING, true));
    const char *name =
        json_string_value(field_member(reader, item, "name", JSON_STRING, !summary->has_parts));
    if (path_text && !name && summary->has_parts) {
        const char *separator = strrchr(path_text, PATH_SEPARATOR);
        name = summary->paths.count == 0 ? "frame" : separator ? separator + 1 : path_text;
    }
    const char *kind_name = field_text(reader, item, "kind", true);
    if (!path_text || !name)
        return;
    enum scope_kind kind = scope_kind_find(kind_name);
    bool is_root = summary->paths.count == 0;
    if (kind == SCOPE_KIND_COUNT)
        baseline_fail(reader, "\"%.40s\" is not a kind of scope", kind_name);
    if (is_root != (kind == SCOPE_FRAME))
        baseline_fail(reader, "the first path, and no other, must be of the kind \"frame\"");
    uint32_t parent = is_root ? SUMMARY_NONE : find_parent(reader, path_indices, path_text, name);
    if (reader->failed || !check_size(reader))
        return;
    uint32_t index = summary_add_path(summary, parent, kind, name);
    if (index == SUMMARY_NONE ||
        (!is_root && json_object_set_new(path_indices, path_text, json_integer(index)) != 0)) {
        baseline_fail(reader, "out of memory");
        return;
    }

    struct summary_path *path = &summary->paths.items[index];
    read_stats(reader, item, &path->stats);
    if (is_root && path->stats.frames != reader->frames)
        baseline_fail(reader, "\"frames\" must be the number of all frames");
    path->pipeline = summary->has_parts && json_is_true(json_object_get(item, "pipeline"))
                         ? path->name
                         : field_text(reader, item, "pipeline", false);
    path->contents_unsampled_frames =
        field_count(reader, item, "opaque_frames", 0, path->stats.frames);
    path->commands_unsampled_frames =
        field_count(reader, item, "coarse_frames", 0, path->stats.frames);
    path->unmatched_frames = field_count(reader, item, "unjoined_frames", 0, path->stats.frames);
    path->partly_sampled_frames =
        field_count(reader, item, "partial_frames", 0, path->stats.frames);
    path->pruned = field_bool(reader, item, "pruned", false);
    path->code_hash = (uint32_t)field_count(reader, item, "code_hash", 0, UINT32_MAX);
    path->hashed_name = field_text(reader, item, "hashed_name", false);
    path->is_named =
        field_bool(reader, item, "named", summary->names == NAMES_MERGED && kind == SCOPE_LABEL);
    path->is_crossing = field_bool(reader, item, "crossing", false);
    path->has_unseen_commands = field_bool(reader, item, "unseen_commands", false);
    if (summary->has_parts)
        read_ranges(reader, item, &path->stats);
    /* For exact paths the file's "sampled_frames" is rounded, and the first release got it wrong
     * for the draws of a render pass that skips frames. */
    if (summary->names == NAMES_EXACT)
        summary_set_sampled_frames(summary, index);
    if (!selection_add_path(selection, index))
        baseline_fail(reader, "out of memory");
    json_t *target = field_member(reader, item, "target", JSON_OBJECT, false);
    for (int fact = 0; fact < FACT_COUNT; fact++)
        path->facts.values[fact] =
            field_number(reader, target, formula_fact_name(fact), SUMMARY_ABSENT);
}

static void read_paths(struct baseline_reader *reader, const json_t *root,
                       const struct summary_options *options)
{
    json_t *list = field_member(reader, root, "paths", JSON_ARRAY, true);
    json_t *path_indices = json_object();
    struct path_selection selection;
    if (!selection_init(&selection, reader->summary, options))
        baseline_fail(reader, "out of memory");
    if (json_array_size(list) == 0)
        baseline_fail(reader, "\"paths\" must begin with the frame");
    for (size_t i = 0; !reader->failed && i < json_array_size(list); i++)
        read_path(reader, field_item(reader, list, "paths", i), path_indices, &selection);
    selection_finish(&selection);
    json_decref(path_indices);
}

static void read_groups(struct baseline_reader *reader, const json_t *part, const char *key,
                        struct summary_groups *groups)
{
    *reader->location = '\0';
    json_t *list = field_member(reader, part, key, JSON_ARRAY, false);
    for (size_t i = 0; !reader->failed && i < json_array_size(list) && check_size(reader); i++) {
        json_t *item = field_item(reader, list, key, i);
        struct summary_group group = {
            .name = field_text(reader, item, "name", true),
            .code_hash = (uint32_t)field_count(reader, item, "code_hash", 0, UINT32_MAX)};
        bool kept = summary_init_stats(reader->summary, &group.stats);
        if (kept)
            read_stats(reader, item, &group.stats);
        if (!kept || !array_push(&groups->list, group))
            baseline_fail(reader, "out of memory");
    }
}

static void read_part(struct baseline_reader *reader, const json_t *root,
                      const struct summary_options *options)
{
    struct summary *summary = reader->summary;
    const json_t *part = root;
    if (summary->has_parts && options->baseline_part != BASELINE_MAIN) {
        bool is_run = options->baseline_part == BASELINE_RUN;
        part = field_member(reader, root, is_run ? "run" : "startup", JSON_OBJECT, true);
        reader->part = is_run ? "run." : "startup.";
        reader->frames = field_any_count(reader, part, "frames");
    }
    read_paths(reader, part, options);
    read_groups(reader, part, "pipelines", &summary->pipelines);
    read_groups(reader, part, "kinds", &summary->kinds);
    if (summary->has_parts) {
        read_groups(reader, part, "labels", &summary->named);
        baseline_read_shaders(reader, part);
    } else if (!reader->failed && options->baseline_part == BASELINE_STARTUP) {
        first_frame_keep(summary);
    } else if (!reader->failed && options->leave_out > 0) {
        first_frame_leave_out(summary);
    }
}

static bool check_format(struct baseline_reader *reader, const json_t *root)
{
    const char *format = json_string_value(json_object_get(root, "format"));
    if (!format || strcmp(format, BASELINE_FORMAT) != 0)
        return baseline_fail(reader, "this is JSON, but not a baseline from `vktally baseline`");
    field_member(reader, root, "version", JSON_REAL, true);
    double version = field_number(reader, root, "version", BASELINE_VERSION);
    if (version > BASELINE_VERSION)
        return baseline_fail(reader,
                             "this baseline has the newer format version %g; this vktally reads %d",
                             version, BASELINE_VERSION);
    reader->summary->has_parts = version == BASELINE_VERSION;
    return version == BASELINE_VERSION || version == REPORT_JSON_VERSION ||
           baseline_fail(reader, "%g is not a format version", version);
}

/* Returns the file's text as UTF-8, for memory_free(), or NULL after a message. */
static char *read_file(struct baseline_reader *reader, os_file file, size_t *length)
{
    struct os_file_info info;
    bool has_size = os_file_get_info(file, &info);
    if (has_size && info.size > BASELINE_BYTES_MAX) {
        baseline_fail(
            reader,
            "a baseline may have at most %zu MiB; write a smaller one with --depth or --path",
            BASELINE_BYTES_MAX >> 20);
        return NULL;
    }
    char *bytes = has_size ? memory_resize(NULL, (size_t)info.size) : NULL;
    ptrdiff_t size = bytes ? os_file_read_at(file, 0, bytes, (size_t)info.size) : -1;
    char *utf8 = size < 0 ? NULL : encoding_to_utf8(bytes, (size_t)size, length);
    if (has_size && !bytes)
        baseline_fail(reader, "out of memory");
    else if (!utf8 && (size < 0 || errno == ENOMEM))
        baseline_fail(reader, "cannot read it: %s", strerror(errno));
    else if (!utf8)
        baseline_fail(reader, "it is not valid UTF-16; save it as UTF-8");
    memory_free(bytes);
    return utf8;
}

static json_t *parse(struct baseline_reader *reader, os_file file)
{
    size_t length;
    char *utf8 = read_file(reader, file, &length);
    if (!utf8)
        return NULL;
    json_error_t error;
    json_t *root =
        json_loadb(utf8, length, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    if (!root)
        baseline_fail(reader, "line %d, column %d: not valid JSON in UTF-8: %s", error.line,
                      error.column, error.text);
    memory_free(utf8);
    return root;
}

bool baseline_recognise(const char *start, size_t size)
{
    static const char mark_or_space[] = "\xef\xbb\xbf \t\r\n";
    size_t first = 0;
    while (first < size && memchr(mark_or_space, start[first], sizeof(mark_or_space) - 1))
        first++;
    /* The format's name catches a baseline with a comment on top, which gets a helpful error. */
    return (first < size && start[first] == '{') || encoding_is_utf16(start, size) ||
           memmem(start, strnlen(start, size), BASELINE_FORMAT, strlen(BASELINE_FORMAT));
}

bool baseline_read(struct summary *summary, os_file file, const struct summary_options *options)
{
    struct baseline_reader reader = {.summary = summary, .part = ""};
    json_t *root = parse(&reader, file);
    if (root && check_format(&reader, root)) {
        read_run(&reader, root);
        read_counters(&reader, root, options->scopes.definitions);
        if (!reader.failed)
            read_part(&reader, root, options);
    }
    json_decref(root);
    if (!reader.failed)
        summary_finish(summary);
    return !reader.failed;
}
