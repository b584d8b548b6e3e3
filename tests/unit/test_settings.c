#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/settings/settings_reader.h"
#include "common/util/memory.h"
#include "tests/unit/unit.h"

static struct settings settings;
static struct settings_reader reader;
static char last_message[LOG_LINE_MAX];

static void remember(const char *message)
{
    snprintf(last_message, sizeof(last_message), "%s", message);
}

static int reset_settings(void **state)
{
    (void)state;
    clearenv();
    setenv("HOME", "/nonexistent", 1);
    settings_init(&settings);
    reader = (struct settings_reader){.settings = &settings, .print_error = remember};
    return 0;
}

static const char *value_of(enum setting_id id)
{
    static char value[SETTING_VALUE_MAX + 1];
    settings_format(&settings, id, value);
    return value;
}

static void parse_file(const char *text)
{
    settings_file_parse(&reader, "file", text, strlen(text));
}

static void the_defaults_match_the_table(void **state)
{
    (void)state;
    for (int id = 0; id < SETTING_COUNT; id++)
        assert_string_equal(value_of((enum setting_id)id), settings_table[id].initial);
    assert_int_equal(settings.detail, DETAIL_PASS);
    assert_int_equal(settings.log, LOG_WARN);
    assert_true(settings.frames.first == 0 && settings.frames.last == UINT64_MAX);
}

static void values_as_people_type_them_equal_clean_ones(void **state)
{
    (void)state;
    static const struct {
        enum setting_id id;
        const char *typed, *clean;
    } cases[] = {
        {SETTING_DETAIL, " DRAW\r", "draw"},
        {SETTING_DETAIL, "'Submit'", "submit"},
        {SETTING_DETAIL, u8"\ufeff\u201cdraw\u201d\u00a0", "draw"},
        {SETTING_DETAIL, "\"\"", "pass"},
        {SETTING_PASSES, "Time-Apart", "time_apart"},
        {SETTING_ISOLATE, "TRUE", "on"},
        {SETTING_ISOLATE, "No", "off"},
        {SETTING_PAUSED, "1", "on"},
        {SETTING_KEEP, "1,5 MIN", "90s"},
        {SETTING_SAVE_ABOVE, "16.7ms", "16700us"},
        {SETTING_MAX_SIZE, "2048MiB", "2GiB"},
        {SETTING_MAX_SIZE, "1.5gb", "1500MB"},
        {SETTING_DRAW_SHARE, "0,05", "0.05"},
        {SETTING_DRAW_SHARE, "5%", "0.05"},
        {SETTING_DRAW_SHARE, "2,5 %", "0.025"},
        {SETTING_DRAW_SHARE, ".5", "0.5"},
        {SETTING_DRAW_SHARE, "5E-02", "0.05"},
        {SETTING_DRAW_SHARE, "0", "0"},
        {SETTING_DRAW_SHARE, "100%", "1"},
        {SETTING_FRAMES, "100 - 199", "100-199"},
        {SETTING_FRAMES, u8"100\u2013199", "100-199"},
        {SETTING_FRAMES, "100-", "100-"},
        {SETTING_FRAMES, "007", "7"},
        {SETTING_FRAMES, "ALL", "all"},
        {SETTING_FRAME_END, "Present", "present"},
        {SETTING_FRAME_END, "present : 16", "present:16"},
        {SETTING_FRAME_END, "LABEL : \"End: UI\"", "label:End: UI"},
        {SETTING_COUNTERS, "\"time\" , \"overdraw\";;derived,", "time,overdraw,derived"},
        {SETTING_LABELS, "main pass, 'a\\,b' ,", "main pass,a\\,b"},
        {SETTING_DEFINE, "a=max(1,2) ; b=a;", "a=max(1,2);b=a"},
        {SETTING_OUTPUT, "\"My Captures/%e.tally\"", "My Captures/%e.tally"},
        {SETTING_OUTPUT, "~/a.tally", "/nonexistent/a.tally"},
        {SETTING_OUTPUT, "NONE", "none"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        char error[SETTING_ERROR_SIZE];
        assert_true(settings_set(&settings, cases[i].id, cases[i].typed, error));
        assert_string_equal(value_of(cases[i].id), cases[i].clean);
    }
    assert_string_equal(settings.output, "");
    assert_string_equal(settings.frame_end_label, "End: UI");
}

static void a_wrong_value_is_quoted_and_changes_nothing(void **state)
{
    (void)state;
    static const struct {
        enum setting_id id;
        const char *typed;
    } cases[] = {
        {SETTING_DETAIL, "draws"},
        {SETTING_DETAIL, "\"draw"},
        {SETTING_ISOLATE, "2"},
        {SETTING_DRAW_SHARE, "5"},
        {SETTING_DRAW_SHARE, "101%"},
        {SETTING_DRAW_SHARE, "-0.5"},
        {SETTING_DRAW_SHARE, "nan"},
        {SETTING_DRAW_SHARE, "0.1.2"},
        {SETTING_DRAW_SHARE, "."},
        {SETTING_FRAMES, "9-3"},
        {SETTING_FRAMES, "-5"},
        {SETTING_FRAMES, "1,000"},
        {SETTING_FRAMES, "1 000"},
        {SETTING_FRAMES, "1-99999999999999999999"},
        {SETTING_FRAME_END, "present:"},
        {SETTING_FRAME_END, "present:0"},
        {SETTING_FRAME_END, "present:17"},
        {SETTING_FRAME_END, "present:2x"},
        {SETTING_FRAME_END, "label:"},
        {SETTING_FRAME_END, "submit:2"},
        {SETTING_COUNTERS, ","},
        {SETTING_FRAME_END, "label"},
        {SETTING_FRAME_END, "boundary"},
        {SETTING_DRAW_SHARE, "0x1"},
        {SETTING_DRAW_SHARE, "+0.5"},
        {SETTING_DRAW_SHARE, "1e"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const struct setting *setting = &settings_table[cases[i].id];
        char error[SETTING_ERROR_SIZE], expected[SETTING_ERROR_SIZE];
        snprintf(expected, sizeof(expected), "\"%s\" is not valid; allowed: %s", cases[i].typed,
                 setting->allowed);
        assert_false(settings_set(&settings, cases[i].id, cases[i].typed, error));
        assert_string_equal(error, expected);
        assert_string_equal(value_of(cases[i].id), setting->initial);
    }
}

static void a_value_may_have_4095_bytes_and_no_more(void **state)
{
    (void)state;
    static char line[3 * SETTING_VALUE_MAX];
    snprintf(line, sizeof(line), "vktally_profiler.labels = %04095d\n", 1);
    parse_file(line);
    assert_int_equal(reader.error_count, 0);

    for (int length = 4096; length <= 8192; length *= 2) {
        snprintf(line, sizeof(line), "vktally_profiler.labels = %0*d\nvktally_profiler.frames=%d",
                 length, 2, length);
        parse_file(line);
        assert_non_null(strstr(last_message, "is too long"));
        assert_int_equal(settings.frames.first, length);
    }
    assert_int_equal(reader.error_count, 2);
    assert_int_equal(strlen(settings.labels), 4095);
}

static void a_file_as_people_save_it_equals_a_clean_one(void **state)
{
    (void)state;
    parse_file(u8"\ufeffVKTALLY_Profiler.Detail=Draw # why not\r\n"
               "khronos_validation.frames = nonsense\r\n"
               "a line of another tool\r\n"
               "\t vktally_profiler.draw-share : 5% ; a twentieth\r"
               "# vktally_profiler.paused = on\n"
               "vktally_profiler.labels = \"tile #2\", sky#3 # two of them\n"
               "vktally_profiler.counters =\n"
               "vktally_profiler.define = a=1 ; b=2\n"
               "[vktally_profiler]\n"
               "define = c=3");
    assert_int_equal(reader.error_count, 0);
    assert_int_equal(settings.detail, DETAIL_DRAW);
    assert_true(settings.draw_share == 0.05);
    assert_false(settings.paused);
    assert_string_equal(value_of(SETTING_FRAMES), "all");
    assert_string_equal(settings.labels, "tile #2,sky#3");
    assert_string_equal(settings.counters, "time,statistics");
    assert_string_equal(settings.define, "a=1;b=2;c=3");
}

static void a_file_may_be_utf16(void **state)
{
    (void)state;
    static const uint_least16_t text[] = u"\ufeffvktally_profiler.labels = caf\u00e9\r\n";
    settings_file_parse(&reader, "file", (const char *)text, sizeof(text) - 2);
    assert_string_equal(settings.labels, u8"caf\u00e9");

    settings_file_parse(&reader, "file", (const char *)(text + 1), sizeof(text) - 4);
    assert_string_equal(last_message, "file: holds zero bytes; save it as UTF-8 text");
}

static void an_error_in_a_file_names_its_line(void **state)
{
    (void)state;
    parse_file("\r\n\r\nvktally_profiler.detail = all");
    assert_string_equal(last_message,
                        "file:3: detail: \"all\" is not valid; allowed: submit, pass, draw");
    parse_file("vktally_profiler.details = draw");
    assert_non_null(strstr(last_message, "file:1: \"details\" is not a setting; allowed: output,"));
    parse_file("\nVKTALLY_DETAIL=draw");
    assert_non_null(strstr(last_message, "file:2: \"VKTALLY_DETAIL\" is not a key"));
    parse_file("vktally_profiler.isolate");
    assert_non_null(strstr(last_message, "file:1: \"vktally_profiler.isolate\" has no value"));
    assert_int_equal(reader.error_count, 4);
}

static void the_environment_overrides_the_program_whose_first_value_counts(void **state)
{
    (void)state;
    static const struct setting_pair pairs[] = {
        {"detail", "submit", false}, {"counters", "time", false}, {"counters", "overdraw", true},
        {"counters", "all", false},  {"counters", "draws", true}, {"frames", "3", false},
        {"paused", "1", false},
    };
    setenv("VKTALLY_DETAIL", "draw", 1);
    setenv("vktally_detail", "pass", 1);
    setenv("vktally_isolate", "on", 1);
    setenv("VK_VKTALLY_PROFILER_PASSES", "one_each", 1);
    setenv("VKTALLY_PAUSED", "", 1);
    setenv("VKTALLY_FRAMES", "soon", 1);
    char file[PATH_MAX];
    settings_reader_read_all(&reader, pairs, ARRAY_LENGTH(pairs), file);

    assert_int_equal(settings.detail, DETAIL_DRAW);
    assert_string_equal(settings.counters, "time,overdraw");
    assert_true(settings.isolate && settings.paused);
    assert_int_equal(settings.passes, PLAN_ONE_EACH);
    assert_string_equal(value_of(SETTING_FRAMES), "3");
    assert_int_equal(reader.error_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_defaults_match_the_table, reset_settings),
        cmocka_unit_test_setup(values_as_people_type_them_equal_clean_ones, reset_settings),
        cmocka_unit_test_setup(a_wrong_value_is_quoted_and_changes_nothing, reset_settings),
        cmocka_unit_test_setup(a_value_may_have_4095_bytes_and_no_more, reset_settings),
        cmocka_unit_test_setup(a_file_as_people_save_it_equals_a_clean_one, reset_settings),
        cmocka_unit_test_setup(a_file_may_be_utf16, reset_settings),
        cmocka_unit_test_setup(an_error_in_a_file_names_its_line, reset_settings),
        cmocka_unit_test_setup(the_environment_overrides_the_program_whose_first_value_counts,
                               reset_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
