/* The fake libcuda.so.1: look-ups, initialisation, devices and contexts. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

struct Context {
    int device;
    bool is_active;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_initialised;
static int device_count, physical_devices[MAX_DEVICES];
static Context primary_contexts[MAX_DEVICES];
static __thread Context *current;

static int look_up(const char *name, void **function, int version, uint64_t flags, int *result)
{
    enum {
        FOUND,
        NOT_FOUND,
        VERSION_TOO_OLD
    };
    static const struct {
        const char *name, *suffix;
        int version;
        void *function;
    } exports[] = {
#define DRIVER(name, suffix, version, parameters) {#name, #suffix, version, (void *)name##suffix},
#include "driver.def"
    };
    if (!name || !function)
        return ERROR_INVALID_VALUE;
    *function = NULL;
    int outcome = NOT_FOUND;
    for (size_t i = 0; i < sizeof exports / sizeof *exports; i++) {
        if (strcmp(exports[i].name, name) != 0 ||
            (strstr(exports[i].suffix, "_pt") && !(flags & PER_THREAD_STREAM)))
            continue;
        if (exports[i].version <= version)
            *function = exports[i].function;
        outcome = *function ? FOUND : VERSION_TOO_OLD;
    }
    if (result)
        *result = outcome;
    return 0;
}

int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    PLANTED("cuGetProcAddress");
    return look_up(name, function, version, flags, NULL);
}

int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags, int *result)
{
    PLANTED("cuGetProcAddress");
    return look_up(name, function, version, flags, result);
}

int cuGetExportTable(const void **table, const void *id)
{
    (void)id;
    PLANTED("cuGetExportTable");
    *table = NULL;
    return ERROR_NOT_SUPPORTED;
}

int cuDriverGetVersion(int *version)
{
    PLANTED("cuDriverGetVersion");
    *version = (int)plant_number("FAKE_CUDA_DRIVER_VERSION", 13000);
    return 0;
}

static void find_devices(void)
{
    long installed = plant_number("FAKE_CUDA_DEVICES", 1);
    char *visible = getenv("CUDA_VISIBLE_DEVICES");
    for (device_count = 0; device_count < MAX_DEVICES; device_count++) {
        char *end = NULL;
        long device = visible ? strtol(visible, &end, 10) : device_count;
        if (device < 0 || device >= installed || (visible && end == visible))
            return;
        physical_devices[device_count] = (int)device;
        visible = visible ? end + (*end == ',') : NULL;
    }
}

int cuInit(unsigned flags)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    PLANTED("cuInit");
    if (flags)
        return ERROR_INVALID_VALUE;
    pthread_once(&once, find_devices);
    __atomic_store_n(&is_initialised, device_count > 0, __ATOMIC_RELEASE);
    return device_count ? 0 : ERROR_NO_DEVICE;
}

int driver_need_init(void)
{
    return __atomic_load_n(&is_initialised, __ATOMIC_ACQUIRE) ? 0 : ERROR_NOT_INITIALIZED;
}

int driver_need_context(void)
{
    TRY(driver_need_init());
    return current ? 0 : ERROR_INVALID_CONTEXT;
}

static int need_device(int device)
{
    TRY(driver_need_init());
    return device >= 0 && device < device_count ? 0 : ERROR_INVALID_DEVICE;
}

int cuDeviceGetCount(int *count)
{
    PLANTED("cuDeviceGetCount");
    *count = device_count;
    return driver_need_init();
}

int cuDeviceGet(int *device, int ordinal)
{
    PLANTED("cuDeviceGet");
    *device = ordinal;
    return need_device(ordinal);
}

int cuDeviceGetName(char *name, int size, int device)
{
    PLANTED("cuDeviceGetName");
    TRY(need_device(device));
    snprintf(name, (size_t)size, "Fake GPU");
    return 0;
}

static int get_uuid(unsigned char *uuid, int device)
{
    TRY(need_device(device));
    memset(uuid, 0xfa, 15);
    uuid[15] = (unsigned char)physical_devices[device];
    return 0;
}

int cuDeviceGetUuid(unsigned char *uuid, int device)
{
    PLANTED("cuDeviceGetUuid");
    return get_uuid(uuid, device);
}

int cuDeviceGetUuid_v2(unsigned char *uuid, int device)
{
    PLANTED("cuDeviceGetUuid");
    return get_uuid(uuid, device);
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    enum {
        CAPABILITY_MAJOR = 75,
        CAPABILITY_MINOR = 76,
        MPS_ENABLED = 133
    };
    PLANTED("cuDeviceGetAttribute");
    TRY(need_device(device));
    int capability = (int)plant_number("FAKE_CUDA_CAPABILITY", 90);
    *value = attribute == CAPABILITY_MAJOR   ? capability / 10
             : attribute == CAPABILITY_MINOR ? capability % 10
             : attribute == MPS_ENABLED      ? (int)plant_number("FAKE_CUDA_MPS", 0)
                                             : 0;
    return 0;
}

bool driver_is_eager(void)
{
    const char *mode = getenv("CUDA_MODULE_LOADING");
    return mode ? strcmp(mode, "EAGER") == 0
                : plant_number("FAKE_CUDA_DRIVER_VERSION", 13000) < 12020;
}

int cuModuleGetLoadingMode(int *mode)
{
    PLANTED("cuModuleGetLoadingMode");
    *mode = driver_is_eager() ? LOADING_EAGER : LOADING_LAZY;
    return driver_need_init();
}

static int activate(Context *context, int device)
{
    PLANTED("context");
    *context = (Context){device, true};
    return driver_load_libraries_eagerly();
}

int cuDevicePrimaryCtxRetain(Context **context, int device)
{
    PLANTED("cuDevicePrimaryCtxRetain");
    TRY(need_device(device));
    *context = &primary_contexts[device];
    pthread_mutex_lock(&lock);
    int status = (*context)->is_active ? 0 : activate(*context, device);
    pthread_mutex_unlock(&lock);
    return status;
}

int cuDevicePrimaryCtxRelease(int device)
{
    PLANTED("cuDevicePrimaryCtxRelease");
    return need_device(device);
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    PLANTED("cuDevicePrimaryCtxRelease");
    return need_device(device);
}

static int create_context(Context **context, int device)
{
    TRY(need_device(device));
    current = *context = malloc(sizeof **context);
    return current ? activate(current, device) : ERROR_OUT_OF_MEMORY;
}

int cuCtxCreate_v2(Context **context, unsigned flags, int device)
{
    (void)flags;
    PLANTED("cuCtxCreate");
    return create_context(context, device);
}

int cuCtxCreate_v3(Context **context, const void *affinities, int count, unsigned flags, int device)
{
    (void)affinities, (void)count, (void)flags;
    PLANTED("cuCtxCreate");
    return create_context(context, device);
}

int cuCtxCreate_v4(Context **context, const void *parameters, unsigned flags, int device)
{
    (void)parameters, (void)flags;
    PLANTED("cuCtxCreate");
    return create_context(context, device);
}

int cuCtxDestroy_v2(Context *context)
{
    PLANTED("cuCtxDestroy");
    context->is_active = false;
    if (current == context)
        current = NULL;
    return 0;
}

int cuCtxSetCurrent(Context *context)
{
    PLANTED("cuCtxSetCurrent");
    TRY(driver_need_init());
    if (context && !context->is_active)
        return ERROR_INVALID_CONTEXT;
    current = context;
    return 0;
}

int cuCtxGetCurrent(Context **context)
{
    PLANTED("cuCtxGetCurrent");
    *context = current;
    return driver_need_init();
}

int cuCtxGetDevice(int *device)
{
    PLANTED("cuCtxGetDevice");
    TRY(driver_need_context());
    *device = current->device;
    return 0;
}
