// What the Paje writer and reader agree on. docs/tracing.md describes the file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tilewave::traces::paje {

/// The first event names a type with these two. A comment would not do, since ViTE warns about it.
inline constexpr std::string_view signature = "Tilewave trace, format ";
inline constexpr std::string_view version = "1";

/// The number that starts each line.
enum class Event {
  define_container_type,
  define_state_type,
  define_variable_type,
  define_value,
  create_container,
  destroy_container,
  set_idle,
  set_span,
  set_variable,
  define_link_type,
  start_message,
  end_message,
};

/// Aliases start with '@', which no encoded text does: viewers look up names and aliases alike.
inline constexpr std::string_view run_alias = "@run";
inline constexpr std::string_view idle_name = "idle";

/// The Kind field of the containers that are not rows.
inline constexpr std::string_view run_kind = "run";
inline constexpr std::string_view counter_kind = "counter";

/// In bytes; longer text is cut. ViTE fails on a line of 4096 bytes, and a line has two texts, escaped 4 to 1 at worst.
inline constexpr std::size_t longest_text = 480;

/// Paje has no escapes and no empty strings, so we write "\xNN" for what it cannot hold, and "-" for nothing.
std::string encode(std::string_view text);

/// Empty if an escape is damaged.
std::optional<std::string> decode(std::string_view field);

}  // namespace tilewave::traces::paje
