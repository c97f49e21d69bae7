/* A Poisson problem on a grid: assembly, a multigrid set-up, and then the iterations. */
#include <petscksp.h>

enum {
    SIDE = 500
};

static PetscErrorCode monitor(KSP solver, PetscInt step, PetscReal residual, void *context)
{
    (void)solver, (void)residual, (void)context;
    if (step == 1) {
        PetscPrintf(PETSC_COMM_WORLD, "first step\n");
        fflush(stdout);
    }
    return 0;
}

static void assemble(Mat matrix)
{
    PetscInt first, end;
    MatGetOwnershipRange(matrix, &first, &end);
    for (PetscInt row = first; row < end; row++) {
        PetscInt columns[] = {row - SIDE, row % SIDE ? row - 1 : -1, row,
                              (row + 1) % SIDE ? row + 1 : -1,
                              row + SIDE < SIDE * SIDE ? row + SIDE : -1};
        MatSetValues(matrix, 1, &row, 5, columns, (PetscScalar[]){-1, -1, 4, -1, -1},
                     INSERT_VALUES);
    }
    MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY);
    MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
}

int main(int count, char **words)
{
    Mat matrix;
    Vec solution, right;
    KSP solver;
    PC preconditioner;
    PetscInitialize(&count, &words, NULL, NULL);
    MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, SIDE * SIDE, SIDE * SIDE, 5, NULL, 2,
                 NULL, &matrix);
    assemble(matrix);
    MatCreateVecs(matrix, &solution, &right);
    VecSet(right, 1);
    KSPCreate(PETSC_COMM_WORLD, &solver);
    KSPSetOperators(solver, matrix, matrix);
    KSPSetType(solver, KSPRICHARDSON);
    KSPGetPC(solver, &preconditioner);
    PCSetType(preconditioner, PCGAMG);
    KSPSetConvergenceTest(solver, KSPConvergedSkip, NULL, NULL);
    KSPMonitorSet(solver, monitor, NULL, NULL);
    KSPSetFromOptions(solver);
    KSPSolve(solver, right, solution);
    KSPDestroy(&solver);
    MatDestroy(&matrix);
    return PetscFinalize();
}
