#include "bindings/scalapack/shim/dispatch.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdint>
#include <cstdio>

#include "bindings/lapack/shim/libraries.hpp"
#include "bindings/lapack/shim/variables.hpp"
#include "bindings/scalapack/interface.hpp"
#include "bindings/scalapack/shim/mpi.hpp"

namespace tilewave::scalapack {

using lapack::Fate;
using lapack::required_function;

namespace {

/// Loads it the first time. Null if that failed.
void* backend() {
  static void* library = nullptr;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    library = lapack::open_beside_shim("libtilewave_scalapack_backend.so");
    if (library == nullptr) std::fprintf(stderr, "tilewave: the system's ScaLAPACK takes all calls: %s\n", dlerror());
  });
  return library;
}

/// What every call needs, forwarded or not.
struct Definitions {
  const void* caller;
  const char* routine;
  unsigned valid_at;  ///< A value of closings().
  void* theirs;
  void (*grid_info)(const int*, int*, int*, int*, int*);
  void (*get)(const int*, const int*, int*);
};

/// Finding a name walks the loaded libraries, so a thread remembers those of its recent callers.
Definitions definitions_for(const void* caller, const char* routine) {
  constexpr std::uintptr_t slots = 31;
  thread_local Definitions recent[slots];
  Definitions& known = recent[reinterpret_cast<std::uintptr_t>(caller) % slots];
  const unsigned now = lapack::closings();
  if (known.caller == caller && known.routine == routine && known.valid_at == now) return known;
  char name[32];
  std::snprintf(name, sizeof name, "%s_", routine);
  return known = {caller,
                  routine,
                  now,
                  required_function<void>(caller, name),
                  required_function<std::remove_pointer_t<decltype(known.grid_info)>>(caller, "blacs_gridinfo_"),
                  required_function<std::remove_pointer_t<decltype(known.get)>>(caller, "blacs_get_")};
}

}  // namespace

Dispatch::Dispatch(const void* caller, lapack::Tally& tally, const lapack::Call& call, const Descriptor& a,
                   lapack::Int info)
    : caller_(caller), tally_(tally), call_(call), info_(info) {
  const Definitions definitions = definitions_for(caller, tally.routine());
  theirs_ = definitions.theirs;
  if (!a.is_dense()) return;
  grid_.context = a.context;
  definitions.grid_info(&grid_.context, &grid_.rows, &grid_.cols, &grid_.row, &grid_.col);
  constexpr int grids_communicator = 10;
  if (grid_.rows > 0) definitions.get(&grid_.context, &grids_communicator, &grid_.communicator);
}

void Dispatch::run(Index size, bool is_legal) const {
  if (call_.is_query()) return call_.forward_to(theirs_);
  std::optional<Fate> fate = objection_of_all_ranks(size);
  if (!fate) fate = worst_on_any_rank(is_legal ? own_outlook() : Fate::illegal);
  if (fate == Fate::served && !call_.workspaces().empty()) {
    call_.query(theirs_);
    if (info_ != 0) return tally_.count(Fate::illegal);
  }
  if (fate == Fate::served) fate = serve();
  tally_.count(*fate);
  fate == Fate::served ? info_.set(0, 0) : call_.forward_to(theirs_);
}

/// These need no message, since the ranks have the same sizes and settings.
std::optional<Fate> Dispatch::objection_of_all_ranks(Index size) const {
  if (grid_.rows < 1 || size < 1) return Fate::illegal;
  const std::optional<Index> least = lapack::minimum_size();
  if (!least) return Fate::not_faster;
  return size < *least ? std::optional(Fate::below_minimum) : std::nullopt;
}

Fate Dispatch::own_outlook() const {
  if (!has_our_mpi(caller_)) return Fate::other_mpi;
  if (!mpi_allows_threads(caller_)) return Fate::too_few_mpi_threads;
  return backend() != nullptr ? Fate::served : Fate::no_runtime;
}

Fate Dispatch::worst_on_any_rank(Fate own) const {
  using Maximum = void(const int*, const char*, const char*, const int*, const int*, int*, const int*, int*, int*,
                       const int*, const int*, const int*);
  const int one = 1;
  const int none = -1;  // No positions are wanted, and no single rank gets the result.
  int worst = static_cast<int>(own);
  required_function<Maximum>(caller_, "igamx2d_")(&grid_.context, "All", " ", &one, &one, &worst, &one, nullptr,
                                                  nullptr, &none, &none, &none);
  return static_cast<Fate>(worst);
}

Fate Dispatch::serve() const {
  char ours[64];
  char gemr2d[16];
  std::snprintf(ours, sizeof ours, "tilewave_scalapack_%s", tally_.routine() + 1);
  std::snprintf(gemr2d, sizeof gemr2d, "%.2sgemr2d_", tally_.routine());
  const auto compute = reinterpret_cast<Serve*>(lapack::symbol_in(backend(), ours));
  return lapack::fate_after(compute(call_, grid_, required_function<void>(caller_, gemr2d)));
}

}  // namespace tilewave::scalapack
