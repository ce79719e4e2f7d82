#include "io/table/layout.hpp"

#include <algorithm>

#include "io/numbers.hpp"

namespace tilewave::io {
namespace {

/// A line, cut at one of the possible separators.
struct Row {
  Row(const TableLine& line, char separator) : line(line.number) {
    split_cells(line.text, separator, cells);
    while (indent < cells.size() && cells[indent].text.empty()) ++indent;
    is_padded = separator != ' ' && line.text.ends_with(separator);
    for (std::size_t k = indent; k < cells.size(); ++k) {
      if (parse_cell(cells[k].text)) {
        ++numbers;
        starts_with_number |= k == indent;
      } else if (!cells[k].text.empty()) {
        words += stands_for_number(cells[k].text) ? 0 : 1;
        is_numeric &= k == indent;
      }
    }
    is_numeric &= numbers > 0;
  }

  [[nodiscard]] std::size_t width() const { return cells.size(); }
  [[nodiscard]] bool has_name() const { return indent < width() && is_row_name(cells, indent); }
  [[nodiscard]] bool is_all_quoted() const {
    return std::all_of(cells.begin() + indent, cells.end(), [](Cell cell) { return cell.quoted; });
  }

  Index line;
  std::vector<Cell> cells;
  std::size_t indent = 0;
  Index numbers = 0;
  Index words = 0;
  bool starts_with_number = false;
  bool is_numeric = true;  ///< But for a name.
  bool is_padded = false;  ///< With empty cells, as a spreadsheet's title is.
};

using Rows = std::vector<Row>;

/// Between tabs, as in the name "Run 1" or the number "1 000".
bool blanks_lie_within_cells(const TableLine& line) {
  if (line.text.find('\t') == std::string::npos) return false;
  const Row row(line, '\t');
  const auto is_grouped = [](Cell cell) {
    const std::size_t blank = cell.text.find(' ');
    const std::string_view head = cell.text.substr(0, blank);
    const std::string_view tail = blank == std::string::npos ? "" : cell.text.substr(blank + 1);
    return may_group_thousands(std::string(head) + ',' + std::string(tail.substr(0, tail.find_first_of(" .,"))));
  };
  return (row.is_numeric && row.has_name()) || std::ranges::any_of(row.cells, is_grouped);
}

/// The one that gives most numbers. Those in lines of nothing else count double, and ties go to the rarer mark.
char likeliest_separator(const std::vector<TableLine>& sample) {
  char best = ' ';
  Index best_score = 0;
  for (const char separator : {';', '\t', ',', ' '}) {
    Index score = 0;
    for (const TableLine& line : sample) {
      if (separator != ' ' && line.text.find(separator) == std::string::npos) continue;
      const Row row(line, separator == ' ' && blanks_lie_within_cells(line) ? '\t' : separator);
      score += row.numbers * (row.is_numeric ? 2 : 1);
    }
    if (score <= best_score) continue;
    best = separator;
    best_score = score;
  }
  return best;
}

/// Empty unless all cells hold whole numbers.
std::vector<Index> counts_in(std::span<const Cell> cells) {
  std::vector<Index> counts;
  for (const Cell cell : cells) {
    const auto count = parse_count(cell.text);
    if (!count) return {};
    counts.push_back(*count);
  }
  return counts;
}

/// Whether they go up in steps of 1, from 0 or 1.
bool are_positions(std::span<const Cell> cells) {
  const std::vector<Index> counts = counts_in(cells);
  const auto skips = [](Index count, Index next) { return next - 1 != count; };
  return !counts.empty() && counts[0] <= 1 && std::ranges::adjacent_find(counts, skips) == counts.end();
}

/// As R's and pandas' do after rows have been filtered or sorted.
bool may_number_rows(std::span<const Cell> cells) {
  std::vector<Index> counts = counts_in(cells);
  std::ranges::sort(counts);
  return !counts.empty() && std::ranges::adjacent_find(counts) == counts.end();
}

std::vector<Cell> first_column(std::span<const Row> data) {
  const std::size_t indent = data[0].indent;
  std::vector<Cell> column;
  for (const Row& row : data) column.push_back(indent < row.width() ? row.cells[indent] : Cell{});
  return column;
}

/// A row that is data beyond doubt, or else the first with a number.
std::size_t sure_row(const InputFile& file, const Rows& rows) {
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (!rows[k].is_numeric) continue;
    const bool is_like_next =
        k + 1 == rows.size() || (rows[k + 1].is_numeric && rows[k + 1].width() == rows[k].width());
    if (rows[k].starts_with_number || is_like_next) return k;
  }
  const auto found = std::ranges::find_if(rows, [](const Row& row) { return row.numbers > 0 || row.words == 0; });
  if (found != rows.end()) return found - rows.begin();
  const Row& last = rows.back();
  file.fail_at(0, "it has no numbers up to line " + std::to_string(last.line) + ", which starts with " +
                      excerpt(last.cells.empty() ? "" : last.cells[last.indent].text));
}

/// Whether one of the lines names each of the row's columns, and also the first.
bool has_full_header(std::span<const Row> headings, const Row& row) {
  return std::ranges::any_of(headings,
                             [&](const Row& line) { return line.width() == row.width() && line.indent == row.indent; });
}

/// A name, and then NA or nothing in each column.
bool lacks_all_values(const Row& row, std::span<const Row> headings, const Row& sure) {
  if (!sure.has_name() || row.width() <= row.indent || row.indent != sure.indent) return false;
  const auto values = std::span(row.cells).subspan(row.indent + 1);
  const auto is_missing = [](Cell cell) { return cell.text.empty() || is_missing_value(cell.text); };
  if (!values.empty()) return row.width() == sure.width() && std::ranges::all_of(values, is_missing);
  // Below two header rows, pandas puts the name of its index so.
  return row.is_padded && row.line + 1 == sure.line && std::ranges::count(headings, sure.width(), &Row::width) == 1;
}

/// As Fortran writes fields that are full: 4.000-1.000.
bool are_touching_numbers(Cell cell) {
  return std::ranges::count(cell.text, '.') > 1 &&
         cell.text.find_first_not_of("0123456789.+-eEdD") == std::string::npos;
}

/// A title may have a number in it, but is not taken for one if it could be a row gone wrong.
bool may_be_data(const Row& row, std::span<const Row> headings, const Row& sure) {
  if (row.starts_with_number || (row.is_numeric && sure.has_name() && row.line + 1 == sure.line)) return true;
  if (row.numbers > std::max<Index>(row.words, 1) || lacks_all_values(row, headings, sure)) return true;
  if (row.words == 0 && std::ranges::any_of(row.cells, are_touching_numbers)) return true;
  return row.width() == sure.width() && (row.numbers > 0 || row.words == 0);
}

/// As R and pandas write column names that are numbers: in quotes, or after an empty corner.
bool is_header_of_numbers(const Row& row, std::span<const Row> headings, std::span<const Row> data) {
  const Row& next = data[0];
  if (row.is_all_quoted() && !next.is_all_quoted()) {
    // A cell is in quotes anyway if it has the separator in it.
    return std::ranges::none_of(row.cells, [](Cell cell) { return cell.text.find(',') != std::string::npos; });
  }
  if (row.indent != next.indent + 1 || row.width() != next.width()) return false;
  if (row.words > 0 || next.has_name()) return true;
  if (has_full_header(headings, next)) return false;
  const auto labels = std::span(row.cells).subspan(row.indent);
  const auto repeated = labels.first(std::min(labels.size(), data.size()));
  const std::vector<Cell> names = first_column(data);
  if (are_positions(labels) || (names.size() > 1 && are_positions(names))) return true;
  return std::ranges::equal(repeated, names, {}, &Cell::text, &Cell::text);
}

void refuse_header_of_years(const InputFile& file, const Row& row) {
  if (!row.has_name() || row.width() < row.indent + 3) return;
  std::vector<Index> years = counts_in(std::span(row.cells).subspan(row.indent + 1));
  if (!years.empty() && years.front() > years.back()) std::ranges::reverse(years);
  if (years.empty() || years.front() < 1800 || years.back() > 2200) return;
  if (std::ranges::adjacent_find(years, std::greater_equal()) != years.end()) return;
  file.fail_at(row.line,
               "this may be a header of years or a row of data; empty its first cell if it is a header, "
               "and else put a header above it");
}

/// Square, or of whole numbers among blanks, where the count of a title's words says little.
bool is_plainly_a_matrix(std::span<const Row> data, char separator) {
  const auto has_mark = [](Cell cell) { return cell.text.find_first_of(".,") != std::string::npos; };
  const auto is_whole = [&](const Row& row) { return std::ranges::none_of(row.cells, has_mark); };
  return data.size() + data[0].indent == data[0].width() || (separator == ' ' && std::ranges::all_of(data, is_whole));
}

/// R's write.table has no cell above the row names.
bool header_leaves_out_names(const InputFile& file, const Row& header, std::span<const Row> data, char separator) {
  const std::size_t indent = data[0].indent;
  if (header.is_padded || header.line + 1 != data[0].line || header.width() + 1 != data[0].width()) return false;
  if (header.indent != indent || header.width() <= indent) return false;
  const std::vector<Cell> column = first_column(data);
  if (header.is_all_quoted() && column[0].quoted) return true;
  if (!may_number_rows(column)) return false;
  if (header.cells[indent].text == "V1" && header.cells.back().text.starts_with('V')) return true;
  const bool has_several = header.width() > indent + 1;
  if (are_positions(column)) {
    if (header.is_all_quoted() || (separator != ' ' && has_several)) return true;
  } else if (!has_several || is_plainly_a_matrix(data, separator)) {
    return false;
  }
  file.fail_at(header.line,
               "this may be a title, or a header that leaves out a column of row numbers; start a title "
               "with #, and put row numbers in quotes");
}

RowNames find_row_names(const InputFile& file, std::span<const Row> headings, std::span<const Row> data,
                        char separator) {
  const Row& first = data[0];
  Index headers = 0;
  Index empty_corners = 0;
  for (const Row& heading : headings) {
    if (heading.width() != first.width()) continue;
    ++headers;
    empty_corners += heading.indent == first.indent + 1 ? 1 : 0;
  }
  // A second header row, of units or of groups, often has an empty first cell above numbers.
  if (headers > 0 && empty_corners == headers) return RowNames::declared;
  // Beside a plain name, one such as "2nd" is a name too.
  const auto has_name = [&](const Row& row) { return row.indent == first.indent && row.has_name(); };
  const bool may_have_name = first.has_name() || !first.starts_with_number;
  if (may_have_name && first.width() > first.indent + 1 && std::ranges::any_of(data, has_name))
    return RowNames::evident;
  if (!headings.empty() && header_leaves_out_names(file, headings.back(), data, separator)) return RowNames::declared;
  return RowNames::none;
}

}  // namespace

bool is_row_name(const std::vector<Cell>& cells, std::size_t first) {
  const auto [text, quoted] = cells[first];
  if (!parse_cell(text) && !stands_for_number(text)) return !text.empty();
  return quoted && !cells.back().quoted && text.find_first_of(".,") == std::string_view::npos;
}

TableLayout find_layout(const InputFile& file, const std::vector<TableLine>& sample, char stated_separator) {
  const char separator = stated_separator != 0 ? stated_separator : likeliest_separator(sample);
  Rows rows;
  for (const TableLine& line : sample) rows.emplace_back(line, separator);
  const std::size_t sure = sure_row(file, rows);
  std::size_t first = 0;
  const std::span<const Row> all(rows);
  while (first < sure && !may_be_data(rows[first], all.first(first), rows[sure])) ++first;
  if (first + 1 < rows.size() && is_header_of_numbers(rows[first], all.first(first), all.subspan(first + 1))) ++first;

  const Row& data = rows[first];
  const std::span<const Row> headings = all.first(first);
  if (std::ranges::none_of(headings, [&](const Row& row) { return row.width() == data.width(); })) {
    refuse_header_of_years(file, data);
  }
  if (first > 0 && separator != ' ' && headings.back().line + 1 == data.line &&
      headings.back().width() > data.width()) {
    file.fail_at(data.line, "column " + std::to_string(data.width() + 1) + " is empty, but line " +
                                std::to_string(headings.back().line) +
                                " names it; if that is a title, start it with #");
  }
  return {separator, first, data.indent, find_row_names(file, headings, all.subspan(first), separator)};
}

}  // namespace tilewave::io
