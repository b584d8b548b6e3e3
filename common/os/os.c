#include "common/os/os.h"

#include <ctype.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "common/os/file.h"
#include "common/os/path.h"

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t os_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t os_thread_cpu_ns(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t os_unix_time_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

uint32_t os_process_id(void)
{
    return (uint32_t)getpid();
}

/*
 * Linux puts a thread's id into the id of its CPU clock, which libc gives without a system call. A
 * cached gettid() would be stale after fork(), and its thread-local storage aborts without memory.
 */
uint32_t os_thread_id(void)
{
    clockid_t clock = -1;
    pthread_getcpuclockid(pthread_self(), &clock);
    return ~(uint32_t)clock >> 3;
}

size_t os_page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t os_heap_block_size(void *block)
{
    return malloc_usable_size(block);
}

/* Leaves `text` empty if the file cannot be read. */
static void read_proc_file(const char *path, char *text, size_t size)
{
    os_file file = os_file_open(path);
    ptrdiff_t length = file == OS_NO_FILE ? 0 : os_file_read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    os_file_close(file);
}

void os_thread_name(uint32_t thread, char name[OS_THREAD_NAME_SIZE])
{
    char path[sizeof("/proc/self/task/4294967295/comm")];
    snprintf(path, sizeof(path), "/proc/self/task/%u/comm", thread);
    read_proc_file(path, name, OS_THREAD_NAME_SIZE);
    name[strcspn(name, "\n")] = '\0';
}

void os_process_key(char key[OS_PROCESS_KEY_SIZE])
{
    enum {
        FIELDS_FROM_NAME_TO_START_TIME = 20
    };
    char boot_id[64], status[1024];
    read_proc_file("/proc/sys/kernel/random/boot_id", boot_id, sizeof(boot_id));
    read_proc_file("/proc/self/stat", status, sizeof(status));

    /* The name is in parentheses and may hold spaces, so the count of fields starts after it. */
    const char *field = strrchr(status, ')');
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START_TIME; i++)
        field = strchr(field + 1, ' ');
    const char *start_time = field ? field + 1 : "";
    snprintf(key, OS_PROCESS_KEY_SIZE, "%ld %.*s %s", (long)getpid(), (int)strcspn(start_time, " "),
             start_time, boot_id);
}

size_t os_length_before_options(const char *command_line)
{
    const char *at = command_line;
    while ((at = strstr(at, " --")) && !isalpha((unsigned char)at[3]))
        at++;
    return at && at > command_line ? (size_t)(at - command_line) : strlen(command_line);
}

static bool starts_with_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    return strncmp(text, word, length) == 0 && (text[length] == ' ' || text[length] == '\0');
}

/*
 * The executable alone will not do, since it may be ld.so, Wine's loader or a file that has many
 * names. It is used only where argv[0] begins with it.
 */
void os_program_name(char name[OS_PROGRAM_NAME_SIZE])
{
    const char *begin = program_invocation_name ? program_invocation_name : "";
    const char *end = begin + os_length_before_options(begin);
    char executable[PATH_MAX];
    if (os_executable_path(executable) &&
        (starts_with_word(begin, executable) || starts_with_word(begin, "/proc/self/exe"))) {
        begin = executable;
        end = begin + strlen(begin);
    }
    for (const char *at = begin; at < end; at++) {
        if (*at == '/' || *at == '\\')
            begin = at + 1;
    }
    if (begin == end)
        snprintf(name, OS_PROGRAM_NAME_SIZE, "program");
    else
        snprintf(name, OS_PROGRAM_NAME_SIZE, "%.*s", (int)(end - begin), begin);
}

bool os_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}

bool os_is_root(void)
{
    return geteuid() == 0;
}

const char *os_environment(const char *name)
{
    return secure_getenv(name);
}

char *const *os_environment_entries(void)
{
    static char *const none[] = {NULL};
    return environ && !os_is_privileged() ? environ : none;
}

bool os_environment_set(const char *name, const char *value)
{
    return setenv(name, value, 1) == 0;
}
