#include "runtime/profile.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/text.hpp"
#include "tilewave/errors.hpp"
#include "traces/draft_file.hpp"

namespace tilewave::detail {

constexpr int profile_version = 1;

void load_profile(const std::filesystem::path& path, const std::string& hardware, LayeredSettings& settings) {
  try {
    std::ifstream file(path);
    if (!file) throw FileError("it cannot be opened");
    const auto profile = nlohmann::json::parse(file);
    if (profile.at("version") != profile_version) {
      throw FileError(
          text("its format is version ", profile.at("version"), ", and this library reads ", profile_version));
    }
    if (profile.at("hardware") != hardware) {
      throw FileError(text("it was made for ", profile.at("hardware"), ", and this is \"", hardware, '"'));
    }
    settings.add(profile.at("settings").get<Variables>(), SettingSource::profile);
  } catch (const std::exception& cause) {
    throw FileError(text("cannot use the tuning profile ", path.string(), ": ", cause.what(),
                         ". Delete it, tune again, or set TILEWAVE_PROFILE=none"));
  }
}

void save_profile(const std::filesystem::path& path, const std::string& hardware, const Settings& settings) {
  const nlohmann::json profile{
      {"version", profile_version}, {"hardware", hardware}, {"settings", variables_of(settings)}};
  std::error_code found_on_writing;
  std::filesystem::create_directories(path.parent_path(), found_on_writing);
  try {
    traces::DraftFile(path).write([&](std::ostream& out) { out << profile.dump(2) << '\n'; });
  } catch (const std::system_error& error) {
    throw FileError(text("cannot write the tuning profile ", path.string(), ": ", error.code().message()));
  }
}

}  // namespace tilewave::detail
