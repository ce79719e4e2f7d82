// tilewave info
#include <array>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tilewave/kernels.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/session.hpp"

namespace tilewave::cli {
namespace {

using Json = nlohmann::ordered_json;

const char* source_name(SettingSource source) {
  constexpr std::array names{"default", "profile", "environment", "code"};
  return names.at(static_cast<std::size_t>(source));
}

std::string gibibytes(std::size_t bytes) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(2) << static_cast<double>(bytes) / (1 << 30) << " GiB";
  return text.str();
}

void print_text(const Info& info) {
  const auto line = [](const std::string& label) -> std::ostream& {
    return std::cout << std::left << std::setw(28) << label << ' ';
  };
  const Topology& host = info.topology;
  line("Tilewave") << info.version << (info.built_with_cuda ? ", with CUDA\n" : ", without CUDA\n");
  line("StarPU") << info.starpu_version << ", scheduler " << info.scheduler << '\n';
  line("CPU") << host.cpu_model << '\n';
  line("Packages") << host.packages << '\n';
  line("NUMA nodes") << host.numa_nodes << '\n';
  line("Cores") << host.cores << ", of which " << host.usable_cores << " usable\n";
  line("Host memory") << gibibytes(host.host_memory) << '\n';
  if (info.ranks > 1) line("Ranks") << info.ranks << ", of which this is the first\n";
  line("CPU workers") << info.cpu_workers << '\n';
  if (info.gpu) {
    line("GPU") << info.gpu->name << ", device " << info.gpu->ordinal << '\n';
    line("GPU architecture") << "sm_" << info.gpu->architecture << ", with code for sm_" << info.gpu->code_architecture
                             << '\n';
    line("GPU multiprocessors") << info.gpu->multiprocessors << ", with " << (info.gpu->shared_memory >> 10)
                                << " KiB of shared memory for a block\n";
    line("GPU streams") << info.gpu->streams << '\n';
    line("GPU memory") << gibibytes(info.gpu->memory) << ", of which " << gibibytes(info.gpu->memory_cap)
                       << " usable\n";
    for (const std::string& kernel : describe_kernels(*info.gpu)) line("GPU kernel") << kernel << '\n';
  } else {
    line("GPU") << "none, as " << info.why_no_gpu << '\n';
  }
  line("Start-up") << std::fixed << std::setprecision(3) << info.startup_seconds << " s\n\n";
  for (const SettingInForce& setting : info.settings) {
    line(setting.variable) << setting.value << " (" << source_name(setting.source) << ")\n";
  }
}

Json as_json(const Info& info) {
  const Topology& host = info.topology;
  Json gpu;
  if (info.gpu) {
    gpu = {{"name", info.gpu->name},
           {"ordinal", info.gpu->ordinal},
           {"streams", info.gpu->streams},
           {"memory", info.gpu->memory},
           {"memory_cap", info.gpu->memory_cap},
           {"architecture", info.gpu->architecture},
           {"code_architecture", info.gpu->code_architecture},
           {"multiprocessors", info.gpu->multiprocessors},
           {"shared_memory", info.gpu->shared_memory},
           {"kernels", describe_kernels(*info.gpu)}};
  }
  Json settings = Json::object();
  for (const SettingInForce& setting : info.settings) {
    settings[setting.variable] = {{"value", setting.value}, {"source", source_name(setting.source)}};
  }
  return {{"version", info.version},
          {"starpu_version", info.starpu_version},
          {"built_with_cuda", info.built_with_cuda},
          {"topology",
           {{"cpu_model", host.cpu_model},
            {"packages", host.packages},
            {"numa_nodes", host.numa_nodes},
            {"cores", host.cores},
            {"usable_cores", host.usable_cores},
            {"host_memory", host.host_memory}}},
          {"cpu_workers", info.cpu_workers},
          {"gpu", gpu},
          {"why_no_gpu", info.gpu ? Json() : Json(info.why_no_gpu)},
          {"scheduler", info.scheduler},
          {"settings", settings},
          {"warnings", info.warnings},
          {"startup_seconds", info.startup_seconds}};
}

void print_table_row(std::initializer_list<std::string> cells) {
  for (const std::string& cell : cells) {
    std::cout << "| ";
    for (const char letter : cell) std::cout << (letter == '|' ? "\\" : "") << letter;
    std::cout << ' ';
  }
  std::cout << "|\n";
}

void print_settings_reference() {
  print_table_row({"Variable", "Accepts", "Default", "Meaning"});
  std::cout << "|---|---|---|---|\n";
  for (const SettingDescription& setting : describe_settings()) {
    print_table_row({"`" + setting.variable + "`", setting.accepts, setting.fallback, setting.meaning});
  }
}

struct InfoArguments {
  bool json = false;
  bool settings = false;  ///< Describes every setting instead, without starting the runtime.
};

void run_info(const InfoArguments& arguments) {
  if (arguments.settings) return print_settings_reference();
  Session session;
  const Runtime& runtime = session.runtime();
  if (!arguments.json) return print_text(runtime.info());
  std::cout << as_json(runtime.info()).dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

void add_info_command(CLI::App& app) {
  const auto arguments = std::make_shared<InfoArguments>();
  CLI::App& info = *app.add_subcommand("info", "Show the machine, the workers and the settings in force");
  CLI::Option* json = info.add_flag("--json", arguments->json, "Print one JSON object");
  info.add_flag("--settings", arguments->settings, "Describe every setting instead, as a Markdown table")
      ->excludes(json);
  info.callback([arguments] { run_info(*arguments); });
}

const Command command(add_info_command);

}  // namespace
}  // namespace tilewave::cli
