#include "io/table/lines.hpp"

#include <cctype>

#include "io/matrix_market.hpp"
#include "io/table/cells.hpp"

namespace tilewave::io {
namespace {

/// A spreadsheet puts quotes around a comment that has a separator in it.
bool is_comment(std::string_view text) {
  if (text.starts_with("\"# ")) return true;
  return text.starts_with('%') || (text.starts_with('#') && !is_spreadsheet_error(text)) || text.starts_with("```");
}

/// Only " # " after a digit starts one, since names such as "Run #2" are not in quotes.
std::string_view without_comment(std::string_view text) {
  const std::size_t mark = text.find("# ");
  if (mark == std::string_view::npos) return text;
  const std::string_view before = text.substr(0, mark);
  const std::size_t last = before.find_last_not_of(" \t");
  const bool follows_number =
      last != std::string_view::npos && last + 1 < mark && std::isdigit(std::uint8_t(before[last])) != 0;
  return follows_number && !ends_inside_quotes(before) ? before : text;
}

}  // namespace

bool TableLines::next(TableLine& line) {
  constexpr Index most_lines_of_a_row = 1000;
  while (const auto text = file_.next_line(longest_table_line)) {
    const std::string_view content = trimmed(*text);
    if (is_comment(content)) {
      if (starts_with_banner(content)) file_.fail("Matrix Market's banner must be the first line");
      ++comment_count_;
      has_cell_like_comment_ |= content.starts_with('#') && content.size() > 1 && content[1] != ' ';
      continue;
    }
    if (!has_begun_ && text->starts_with("sep=") && text->size() == 5) {
      stated_separator_ = text->back();
      continue;
    }
    line.number = file_.line_number();
    line.text = without_comment(*text);
    while (ends_inside_quotes(line.text)) {
      const auto more = file_.next_line(longest_table_line);
      if (!more || file_.line_number() - line.number > most_lines_of_a_row || line.text.size() > (1 << 20)) {
        file_.fail_at(line.number, "a quote is not closed");
      }
      (line.text += '\n') += *more;
    }
    if (trimmed(line.text).find_first_not_of(" \t,;\"\x1A") != std::string::npos) return has_begun_ = true;
    if (line.text.find_first_of(",;\"") != std::string::npos) ++empty_row_count_;
  }
  return false;
}

}  // namespace tilewave::io
