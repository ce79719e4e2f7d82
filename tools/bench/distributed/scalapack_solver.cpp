// ScaLAPACK, on our local arrays.
#include "tools/bench/distributed/peer_library.hpp"
#include "tools/bench/distributed/solvers.hpp"

namespace tilewave::bench {
namespace {

const PeerLibrary& scalapack() {
  static const PeerLibrary library("ScaLAPACK",
                                   {"libscalapack-openmpi.so.2.2", "libscalapack.so.2.2", "libscalapack.so"});
  return library;
}

constexpr std::size_t letter_length = 1;  // Fortran passes that of each string after the other arguments.
constexpr int first = 1;
constexpr int block = 64;

int grid_context(Shape grid) {
  static const int context = [&] {
    int made = 0;
    scalapack().call("Cblacs_get", -1, 0, &made);
    scalapack().call("Cblacs_gridinit", &made, "Row", static_cast<int>(grid.rows), static_cast<int>(grid.cols));
    return made;
  }();
  return context;
}

template <Scalar T> class Scalapack {
 public:
  explicit Scalapack(const DistributedProblem<T>& problem)
      : problem_(problem),
        n_(static_cast<int>(problem.request.n)),
        distribution_(peer_distribution(problem.runtime.info().ranks)),
        context_(grid_context(*distribution_.grid)) {}

  [[nodiscard]] DistributedSolution<T> cholesky() const {
    const Array a = array_of(problem_.a);
    int info = 0;
    scalapack().call(symbol_, "L", &n_, a.elements, &first, &first, a.descriptor.data(), &info, letter_length);
    require_success(info);
    return {.solve = solve_with_cholesky_factor(problem_.a)};
  }

  [[nodiscard]] DistributedSolution<T> eigenpairs() const {
    Eigenpairs<T> pairs{Eigenvalues<T>(n_), distributed_matrix<T>(problem_.runtime, n_, n_, distribution_)};
    const Array a = array_of(problem_.a);
    const Array z = array_of(pairs.vectors);
    const auto run = [&](auto... workspace) {
      int info = 0;
      scalapack().call(symbol_, "V", "L", &n_, a.elements, &first, &first, a.descriptor.data(), pairs.values.data(),
                       z.elements, &first, &first, z.descriptor.data(), workspace..., &info, letter_length,
                       letter_length);
      require_success(info);
    };
    Workspace<T> work;
    Workspace<Real<T>> real_work;
    Workspace<int> integer_work;
    for (const bool is_query : {true, false}) {
      if constexpr (is_complex<T>) {
        run(work.elements.get(), &work.size, real_work.elements.get(), &real_work.size, integer_work.elements.get(),
            &integer_work.size);
      } else {
        run(work.elements.get(), &work.size, integer_work.elements.get(), &integer_work.size);
      }
      if (!is_query) break;
      // The answer leaves out what the back-transformation needs, which matters at small orders.
      const int spare = 2 * block * (n_ + block);
      work.grow(spare);
      real_work.grow(spare);
      integer_work.grow(0);
    }
    return {.pairs = pairs};
  }

 private:
  struct Array {
    T* elements;
    std::array<int, 9> descriptor;
  };

  /// At first it asks for the size.
  template <class Element> struct Workspace {
    int size = -1;
    std::unique_ptr<Element[]> elements = std::make_unique<Element[]>(1);

    void grow(int spare) {
      size = static_cast<int>(std::real(elements[0])) + spare;
      elements = std::make_unique_for_overwrite<Element[]>(size);
    }
  };

  [[nodiscard]] Array array_of(const Matrix<T>& a) const {
    constexpr int dense = 1;
    const View<T> local = local_view(a);
    return {local.data, {dense, context_, n_, n_, block, block, 0, 0, static_cast<int>(local.ld)}};
  }

  static void require_success(int info) {
    if (info != 0) throw NumericalError("it returned INFO = " + std::to_string(info));
  }

  const DistributedProblem<T>& problem_;
  int n_;
  Distribution distribution_;
  int context_;
  std::string symbol_ = scalapack_routine(problem_.request) + '_';
};

}  // namespace

Distribution peer_distribution(int ranks) {
  Shape grid{1, ranks};
  for (Index rows = 2; rows * rows <= ranks; ++rows) {
    if (ranks % rows == 0) grid = {rows, ranks / rows};
  }
  return {.tile = block, .grid = grid};
}

bool scalapack_is_peer_of(const Routine& routine) {
  const std::string_view name = routine.name;
  return name == "cholesky" || name == "eig";
}

std::string scalapack_routine(const Request& request) {
  const bool complex = request.precision == Precision::c || request.precision == Precision::z;
  const char* eigensolver = complex ? "heevd" : "syevd";
  return 'p' + name_of(request.precision, precision_names) + (request.has_spectrum() ? eigensolver : "potrf");
}

template <Scalar T> DistributedPeer<T> scalapack_peer(const DistributedProblem<T>& problem) {
  const auto solve = [peer = Scalapack<T>(problem), &problem] {
    use_blas_threads(problem.runtime.info().cpu_workers);
    return problem.request.has_spectrum() ? peer.eigenpairs() : peer.cholesky();
  };
  return {scalapack_routine(problem.request), scalapack().version("pdpotrf_"), solve};
}

#define INSTANTIATE(T) template DistributedPeer<T> scalapack_peer(const DistributedProblem<T>&);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::bench
