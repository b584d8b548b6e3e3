/*
 * Clocks, the environment and facts about the calling process.
 *
 * Every system call, thread and lock of vktally is in this folder, so that a port to another
 * operating system replaces one folder. The folder includes no other, so it neither logs nor uses
 * the counted heap: its functions return false or OS_NO_FILE and leave the cause in errno.
 *
 * The layer runs inside other people's programs, so nothing that it calls here raises a signal in
 * the program or takes one from it. Any thread may call the functions of this header.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NS_PER_SECOND UINT64_C(1000000000)

/* Reads CLOCK_MONOTONIC. */
uint64_t os_monotonic_ns(void);
/* The CPU time of the calling thread. Unlike the other clocks, this one costs a system call. */
uint64_t os_thread_cpu_ns(void);
/* The wall clock, counted from 1970. */
uint64_t os_unix_time_ns(void);

size_t os_page_size(void);
/* The usable size of a block from malloc(), or 0 for NULL. */
size_t os_heap_block_size(void *block);

uint32_t os_process_id(void);
/* The system's id of the calling thread. It costs no system call. */
uint32_t os_thread_id(void);

#define OS_THREAD_NAME_SIZE 32
/* The name of one of this process's threads. Empty if it has ended, or /proc is hidden. */
void os_thread_name(uint32_t thread, char name[OS_THREAD_NAME_SIZE]);

#define OS_PROCESS_KEY_SIZE 128
/*
 * Writes text that differs between any two processes, even if they have the same id. It stays the
 * same when the layer is unloaded and loaded again.
 */
void os_process_key(char key[OS_PROCESS_KEY_SIZE]);

#define OS_PROGRAM_NAME_SIZE 256

/*
 * The program's file name without its folder, also for a Windows path under Wine, and also if the
 * program has replaced argv[0] by its whole command line, as Chromium does. Never empty.
 */
void os_program_name(char name[OS_PROGRAM_NAME_SIZE]);
/* The length of a command line up to its first long option, such as " --type=gpu-process". */
size_t os_length_before_options(const char *command_line);

/*
 * Whether the process has more privileges than the user who started it (setuid, capabilities). It
 * must then not trust its environment or its working directory.
 */
bool os_is_privileged(void);
/* Whether the effective user is root. */
bool os_is_root(void);

/* The value of a variable. NULL if it is not set, or if the process is privileged. */
const char *os_environment(const char *name);
/* All variables as "NAME=VALUE", followed by NULL. The list is empty in a privileged process. */
char *const *os_environment_entries(void);
/* For the tool only, because it is not safe while other threads run. */
bool os_environment_set(const char *name, const char *value);
