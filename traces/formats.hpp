// The trace formats. Callers that only write a file need no more than write_trace in trace.hpp.
#pragma once

#include <iosfwd>
#include <string>

#include "traces/trace.hpp"

namespace tilewave::traces {

enum class Format { paje, chrome, svg, dot };

/// From the name's ending, in either case.
Format format_of(const std::string& path);

/// Throws now what write_trace() would throw about the name or the folder, before a run is recorded in vain.
void require_writable(const std::string& path);

void write_paje(const Trace& trace, std::ostream& out);
void write_chrome(const Trace& trace, std::ostream& out);
void write_svg(const Trace& trace, std::ostream& out);
void write_dot(const Trace& trace, std::ostream& out);

/// Gives back exactly what write_paje was given, less the dependencies and the ends of very long texts.
/// Throws std::runtime_error, whose message starts with `name` and the line's number.
Trace read_paje(std::istream& in, const std::string& name);

/// Reads a Paje file that Tilewave wrote. Throws std::runtime_error.
Trace read_trace(const std::string& path);

}  // namespace tilewave::traces
