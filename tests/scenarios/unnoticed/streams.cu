// What a program does with the real driver: threads that race for the first call, kernels on each
// thread's own stream, and forks before and after CUDA is initialised.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

enum {
    THREADS = 64
};

static pthread_barrier_t barrier;

__global__ void square(long *number)
{
    *number *= *number;
}

static long square_on_gpu(long number)
{
    long *there;
    CHECK(cudaMalloc(&there, sizeof number) == cudaSuccess);
    CHECK(cudaMemcpy(there, &number, sizeof number, cudaMemcpyHostToDevice) == cudaSuccess);
    square<<<1, 1>>>(there);
    CHECK(cudaMemcpy(&number, there, sizeof number, cudaMemcpyDeviceToHost) == cudaSuccess);
    return number;
}

static void *run_thread(void *number)
{
    pthread_barrier_wait(&barrier);
    return (void *)square_on_gpu((long)number);
}

static void race(char **)
{
    pthread_t threads[THREADS];
    long sum = 0;
    CHECK(pthread_barrier_init(&barrier, NULL, THREADS) == 0);
    for (long i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, run_thread, (void *)i) == 0);
    for (pthread_t thread : threads) {
        void *result;
        CHECK(pthread_join(thread, &result) == 0);
        sum += (long)result;
    }
    printf("sum %ld\n", sum);
}

// Only a stream of the thread's own can be captured, so this tells which ABI the call reached.
static void capture(char **)
{
    printf("square %ld\n", square_on_gpu(7));
    printf("capture: %s\n",
           cudaGetErrorName(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal)));
}

static void forks(char **)
{
    for (int initialised = 0; initialised < 2; initialised++) {
        int status = -1;
        pid_t child = fork();
        if (!child) {
            printf("child: %s\n", cudaGetErrorName(cudaFree(NULL)));
            exit(0);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        printf("square %ld\n", square_on_gpu(3));
    }
}

int main(int count, char **arguments)
{
    static const Case cases[] = {{"race", race}, {"capture", capture}, {"fork", forks}, {}};
    return count < 2 ? 2 : run_case(cases, arguments);
}
