#include "common/os/control_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool control_file_init(struct control_file *control, const char *name, const void *content,
                       size_t size)
{
    struct os_file_info info;
    *control = (struct control_file){.file = OS_NO_FILE};
    os_file file = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file < 0)
        return false;

    /* The size is sealed: reading a mapping whose file has shrunk would kill the program. */
    void *mapping = MAP_FAILED;
    if (os_write_all(file, content, size) && os_file_get_info(file, &info) &&
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED) {
        os_file_close(file);
        return false;
    }
    *control = (struct control_file){mapping, size, file, info.id};
    return true;
}

void control_file_hide(struct control_file *control)
{
    /* A program that closes every descriptor may have given this number to a file of its own. */
    struct os_file_info info;
    if (control->content && os_file_get_info(control->file, &info) &&
        os_file_id_equal(info.id, control->id))
        close(control->file);
    control->file = OS_NO_FILE;
}

void control_file_finish(struct control_file *control)
{
    control_file_hide(control);
    if (control->content)
        munmap(control->content, control->size);
    control->content = NULL;
}

static bool leads_to(const char *path, const char *name)
{
    char wanted[128], target[sizeof(wanted)];
    int length = snprintf(wanted, sizeof(wanted), "/memfd:%s (deleted)", name);
    return readlink(path, target, sizeof(target)) == length &&
           memcmp(target, wanted, (size_t)length) == 0;
}

static bool visit_if_named(const char *path, const char *name, control_file_visitor *visit,
                           void *context)
{
    os_file file = leads_to(path, name) ? open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK) : OS_NO_FILE;
    if (file < 0)
        return false;
    /* The program may have reused the descriptor since it was checked, so check the file that was
     * actually opened. */
    char own_path[32];
    snprintf(own_path, sizeof(own_path), "/proc/self/fd/%d", file);
    bool is_named = leads_to(own_path, name);
    if (is_named && visit)
        visit(file, path, context);
    close(file);
    return is_named;
}

int control_file_each(os_pid process, const char *name, control_file_visitor *visit, void *context)
{
    char folder[32];
    snprintf(folder, sizeof(folder), "/proc/%d/fd", process);
    DIR *descriptors = opendir(folder);
    if (!descriptors)
        return -1;

    int count = 0;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        char path[OS_PROCESS_FILE_PATH_SIZE];
        snprintf(path, sizeof(path), "%s/%.20s", folder, entry->d_name);
        count += visit_if_named(path, name, visit, context);
    }
    closedir(descriptors);
    return count;
}
