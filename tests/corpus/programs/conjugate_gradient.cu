// Conjugate gradients with cuSPARSE and cuBLAS. The vectors go to the GPU before the matrix is
// made.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <cusparse.h>
#include <map>
#include <vector>

constexpr int SIZE = 2000000;

struct Matrix {
    std::vector<int> starts{0}, columns;
    std::vector<double> values;
};

template <typename Item> Item *upload(const std::vector<Item> &items)
{
    Item *copy;
    cudaMalloc(&copy, items.size() * sizeof(Item));
    cudaMemcpy(copy, items.data(), items.size() * sizeof(Item), cudaMemcpyHostToDevice);
    return copy;
}

__attribute__((noinline)) Matrix assemble()
{
    std::vector<std::map<int, double>> rows(SIZE);
    for (int row = 0; row < SIZE; row++)
        for (int step : {-1000, -1, 0, 1, 1000})
            if (row + step >= 0 && row + step < SIZE)
                rows[row][row + step] = step ? -1 : 4;
    Matrix matrix;
    for (const auto &row : rows) {
        for (auto [column, value] : row) {
            matrix.columns.push_back(column);
            matrix.values.push_back(value);
        }
        matrix.starts.push_back(int(matrix.columns.size()));
    }
    return matrix;
}

int main(int, char **words)
{
    std::vector<double> ones(SIZE, 1);
    double *x = upload(ones), *r = upload(ones), *p = upload(ones), *q = upload(ones);
    Matrix host = assemble();
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;
    cublasCreate(&blas);
    cusparseCreate(&sparse);
    cusparseCreateCsr(&matrix, SIZE, SIZE, int64_t(host.values.size()), upload(host.starts),
                      upload(host.columns), upload(host.values), CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    cusparseCreateDnVec(&in, SIZE, p, CUDA_R_64F);
    cusparseCreateDnVec(&out, SIZE, q, CUDA_R_64F);
    double one = 1, zero = 0, norm = SIZE, product, *buffer = upload(ones);
    for (long step = 0; step < std::strtol(words[1], nullptr, 10); step++) {
        cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &zero, out,
                     CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, buffer);
        cublasDdot(blas, SIZE, p, 1, q, 1, &product);
        double forward = norm / product, back = -forward, old = norm;
        cublasDaxpy(blas, SIZE, &forward, p, 1, x, 1);
        cublasDaxpy(blas, SIZE, &back, q, 1, r, 1);
        cublasDdot(blas, SIZE, r, 1, r, 1, &norm);
        double ratio = norm / old;
        cublasDscal(blas, SIZE, &ratio, p, 1);
        cublasDaxpy(blas, SIZE, &one, r, 1, p, 1);
        if (!step && std::puts("first step"))
            std::fflush(stdout);
    }
}
