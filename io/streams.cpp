#include "io/streams.hpp"

#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "tilewave/errors.hpp"

namespace tilewave::io {
namespace {

namespace fs = std::filesystem;

constexpr unsigned buffer_bytes = 1 << 17;
constexpr std::size_t longest_line = 1 << 20;

}  // namespace

InputFile::InputFile(fs::path path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (!file_) fail(std::strerror(errno));
  gzbuffer(file_.get(), buffer_bytes);
}

int InputFile::next_byte() {
  const int byte = gzgetc(file_.get());
  if (byte < 0) require_intact();
  return byte;
}

int InputFile::peek() {
  const int byte = next_byte();
  if (byte >= 0) gzungetc(byte, file_.get());
  return byte;
}

std::size_t InputFile::read(std::span<char> bytes) {
  const std::size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
  if (count < bytes.size()) require_intact();
  return count;
}

std::optional<std::string_view> InputFile::next_line() {
  int byte = next_byte();
  if (byte < 0) return std::nullopt;
  ++line_number_;
  for (line_.clear(); byte >= 0 && byte != '\n' && byte != '\r'; byte = next_byte()) {
    if (line_.size() == longest_line) fail("the line is longer than " + std::to_string(longest_line) + " bytes");
    line_.push_back(static_cast<char>(byte));
  }
  if (byte == '\r' && peek() == '\n') next_byte();
  return line_;
}

std::optional<std::size_t> InputFile::bytes_left() const {
  if (gzdirect(file_.get()) == 0 || !fs::is_regular_file(path_)) return std::nullopt;
  return fs::file_size(path_) - static_cast<std::size_t>(gztell(file_.get()));
}

void InputFile::require_intact() const {
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) fail(std::strerror(errno));
  if (code == Z_BUF_ERROR) fail("the gzip data is cut short");
  if (code != Z_OK) fail("the gzip data is damaged");
}

std::string InputFile::position() const {
  return path_.string() + (line_number_ > 0 ? ", line " + std::to_string(line_number_) : "");
}

void InputFile::fail(const std::string& reason) const { throw FileError(position() + ": " + reason); }

template <class Action> void OutputFile::with_draft(Action action) {
  try {
    action();
  } catch (const std::system_error& error) {
    fail(error.code().message());
  }
}

OutputFile::OutputFile(fs::path path, bool compressed) : path_(std::move(path)), file_(nullptr, gzclose) {
  with_draft([&] {
    if (fs::exists(path_) && !fs::is_regular_file(path_)) fail("it is not a regular file");
    draft_.emplace(path_);
  });
  file_.reset(gzopen(draft_->path().c_str(), compressed ? "wbe" : "wbeT"));
  if (!file_) fail(std::strerror(errno));
  gzbuffer(file_.get(), buffer_bytes);
}

void OutputFile::write(std::string_view bytes) {
  if (gzfwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail(std::strerror(errno));
}

void OutputFile::commit() {
  if (gzclose(file_.release()) != Z_OK) fail(std::strerror(errno));
  with_draft([&] { draft_->commit(); });
}

void OutputFile::fail(const std::string& reason) const {
  throw FileError("cannot write " + path_.string() + ": " + reason);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown = "'";
  for (const char letter : text.substr(0, longest)) shown += letter >= ' ' && letter <= '~' ? letter : '?';
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace tilewave::io
