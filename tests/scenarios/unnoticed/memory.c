/* Prints a byte that malloc() did not set, which a tunable can. With an argument, it reads past the
 * block, for a sanitizer to find. */
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments)
{
    (void)arguments;
    enum {
        BYTES = 4096
    };
    unsigned char *volatile block = malloc(BYTES);
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the case */
    printf("%d\n", block[count > 1 ? BYTES : BYTES / 2]);
    free(block);
    return 0;
}
