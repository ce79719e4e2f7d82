// Picks a format from a file's name, and opens the file.
#include <algorithm>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <locale>
#include <system_error>

#include "traces/draft_file.hpp"
#include "traces/formats.hpp"

namespace tilewave::traces {
namespace {

[[noreturn]] void fail(const std::string& action, const std::string& path, int cause) {
  throw std::system_error(cause, std::generic_category(), "cannot " + action + " the trace '" + path + "'");
}

/// Calls `use(draft)`, and names the trace in what that throws.
template <class Use> void with_draft(const std::string& path, Use use) {
  try {
    DraftFile draft(path);
    use(draft);
  } catch (const std::system_error& error) {
    fail("write", path, error.code().value());
  }
}

void write_as(Format format, const Trace& trace, std::ostream& out) {
  out.imbue(std::locale::classic());  // The program's own locale may group digits.
  switch (format) {
    case Format::paje:
      return write_paje(trace, out);
    case Format::chrome:
      return write_chrome(trace, out);
    case Format::svg:
      return write_svg(trace, out);
    case Format::dot:
      return write_dot(trace, out);
  }
}

}  // namespace

Format format_of(const std::string& path) {
  std::string ending = std::filesystem::path(path).extension().string();
  std::transform(ending.begin(), ending.end(), ending.begin(), [](unsigned char c) { return std::tolower(c); });
  if (ending == ".json") return Format::chrome;
  if (ending == ".svg") return Format::svg;
  if (ending == ".dot") return Format::dot;
  return Format::paje;
}

void write_trace(const Trace& trace, const std::string& path) {
  with_draft(path,
             [&](DraftFile& draft) { draft.write([&](std::ostream& out) { write_as(format_of(path), trace, out); }); });
}

void require_writable(const std::string& path) {
  with_draft(path, [](const DraftFile& /*unused*/) {});
}

Trace read_trace(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) fail("read", path, errno);
  if (std::filesystem::is_directory(path)) fail("read", path, EISDIR);
  return read_paje(in, path);
}

}  // namespace tilewave::traces
