// What every writer of files promises when it cannot finish.
#pragma once

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "tests/io/scratch.hpp"

namespace tilewave::test {

/// While this lives, a write past the first few bytes of any file calls `handler`, and fails.
class FullDisk {
 public:
  explicit FullDisk(void (*handler)(int) = SIG_IGN) : earlier_handler_(std::signal(SIGXFSZ, handler)) {
    getrlimit(RLIMIT_FSIZE, &earlier_limit_);
    const rlimit tiny{20, earlier_limit_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tiny);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &earlier_limit_);
    std::signal(SIGXFSZ, earlier_handler_);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;

 private:
  void (*earlier_handler_)(int);
  rlimit earlier_limit_{};
};

inline std::ptrdiff_t file_count(const ScratchFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

inline bool has_nameless_files(const ScratchFolder& folder) {
  return close(open(folder.path().c_str(), O_TMPFILE | O_WRONLY, 0600)) == 0;
}

/// Fills the disk under `write(path)`, and then kills a process in the middle of it.
template <class Failure>
void check_failed_writes(const std::string& name, const std::function<void(const std::string&)>& write) {
  CAPTURE(name);
  const ScratchFolder folder;
  const std::string path = folder.write(name, "earlier");
  const auto write_to_full_disk = [&](void (*handler)(int)) {
    const FullDisk full(handler);
    write(path);
  };
  CHECK_THROWS_WITH_AS(write_to_full_disk(SIG_IGN), doctest::Contains("File too large"), Failure);
  CHECK(file_contents(path) == "earlier");
  CHECK(file_count(folder) == 1);

  const pid_t child = fork();
  if (child == 0) {
    [&]() noexcept { write_to_full_disk([](int) { std::raise(SIGKILL); }); }();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WTERMSIG(status) == SIGKILL);
  CHECK(file_contents(path) == "earlier");
  if (has_nameless_files(folder)) CHECK(file_count(folder) == 1);

  write(path);
  CHECK(file_contents(path).size() > 20);
}

}  // namespace tilewave::test
