// A distributed peer is loaded only when it is asked for, so that the command links no MPI.
#pragma once

#include <string>

#include "tilewave/errors.hpp"
#include "tools/bench/library_file.hpp"

namespace tilewave::bench {

class PeerLibrary {
 public:
  /// Loads the first of the files that there is, or throws an Error.
  PeerLibrary(std::string name, std::initializer_list<const char*> files) : name_(std::move(name)) {
    for (const char* file : files) {
      handle_ = dlopen(file, RTLD_NOW);
      if (handle_ != nullptr) return;
    }
    throw Error(name_ + " is not installed, or its library is not on the loader's path");
  }

  /// The arguments' types make the routine's signature.
  template <class Result = void, class... Arguments>
  Result call(const std::string& routine, Arguments... arguments) const {  // NOLINT(modernize-use-nodiscard)
    void* symbol = dlsym(handle_, routine.c_str());
    if (symbol == nullptr) throw Error(name_ + " has no " + routine);
    return reinterpret_cast<Result (*)(Arguments...)>(symbol)(arguments...);
  }

  /// From the name of the file that defines this routine, as the peers have none that tells it.
  [[nodiscard]] std::string version(const char* routine) const {
    constexpr std::string_view before = ".so.";
    const std::string file = file_that_defines(routine, handle_).filename();
    const std::size_t at = file.find(before);
    return at == std::string::npos ? "" : file.substr(at + before.size());
  }

 private:
  std::string name_;
  void* handle_ = nullptr;
};

inline void use_blas_threads(Index count) {
  if (void* set = dlsym(RTLD_DEFAULT, "openblas_set_num_threads"))
    reinterpret_cast<void (*)(int)>(set)(static_cast<int>(count));
}

}  // namespace tilewave::bench
