/* dlopen-churn: opens a plug-in, looks its function up and closes it again at every step.
 * The cure keeps the handle. */
#include <dlfcn.h>

#include "sample.h"

enum {
    STEPS = 3000
};

int main(int argc, char **argv)
{
    bool cured = is_cured(argc, argv);
    void *plugin = NULL;
    int (*function)(void) = NULL;
    int total = 0;
    for (int step = 0; step < STEPS; step++) {
        if (!plugin) {
            plugin = dlopen("libplugin.so", RTLD_NOW);
            function = plugin ? dlsym(plugin, "plugin") : NULL;
        }
        if (!function) {
            fprintf(stderr, "%s\n", dlerror());
            return EXIT_FAILURE;
        }
        total += function();
        if (!cured) {
            CHECK(dlclose(plugin));
            plugin = NULL;
        }
    }
    printf("%d steps\n", total);
    return 0;
}
