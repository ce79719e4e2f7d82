#include "io/table/table.hpp"

#include <algorithm>
#include <deque>

#include "io/numbers.hpp"
#include "io/table/decimal_marks.hpp"
#include "io/table/layout.hpp"

namespace tilewave::io {
namespace {

std::string counted(Index count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

std::vector<TableLine> read_sample(TableLines& lines) {
  constexpr std::size_t most_lines = 100;
  constexpr std::size_t enough_lines = 8;
  constexpr std::size_t enough_bytes = 1 << 20;
  std::vector<TableLine> sample;
  std::size_t bytes = 0;
  for (TableLine line; sample.size() < (bytes < enough_bytes ? most_lines : enough_lines) && lines.next(line);) {
    bytes += line.text.size();
    sample.push_back(std::move(line));
  }
  return sample;
}

/// Collects the numbers row by row, since their count is known only at the end.
class Numbers {
 public:
  Numbers(const InputFile& file, const TableLayout& layout, DecimalMarks& marks)
      : file_(file),
        layout_(layout),
        marks_(marks),
        skipped_(layout.indent + (layout.names == RowNames::none ? 0 : 1)) {}

  void add_row(const TableLine& line) {
    split_cells(line.text, layout_.separator, cells_);
    if (rows_ == 0) first_line_ = line.number;
    check_leading_cells(line.number);
    for (std::size_t k = skipped_; k < cells_.size(); ++k) add_cell(line.number, k);
    const Index count = std::max<Index>(std::ssize(cells_) - Index(skipped_), 0);
    if (rows_ == 0) cols_ = count;
    if (count == 0) file_.fail_at(line.number, "it has no numbers");
    if (count != cols_) {
      file_.fail_at(line.number, "it has " + counted(count, "number") + ", but line " + std::to_string(first_line_) +
                                     " has " + std::to_string(cols_) +
                                     marks_.advice_on_ragged_rows(std::max(count, cols_)));
    }
    marks_.end_row(cells_);
    if (rows_ == 0) begins_with_positions_ = holds_positions();
    ++rows_;
    last_line_ = line.number;
    if (reals_.size() < next_memory_check_) return;
    // They are held twice while they are put in columns.
    file_.require_room("its numbers", 2.0 * sizeof(double) * double(reals_.size() + imaginaries_.size()));
    next_memory_check_ += next_memory_check_ / 16;
  }

  void refuse_totals() const {
    const std::string name = lower_case(last_name_);
    if (name != "total" && name != "totals" && name != "sum" && name != "grand total") return;
    file_.fail_at(last_line_, excerpt(last_name_) + " may be a row of totals; remove it, or rename it if it is data");
  }

  [[nodiscard]] Shape shape() const { return {rows_, cols_}; }
  [[nodiscard]] Index first_line() const { return first_line_; }
  [[nodiscard]] const std::string& first_name() const { return first_name_; }
  /// Lines among the rows that gave none.
  [[nodiscard]] Index gaps() const { return last_line_ - first_line_ + 1 - rows_; }
  /// Whether the first row is 0, 1, 2 and so on.
  [[nodiscard]] bool begins_with_positions() const { return begins_with_positions_; }

  [[nodiscard]] AnyDense matrix() const {
    return imaginaries_.empty() ? AnyDense(in_columns<double>()) : in_columns<std::complex<double>>();
  }

 private:
  [[noreturn]] void refuse_cell(Index line, std::size_t column, const std::string& reason) const {
    file_.fail_at(line, "column " + std::to_string(column + 1) + reason);
  }

  void check_leading_cells(Index line) {
    for (std::size_t k = 0; k < std::min(layout_.indent, cells_.size()); ++k) {
      if (cells_[k].text.empty()) continue;
      refuse_cell(first_line_, k,
                  " is empty, but line " + std::to_string(line) + " has " + excerpt(cells_[k].text) +
                      " there; write 0 if that is meant, or put a header's numbers in quotes");
    }
    if (layout_.names == RowNames::none || cells_.size() <= layout_.indent) return;
    last_name_ = cells_[layout_.indent].text;
    if (rows_ == 0) first_name_ = last_name_;
    if (layout_.names == RowNames::declared || !parse_cell(last_name_) || is_row_name(cells_, layout_.indent)) return;
    refuse_cell(line, layout_.indent,
                " has " + excerpt(last_name_) + ", but line " + std::to_string(first_line_) + " has the text " +
                    excerpt(first_name_) + " there; start a title with #, or leave the header empty above row names");
  }

  void add_cell(Index line, std::size_t column) {
    const std::string_view text = cells_[column].text;
    const auto number = parse_cell(text);
    if (!number) {
      if (text.empty()) refuse_cell(line, column, " is empty; write 0 if that is meant");
      const char* const remedy = column == 0 ? "; start a title with #, or leave the header empty above row names"
                                             : "; if the line is a title or a header, start it with #";
      refuse_cell(line, column,
                  " has " + excerpt(text) +
                      ", which is not a number, such as -1.5e3, within the range of double precision" +
                      (rows_ == 0 ? remedy : ""));
    }
    marks_.see(line, text, number->decimal_mark);
    reals_.push_back(number->value.real());
    if (!number->is_complex) return;
    imaginaries_.resize(reals_.size());
    imaginaries_.back() = number->value.imag();
  }

  [[nodiscard]] bool holds_positions() const {
    for (std::size_t k = 0; k < cells_.size(); ++k) {
      if (cells_[k].text != std::to_string(k)) return false;
    }
    return true;
  }

  template <Scalar T> [[nodiscard]] Dense<T> in_columns() const {
    require_memory(file_.name(), shape(), sizeof(T));
    Dense<T> a(rows_, cols_);
    constexpr Index rows_at_once = 16;  // Whole cache lines are written.
    for (Index first = 0; first < rows_; first += rows_at_once) {
      for (Index col = 0; col < cols_; ++col) {
        for (Index row = first; row < std::min(first + rows_at_once, rows_); ++row) {
          const auto k = static_cast<std::size_t>(row * cols_ + col);
          a(row, col) = reals_[k];
          if constexpr (is_complex<T>) a(row, col).imag(k < imaginaries_.size() ? imaginaries_[k] : 0);
        }
      }
    }
    return a;
  }

  const InputFile& file_;
  TableLayout layout_;
  DecimalMarks& marks_;
  std::size_t skipped_;
  std::vector<Cell> cells_;
  std::deque<double> reals_;
  std::deque<double> imaginaries_;  ///< Up to the last complex number.
  std::size_t next_memory_check_ = 1024;
  Index rows_ = 0;
  Index cols_ = 0;
  Index first_line_ = 0;
  Index last_line_ = 0;
  std::string first_name_;
  std::string last_name_;
  bool begins_with_positions_ = false;
};

std::string what_was_left_out(const std::vector<TableLine>& sample, const TableLayout& layout, const Numbers& numbers,
                              const TableLines& lines) {
  std::string parts;
  const auto add = [&](const std::string& part) { parts += (parts.empty() ? "" : "; ") + part; };
  if (layout.headings == 1) add("line " + std::to_string(sample[0].number) + ", " + excerpt(sample[0].text));
  if (layout.headings > 1) {
    const TableLine& last = sample[layout.headings - 1];
    add("lines " + std::to_string(sample[0].number) + " to " + std::to_string(last.number) + ", from " +
        excerpt(sample[0].text) + " to " + excerpt(last.text));
  }
  if (layout.names != RowNames::none) {
    add("the row names in column " + std::to_string(layout.indent + 1) + ", from " + excerpt(numbers.first_name()));
  }
  // A row with no values looks empty, and one whose name starts with # or % looks like a comment.
  if (numbers.gaps() > 0) {
    add(counted(numbers.gaps(), "empty or comment line") + " among the rows");
  } else if (lines.has_cell_like_comment() || (layout.names != RowNames::none && lines.comment_count() > 0)) {
    add(counted(lines.comment_count(), "comment line"));
  }
  if (lines.empty_row_count() > numbers.gaps()) add(counted(lines.empty_row_count(), "row") + " of empty cells");
  return parts;
}

}  // namespace

Contents read_table(InputFile& file) {
  TableLines lines(file);
  const std::vector<TableLine> sample = read_sample(lines);
  if (sample.empty()) file.fail_at(0, "it has only comments and empty lines");
  const TableLayout layout = find_layout(file, sample, lines.stated_separator());
  DecimalMarks marks(file, layout.separator, lines.stated_separator() != 0);
  Numbers numbers(file, layout, marks);
  for (const TableLine& line : std::span(sample).subspan(layout.headings)) numbers.add_row(line);
  for (TableLine line; lines.next(line);) numbers.add_row(line);
  numbers.refuse_totals();
  const bool may_be_one_column =
      marks.conclude(numbers.shape(), layout.headings > 0 ? &sample[layout.headings - 1] : nullptr);

  Contents contents{numbers.matrix()};
  const auto note = [&](const std::string& rest) {
    contents.notes.push_back(file.name() + ": read as " + shape_text(numbers.shape()) + rest);
  };
  const std::string left_out = what_was_left_out(sample, layout, numbers, lines);
  if (!left_out.empty()) note(", without " + left_out);
  if (may_be_one_column) note("; if its commas are decimal commas, make 'sep=;' its first line");
  // Many a vector starts with 0, but among decimals pandas would write 0.0.
  const auto has_point = [](const TableLine& line) { return line.text.find('.') != std::string::npos; };
  const bool stands_out = numbers.shape().cols > 1 || std::ranges::any_of(sample, has_point);
  if (layout.headings == 0 && numbers.begins_with_positions() && stands_out) {
    note("; if line " + std::to_string(numbers.first_line()) + " only numbers the columns, start it with #");
  }
  return contents;
}

template <Scalar T> void write_csv(OutputFile& file, View<const T> matrix) {
  std::string line;
  for (Index row = 0; row < matrix.rows && matrix.cols > 0; ++row) {
    line.clear();
    for (Index col = 0; col < matrix.cols; ++col) (line += exact_text(matrix(row, col))) += ',';
    line.back() = '\n';
    file.write(line);
  }
}

#define INSTANTIATE(T) template void write_csv(OutputFile&, View<const T>);
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::io
