// One core cannot feed the host link, so a few threads share each copy to or from the pinned ring.
#pragma once

#include <algorithm>
#include <barrier>
#include <cstring>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace tilewave::detail {

struct HostCopy {
  std::byte* to;
  std::size_t to_pitch;
  const std::byte* from;
  std::size_t from_pitch;
  std::size_t width;
  std::size_t height;
};

class CopyTeam {
 public:
  /// It is smaller if the system refuses a thread.
  explicit CopyTeam(std::size_t size) : rendezvous_(static_cast<std::ptrdiff_t>(size)) {
    try {
      for (; size_ < size; ++size_) {
        helpers_.emplace_back([this, member = size_] {
          while (rendezvous_.arrive_and_wait(), copy_ != nullptr) do_share(member);
        });
      }
    } catch (const std::system_error&) {
      for (std::size_t missing = size_; missing < size; ++missing) rendezvous_.arrive_and_drop();
    }
  }

  ~CopyTeam() {
    copy_ = nullptr;
    rendezvous_.arrive_and_wait();
  }

  CopyTeam(const CopyTeam&) = delete;
  CopyTeam& operator=(const CopyTeam&) = delete;

  void run(const HostCopy& copy) {
    const std::scoped_lock lock(mutex_);
    copy_ = &copy;
    rendezvous_.arrive_and_wait();
    do_share(0);
  }

 private:
  void do_share(std::size_t member) {
    const HostCopy copy = *copy_;
    // By bytes, since there may be a single line.
    const std::size_t end = copy.width * copy.height * (member + 1) / size_;
    for (std::size_t next = copy.width * copy.height * member / size_; next < end;) {
      const std::size_t line = next / copy.width;
      const std::size_t byte = next % copy.width;
      const std::size_t count = std::min(copy.width - byte, end - next);
      std::memcpy(copy.to + line * copy.to_pitch + byte, copy.from + line * copy.from_pitch + byte, count);
      next += count;
    }
    rendezvous_.arrive_and_wait();
  }

  std::size_t size_ = 1;
  std::barrier<> rendezvous_;
  std::mutex mutex_;
  const HostCopy* copy_ = nullptr;
  std::vector<std::jthread> helpers_;
};

}  // namespace tilewave::detail
