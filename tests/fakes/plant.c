#include "plant.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int64_t plant_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

long plant_number(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text && *text ? strtol(text, NULL, 10) : otherwise;
}

/* The value of `name` in a list such as "cuInit=100,context=2.5"; 1 for a bare name, else 0. */
static double listed(const char *variable, const char *name)
{
    size_t length = strlen(name);
    for (const char *item = getenv(variable); item; item = strchr(item, ',')) {
        item += *item == ',';
        if (strncmp(item, name, length) != 0)
            continue;
        if (item[length] == '=')
            return strtod(item + length + 1, NULL);
        if (item[length] == ',' || item[length] == '\0')
            return 1;
    }
    return 0;
}

static int open_log(const char *variable)
{
    const char *path = getenv(variable);
    return path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : -1;
}

__attribute__((format(printf, 2, 3))) static void log_line(int log, const char *format, ...)
{
    if (log < 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    vdprintf(log, format, arguments);
    va_end(arguments);
    close(log);
}

/* The log is opened inside the time that it reports, so that little is left outside. */
static void delay(const char *name, int64_t sleep_ns, int64_t busy_ns)
{
    int64_t start_ns = plant_now_ns(), wake_ns = start_ns + sleep_ns;
    int log = open_log("FAKE_CUDA_LOG");
    struct timespec wake = {wake_ns / 1000000000, wake_ns % 1000000000};
    while (sleep_ns && clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL) == EINTR)
        continue;
    while (plant_now_ns() < wake_ns + busy_ns)
        continue;
    log_line(log, "%s %" PRId64 "\n", name, plant_now_ns() - start_ns);
}

void plant_sleep(const char *name, int64_t ns)
{
    delay(name, ns, 0);
}

static void read_plant(Plant *plant, const char *name)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!plant->is_read) {
        plant->delay_ns = (int64_t)(listed("FAKE_CUDA_DELAY", name) * 1e6);
        plant->first_delay_ns = (int64_t)(listed("FAKE_CUDA_FIRST_DELAY", name) * 1e6);
        plant->busy_ns = (int64_t)(listed("FAKE_CUDA_BUSY", name) * 1e6);
        plant->error = (int)listed("FAKE_CUDA_ERROR", name);
        plant->hangs = listed("FAKE_CUDA_HANG", name) != 0;
        plant->is_traced = getenv("FAKE_CUDA_TRACE") != NULL;
        __atomic_store_n(&plant->is_read, true, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
}

int plant_suffer(Plant *plant, const char *name, const char *symbol)
{
    if (!__atomic_load_n(&plant->is_read, __ATOMIC_ACQUIRE))
        read_plant(plant, name);
    if (plant->is_traced)
        log_line(open_log("FAKE_CUDA_TRACE"), "%s\n", symbol);
    if (plant->hangs) {
        log_line(open_log("FAKE_CUDA_LOG"), "%s hangs\n", name);
        for (;;)
            pause();
    }
    int64_t sleep_ns = plant->delay_ns;
    if (plant->first_delay_ns && !__atomic_exchange_n(&plant->was_called, true, __ATOMIC_RELAXED))
        sleep_ns += plant->first_delay_ns;
    if (sleep_ns || plant->busy_ns)
        delay(name, sleep_ns, plant->busy_ns);
    return plant->error;
}
