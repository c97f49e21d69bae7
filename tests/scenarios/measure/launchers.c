/* Four threads race to launch one kernel of the fake runtime 50,000 times each. */
#include <pthread.h>

#include "../../fakes/client.h"

static void *launch(void *failed)
{
    for (int i = 0; i < 50000; i++)
        if (client_step("launch", 0) != 0)
            return failed;
    return NULL;
}

int main(void)
{
    pthread_t threads[4];
    int status = client_step("free", 0);
    for (int i = 0; i < 4; i++)
        if (pthread_create(&threads[i], NULL, launch, threads) != 0)
            return 1;
    for (int i = 0; i < 4; i++) {
        void *failed = NULL;
        status |= pthread_join(threads[i], &failed) != 0 || failed;
    }
    return status;
}
