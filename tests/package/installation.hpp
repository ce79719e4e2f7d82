// This build, installed outside the checkout and then moved.
#pragma once

#include "tests/support/shell.hpp"
#include "tests/support/slow.hpp"

namespace tilewave::test {

/// Not so in a build that was copied to another machine. A sanitized library cannot serve ordinary programs.
inline bool can_install() {
#ifdef __SANITIZE_ADDRESS__
  return false;
#else
  return std::filesystem::exists(TILEWAVE_BINARY_DIR "/cmake_install.cmake");
#endif
}

/// Skips a test unless the shell command `condition` succeeds.
inline doctest::skip needs_installation(const std::string& condition = "true") {
  return {!can_install() || run_script("/", condition).status != 0};
}

inline const std::string& prefix() {
  static const ScratchFolder folder;
  static const std::string moved = [] {
    succeed(folder.path(), "cmake --install" + shell_word(TILEWAVE_BINARY_DIR) + " --prefix first; mv first moved");
    return folder.path("moved");
  }();
  return moved;
}

/// An empty folder in which scripts see the installation as $prefix and $lib, and nothing of the build. Its cache is
/// cold, so a runtime needs the installed calibration program.
class Workplace : public ScratchFolder {
 public:
  Outcome run(const std::string& script) const {  // NOLINT(modernize-use-nodiscard)
    return succeed(path(),
                   "unset LD_LIBRARY_PATH; prefix=" + shell_word(prefix()).substr(1) +
                       "; lib=$prefix/" TILEWAVE_LIBDIR "; source=" + shell_word(TILEWAVE_SOURCE_DIR).substr(1) +
                       "; export PKG_CONFIG_PATH=$lib/pkgconfig TILEWAVE_CACHE=$PWD/cache\n" + script);
  }
};

}  // namespace tilewave::test
