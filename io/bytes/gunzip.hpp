// Gzip through zlib's inflate(). libarchive does not verify its checksum, and gzread() drops what follows a stream.
#pragma once

#include <zlib.h>

#include <vector>

#include "io/bytes/source.hpp"

namespace tilewave::io {

/// Gives the streams' contents one after another, or the bytes as they are if they do not start as gzip does.
class Gunzip : public ByteSource {
 public:
  explicit Gunzip(ByteSource& stored);
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() override;

  std::size_t read(std::span<char> bytes) override;
  [[nodiscard]] std::optional<std::size_t> size() const override { return is_gzip_ ? std::nullopt : stored_.size(); }
  [[nodiscard]] Packing packing() const override;

 private:
  /// Returns false if there is none left.
  bool await_input();

  ByteSource& stored_;
  std::vector<char> piece_;
  std::span<char> input_;
  z_stream stream_{};
  bool is_gzip_ = false;
};

}  // namespace tilewave::io
