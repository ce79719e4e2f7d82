#include "io/bytes/unpacker.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

#include "io/bytes/excerpt.hpp"
#include "io/bytes/utf8_locale.hpp"

namespace tilewave::io {

Unpacker::Unpacker(Layer layer, Read read)
    : layer_(layer), read_(std::move(read)), piece_(1 << 16), archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw std::bad_alloc();
  if (layer == compression) {
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_format_empty(archive_.get());
    archive_read_support_format_raw(archive_.get());
  } else {
    archive_read_support_format_tar(archive_.get());
    archive_read_support_format_zip_streamable(archive_.get());
  }
  const auto next_piece = [](archive* /*reader*/, void* data, const void** piece) -> la_ssize_t {
    Unpacker& self = *static_cast<Unpacker*>(data);
    try {
      *piece = self.piece_.data();
      return static_cast<la_ssize_t>(self.fetch());
    } catch (...) {
      self.read_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(archive_.get(), this, nullptr, next_piece, nullptr) != ARCHIVE_OK || read_failure_) fail();
}

std::optional<Unpacker::Member> Unpacker::next_member() {
  const Utf8Locale locale;  // libarchive loses a name that the locale cannot spell.
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (read_failure_) fail();
    if (status == ARCHIVE_EOF) {
      refuse_unread_data();
      return std::nullopt;
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();  // Warnings concern names and owners.
    if (archive_entry_is_encrypted(entry) != 0) throw SourceError("the archive is encrypted; unpack it first");
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const char* const name = archive_entry_pathname(entry);
    Member member{name != nullptr ? name : "", std::nullopt};
    if (archive_entry_size_is_set(entry) != 0) member.size = static_cast<std::size_t>(archive_entry_size(entry));
    return member;
  }
}

std::size_t Unpacker::read(std::span<char> bytes) {
  const la_ssize_t count = archive_read_data(archive_.get(), bytes.data(), bytes.size());
  if (count < 0 || read_failure_) fail();
  if (count == 0) refuse_unread_data();
  return static_cast<std::size_t>(count);
}

std::size_t Unpacker::fetch() {
  const std::size_t count = read_(piece_);
  const std::size_t last = std::string_view(piece_.data(), count).find_last_not_of('\0');
  if (last != std::string_view::npos) data_end_ = fetched_ + last + 1;
  fetched_ += count;
  return count;
}

// libarchive stops in silence at what does not start another stream of bzip2.
void Unpacker::refuse_unread_data() {
  if (archive_filter_code(archive_.get(), 0) != ARCHIVE_FILTER_BZIP2) return;
  const auto taken = static_cast<std::size_t>(archive_filter_bytes(archive_.get(), -1));
  while (data_end_ <= taken) {
    if (fetch() == 0) return;
  }
  throw SourceError("the compressed data is cut short or damaged, or other data follows it");
}

bool Unpacker::decompresses() const {
  return layer_ == container || archive_filter_code(archive_.get(), 0) != ARCHIVE_FILTER_NONE;
}

Packing Unpacker::packing(Packing beneath) const {
  // What lies beneath has read ahead, and a few bytes of bzip2 can be gigabytes.
  const auto taken = double(archive_filter_bytes(archive_.get(), -1));
  return {beneath.compressed || decompresses(), std::min(beneath.bytes_read, taken), beneath.bytes};
}

void Unpacker::fail() const {
  if (read_failure_) std::rethrow_exception(read_failure_);
  const char* const detail = archive_error_string(archive_.get());
  throw SourceError(std::string(layer_ == container ? "the archive" : "the compressed data") +
                    " is cut short or damaged" + (detail != nullptr ? " (" + printable(detail) + ")" : ""));
}

}  // namespace tilewave::io
