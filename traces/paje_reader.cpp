// Reads the Paje files that paje_writer.cpp writes.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <istream>
#include <limits>
#include <map>
#include <stdexcept>

#include "traces/formats.hpp"
#include "traces/paje_dialect.hpp"
#include "traces/rows.hpp"
#include "traces/text.hpp"

namespace tilewave::traces {
namespace {

using paje::Event;

constexpr std::size_t longest_line = 1 << 20;
constexpr double latest_time = 1e9;  // In seconds. Perfetto's nanoseconds have 64 bits.

template <class Value> using ByAlias = std::map<std::string, Value, std::less<>>;

std::string excerpt(std::string_view field) { return "'" + printable(shortened(field, 40)) + "'"; }

class Reader {
 public:
  explicit Reader(const std::string& name) : name_(name) {}

  Trace read(std::istream& in) {
    for (std::string line; next_line(*in.rdbuf(), line);) {
      if (line_number_ == 1 && line.starts_with("\uFEFF")) line.erase(0, 3);
      if (line.starts_with('%') || line.starts_with('#')) continue;
      split(line);
      if (fields_.empty()) continue;
      if (!recognized_) check_signature();
      if (ended_) fail("more text follows the end of the trace");
      apply();
    }
    if (line_number_ == 0) throw std::runtime_error(name_ + ": the file is empty");
    if (!ended_) fail("the file stops before the end of the trace; it was cut short");
    return std::move(trace_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error(name_ + ':' + std::to_string(line_number_) + ": " + cause);
  }

  [[noreturn]] void fail_as_foreign() const { fail("this is not a Paje trace written by Tilewave"); }

  /// Takes any line ending. Stops early in a long line, since a file of another kind may be just that.
  bool next_line(std::streambuf& in, std::string& line) {
    constexpr int end = std::char_traits<char>::eof();
    int byte = in.sbumpc();
    if (byte == end) return false;
    ++line_number_;
    for (line.clear(); byte != end && byte != '\n' && byte != '\r'; byte = in.sbumpc()) {
      if (line.size() == longest_line) recognized_ ? fail("the line is longer than 1 MiB") : fail_as_foreign();
      line += static_cast<char>(byte);
    }
    if (byte == '\r' && in.sgetc() == '\n') in.sbumpc();
    return true;
  }

  void split(std::string_view line) {
    constexpr std::string_view blanks = " \t";
    fields_.clear();
    for (std::size_t at = line.find_first_not_of(blanks); at < line.size(); at = line.find_first_not_of(blanks, at)) {
      const bool quoted = line[at] == '"';
      const std::size_t start = quoted ? at + 1 : at;
      const std::size_t end = std::min(line.find_first_of(quoted ? "\"" : blanks, start), line.size());
      if (quoted && end == line.size()) recognized_ ? fail("a quote is not closed") : fail_as_foreign();
      fields_.push_back(line.substr(start, end - start));
      at = end + 1;
    }
  }

  void check_signature() {
    if (!fields_.back().starts_with(paje::signature)) fail_as_foreign();
    const std::string_view version = fields_.back().substr(paje::signature.size());
    if (version != paje::version) {
      fail("the trace has format " + excerpt(version) + ", but this Tilewave reads format " + excerpt(paje::version));
    }
    recognized_ = true;
  }

  void apply() {
    switch (static_cast<Event>(number<int>(0))) {
      case Event::define_container_type:
      case Event::define_state_type:
        return expect_fields(4);
      case Event::define_variable_type:
        return expect_fields(5);
      case Event::define_value:
        expect_fields(5);
        return define(names_, 1, text(3));
      case Event::create_container:
        return create_container();
      case Event::destroy_container:
        return destroy_container();
      case Event::set_idle:
        expect_fields(5);
        return advance_clock();
      case Event::set_span:
        return add_span();
      case Event::set_variable:
        return add_sample();
      case Event::define_link_type:
        return expect_fields(6);
      case Event::start_message:
        return start_message();
      case Event::end_message:
        return end_message();
    }
    fail("there is no event " + excerpt(fields_[0]));
  }

  void create_container() {
    expect_fields(7);
    const std::string_view kind = fields_[6];
    if (kind == paje::run_kind) return;
    if (kind == paje::counter_kind) {
      define(counters_, 2, trace_.counters.size());
      trace_.counters.push_back({text(5), {}});
      return;
    }
    const auto* known = std::find(row_kind_names.begin(), row_kind_names.end(), kind);
    if (known == row_kind_names.end()) fail("there is no kind of row called " + excerpt(kind));
    define(rows_, 2, trace_.rows.size());
    trace_.rows.push_back({text(5), static_cast<RowKind>(known - row_kind_names.begin())});
  }

  void destroy_container() {
    expect_fields(4);
    advance_clock();
    if (now_ < 0) fail("the trace ends before it starts");
    trace_.duration = now_;
    ended_ = fields_[3] == paje::run_alias;
  }

  void add_span() {
    expect_fields(11);
    advance_clock();
    trace_.spans.push_back({.row = look_up(rows_, 2, "row"),
                            .start = now_,
                            .end = time(5),
                            .name = look_up(names_, 4, "name"),
                            .stage = text(6),
                            .detail = text(7),
                            .flops = number<double>(8),
                            .bytes = number<std::uint64_t>(9),
                            .task = number<std::uint64_t>(10)});
    if (trace_.spans.back().end < now_) fail("the span ends before it starts");
  }

  void add_sample() {
    expect_fields(5);
    advance_clock();
    trace_.counters[look_up(counters_, 2, "counter")].samples.push_back({now_, number<double>(4)});
  }

  void start_message() {
    expect_fields(8);
    advance_clock();
    define(messages_, 6, trace_.messages.size());
    const std::size_t row = look_up(rows_, 4, "row");
    trace_.messages.push_back({row, row, now_, now_, number<std::uint64_t>(7)});
  }

  void end_message() {
    expect_fields(7);
    advance_clock();
    Message& message = trace_.messages[look_up(messages_, 6, "message")];
    message.to_row = look_up(rows_, 4, "row");
    message.end = now_;
  }

  void expect_fields(std::size_t count) const {
    if (fields_.size() == count) return;
    fail(std::to_string(count) + " fields expected, " + std::to_string(fields_.size()) + " found");
  }

  void advance_clock() {
    const double next = time(1);
    if (next < now_) fail("the time " + exact(next) + " is earlier than the one before, " + exact(now_));
    now_ = next;
  }

  [[nodiscard]] double time(std::size_t index) const {
    const auto seconds = number<double>(index);
    if (std::abs(seconds) > latest_time)
      fail("the time " + exact(seconds) + " is more than 10^9 seconds from the start");
    return seconds;
  }

  template <class Number> [[nodiscard]] Number number(std::size_t index) const {
    const std::string_view field = fields_[index];
    Number value{};
    const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
    if (error != std::errc{} || end != field.data() + field.size() || !std::isfinite(value)) {
      fail("field " + std::to_string(index + 1) + ", " + excerpt(field) + ", is not a valid number");
    }
    return value;
  }

  [[nodiscard]] std::string text(std::size_t index) const {
    const auto decoded = paje::decode(fields_[index]);
    if (!decoded) fail(excerpt(fields_[index]) + " has a damaged escape");
    return *decoded;
  }

  template <class Value> void define(ByAlias<Value>& known, std::size_t index, const Value& value) const {
    if (!known.emplace(fields_[index], value).second) fail(excerpt(fields_[index]) + " is defined twice");
  }

  template <class Value> const Value& look_up(const ByAlias<Value>& known, std::size_t index, const char* what) const {
    const auto found = known.find(fields_[index]);
    if (found == known.end()) fail(std::string("the ") + what + ' ' + excerpt(fields_[index]) + " is not defined");
    return found->second;
  }

  const std::string& name_;
  std::size_t line_number_ = 0;
  std::vector<std::string_view> fields_;  ///< Of the current line.
  bool recognized_ = false;
  bool ended_ = false;
  double now_ = std::numeric_limits<double>::lowest();
  ByAlias<std::string> names_;
  ByAlias<std::size_t> rows_;
  ByAlias<std::size_t> counters_;
  ByAlias<std::size_t> messages_;
  Trace trace_;
};

}  // namespace

Trace read_paje(std::istream& in, const std::string& name) { return Reader(name).read(in); }

}  // namespace tilewave::traces
