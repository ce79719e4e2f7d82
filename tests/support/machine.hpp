// What this machine offers to tests, and the decorators that skip those it cannot run.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <string>

namespace tilewave::test {

bool gpu_present();
bool data_present();

/// A file or folder of the public test matrices, which lie where TILEWAVE_TEST_DATA says.
std::filesystem::path data_path(const std::string& name);

/// As in TEST_CASE("..." * needs_gpu()).
inline doctest::skip needs_gpu() { return {!gpu_present()}; }
inline doctest::skip needs_data() { return {!data_present()}; }

}  // namespace tilewave::test
