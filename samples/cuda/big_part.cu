/* eager-device-code: one of the big library's objects, with KERNELS kernels that nothing launches.
 * It is compiled once. Each copy gets its own number in place of the Xs in the namespace's name. */

namespace partXXXX
{

template <int N> static __global__ void kernel(float *values)
{
    float value = values[threadIdx.x];
#pragma unroll
    for (int i = 0; i < 64; i++)
        value = value * value + (float)(N + i);
    values[threadIdx.x] = value;
}

template <int N> static void launch_down_from(float *values)
{
    kernel<N><<<1, 32>>>(values);
    launch_down_from<N - 1>(values);
}

template <> void launch_down_from<0>(float *)
{
}

void launch_all(float *values)
{
    launch_down_from<KERNELS>(values);
}

} // namespace partXXXX
