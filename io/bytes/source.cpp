#include "io/bytes/source.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "io/bytes/gunzip.hpp"
#include "io/bytes/unpacker.hpp"

namespace tilewave::io {
namespace {

int open_descriptor(const std::filesystem::path& path) {
  static std::atomic_flag standard_input_taken;
  if (path == "-" && standard_input_taken.test_and_set()) throw SourceError("only one matrix can come from it");
  const int descriptor =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw SourceError(std::strerror(errno));
  return descriptor;
}

/// Fills what it reads into, also from a pipe.
class StoredBytes : public ByteSource {
 public:
  explicit StoredBytes(int descriptor) : file_(fdopen(descriptor, "rb"), std::fclose) {
    if (!file_) {
      const std::string reason = std::strerror(errno);
      close(descriptor);
      throw SourceError(reason);
    }
    const off_t start = lseek(descriptor, 0, SEEK_CUR);
    struct stat status {};
    // The files in /proc claim to be empty.
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > start) {
      size_ = static_cast<std::size_t>(status.st_size - start);
    }
  }

  std::size_t read(std::span<char> bytes) override {
    if (std::feof(file_.get()) != 0) return 0;  // A terminal would wait for more.
    const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
    if (std::ferror(file_.get()) != 0) throw SourceError(std::strerror(errno));
    bytes_read_ += count;
    return count;
  }

  [[nodiscard]] std::optional<std::size_t> size() const override { return size_; }
  [[nodiscard]] Packing packing() const override { return {false, double(bytes_read_), double(size_.value_or(0))}; }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::optional<std::size_t> size_;
  std::size_t bytes_read_ = 0;
};

class Decompressed : public ByteSource {
 public:
  explicit Decompressed(int descriptor)
      : stored_(descriptor),
        file_(stored_),
        unpacker_(Unpacker::compression, [this](std::span<char> bytes) { return file_.read(bytes); }) {
    is_empty_ = !unpacker_.next_member();
  }

  std::size_t read(std::span<char> bytes) override { return is_empty_ ? 0 : unpacker_.read(bytes); }

  [[nodiscard]] std::optional<std::size_t> size() const override {
    return unpacker_.decompresses() ? std::nullopt : file_.size();
  }

  [[nodiscard]] Packing packing() const override { return unpacker_.packing(file_.packing()); }

 private:
  StoredBytes stored_;
  Gunzip file_;
  Unpacker unpacker_;
  bool is_empty_;
};

}  // namespace

std::unique_ptr<ByteSource> open_source(const std::filesystem::path& path) {
  return std::make_unique<Decompressed>(open_descriptor(path));
}

}  // namespace tilewave::io
