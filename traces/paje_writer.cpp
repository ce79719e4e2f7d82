// Writes Paje, for ViTE and pj_dump.
#include <algorithm>
#include <initializer_list>
#include <map>
#include <ostream>

#include "traces/colour.hpp"
#include "traces/formats.hpp"
#include "traces/paje_dialect.hpp"
#include "traces/rows.hpp"
#include "traces/text.hpp"

namespace tilewave::traces {
namespace {

using paje::Event;

std::string text_field(std::string_view text) { return '"' + paje::encode(text) + '"'; }

std::string colour_field(Colour colour) {
  return '"' + fixed(colour.red, 3) + ' ' + fixed(colour.green, 3) + ' ' + fixed(colour.blue, 3) + '"';
}

std::string row_alias(std::size_t row) { return "@r" + std::to_string(row); }
std::string counter_alias(std::size_t counter) { return "@c" + std::to_string(counter); }
std::string variable_alias(std::size_t counter) { return "@v" + std::to_string(counter); }

/// A line of the file's body.
struct Change {
  double time = 0;
  Event event = Event::set_idle;
  std::size_t index =
      0;  ///< Of the row that falls idle, the span that starts, the counter that changes or the message.
  double value = 0;
};

std::vector<Change> changes_in_order(const Trace& trace) {
  std::vector<Change> changes;
  std::vector<double> busy_until(trace.rows.size(), 0);
  for (std::size_t i = 0; i < trace.spans.size(); ++i) {
    const Span& span = trace.spans[i];
    double& until = busy_until.at(span.row);
    if (until < span.start) changes.push_back({until, Event::set_idle, span.row});
    changes.push_back({span.start, Event::set_span, i});
    until = std::max(until, span.end);
  }
  for (std::size_t row = 0; row < trace.rows.size(); ++row) changes.push_back({busy_until[row], Event::set_idle, row});
  for (std::size_t i = 0; i < trace.counters.size(); ++i) {
    for (const auto& [time, value] : trace.counters[i].samples)
      changes.push_back({time, Event::set_variable, i, value});
  }
  for (std::size_t i = 0; i < trace.messages.size(); ++i) {
    changes.push_back({trace.messages[i].start, Event::start_message, i});
    changes.push_back({trace.messages[i].end, Event::end_message, i});
  }
  std::stable_sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) { return a.time < b.time; });
  return changes;
}

class Writer {
 public:
  Writer(const Trace& trace, std::ostream& out) : trace_(trace), out_(out) {}

  void write() {
    const std::vector<Change> changes = changes_in_order(trace_);
    declare_events();
    define_types();
    define_values();
    create_containers(exact(changes.empty() ? 0 : std::min(0.0, changes.front().time)));
    for (const Change& change : changes) write_change(change);
    destroy_containers(exact(changes.empty() ? trace_.duration : std::max(trace_.duration, changes.back().time)));
  }

 private:
  template <class... Fields> void line(Event event, const Fields&... fields) {
    out_ << static_cast<int>(event);
    ((out_ << ' ' << fields), ...) << '\n';
  }

  void declare(Event event, const char* name, std::initializer_list<const char*> fields) {
    out_ << "%EventDef " << name << ' ' << static_cast<int>(event) << '\n';
    for (const char* field : fields) out_ << "% " << field << '\n';
    out_ << "%EndEventDef\n";
  }

  void declare_events() {
    declare(Event::define_container_type, "PajeDefineContainerType", {"Alias string", "Type string", "Name string"});
    declare(Event::define_state_type, "PajeDefineStateType", {"Alias string", "Type string", "Name string"});
    declare(Event::define_variable_type, "PajeDefineVariableType",
            {"Alias string", "Type string", "Name string", "Color color"});
    declare(Event::define_value, "PajeDefineEntityValue",
            {"Alias string", "Type string", "Name string", "Color color"});
    declare(Event::create_container, "PajeCreateContainer",
            {"Time date", "Alias string", "Type string", "Container string", "Name string", "Kind string"});
    declare(Event::destroy_container, "PajeDestroyContainer", {"Time date", "Type string", "Name string"});
    declare(Event::set_idle, "PajeSetState", {"Time date", "Container string", "Type string", "Value string"});
    // Bytes and Task are strings since Paje's int has 32 bits.
    declare(Event::set_span, "PajeSetState",
            {"Time date", "Container string", "Type string", "Value string", "End double", "Stage string",
             "Detail string", "Flops double", "Bytes string", "Task string"});
    declare(Event::set_variable, "PajeSetVariable", {"Time date", "Container string", "Type string", "Value double"});
    if (trace_.messages.empty()) return;
    declare(Event::define_link_type, "PajeDefineLinkType",
            {"Alias string", "Type string", "StartContainerType string", "EndContainerType string", "Name string"});
    declare(Event::start_message, "PajeStartLink",
            {"Time date", "Container string", "Type string", "StartContainer string", "Value string", "Key string",
             "Bytes string"});
    declare(Event::end_message, "PajeEndLink",
            {"Time date", "Container string", "Type string", "EndContainer string", "Value string", "Key string"});
  }

  void define_types() {
    line(Event::define_container_type, "@Run", 0, text_field(std::string(paje::signature).append(paje::version)));
    line(Event::define_container_type, "@Row", "@Run", "Row");
    line(Event::define_container_type, "@Counter", "@Run", "Counter");
    line(Event::define_state_type, "@S", "@Row", "Activity");
    if (!trace_.messages.empty()) line(Event::define_link_type, "@M", "@Run", "@Row", "@Row", "Message");
    for (std::size_t i = 0; i < trace_.counters.size(); ++i) {
      const std::string& name = trace_.counters[i].name;
      line(Event::define_variable_type, variable_alias(i), "@Counter", text_field(name), colour_field(colour_of(name)));
    }
  }

  void define_values() {
    line(Event::define_value, "@idle", "@S", paje::idle_name, colour_field(idle_colour));
    for (const Span& span : trace_.spans) {
      const std::string name = text_field(span.name);
      if (aliases_.contains(name)) continue;
      const std::string alias = "@n" + std::to_string(aliases_.size());
      aliases_.emplace(name, alias);
      line(Event::define_value, alias, "@S", name, colour_field(colour_of(span.name)));
    }
  }

  void create_containers(const std::string& time) {
    line(Event::create_container, time, paje::run_alias, "@Run", 0, "Tilewave", paje::run_kind);
    for (std::size_t i = 0; i < trace_.rows.size(); ++i) {
      const Row& row = trace_.rows[i];
      line(Event::create_container, time, row_alias(i), "@Row", paje::run_alias, text_field(row.name),
           name_of(row.kind));
    }
    for (std::size_t i = 0; i < trace_.counters.size(); ++i) {
      line(Event::create_container, time, counter_alias(i), "@Counter", paje::run_alias,
           text_field(trace_.counters[i].name), paje::counter_kind);
    }
  }

  void write_change(const Change& change) {
    const std::string time = exact(change.time);
    if (change.event == Event::set_span) {
      const Span& span = trace_.spans[change.index];
      line(change.event, time, row_alias(span.row), "@S", aliases_.at(text_field(span.name)), exact(span.end),
           text_field(span.stage), text_field(span.detail), exact(span.flops), span.bytes, span.task);
    } else if (change.event == Event::set_idle) {
      line(change.event, time, row_alias(change.index), "@S", "@idle");
    } else if (change.event == Event::start_message) {
      const Message& message = trace_.messages[change.index];
      line(change.event, time, paje::run_alias, "@M", row_alias(message.from_row), "message", change.index,
           message.bytes);
    } else if (change.event == Event::end_message) {
      line(change.event, time, paje::run_alias, "@M", row_alias(trace_.messages[change.index].to_row), "message",
           change.index);
    } else {
      line(change.event, time, counter_alias(change.index), variable_alias(change.index), exact(change.value));
    }
  }

  void destroy_containers(const std::string& time) {
    for (std::size_t i = 0; i < trace_.rows.size(); ++i) line(Event::destroy_container, time, "@Row", row_alias(i));
    for (std::size_t i = 0; i < trace_.counters.size(); ++i) {
      line(Event::destroy_container, time, "@Counter", counter_alias(i));
    }
    line(Event::destroy_container, time, "@Run", paje::run_alias);
  }

  const Trace& trace_;
  std::ostream& out_;
  std::map<std::string, std::string> aliases_;  ///< Of the spans' names, as they are written.
};

}  // namespace

void write_paje(const Trace& trace, std::ostream& out) { Writer(trace, out).write(); }

}  // namespace tilewave::traces
