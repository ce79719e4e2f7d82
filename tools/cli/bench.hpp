// `tilewave bench`: times a routine beside its peer, and checks both results.
#pragma once

namespace CLI {
class App;
}

namespace tilewave::cli {

void add_bench_command(CLI::App& app);

}  // namespace tilewave::cli
