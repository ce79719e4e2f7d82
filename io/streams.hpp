// Files as bytes, through zlib. Every failure is a FileError that names the file.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tilewave/types.hpp"
#include "traces/draft_file.hpp"

struct gzFile_s;

namespace tilewave::io {

using ZlibFile = std::unique_ptr<gzFile_s, int (*)(gzFile_s*)>;

/// A file or pipe, plain or compressed with gzip.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  /// The next byte, which stays unread, or -1 at the end.
  int peek();
  /// Returns how many bytes there were.
  std::size_t read(std::span<char> bytes);
  /// Without its line ending, and valid until the next call. Empty at the end of the file.
  std::optional<std::string_view> next_line();
  /// Known only for a plain file.
  [[nodiscard]] std::optional<std::size_t> bytes_left() const;

  /// The file's name, and the number of the last line read, if any.
  [[nodiscard]] std::string position() const;
  [[noreturn]] void fail(const std::string& reason) const;

 private:
  int next_byte();
  void require_intact() const;

  std::filesystem::path path_;
  ZlibFile file_;
  std::string line_;
  Index line_number_ = 0;
};

/// Collects bytes in a draft, which only commit() puts in the place of the named one.
class OutputFile {
 public:
  OutputFile(std::filesystem::path path, bool compressed);

  void write(std::string_view bytes);
  void commit();

 private:
  template <class Action> void with_draft(Action action);
  [[noreturn]] void fail(const std::string& reason) const;

  std::filesystem::path path_;
  std::optional<traces::DraftFile> draft_;
  ZlibFile file_;
};

/// A piece of a file for an error message: in quotes, short, and with nothing that a terminal would act on.
std::string excerpt(std::string_view text);

}  // namespace tilewave::io
