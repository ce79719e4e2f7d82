// Replacing a file all at once. Traces, tuning profiles and matrices are all written this way.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace tilewave::traces {

/// A new file that takes another's place, and its permissions, only in commit(). Until then it has no name where the
/// file system allows that, so a process that is killed leaves nothing behind. Failures are std::system_error.
class DraftFile {
 public:
  explicit DraftFile(const std::filesystem::path& target);
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  /// What to open, write and close. For a device or a pipe, which cannot be replaced, it is the target itself.
  [[nodiscard]] std::filesystem::path path() const;
  void commit();
  /// All of that, through a stream.
  void write(const std::function<void(std::ostream&)>& print);

 private:
  std::filesystem::path target_;
  std::filesystem::path hidden_;  ///< The draft's name beside the target, once it has one.
  int descriptor_ = -1;
};

}  // namespace tilewave::traces
