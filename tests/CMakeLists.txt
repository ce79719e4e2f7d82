# One doctest program per folder, built as bin/test-<folder>.
find_package(doctest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC tilewave_internal doctest::doctest)

tilewave_sources(support_sources support)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC tilewave_internal tilewave doctest::doctest tilewave_blas
                                          $<$<BOOL:${TILEWAVE_CUDA}>:CUDA::cudart>)

# What the shared library hides. Its file is linked first, so that the drivers under test are still its exports.
add_library(test_internals STATIC $<TARGET_OBJECTS:tilewave_algorithms> $<TARGET_OBJECTS:tilewave_codelets>)
target_link_libraries(test_internals PUBLIC tilewave tilewave_blas
                                            "$<$<BOOL:${TILEWAVE_CUDA}>:CUDA::cudart;CUDA::cublas;CUDA::cusolver>")
set(with_internals $<TARGET_FILE:tilewave> test_internals)

function(tilewave_test folder)
  tilewave_sources(sources ${folder})
  if(sources)
    add_executable(test-${folder} ${sources})
    target_link_libraries(test-${folder} PRIVATE test_main ${ARGN})
    add_test(NAME ${folder} COMMAND test-${folder})
  endif()
endfunction()

tilewave_test(traces tilewave_traces nlohmann_json::nlohmann_json)
tilewave_test(io tilewave_io test_support PkgConfig::ARCHIVE)
tilewave_test(runtime tilewave_io test_support tilewave_traces)
target_sources(test-runtime PRIVATE ${PROJECT_SOURCE_DIR}/runtime/memory/arena.cpp)  # The library hides it.
tilewave_test(codelets ${with_internals} tilewave_io test_support)
tilewave_test(algorithms ${with_internals} tilewave_io test_support)
tilewave_test(bindings tilewave_io test_support)
target_sources(test-bindings PRIVATE ${PROJECT_SOURCE_DIR}/runtime/distributed/error_codec.cpp  # The library hides them.
                                     ${PROJECT_SOURCE_DIR}/runtime/distributed/cluster.cpp)
tilewave_test(tools tilewave_bench tilewave_io tilewave_traces test_support nlohmann_json::nlohmann_json
                    PkgConfig::ARCHIVE)
set_source_files_properties(tools/usage.cpp PROPERTIES COMPILE_DEFINITIONS TILEWAVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# These tests call through LAPACKE, and MKL's does not go through the names that the drop-in has.
if(NOT TILEWAVE_BLAS_FILES MATCHES "/libmkl_")
  tilewave_test(lapack tilewave_lapack tilewave_io test_support)
  target_sources(test-lapack PRIVATE ${PROJECT_SOURCE_DIR}/bindings/lapack/shim/estimate.cpp)  # The drop-in hides it.
endif()

# The random problems alone, which test-algorithms has too, for a build that compiles as little as it can.
add_executable(test-properties EXCLUDE_FROM_ALL algorithms/properties.cpp algorithms/draw.cpp algorithms/checks.cpp
                                                algorithms/blas_checks.cpp algorithms/linear/checks.cpp
                                                algorithms/svd/checks.cpp)
target_link_libraries(test-properties PRIVATE test_main tilewave_io test_support)

option(TILEWAVE_BUILD_FUZZERS "Build the fuzzers, which need Clang" OFF)
if(TILEWAVE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()

if(TILEWAVE_MPI)
  # test-distributed starts this program and the command under mpirun.
  tilewave_sources(rank_sources ranks)
  add_executable(ranks-under-test ${rank_sources})
  target_link_libraries(ranks-under-test PRIVATE ${with_internals} tilewave_bench tilewave_io test_support MPI::MPI_CXX)
  tilewave_test(distributed test_support tilewave_traces nlohmann_json::nlohmann_json)
  add_dependencies(test-distributed ranks-under-test tilewave-cli example-distributed_modes tilewave_scalapack)
  target_compile_definitions(test-distributed PRIVATE TILEWAVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

  find_library(TILEWAVE_SCALAPACK NAMES libscalapack-openmpi.so.2.2 scalapack)
  if(TILEWAVE_SCALAPACK)
    add_executable(scalapack-caller scalapack/caller.cpp)
    target_link_libraries(scalapack-caller PRIVATE tilewave_scalapack ${TILEWAVE_SCALAPACK} MPI::MPI_CXX tilewave_io test_support)
    add_dependencies(test-distributed scalapack-caller)
  endif()
endif()

if(TILEWAVE_INSTALL)
  tilewave_test(package)
  add_dependencies(test-package tilewave-cli tilewave_lapack)
  target_compile_definitions(test-package PRIVATE
    TILEWAVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TILEWAVE_BINARY_DIR="${PROJECT_BINARY_DIR}"
    TILEWAVE_LIBDIR="${CMAKE_INSTALL_LIBDIR}" TILEWAVE_VERSION="${PROJECT_VERSION}"
    TILEWAVE_PRIVATE_STARPU="${TILEWAVE_PRIVATE_STARPU}")
endif()
