#include "tests/shim/scenes/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/apps/kit/kit.h"

/* These run before a sanitizer has set itself up. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))

static uintptr_t library_start, library_end;
static unsigned long first_failure, failure_count;
static atomic_ulong allocations;
static bool refuses_threads;

static int find_extent(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    if (object->dlpi_addr != ((const struct link_map *)argument)->l_addr)
        return 0;
    library_start = object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            library_end = library_start + segment->p_vaddr + segment->p_memsz;
    }
    return 1;
}

void heap_watch(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW);
    struct link_map *map = NULL;
    KIT_EXPECT(handle && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0);
    KIT_EXPECT(dl_iterate_phdr(find_extent, map) == 1);
}

void heap_fail(unsigned long first, unsigned long count)
{
    first_failure = first;
    failure_count = count;
    allocations = 0;
}

bool heap_has_failed(void)
{
    return allocations >= first_failure;
}

void heap_refuse_threads(void)
{
    refuses_threads = true;
}

EARLY static bool is_watched(const void *caller)
{
    return (uintptr_t)caller >= library_start && (uintptr_t)caller < library_end;
}

EARLY static bool must_fail(const void *caller)
{
    if (!is_watched(caller))
        return false;
    unsigned long number = ++allocations;
    if (number < first_failure || number - first_failure >= failure_count)
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

EARLY void *malloc(size_t size)
{
    static void *(*next)(size_t);
    if (!next)
        next = (void *(*)(size_t))dlsym(RTLD_NEXT, "malloc");
    return must_fail(__builtin_return_address(0)) ? NULL : next(size);
}

EARLY void *calloc(size_t count, size_t size)
{
    static void *(*next)(size_t, size_t);
    if (!next)
        next = (void *(*)(size_t, size_t))dlsym(RTLD_NEXT, "calloc");
    return must_fail(__builtin_return_address(0)) ? NULL : next(count, size);
}

EARLY void *realloc(void *block, size_t size)
{
    static void *(*next)(void *, size_t);
    if (!next)
        next = (void *(*)(void *, size_t))dlsym(RTLD_NEXT, "realloc");
    return must_fail(__builtin_return_address(0)) ? NULL : next(block, size);
}

EARLY int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                         void *argument)
{
    __typeof__(&pthread_create) next = (__typeof__(next))dlsym(RTLD_NEXT, "pthread_create");
    if (refuses_threads && is_watched(__builtin_return_address(0)))
        return EAGAIN;
    return next(thread, attributes, run, argument);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
