/*
 * Writes a capture with the layer's own writer, from a script on standard input. tally.py writes
 * the scripts. A line has a command, then numbers, and then texts with a tab before each. In a
 * text,
 * `%XX` is a byte and `%n` is a number that rises with each use. The comment above each run_
 * function gives its command's numbers in capitals and its texts in lower case.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/counters/selection.h"
#include "common/counters/shader_counters.h"
#include "common/format/attribute.h"
#include "common/format/call_record.h"
#include "common/format/writer.h"
#include "common/util/arena.h"
#include "common/util/memory.h"

#define START_NS UINT64_C(1000000000000)
#define NUMBERS_MAX 48
#define TEXTS_MAX 6
#define HARDWARE_MAX 16

struct line {
    void (*run)(const struct line *line);
    char *source;
    int64_t numbers[NUMBERS_MAX];
    const char *texts[TEXTS_MAX];
};

static struct capture_info info = {.pid = 4711, .start_ns = START_NS, .api_version = 1 << 22};
static struct capture_writer *writer;
static const char *output;
static struct catalog *catalog;
static VkPerformanceCounterKHR hardware[HARDWARE_MAX];
static VkPerformanceCounterDescriptionKHR hardware_descriptions[HARDWARE_MAX];
static struct family_description family = {
    .flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
    .hardware = hardware,
    .hardware_descriptions = hardware_descriptions,
};
static uint32_t hardware_indices[HARDWARE_MAX];

static struct arena run_memory, record_memory;
static ARRAY(struct event) events;
static ARRAY(struct shader_counts) shaders;
static ARRAY(uint64_t) list; /* the numbers for the next command that takes any amount */
static struct record record; /* between calls, it has the sequence, position and skipped calls */
static ARRAY(struct record) held;
static ARRAY(struct attribute) attributes; /* of the next object or thread record */
static uint64_t gpu_ns = START_NS, cpu_ns = START_NS, last_present_ns, uses;

static void require(bool condition, const char *problem)
{
    if (condition)
        return;
    fprintf(stderr, "make_capture: %s\n", problem);
    exit(2);
}

static void *keep(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_copy(arena, bytes, size);
    require(copy, "out of memory");
    return copy;
}

static const char *decode(struct arena *arena, const char *text)
{
    static char bytes[4 * CAPTURE_TEXT_MAX];
    size_t length = 0;
    for (; *text && length < sizeof(bytes) - 32; text++) {
        if (text[0] == '%' && text[1] == 'n') {
            length += (size_t)snprintf(bytes + length, 32, "%llu", (unsigned long long)uses++);
            text++;
        } else if (text[0] == '%' && text[1] && text[2]) {
            bytes[length++] = (char)strtol((char[]){text[1], text[2], 0}, NULL, 16);
            text += 2;
        } else {
            bytes[length++] = *text;
        }
    }
    bytes[length] = '\0';
    return keep(arena, bytes, length + 1);
}

/* hardware STORAGE UNIT name */
static void run_hardware(const struct line *line)
{
    uint32_t index = family.hardware_count++;
    require(index < HARDWARE_MAX, "too many hardware counters");
    hardware[index] = (VkPerformanceCounterKHR){
        .storage = (VkPerformanceCounterStorageKHR)line->numbers[0],
        .unit = (VkPerformanceCounterUnitKHR)line->numbers[1],
        .scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR,
        .uuid = {(uint8_t)(index + 1)},
    };
    snprintf(hardware_descriptions[index].name, VK_MAX_DESCRIPTION_SIZE, "%s", line->texts[0]);
}

/* counters BUILTINS TIMESTAMPS SHADERS list definitions */
static void run_counters(const struct line *line)
{
    static uint32_t columns[CATALOG_COUNTERS_MAX];
    family.builtins = (uint32_t)line->numbers[0];
    family.timestamps = line->numbers[1];
    family.shaders = line->numbers[2];
    info.catalog = catalog = catalog_create(&(struct device_description){1, &family, NULL, NULL});
    struct selection *selection = catalog ? selection_create(catalog) : NULL;
    require(selection, "out of memory");
    struct counter_error error;
    const char *definitions = decode(&run_memory, line->texts[1]);
    require(!*definitions || catalog_define(catalog, definitions, &error), error.message);
    require(selection_add_list(selection, decode(&run_memory, line->texts[0]), &error) ||
                error.status == COUNTER_NOT_OFFERED,
            error.message);
    selection_add_defined(selection);
    for (uint32_t index = 0; index < catalog_count(catalog); index++) {
        if (selection_is_requested(selection, index))
            columns[info.column_count++] = index;
    }
    for (uint32_t i = 0; i < family.hardware_count; i++)
        hardware_indices[i] = catalog_find(catalog, hardware_descriptions[i].name, NULL);
    info.columns = columns;
    selection_destroy(selection);
}

/* queue FAMILY INDEX FLAGS name */
static void run_queue(const struct line *line)
{
    static struct capture_queue queues[CAPTURE_QUEUES_MAX];
    const int64_t *numbers = line->numbers;
    require(info.queue_count < CAPTURE_QUEUES_MAX, "too many queues");
    queues[info.queue_count++] =
        (struct capture_queue){(uint32_t)numbers[0], (uint32_t)numbers[1], (uint32_t)numbers[2], 64,
                               decode(&run_memory, line->texts[0])};
    info.queues = queues;
}

/* setting name value */
static void run_setting(const struct line *line)
{
    static struct capture_setting settings[CAPTURE_SETTINGS_MAX];
    require(info.setting_count < CAPTURE_SETTINGS_MAX, "too many settings");
    settings[info.setting_count].name = decode(&run_memory, line->texts[0]);
    settings[info.setting_count++].value = decode(&run_memory, line->texts[1]);
    info.settings = settings;
}

/* run DETAIL FRAME_END FIRST LAST SHARE PASSES DRIVER_VERSION WINDOW COUNTS_MATCHES BUDGET CALLS
 * program device driver driver_info label */
static void run_describe(const struct line *line)
{
    info.start_unix_ns = UINT64_C(1700000000000000000);
    info.detail = (enum detail)line->numbers[0];
    info.frame_end = (enum frame_end)line->numbers[1];
    info.first_frame = (uint64_t)line->numbers[2];
    info.last_frame = (uint64_t)line->numbers[3];
    info.draw_share_ppm = (uint32_t)line->numbers[4];
    info.pass_count = (uint32_t)line->numbers[5];
    info.driver_version = (uint32_t)line->numbers[6];
    info.frame_window = (uint32_t)line->numbers[7];
    info.counts_label_matches = line->numbers[8];
    info.budget_ppm = (uint32_t)line->numbers[9];
    info.keeps_calls = line->numbers[10];
    const char **texts[] = {&info.program, &info.device_name, &info.driver_name, &info.driver_info,
                            &info.frame_label};
    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        *texts[i] = decode(&run_memory, line->texts[i]);
}

/* start: creates the file. If there were calls before, the capture begins in mid-run. */
static void run_start(const struct line *line)
{
    (void)line;
    info.origin.sequence = record.sequence;
    info.origin.position = record.position;
    record.skipped = (struct skipped_calls){0};
    writer = capture_writer_create(output, &info);
}

/* clocks GPU CPU: advances both clocks */
static void run_clocks(const struct line *line)
{
    gpu_ns += (uint64_t)line->numbers[0];
    cpu_ns += (uint64_t)line->numbers[1];
}

/* at NS: sets the GPU's clock */
static void run_at(const struct line *line)
{
    gpu_ns = START_NS + (uint64_t)line->numbers[0];
}

/* align_clocks: the clock that is behind catches up */
static void run_align_clocks(const struct line *line)
{
    (void)line;
    gpu_ns = cpu_ns = gpu_ns > cpu_ns ? gpu_ns : cpu_ns;
}

/* edge TYPE KIND FLAGS KEY TIME WIDTH HEIGHT VIEWS SAMPLES OBJECT name pipeline; TIME 2 is the
 * GPU's clock */
static void run_edge(const struct line *line)
{
    const int64_t *numbers = line->numbers;
    struct target_facts facts = {(uint32_t)numbers[5], (uint32_t)numbers[6], (uint32_t)numbers[7],
                                 (uint32_t)numbers[8]};
    struct event event = {
        .type = (uint8_t)numbers[0],
        .kind = (uint8_t)numbers[1],
        .flags = (uint32_t)numbers[2],
        .edge.key = (uint64_t)numbers[3],
        .edge.object = (uint64_t)numbers[9],
        .edge.time_ns = numbers[4] > 1 ? gpu_ns : (uint64_t)numbers[4],
        .edge.facts = facts.views ? keep(&record_memory, &facts, sizeof(facts)) : NULL,
        .edge.name = *line->texts[0] ? decode(&record_memory, line->texts[0]) : "",
        .edge.pipeline = *line->texts[1] ? decode(&record_memory, line->texts[1]) : NULL,
    };
    require(array_push(&events, event), "out of memory");
}

/*
 * segment FLAGS DRAWS DISPATCHES MEASURED MISSING HARDWARE VALUES...; HARDWARE is a mask, and a
 * negative count is absent
 */
static void run_segment(const struct line *line)
{
    const int64_t *numbers = line->numbers;
    uint32_t counters[HARDWARE_MAX];
    struct hardware_set set = {.id = (uint32_t)numbers[5]};
    for (uint32_t i = 0; i < HARDWARE_MAX; i++) {
        if (set.id >> i & 1)
            counters[set.count++] = hardware_indices[i];
    }
    size_t count = (size_t)__builtin_popcount((uint32_t)numbers[3]) + set.count;
    set.counters = set.count ? keep(&record_memory, counters, sizeof(counters)) : NULL;
    struct event event = {
        .type = EVENT_SEGMENT,
        .flags = (uint32_t)numbers[0],
        .segment.measured = (uint32_t)numbers[3],
        .segment.missing = (uint32_t)numbers[4],
        .segment.hardware = set.count ? keep(&record_memory, &set, sizeof(set)) : NULL,
        .segment.values = keep(&record_memory, numbers + 6, (count + 1) * sizeof(*numbers)),
    };
    for (enum cpu_counter counter = CPU_DRAWS; counter <= CPU_DISPATCHES; counter++) {
        if (numbers[1 + counter] < 0)
            event.segment.missing_cpu_counters |= UINT32_C(1) << counter;
        else
            event.segment.cpu_counts[counter] = (uint32_t)numbers[1 + counter];
    }
    require(array_push(&events, event), "out of memory");
}

/* list COUNT VALUES...: adds numbers to the list */
static void run_list(const struct line *line)
{
    for (int64_t i = 1; i <= line->numbers[0]; i++)
        require(array_push(&list, (uint64_t)line->numbers[i]), "out of memory");
}

/* counted BALANCE: gives the last segment shader counters. It takes the list, which has a stage and
 * its amounts for each shader. */
static void run_counted(const struct line *line)
{
    struct event_segment *segment = &events.items[events.count - 1].segment;
    uint64_t values[BUILTIN_COUNT + SHADER_COUNTER_COUNT] = {0};
    size_t builtins = (size_t)__builtin_popcount(segment->measured);
    memcpy(values, segment->values, builtins * sizeof(*values));
    for (size_t i = 0; i < list.count; i += 1 + SHADER_AMOUNT_COUNT)
        shader_counters_add(values + builtins, list.items[i], list.items + i + 1);
    segment->hardware = shader_counter_set();
    segment->values = keep(&record_memory, values, sizeof(values));
    segment->shader_balance = (uint64_t)line->numbers[0];
    list.count = 0;
}

/* shader STAGE_OBJECT FLAGS AMOUNTS...: for the next call. It takes the list as its executions. */
static void run_shader(const struct line *line)
{
    struct shader_counts shader = {.stage_object = (uint64_t)line->numbers[0],
                                   .flags = (uint32_t)line->numbers[1],
                                   .execution_count = (uint32_t)list.count};
    memcpy(shader.amounts, line->numbers + 2, sizeof(shader.amounts));
    if (list.count)
        shader.executions = keep(&record_memory, list.items, list.count * sizeof(uint64_t));
    require(array_push(&shaders, shader), "out of memory");
    list.count = 0;
}

static void add_frame_end(struct frame_ends *ends)
{
    require(ends->count < FRAME_ENDS_MAX, "too many unsampled frames in a row");
    if (ends->count == 0) {
        ends->rule = (struct frame_count){.frame_end = FRAME_END_PRESENT, .window = 1};
        ends->first_frame = frame_number(ends->rule, &record.position);
        ends->from_ns = last_present_ns;
    }
    ends->cpu_ns[ends->count++] = cpu_ns;
}

static void add_to_skipped_calls(uint32_t flags)
{
    struct skipped_calls *skipped = &record.skipped;
    skipped->flags |= flags;
    skipped->cpu_ns = cpu_ns;
    if (info.budget_ppm && record.type == RECORD_PRESENT)
        add_frame_end(&skipped->ends);
    if (record.type != RECORD_SUBMIT)
        return;
    if (!skipped->has_work)
        skipped->first = record.position;
    skipped->last = record.position;
    skipped->has_work = true;
}

/* call TYPE QUEUE FLAGS BOUNDARY RESTATES CPU_NS LABELS SKIP_FLAGS HELD OBJECT MATCHES WINDOWS
 * THREAD MEMORY QUERIES...: takes the events so far */
static void run_call(const struct line *line)
{
    const int64_t *numbers = line->numbers;
    record.type = (enum record_type)numbers[0];
    record.queue = (uint32_t)numbers[1];
    record.flags = (uint32_t)numbers[2];
    record.ends_boundary = numbers[3];
    record.restates_labels = numbers[4];
    record.object = (uint64_t)numbers[9];
    record.windows = (uint32_t)numbers[11];
    record.thread = (uint32_t)numbers[12];
    record.has_memory = numbers[13] >= 0;
    record.device_memory_bytes = (uint64_t)numbers[13];
    memcpy(record.queries, numbers + 14, sizeof(record.queries));
    record.cpu_begin_ns = cpu_ns;
    record.cpu_end_ns = cpu_ns + (uint64_t)numbers[5];
    record.event_count = events.count;
    record.events = events.items;
    record.shader_count = shaders.count;
    if (shaders.count)
        record.shaders =
            keep(&record_memory, shaders.items, shaders.count * sizeof(*shaders.items));
    if (numbers[7]) {
        add_to_skipped_calls((uint32_t)numbers[7]);
    } else {
        if (numbers[8] && events.count)
            record.events = keep(&record_memory, events.items, events.count * sizeof(struct event));
        if (numbers[8])
            require(array_push(&held, record), "out of memory");
        else
            capture_writer_record(writer, &record);
        record.sequence++;
        record.skipped = (struct skipped_calls){0};
    }
    info.origin.last_call = record.position;
    info.origin.last_call_ns = record.cpu_begin_ns;
    if (record.type == RECORD_SUBMIT)
        info.origin.last_work = record.position;
    cpu_ns = record.cpu_end_ns;
    record.position.submits += record.type == RECORD_SUBMIT;
    if (record.type == RECORD_PRESENT) {
        position_add_present(&record.position, record.windows);
        last_present_ns = record.cpu_begin_ns;
    }
    record.position.boundaries += record.ends_boundary;
    record.position.labels += (uint64_t)numbers[6];
    record.position.label_matches += (uint64_t)numbers[10];
    events.count = shaders.count = 0;
    if (held.count == 0)
        arena_clear(&record_memory);
}

/* text KEY value: an attribute */
static void run_text(const struct line *line)
{
    const char *text = decode(&record_memory, line->texts[0]);
    require(array_push(&attributes, (struct attribute){line->numbers[0], strlen(text), text}),
            "out of memory");
}

/* numbers KEY: an attribute, which takes the list */
static void run_numbers(const struct line *line)
{
    uint8_t *storage = arena_alloc(&record_memory, (list.count + 1) * VARINT_SIZE_MAX);
    require(storage, "out of memory");
    struct attribute attribute =
        attribute_from_numbers(line->numbers[0], list.items, list.count, storage);
    require(array_push(&attributes, attribute), "out of memory");
    list.count = 0;
}

/* bytes KEY: an attribute, which takes the list as its bytes */
static void run_bytes(const struct line *line)
{
    uint8_t *bytes = arena_alloc(&record_memory, list.count + 1);
    require(bytes &&
                array_push(&attributes, (struct attribute){line->numbers[0], list.count, bytes}),
            "out of memory");
    for (size_t i = 0; i < list.count; i++)
        bytes[i] = (uint8_t)list.items[i];
    list.count = 0;
}

/* filler KEY SIZE: an attribute whose bytes count up modulo 251 */
static void run_filler(const struct line *line)
{
    size_t size = (size_t)line->numbers[1];
    uint8_t *bytes = arena_alloc(&record_memory, size);
    require(bytes && array_push(&attributes, (struct attribute){line->numbers[0], size, bytes}),
            "out of memory");
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(i % 251);
}

/* object TYPE ID: takes the attributes so far */
static void run_object(const struct line *line)
{
    struct capture_object object = {(uint64_t)line->numbers[1], line->numbers[0], attributes.count,
                                    attributes.items};
    capture_writer_object(writer, &object);
    attributes.count = 0;
}

/* thread TYPE THREAD BEGIN END: takes the attributes so far */
static void run_thread(const struct line *line)
{
    const uint64_t *numbers = (const uint64_t *)line->numbers;
    struct thread_record call = {
        numbers[0],       numbers[1],      START_NS + numbers[2], START_NS + numbers[3],
        attributes.count, attributes.items};
    capture_writer_thread_record(writer, &call);
    attributes.count = 0;
}

/* vk TYPE THREAD OBJECT NS AMOUNTS...: a call, or a total, that has just returned after NS */
static void run_vk(const struct line *line)
{
    const uint64_t *numbers = (const uint64_t *)line->numbers;
    struct call call = {.type = (enum call_type)numbers[0],
                        .thread = (uint32_t)numbers[1],
                        .object = numbers[2],
                        .begin_ns = cpu_ns - numbers[3],
                        .end_ns = cpu_ns};
    memcpy(&call.amounts, numbers + 4, sizeof(call.amounts));
    call_record_write(writer, &call);
}

/* kept ALL: ends a lot of calls, which is said to have ALL since the previous one */
static void run_kept(const struct line *line)
{
    static uint64_t from_ns = START_NS;
    if (line->numbers[0])
        capture_writer_thread_record(
            writer, &(struct thread_record){
                        .type = THREAD_RECORD_CALLS_KEPT, .begin_ns = from_ns, .end_ns = cpu_ns});
    from_ns = cpu_ns;
}

/* release: writes the records that were held back */
static void run_release(const struct line *line)
{
    (void)line;
    for (size_t i = 0; i < held.count; i++)
        capture_writer_record(writer, &held.items[i]);
    held.count = 0;
}

/* cost, with the fields of struct layer_cost */
static void run_cost(const struct line *line)
{
    struct layer_cost cost;
    memcpy(&cost, line->numbers, sizeof(cost));
    capture_writer_cost(writer, &cost);
}

/* flush ANSWER */
static void run_flush(const struct line *line)
{
    capture_writer_flush(writer);
    if (line->numbers[0])
        require(puts("flushed") >= 0 && fflush(stdout) == 0, "nothing reads the answer");
}

/* die: flushes, and exits without closing the capture, as a killed program does */
static void run_die(const struct line *line)
{
    (void)line;
    capture_writer_flush(writer);
    _Exit(0);
}

/* repeat COUNT, and done: run_lines() interprets these */
static void run_repeat(const struct line *line)
{
    require(line->numbers[0] >= 0, "a negative count");
}

static struct line parse(char *source)
{
    static const struct {
        const char *word;
        void (*run)(const struct line *line);
    } words[] = {
        {"hardware", run_hardware},
        {"counters", run_counters},
        {"queue", run_queue},
        {"setting", run_setting},
        {"run", run_describe},
        {"start", run_start},
        {"text", run_text},
        {"numbers", run_numbers},
        {"bytes", run_bytes},
        {"list", run_list},
        {"counted", run_counted},
        {"shader", run_shader},
        {"filler", run_filler},
        {"object", run_object},
        {"thread", run_thread},
        {"vk", run_vk},
        {"kept", run_kept},
        {"clocks", run_clocks},
        {"at", run_at},
        {"align_clocks", run_align_clocks},
        {"edge", run_edge},
        {"segment", run_segment},
        {"call", run_call},
        {"release", run_release},
        {"cost", run_cost},
        {"flush", run_flush},
        {"die", run_die},
        {"repeat", run_repeat},
        {"done", NULL},
    };
    struct line line = {.source = source};
    source[strcspn(source, "\n")] = '\0';
    char *head = strsep(&source, "\t"), *word = strsep(&head, " ");
    for (size_t i = 0; i < TEXTS_MAX; i++)
        line.texts[i] = source ? strsep(&source, "\t") : "";
    for (size_t i = 0; head && i < NUMBERS_MAX; i++)
        line.numbers[i] = (int64_t)strtoull(strsep(&head, " "), NULL, 10);
    size_t index = 0;
    while (strcmp(word, words[index].word) != 0)
        require(++index < ARRAY_LENGTH(words), "an unknown word");
    line.run = words[index].run;
    return line;
}

/* Runs the lines up to the `done` that closes them, `count` times. Returns the line after it. */
static const struct line *run_lines(const struct line *first, const struct line *end, int64_t count)
{
    const struct line *line;
    do {
        for (line = first; line < end && line->run;) {
            const struct line *current = line++;
            if (current->run == run_repeat)
                line = run_lines(line, end, count > 0 ? current->numbers[0] : 0);
            else if (count > 0)
                current->run(current);
        }
    } while (--count > 0);
    return line < end ? line + 1 : end;
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: make_capture OUTPUT < SCRIPT");
    output = argv[1];
    ARRAY(struct line) lines = {0};
    int depth = 0;
    char *source = NULL;
    for (size_t size = 0; getline(&source, &size, stdin) > 0; source = NULL, size = 0) {
        struct line line = parse(source);
        require(array_push(&lines, line), "out of memory");
        depth += (line.run == run_repeat) - !line.run;
        if (depth > 0)
            continue;
        run_lines(lines.items, lines.items + lines.count, 1);
        while (lines.count > 0)
            free(lines.items[--lines.count].source);
    }
    free(source);
    array_finish(&lines);
    bool written = capture_writer_is_live(writer);
    capture_writer_destroy(writer);
    return written ? 0 : 1;
}
