#include "model/process/frameworks.h"

#include "base/text.h"

static const Framework frameworks[] = {
#define FRAMEWORK(key, ...) {#key, __VA_ARGS__},
#include "frameworks.def"
#undef FRAMEWORK
};

const Framework *framework_named(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        if (text_equal(frameworks[i].key, key))
            return &frameworks[i];
    return NULL;
}

bool framework_is_package(const char *package)
{
    for (size_t i = 0; i < COUNT_OF(frameworks); i++)
        if (text_equal(frameworks[i].package, package))
            return true;
    return false;
}

const Framework *framework_of(const Span *span)
{
    bool has_one = span && span->kind >= SPAN_BUILD && span->kind <= SPAN_KEEP;
    return has_one ? framework_named(span->text) : NULL;
}
