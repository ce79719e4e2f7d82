// tilewave run: a program under the LAPACK or the ScaLAPACK drop-in.
#include <dlfcn.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <limits>

#include "tilewave/errors.hpp"
#include "tilewave/worker.hpp"
#include "tools/cli/command.hpp"

namespace tilewave::cli {
namespace {

constexpr const char* usage = "usage: tilewave run [--scalapack] [--report] [--min-size N] -- PROGRAM ARGS";

struct Request {
  bool report = false;
  bool scalapack = false;
  std::optional<Index> min_size;
};

/// It lies beside the library.
std::string drop_in(const char* file) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&inside_codelet), &library);
  std::string path = std::filesystem::canonical(library.dli_fname).replace_filename(file);
  if (!std::filesystem::exists(path)) throw FileError("the drop-in is missing: " + path);
  if (path.find_first_of(" :") != std::string::npos) {
    throw FileError("LD_PRELOAD cannot hold a path with a space or a colon: " + path);
  }
  return path;
}

/// The program replaces this process, so its signals, streams and exit status are its own.
void run(const Request& request, bool has_other_words) {
  if (has_other_words || program_words == nullptr || *program_words == nullptr) throw InvalidArgument(usage);
  const char* others = std::getenv("LD_PRELOAD");
  const std::string ours = drop_in(request.scalapack ? "libtilewave_scalapack.so" : "libtilewave_lapack.so");
  setenv("LD_PRELOAD", (others != nullptr && *others != '\0' ? ours + ':' + others : ours).c_str(), 1);
  if (request.report) setenv("TILEWAVE_LAPACK_REPORT", "1", 1);
  if (request.min_size) setenv("TILEWAVE_LAPACK_MIN_SIZE", std::to_string(*request.min_size).c_str(), 1);
  execvp(*program_words, program_words);
  throw FileError("cannot run '" + std::string(*program_words) + "': " + std::strerror(errno));
}

const Command command([](CLI::App& app) {
  CLI::App& command = *app.add_subcommand("run", "Run a program with its large LAPACK calls served by Tilewave");
  const auto request = std::make_shared<Request>();
  command.add_flag("--scalapack", request->scalapack, "Serve its ScaLAPACK calls instead");
  command.add_flag("--report", request->report, "Print at exit which calls were served, and why others were not");
  command.add_option("--min-size", request->min_size, "Serve all calls from this order on, faster or not")
      ->check(CLI::Range(Index{0}, std::numeric_limits<Index>::max()));
  command.allow_extras()->footer(usage);
  command.callback([&command, request] { run(*request, command.remaining_size() > 0); });
});

}  // namespace
}  // namespace tilewave::cli
