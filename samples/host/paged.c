/* slow-storage: a library whose constructor touches its pages out of order. When the file is not in
 * the page cache each is a read of its own, as on a parallel file system. The cure reads the file
 * through beforehand. */
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BYTES = 8 << 20,
    LARGEST_PAGE_BYTES = 1 << 16,
    STRIDE = 1021 /* a prime */
};

__attribute__((aligned(LARGEST_PAGE_BYTES))) static const char data[BYTES] = {1};

__attribute__((constructor)) static void touch_pages(void)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), pages = BYTES / page_bytes;
    madvise((void *)data, BYTES, MADV_RANDOM); /* a local disk's read-ahead would hide the cost */
    for (size_t i = 0; i < pages; i++)
        (void)((const volatile char *)data)[i * STRIDE % pages * page_bytes];
}
