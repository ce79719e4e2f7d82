#include "io/table/cells.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "io/numbers.hpp"

namespace tilewave::io {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view no_break_space = "\u00A0";
constexpr std::string_view minus_sign = "\u2212";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool may_separate(char letter) { return is_blank(letter) || letter == ',' || letter == ';'; }

/// Where the quotes that open at `first` close. Within them a quote is doubled or, by R's write.table, escaped.
std::size_t closing_quote(std::string_view line, std::size_t first) {
  for (std::size_t at = first; (at = line.find('"', at + 1)) != none;) {
    const char next = at + 1 < line.size() ? line[at + 1] : ' ';
    if (line[at - 1] == '\\' && !may_separate(next)) continue;
    if (next != '"') return at;
    ++at;
  }
  return none;
}

std::optional<std::complex<double>> parse_complex(std::string_view text) {
  const auto combine = [](std::optional<double> real, std::optional<double> imaginary) {
    return real && imaginary ? std::optional(std::complex(*real, *imaginary)) : std::nullopt;
  };
  if (!text.ends_with('j') && !text.ends_with('i')) return std::nullopt;
  text.remove_suffix(1);
  for (std::size_t sign = 0; (sign = text.find_first_of("+-", sign + 1)) != none;) {
    if (std::string_view("eEdD").find(text[sign - 1]) != none) continue;
    const std::size_t second = text.substr(sign).starts_with("+-") ? sign + 1 : sign;  // From older NumPy.
    return combine(parse_real(text.substr(0, sign)), parse_real(text.substr(second)));
  }
  return combine(0.0, parse_real(text));
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (;;) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      return text;
    }
  }
}

void split_cells(std::string_view line, char separator, std::vector<Cell>& cells) {
  const auto ends_cell = [&](char letter) { return separator == ' ' ? is_blank(letter) : letter == separator; };
  cells.clear();
  for (std::size_t first = 0; first < line.size();) {
    while (first < line.size() && is_blank(line[first]) && !(separator == '\t' && line[first] == '\t')) ++first;
    const std::size_t quote = line.substr(first, 1) == "\"" ? closing_quote(line, first) : none;
    std::size_t end = quote != none ? quote : first;
    while (end < line.size() && !ends_cell(line[end])) ++end;
    const std::string_view text = trimmed(line.substr(first, end - first));
    const bool quoted = quote != none && text.size() == quote - first + 1;
    cells.push_back({quoted ? trimmed(text.substr(1, text.size() - 2)) : text, quoted});
    first = end + 1;
  }
  while (!cells.empty() && cells.back().text.empty()) cells.pop_back();
}

bool ends_inside_quotes(std::string_view line) {
  for (std::size_t at = line.find('"'); at != none; at = line.find('"', at + 1)) {
    if (at > 0 && !may_separate(line[at - 1])) continue;
    at = closing_quote(line, at);
    if (at == none) return true;
  }
  return false;
}

std::optional<CellNumber> parse_cell(std::string_view text) {
  const bool bracketed = text.starts_with('(') && text.ends_with(')');
  if (bracketed) text = text.substr(1, text.size() - 2);
  const std::size_t comma = text.find(',');
  if (bracketed && comma != none) {
    const auto real = parse_real(text.substr(0, comma));
    const auto imaginary = parse_real(text.substr(comma + 1));
    if (!real || !imaginary) return std::nullopt;
    return CellNumber{{*real, *imaginary}, true, '.'};
  }
  const bool has_point = text.find('.') != none;
  const char mark = has_point ? '.' : comma != none ? ',' : '\0';
  std::string respelled;
  if (comma != none) {
    if (has_point || comma + 1 == text.size() || !is_digit(text[comma + 1])) return std::nullopt;
    std::ranges::replace(respelled = text, ',', '.');
    text = respelled;
  }
  if (text.starts_with(minus_sign)) text = respelled = '-' + std::string(text.substr(minus_sign.size()));
  // Accountants write (5) for -5.
  if (const auto real = bracketed ? std::nullopt : parse_real(text)) return CellNumber{*real, false, mark};
  if (const auto value = parse_complex(text)) return CellNumber{*value, true, mark};
  return std::nullopt;
}

bool may_group_thousands(std::string_view number) {
  if (number.starts_with(minus_sign)) number.remove_prefix(minus_sign.size());
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  if (number.size() < 5 || number.size() > 7 || number.starts_with('0')) return false;
  const char mark = number[number.size() - 4];
  return (mark == '.' || mark == ',') && std::ranges::count_if(number, is_digit) == std::ssize(number) - 1;
}

bool is_spreadsheet_error(std::string_view text) {
  if (text.starts_with("Err:5")) return true;
  const std::string_view cell = text.substr(0, text.find_first_of(" \t,;|:"));
  if (!cell.starts_with('#') || cell.size() < 3) return false;
  // A column too narrow for its number.
  if (cell.find_first_not_of('#') == none) return cell.size() < text.size() && text[cell.size()] != ' ';
  const std::string_view rest = text.substr(cell.size());
  if (rest.starts_with(' ') && rest.find_first_of("0123456789#") == none) return false;
  // Each language has its own words, in capitals.
  const auto is_lower_case = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  if (std::ranges::any_of(cell, is_lower_case)) return false;
  constexpr std::array not_available{"#N/A", "#NV", "#N/D", "#N/B", "#I/T", "#YOK", "#\u041D/\u0414"};
  return cell.ends_with('!') || cell.ends_with('?') || std::ranges::count(not_available, cell) > 0;
}

bool is_missing_value(std::string_view text) {
  constexpr std::array missing{"NA", "N/A", "n/a", "na", "null", "NULL", "None", "?"};
  const bool overflows = text.starts_with("###") || (text.size() > 2 && text.find_first_not_of('*') == none);
  return is_spreadsheet_error(text) || overflows || std::ranges::count(missing, text) > 0;
}

bool stands_for_number(std::string_view text) {
  constexpr std::array others{"-", "TRUE", "FALSE", "True", "False"};
  if (is_missing_value(text) || std::ranges::count(others, text) > 0) return true;
  const bool is_date_or_time = std::ranges::count(text, '/') == 2 || text.find(':') != none ||
                               (text.size() >= 7 && is_digit(text[3]) && text[4] == '-') ||
                               (text.size() == 10 && text[2] == '.' && text[5] == '.');
  if (is_date_or_time) return false;
  const std::size_t digit = text.find_first_of("0123456789");
  if (digit == none) return false;
  // Signs, brackets and currencies may come first.
  std::string_view before = trimmed(text.substr(0, digit));
  for (const std::string_view mark :
       {"(", "-", "+", "\u2212", "\u2013", "$", "\u20AC", "\u00A3", "-", "<", ">", "~", "'", "."}) {
    if (before.starts_with(mark)) before.remove_prefix(mark.size());
  }
  return before.empty();
}

}  // namespace tilewave::io
