// The lines of delimited text that have cells.
#pragma once

#include "io/bytes/input_file.hpp"

namespace tilewave::io {

struct TableLine {
  Index number = 0;
  std::string text;
};

class TableLines {
 public:
  explicit TableLines(InputFile& file) : file_(file) {}

  /// Passes over comments and empty rows, and joins the lines of a quoted cell. Returns false at the end.
  bool next(TableLine& line);

  /// From a line such as "sep=;", or else 0.
  [[nodiscard]] char stated_separator() const { return stated_separator_; }
  [[nodiscard]] Index comment_count() const { return comment_count_; }
  /// Lines of empty cells, which are a spreadsheet's margin or a row of missing values.
  [[nodiscard]] Index empty_row_count() const { return empty_row_count_; }
  /// With no blank after its #, it may be a spreadsheet's error that we do not know.
  [[nodiscard]] bool has_cell_like_comment() const { return has_cell_like_comment_; }

 private:
  InputFile& file_;
  char stated_separator_ = 0;
  Index comment_count_ = 0;
  Index empty_row_count_ = 0;
  bool has_cell_like_comment_ = false;
  bool has_begun_ = false;
};

}  // namespace tilewave::io
