// The cells of a line of delimited text, and the numbers in them.
#pragma once

#include <complex>
#include <optional>
#include <string_view>
#include <vector>

namespace tilewave::io {

/// Two million numbers as numpy.savetxt writes them.
inline constexpr std::size_t longest_table_line = 1 << 26;

struct Cell {
  std::string_view text;  ///< Without its quotes, or blanks at its ends.
  bool quoted = false;
};

struct CellNumber {
  std::complex<double> value;
  bool is_complex = false;
  char decimal_mark = 0;  ///< '.', ',' or none.
};

/// Without spaces, tabs and no-break spaces at its ends.
std::string_view trimmed(std::string_view text);

/// A `separator` of ' ' is any run of blanks. Empty cells at the end are left out.
void split_cells(std::string_view line, char separator, std::vector<Cell>& cells);

/// Whether a cell goes on in the next line.
bool ends_inside_quotes(std::string_view line);

/// What parse_real() reads, also with a decimal comma or a typographic minus; 1+2j, 1+2i, (1+2j) and (1,2).
std::optional<CellNumber> parse_cell(std::string_view text);

/// Such as 1,234 or 12.500, which is a whole number where that mark groups thousands.
bool may_group_thousands(std::string_view number);

/// Whether it starts with one such as #DIV/0!, which is no comment.
bool is_spreadsheet_error(std::string_view text);

/// Such as NA.
bool is_missing_value(std::string_view text);

/// Whether text that is no number stands for one, as NA, $5 and 1.5x do, and so must not pass for a name.
bool stands_for_number(std::string_view text);

}  // namespace tilewave::io
