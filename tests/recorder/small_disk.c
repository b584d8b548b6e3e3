/* With DISK_BYTES set, each file of the process seems to be alone on a disk of that size. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int fstatvfs(int file, struct statvfs *disk)
{
    const char *bytes = getenv("DISK_BYTES");
    struct stat info;
    if (!bytes || fstat(file, &info) != 0)
        return -1;
    fsblkcnt_t size = strtoul(bytes, NULL, 10), used = (fsblkcnt_t)info.st_size;
    *disk = (struct statvfs){
        .f_frsize = 1, .f_blocks = size, .f_bavail = size > used ? size - used : 0};
    return 0;
}
