/* Drops files from the page cache, which needs no privilege. It does nothing on tmpfs. */
#include <fcntl.h>
#include <unistd.h>

#include "sample.h"

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        int file = open(argv[i], O_RDONLY | O_CLOEXEC);
        if (file < 0) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
        CHECK(fdatasync(file));
        CHECK(posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED));
        close(file);
    }
    return 0;
}
