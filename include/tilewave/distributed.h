/* Distributed runs for C and Fortran. The drivers take these matrices like any other, under the rules of
 * docs/distributed.md. All ranks call these functions together. */
#ifndef TILEWAVE_DISTRIBUTED_H
#define TILEWAVE_DISTRIBUTED_H

#include "tilewave/dense.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `communicator` is Fortran's handle, which C gets from MPI_Comm_c2f(). MPI must have MPI_THREAD_MULTIPLE. */
tilewave_status tilewave_runtime_create_distributed(int communicator, tilewave_runtime** runtime);

/* ScaLAPACK's 2D block-cyclic layout, with square blocks. */
typedef struct tilewave_distribution {
  int64_t block; /* MB and NB. It is the size of a tile too, so a small one is slow. */
  int grid_rows;
  int grid_cols;
  int column_major; /* How ranks are numbered in the grid. */
  int first_row;    /* RSRC and CSRC. */
  int first_col;
} tilewave_distribution;

/* Uses this rank's local array in place, on the host or the GPU. `rows` and `cols` are the whole matrix's. */
tilewave_status tilewave_matrix_wrap_local(tilewave_runtime* runtime, tilewave_precision precision, void* local,
                                           int64_t rows, int64_t cols, int64_t ld,
                                           const tilewave_distribution* distribution, tilewave_matrix** a);

#ifdef __cplusplus
}
#endif

#endif
