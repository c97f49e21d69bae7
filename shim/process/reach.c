#include "process/reach.h"

#include <unistd.h>

#include "base/system.h"
#include "base/text.h"
#include "record/allowed.h"

enum {
    NAME_BYTES = 256
};

/* Of a name with ld.so's $PLATFORM in it, only the folder before that is checked. */
static bool is_missing_shim(const char *item, size_t length)
{
    char name[NAME_BYTES];
    Text text = TEXT_OVER(name);
    text_add_bytes(&text, item, length);
    if (*name != '/' || text.length < length || !text_after(text_basename(name), "libfirstcall.so"))
        return false;
    name[allowed_span(name, "$")] = '\0';
    long result = SYSTEM_CALL(SYS_faccessat, AT_FDCWD, name, F_OK);
    return result == -ENOENT || result == -ENOTDIR || result == -EACCES;
}

void reach_check_setting(char *setting)
{
    char *list = setting + allowed_span(setting, "=") + 1;
    for (char *item = list; *item;) {
        char *end = item + allowed_span(item, ": ");
        if (!is_missing_shim(item, (size_t)(end - item))) {
            item = end + (*end != '\0');
            continue;
        }
        item -= !*end && item > list;
        end += *end != '\0';
        for (char *to = item; (*to = *end); to++)
            end++;
    }
}
