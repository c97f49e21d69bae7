/* The peer: about the least that a CUPTI callback tracer can do. It counts and times every runtime
 * and driver call, and writes nothing. CUDA loads it through CUDA_INJECTION64_PATH. */
#include <cupti.h>

enum {
    CALLBACK_IDS = 1024
};

static __thread uint64_t counts[2][CALLBACK_IDS], totals_ns[2][CALLBACK_IDS];

static void on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const void *details)
{
    (void)unused;
    const CUpti_CallbackData *call = details;
    uint64_t now_ns = 0;
    cuptiGetTimestamp(&now_ns);
    if (call->callbackSite == CUPTI_API_ENTER) {
        *call->correlationData = now_ns;
        return;
    }
    int is_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
    counts[is_driver][id % CALLBACK_IDS]++;
    totals_ns[is_driver][id % CALLBACK_IDS] += now_ns - *call->correlationData;
}

int InitializeInjection(void)
{
    CUpti_SubscriberHandle subscriber = NULL;
    return cuptiSubscribe(&subscriber, on_call, NULL) == CUPTI_SUCCESS &&
           cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API) == CUPTI_SUCCESS &&
           cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API) == CUPTI_SUCCESS;
}
