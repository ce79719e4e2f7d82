// ELPA's two-stage eigensolver, on our local arrays.
#include "tools/bench/distributed/peer_library.hpp"
#include "tools/bench/distributed/solvers.hpp"

namespace tilewave::bench {
namespace {

void require_success(int status, const std::string& what) {
  if (status != 0) throw Error("it returned status " + std::to_string(status) + " for " + what);
}

const PeerLibrary& elpa() {
  static const PeerLibrary library = [] {
    constexpr int interface_version = 20211125;
    PeerLibrary loaded("ELPA", {"libelpa.so.19", "libelpa.so"});
    require_success(loaded.call<int>("elpa_init", interface_version), "its start");
    return loaded;
  }();
  return library;
}

/// Fortran's handle for MPI_COMM_WORLD, which is the default context of the BLACS that ELPA links.
int world() {
  const int unused = -1;
  const int default_context = 0;
  int handle = 0;
  elpa().call("blacs_get_", &unused, &default_context, &handle);
  return handle;
}

class Handle {
 public:
  Handle() : handle_(allocate(), deallocate) {}

  [[nodiscard]] void* get() const { return handle_.get(); }

  void set(const char* option, Index value) const {
    int status = 0;
    elpa().call("elpa_set_integer", get(), option, static_cast<int>(value), &status);
    require_success(status, option);
  }

  [[nodiscard]] std::string name_of_choice(const char* option) const {
    int value = 0;
    int status = 0;
    const char* name = nullptr;
    elpa().call("elpa_get_integer", get(), option, &value, &status);
    require_success(status, option);
    require_success(elpa().call<int>("elpa_int_value_to_string", option, value, &name), option);
    return name;
  }

 private:
  static void* allocate() {
    int status = 0;
    void* handle = elpa().call<void*>("elpa_allocate", &status);
    require_success(status, "a handle");
    return handle;
  }

  static void deallocate(void* handle) {
    int status = 0;
    elpa().call("elpa_deallocate", handle, &status);
  }

  std::shared_ptr<void> handle_;
};

template <Scalar T> Handle set_up(const DistributedProblem<T>& problem, const Distribution& distribution) {
  constexpr int two_stages = 2;
  const Index n = problem.request.n;
  const Index rank = problem.runtime.info().rank;
  const Shape grid = *distribution.grid;
  const View<T> local = local_view(problem.a);
  if (n < *distribution.tile * grid.cols) throw Error("it is run only if every rank has a whole block of the matrix");
  Handle handle;
  handle.set("na", n);
  handle.set("nev", n);
  handle.set("nblk", *distribution.tile);
  handle.set("local_nrows", local.ld);
  handle.set("local_ncols", local.cols);
  handle.set("mpi_comm_parent", world());
  handle.set("process_row", rank / grid.cols);
  handle.set("process_col", rank % grid.cols);
  require_success(elpa().call<int>("elpa_setup", handle.get()), "its setup");
  handle.set("solver", two_stages);
  return handle;
}

}  // namespace

template <Scalar T> DistributedPeer<T> elpa_peer(const DistributedProblem<T>& problem) {
  const Distribution distribution = peer_distribution(problem.runtime.info().ranks);
  const Handle handle = set_up(problem, distribution);
  const std::string routine = std::string("elpa_eigenvectors_a_h_a_") + (std::is_same_v<Real<T>, float> ? "f" : "d") +
                              (is_complex<T> ? "c" : "");
  const auto solve = [=, &problem]() -> DistributedSolution<T> {
    const Index n = problem.request.n;
    Eigenpairs<T> pairs{Eigenvalues<T>(n), distributed_matrix<T>(problem.runtime, n, n, distribution)};
    use_blas_threads(problem.runtime.info().cpu_workers);
    int status = 0;
    elpa().call(routine, handle.get(), local_view(problem.a).data, pairs.values.data(), local_view(pairs.vectors).data,
                &status);
    require_success(status, routine);
    return {.pairs = pairs};
  };
  return {handle.name_of_choice(is_complex<T> ? "complex_kernel" : "real_kernel"), elpa().version("elpa_init"), solve};
}

#define INSTANTIATE(T) template DistributedPeer<T> elpa_peer(const DistributedProblem<T>&);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::bench
