#include "io/bytes/gunzip.hpp"

#include <algorithm>
#include <string_view>

namespace tilewave::io {

Gunzip::Gunzip(ByteSource& stored) : stored_(stored), piece_(1 << 16) {
  is_gzip_ = await_input() && std::string_view(input_.data(), input_.size()).starts_with("\x1F\x8B");
  constexpr int with_gzip_header = 16;
  if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
}

Gunzip::~Gunzip() { inflateEnd(&stream_); }

bool Gunzip::await_input() {
  if (input_.empty()) input_ = std::span(piece_).first(stored_.read(piece_));
  return !input_.empty();
}

std::size_t Gunzip::read(std::span<char> bytes) {
  if (!is_gzip_) {
    if (input_.empty()) return stored_.read(bytes);
    const std::size_t count = std::min(bytes.size(), input_.size());
    std::ranges::copy(input_.first(count), bytes.begin());
    input_ = input_.subspan(count);
    return count;
  }
  stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
  const uInt room = stream_.avail_out = std::min(bytes.size(), piece_.size());
  while (stream_.avail_out > 0 && await_input()) {
    if (stream_.total_in == 0 && input_[0] == 0) {  // Tape and tar pad with zeros.
      input_ = input_.subspan(1);
      continue;
    }
    stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
    stream_.avail_in = input_.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    input_ = input_.last(stream_.avail_in);
    if (status == Z_STREAM_END) inflateReset(&stream_);
    if (status != Z_STREAM_END && status != Z_OK)
      throw SourceError("the gzip data is damaged, or other data follows it");
  }
  if (stream_.avail_out > 0 && stream_.total_in > 0)
    throw SourceError("the gzip data is cut short, or other data follows it");
  return room - stream_.avail_out;
}

Packing Gunzip::packing() const {
  const Packing beneath = stored_.packing();
  return {is_gzip_, beneath.bytes_read - double(input_.size()), beneath.bytes};
}

}  // namespace tilewave::io
