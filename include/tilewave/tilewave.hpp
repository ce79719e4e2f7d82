// The whole public API, but for the CUDA handles of tilewave/cuda.hpp.
#pragma once

#include "tilewave/blas.hpp"
#include "tilewave/cholesky.hpp"
#include "tilewave/distributed.hpp"
#include "tilewave/eigen.hpp"
#include "tilewave/errors.hpp"
#include "tilewave/graph.hpp"
#include "tilewave/matrix.hpp"
#include "tilewave/runtime.hpp"
#include "tilewave/solve.hpp"
#include "tilewave/sparse.hpp"
