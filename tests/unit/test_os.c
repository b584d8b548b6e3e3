/* Tests of common/os, and of the log, which writes through it. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/os/file.h"
#include "common/os/os.h"
#include "common/os/output.h"
#include "common/os/path.h"
#include "common/os/pause_switch.h"
#include "common/os/thread.h"
#include "common/util/log.h"
#include "tests/unit/unit.h"

static const char *stderr_of(void (*log_messages)(void))
{
    static char text[2 * LOG_LINE_MAX];
    int ends[2];
    int saved = dup(STDERR_FILENO);
    assert_int_equal(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
    log_messages();
    dup2(saved, STDERR_FILENO);
    close(saved);
    memset(text, 0, sizeof(text));
    assert_true(read(ends[0], text, sizeof(text) - 1) >= 0);
    close(ends[0]);
    return text;
}

static void log_at_every_level(void)
{
    log_warn_once("once %d", 1);
    log_warn_once("once %d", 1);
    log_warn_once("once %d", 2);
    log_info("hidden");
    log_set_level(LOG_QUIET);
    log_warn("hidden");
    log_set_level(LOG_INFO);
    log_info("a\nb\033[2J");
}

static void messages_are_single_lines_at_or_above_the_level(void **state)
{
    (void)state;
    assert_string_equal(stderr_of(log_at_every_level),
                        "vktally: once 1\nvktally: once 2\nvktally: a\\x0ab\\x1b[2J\n");
}

static void log_long_message(void)
{
    log_warn("%9000s", "end");
}

static void a_long_message_is_cut_visibly(void **state)
{
    (void)state;
    const char *line = stderr_of(log_long_message);
    assert_in_range(strlen(line), LOG_LINE_MAX - 16, LOG_LINE_MAX);
    assert_string_equal(line + strlen(line) - 5, " ...\n");
}

static void a_closed_pipe_raises_no_signal(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    signal(SIGPIPE, SIG_DFL);
    assert_false(os_write_all(ends[1], "x", 1));
    assert_int_equal(errno, EPIPE);
    close(ends[1]);
}

static void *read_mask(void *mask)
{
    pthread_sigmask(SIG_BLOCK, NULL, mask);
    return NULL;
}

static void only_the_new_thread_blocks_signals(void **state)
{
    (void)state;
    sigset_t theirs, ours;
    pthread_t thread;
    assert_true(os_thread_start(&thread, "test", read_mask, &theirs));
    pthread_join(thread, NULL);
    read_mask(&ours);
    assert_true(sigismember(&theirs, SIGTERM) && sigismember(&theirs, SIGRTMIN));
    assert_false(sigismember(&theirs, SIGSEGV));
    assert_false(sigismember(&ours, SIGTERM));
}

static void check_program_name(char *argv0, const char *expected)
{
    char *saved = program_invocation_name, name[OS_PROGRAM_NAME_SIZE];
    program_invocation_name = argv0;
    os_program_name(name);
    program_invocation_name = saved;
    assert_string_equal(name, expected);
}

static void the_program_name_has_no_folder(void **state)
{
    (void)state;
    check_program_name("Z:\\games/bin\\Game.exe", "Game.exe");
    check_program_name("C:\\My Games -- old\\Part 2 - The End.exe", "Part 2 - The End.exe");
    check_program_name("python3", "python3");
    check_program_name("", "program");
}

static void the_program_name_has_no_arguments(void **state)
{
    (void)state;
    check_program_name("/opt/browser --type=gpu-process --cache=/home/me/x --y", "browser");
    check_program_name("/proc/self/exe --type=gpu-process", "test_os");
    char path[PATH_MAX], title[PATH_MAX + 16];
    assert_true(os_executable_path(path));
    snprintf(title, sizeof(title), "%s page/a.html", path);
    check_program_name(title, "test_os");
}

static void the_tool_reaches_every_switch_of_a_process(void **state)
{
    (void)state;
    struct pause_switch first, second;
    pause_switch_init(&first, true);
    pause_switch_init(&second, false);
    assert_true(pause_switch_is_paused(&first));
    assert_false(pause_switch_is_paused(&second));

    assert_int_equal(pause_switch_set_in_process(getpid(), false), 2);
    assert_false(pause_switch_is_paused(&first));
    pause_switch_finish(&first);
    assert_int_equal(pause_switch_set_in_process(getpid(), true), 1);
    assert_true(pause_switch_is_paused(&second));
    pause_switch_finish(&second);
    assert_int_equal(pause_switch_set_in_process(getpid(), true), 0);
}

static void a_descriptor_that_the_program_reused_stays_open(void **state)
{
    (void)state;
    struct pause_switch pause;
    pause_switch_init(&pause, true);
    int number = pause.control.file;
    assert_int_equal(dup2(STDERR_FILENO, number), number);
    assert_true(pause_switch_is_paused(&pause));
    pause_switch_finish(&pause);
    assert_int_equal(close(number), 0);
}

static void a_read_at_an_offset_is_short_only_at_the_end_of_the_file(void **state)
{
    (void)state;
    os_file file = os_file_create_temporary();
    char bytes[8] = "";
    assert_true(os_write_all(file, "0123456789", 10));
    assert_int_equal(os_file_read_at(file, 2, bytes, 4), 4);
    assert_string_equal(bytes, "2345");
    assert_int_equal(os_file_read_at(file, 7, bytes, 4), 10 - 7);
    assert_int_equal(os_file_read_at(file, 10, bytes, 4), 0);
    os_file_close(file);
}

static const char *allow_any_file(os_file file, const void *context)
{
    (void)file;
    (void)context;
    return NULL;
}

static void an_output_can_be_replaced_only_after_it_is_closed(void **state)
{
    (void)state;
    char folder[] = "/tmp/vktally-test-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof(path), "%s/output", folder);
    struct os_output first, second;
    const char *reason = NULL;
    assert_true(os_output_create(&first, path));
    assert_null(os_output_append(&first, "abc", 3));

    os_file reader = os_file_open(path);
    assert_true(os_file_has_writer(reader));
    assert_false(os_output_replace(&second, path, allow_any_file, NULL, &reason));
    assert_string_equal(reason, "is still being written");
    os_output_close(&first);
    assert_false(os_file_has_writer(reader));

    struct os_file_info info;
    assert_true(os_output_replace(&second, path, allow_any_file, NULL, &reason));
    assert_true(os_file_get_info(reader, &info));
    assert_int_equal(info.size, 0);
    os_output_close(&second);
    os_file_close(reader);
    unlink(path);
    rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_are_single_lines_at_or_above_the_level),
        cmocka_unit_test(a_long_message_is_cut_visibly),
        cmocka_unit_test(a_closed_pipe_raises_no_signal),
        cmocka_unit_test(only_the_new_thread_blocks_signals),
        cmocka_unit_test(the_program_name_has_no_folder),
        cmocka_unit_test(the_program_name_has_no_arguments),
        cmocka_unit_test(the_tool_reaches_every_switch_of_a_process),
        cmocka_unit_test(a_descriptor_that_the_program_reused_stays_open),
        cmocka_unit_test(a_read_at_an_offset_is_short_only_at_the_end_of_the_file),
        cmocka_unit_test(an_output_can_be_replaced_only_after_it_is_closed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
