! Rank 0 reads a mesh as text and sends it to the others. Then all of them step.
module solver
  use mpi
  implicit none
  integer, parameter :: cells = 2000000
contains
  subroutine read_mesh(field)
    real(8), intent(out) :: field(cells)
    real(8) :: x, y
    integer :: cell, number, unit
    open (newunit=unit, file='mesh.txt', status='old')
    do cell = 1, cells
      read (unit, *) number, x, y
      field(cell) = x*y
    end do
    close (unit)
  end subroutine

  subroutine diffuse(field, next)
    real(8), intent(in) :: field(cells)
    real(8), intent(inout) :: next(cells)
    next(2:cells - 1) = field(2:cells - 1)/2 + (field(1:cells - 2) + field(3:cells))/4
  end subroutine

  subroutine react(field, next)
    real(8), intent(out) :: field(cells)
    real(8), intent(in) :: next(cells)
    field = next - 1d-3*sqrt(abs(next))
  end subroutine
end module

program heat
  use solver
  real(8), allocatable :: field(:), next(:)
  real(8) :: total
  integer :: rank, status, step, steps
  character(16) :: word
  call get_command_argument(1, word)
  read (word, *) steps
  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  allocate (field(cells), next(cells), source=0d0)
  if (rank == 0) call read_mesh(field)
  call MPI_Bcast(field, cells, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, status)
  do step = 1, steps
    call diffuse(field, next)
    call react(field, next)
    call MPI_Allreduce(field(2), total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, status)
    if (step == 1 .and. rank == 0) print *, 'first step'
    if (step == 1) flush (6)
  end do
  call MPI_Finalize(status)
end program
