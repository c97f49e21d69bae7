/* Delays, errors and hangs that a test plants in a fake through FAKE_CUDA_* variables, which
 * README.md describes. Each place that can be planted owns a static Plant. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_read, was_called, hangs, is_traced;
    int error;
    int64_t delay_ns, first_delay_ns, busy_ns;
} Plant;

/* Suffers what is planted under `name`, and returns the planted error or 0. `symbol` is the exact
 * function, suffix and all, for the trace. */
int plant_suffer(Plant *plant, const char *name, const char *symbol);
/* Sleeps, and logs the sleep under `name`. */
void plant_sleep(const char *name, int64_t ns);
int64_t plant_now_ns(void);
long plant_number(const char *variable, long otherwise);

/* Opens a function that returns a status. */
#define PLANTED(name)                                       \
    do {                                                    \
        static Plant plant_;                                \
        int error_ = plant_suffer(&plant_, name, __func__); \
        if (error_)                                         \
            return error_;                                  \
    } while (0)

/* Passes a failure on to the caller. */
#define TRY(call)             \
    do {                      \
        int status_ = (call); \
        if (status_)          \
            return status_;   \
    } while (0)
