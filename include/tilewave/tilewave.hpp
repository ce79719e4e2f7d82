// The whole public API, but for tilewave/cuda.hpp and tilewave/mpi.hpp, which need CUDA's and MPI's headers.
#pragma once

#include "tilewave/batch.hpp"
#include "tilewave/blas.hpp"
#include "tilewave/cholesky.hpp"
#include "tilewave/distributed.hpp"
#include "tilewave/eigen.hpp"
#include "tilewave/errors.hpp"
#include "tilewave/graph.hpp"
#include "tilewave/kernels.hpp"
#include "tilewave/matrix.hpp"
#include "tilewave/runtime.hpp"
#include "tilewave/solve.hpp"
#include "tilewave/sparse.hpp"
#include "tilewave/svd.hpp"
#include "tilewave/worker.hpp"
