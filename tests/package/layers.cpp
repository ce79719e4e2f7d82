// The folders depend on each other in one direction, as docs/architecture.md says.
#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace tilewave::test {
namespace {

namespace fs = std::filesystem;
using Prefixes = std::vector<std::string>;

Prefixes operator+(Prefixes all, const Prefixes& more) {
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

/// What each folder may include beside its own files and the public headers.
std::map<std::string, Prefixes> allowed_includes() {
  const Prefixes bodies{"codelets/scalars.hpp",   "codelets/powers_of_two.hpp", "codelets/teams.hpp",
                        "codelets/gpu_sizes.hpp", "codelets/from_parts.hpp",    "codelets/host/",
                        "codelets/cuda/"};
  const Prefixes codelets =
      bodies + Prefixes{"codelets/blas/", "codelets/core/", "codelets/householder/", "codelets/band/"};
  const Prefixes graphs = bodies + Prefixes{"codelets/blas/", "codelets/core/", "runtime/text.hpp", "algorithms/core/"};
  const Prefixes reflectors = graphs + Prefixes{"algorithms/householder/", "codelets/householder/as_applied.hpp"};
  std::map<std::string, Prefixes> rules{
      {"include/", {}},
      {"traces/", {}},
      {"codelets/", codelets},
      {"codelets/blas/", bodies},
      {"codelets/core/", bodies},
      {"codelets/batch/", codelets + Prefixes{"codelets/eigen/", "codelets/svd/", "codelets/tridiagonal/"}},
      {"codelets/eigen/", codelets + Prefixes{"codelets/tridiagonal/"}},
      {"codelets/svd/", codelets + Prefixes{"codelets/tridiagonal/"}},
      {"algorithms/core/", graphs},
      {"algorithms/householder/", codelets + Prefixes{"algorithms/core/"}},
      {"algorithms/band/", reflectors + Prefixes{"codelets/band/"}},
      {"algorithms/blas/", graphs},
      {"algorithms/cholesky/", graphs + Prefixes{"codelets/cholesky/"}},
      {"algorithms/lu/", graphs + Prefixes{"codelets/lu/"}},
      {"algorithms/qr/", reflectors + Prefixes{"codelets/qr/"}},
      {"algorithms/refinement/", graphs + Prefixes{"algorithms/lu/lu.hpp"}},
      {"algorithms/tridiagonal/", graphs + Prefixes{"codelets/tridiagonal/"}},
      {"algorithms/eigen/",
       reflectors + Prefixes{"codelets/eigen/", "codelets/batch/", "codelets/band/", "algorithms/band/band.hpp",
                             "algorithms/cholesky/cholesky.hpp", "algorithms/tridiagonal/tridiagonal.hpp"}},
      {"algorithms/svd/", reflectors + Prefixes{"codelets/svd/", "codelets/batch/", "algorithms/band/band.hpp",
                                                "algorithms/qr/qr.hpp", "algorithms/tridiagonal/bidiagonal.hpp"}},
      {"algorithms/sparse/", graphs + Prefixes{"codelets/sparse/", "algorithms/eigen/eigensolver.hpp"}},
      {"io/", {"traces/draft_file.hpp"}},
      {"bindings/", {"runtime/error_types.hpp"}},
      {"tools/", {"io/", "traces/"}},
  };
  // Each of the runtime's rooms may use those before it. The engine owns the ones before it, which do not know it.
  Prefixes lower{"runtime/text.hpp", "runtime/error_types.hpp", "traces/"};
  for (const char* room : {"system/", "hardware/", "settings/", "tracing/", "dispatch/", "memory/", "starpu/",
                           "distributed/", "engine.", "calls/", ""}) {
    rules["runtime/" + std::string(room)] = lower;
    lower.push_back("runtime/" + std::string(room));
  }
  return rules;
}

bool may_include(const std::string& file, const std::string& header) {
  static const auto rules = allowed_includes();
  // The innermost folder that has a rule comes last. Those of codelets/ that have none keep to themselves.
  const auto rule =
      std::find_if(rules.rbegin(), rules.rend(), [&](const auto& entry) { return file.starts_with(entry.first); });
  if (rule == rules.rend()) return false;
  const std::string own = rule->first == "codelets/" ? fs::path(file).parent_path().string() + '/' : rule->first;
  return std::ranges::any_of(rule->second + Prefixes{own, "tilewave/"},
                             [&](const std::string& prefix) { return header.starts_with(prefix); });
}

TEST_CASE("the folders' dependencies point one way") {
  const fs::path root = TILEWAVE_SOURCE_DIR;
  const std::string directive = "#include \"";
  int includes = 0;
  for (const char* folder : {"include", "traces", "runtime", "codelets", "algorithms", "io", "bindings", "tools"}) {
    for (const auto& entry : fs::recursive_directory_iterator(root / folder)) {
      if (!entry.is_regular_file()) continue;
      const std::string file = entry.path().lexically_relative(root).string();
      std::ifstream source(entry.path());
      for (std::string line; std::getline(source, line);) {
        if (!line.starts_with(directive)) continue;
        ++includes;
        CHECK_MESSAGE(may_include(file, line.substr(directive.size())), file, " has ", line);
      }
    }
  }
  CHECK(includes > 500);
  CHECK_FALSE(may_include("algorithms/qr/qr.cpp", "algorithms/eigen/stages.hpp"));
  CHECK_FALSE(may_include("codelets/lu/lu.cpp", "codelets/eigen/chase.hpp"));
  CHECK_FALSE(may_include("codelets/sparse/svqb.cpp", "codelets/eigen/direct.hpp"));
  CHECK_FALSE(may_include("algorithms/lu/lu.cpp", "algorithms/householder/products.hpp"));
  CHECK_FALSE(may_include("algorithms/qr/qr.cpp", "codelets/householder/qr_panel.hpp"));
  CHECK_FALSE(may_include("runtime/starpu/residency.cpp", "runtime/engine.hpp"));
  CHECK_FALSE(may_include("runtime/engine.cpp", "runtime/calls/call.hpp"));
}

}  // namespace
}  // namespace tilewave::test
