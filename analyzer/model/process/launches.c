#include "model/process/launches.h"

Launches launches_of(const Process *process)
{
    Launches launches = {.kernel_count = (int64_t)process->trace->kernels.count};
    const TraceKernel *slowest = NULL, *busiest = NULL;
    ARRAY_EACH (each, &process->trace->kernels) {
        const TraceKernel *kernel = *each;
        int64_t later_count = larger(kernel->launches - 1, 0);
        figure_add(&launches.count, kernel->launches);
        figure_add(&launches.later_count, later_count);
        figure_add(&launches.later_ns,
                   figure_share(kernel->later_ns, later_count, kernel->later_timed));
        slowest = !slowest || kernel->first_ns > slowest->first_ns ? kernel : slowest;
        busiest = !busiest || kernel->launches > busiest->launches ? kernel : busiest;
    }
    if (!slowest)
        return launches;
    launches.busiest = process_library(process, busiest->library);
    launches.slowest.name = slowest->name && *slowest->name ? slowest->name : NULL;
    launches.slowest.first_ns = slowest->first_ns;
    launches.slowest.later_mean_ns = slowest->later_timed
                                         ? figure_share(slowest->later_ns, 1, slowest->later_timed)
                                         : figure_share(launches.later_ns, 1, launches.later_count);
    return launches;
}
