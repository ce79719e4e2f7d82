#include "traces/draft_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <string>
#include <system_error>

namespace tilewave::traces {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(int cause = errno) { throw std::system_error(cause, std::generic_category()); }

}  // namespace

DraftFile::DraftFile(const fs::path& target) : target_(target) {
  std::error_code ignored;
  const fs::file_status earlier = fs::status(target, ignored);
  if (fs::is_directory(earlier)) fail(EISDIR);
  if (fs::exists(earlier) && access(target.c_str(), W_OK) != 0) fail();
  if (fs::is_other(earlier)) return;

  target_ = fs::weakly_canonical(fs::absolute(target));  // A symbolic link stays one.
  hidden_ = target_.parent_path() / (".tilewave-" + std::to_string(std::random_device()()) + ".tmp");
  constexpr mode_t as_umask_allows = 0666;
  descriptor_ = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, as_umask_allows);
  // NFS and most cluster file systems have no files without a name.
  if (descriptor_ < 0) descriptor_ = open(hidden_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, as_umask_allows);
  if (descriptor_ < 0) fail();
  if (fs::exists(earlier)) fs::permissions(path(), earlier.permissions(), ignored);
}

DraftFile::~DraftFile() {
  if (descriptor_ < 0) return;
  close(descriptor_);
  unlink(hidden_.c_str());
}

fs::path DraftFile::path() const {
  return descriptor_ < 0 ? target_ : fs::path("/proc/self/fd") / std::to_string(descriptor_);
}

void DraftFile::commit() {
  if (descriptor_ < 0) return;
  if (fsync(descriptor_) != 0) fail();  // Some file systems report a full disk only now.
  // A link cannot replace a file, and a rename needs a name.
  if (!fs::exists(hidden_) && linkat(AT_FDCWD, path().c_str(), AT_FDCWD, hidden_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail();
  fs::rename(hidden_, target_);
}

void DraftFile::write(const std::function<void(std::ostream&)>& print) {
  std::ofstream out(path(), std::ios::binary);
  if (!out) fail();
  print(out);
  out.close();
  if (!out) fail();
  commit();
}

}  // namespace tilewave::traces
