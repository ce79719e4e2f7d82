// libarchive, reading from front to back, so that a pipe does as well as a file. Nothing is written to disk.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "io/bytes/source.hpp"

struct archive;

namespace tilewave::io {

class Unpacker {
 public:
  enum Layer {
    compression,  ///< bzip2, xz, zstd or none, as one member.
    container,    ///< tar or zip.
  };
  using Read = std::function<std::size_t(std::span<char>)>;

  struct Member {
    std::string name;
    std::optional<std::size_t> size;
  };

  /// What `read` throws passes through. Other failures are SourceError.
  Unpacker(Layer layer, Read read);
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;

  /// Moves to the next regular file.
  std::optional<Member> next_member();
  std::size_t read(std::span<char> bytes);

  [[nodiscard]] bool decompresses() const;
  /// Given that of what it reads from.
  [[nodiscard]] Packing packing(Packing beneath) const;

 private:
  std::size_t fetch();
  void refuse_unread_data();
  [[noreturn]] void fail() const;

  Layer layer_;
  Read read_;
  std::vector<char> piece_;
  std::size_t fetched_ = 0;
  std::size_t data_end_ = 0;  ///< Only zeros have been fetched since.
  std::exception_ptr read_failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace tilewave::io
