# Finds everything the project links, and sets TILEWAVE_CUDA and TILEWAVE_MPI.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3 REQUIRED)

pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2)

include(${CMAKE_CURRENT_LIST_DIR}/LinearAlgebra.cmake)

set(TILEWAVE_CUDA OFF)
if(TILEWAVE_WITH_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(TILEWAVE_CUDA ON)
    # The cards of this machine. Without one, as on a login node, the H100.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE cards ERROR_QUIET)
    string(REGEX MATCHALL "([89]|[1-9][0-9])\\.[0-9]\n" cards "${cards}")
    string(REGEX REPLACE "[.\n]" "" cards "${cards}")
    list(REMOVE_DUPLICATES cards)
    if(NOT cards)
      set(cards 90)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${cards}" CACHE STRING "The GPU architectures to compile for")
    set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
    enable_language(CUDA)
    # For a project that asks for 3.25, CMake 3.25.1 fails on a toolkit without nvToolsExt, as CUDA 13 is.
    set(required_cmake ${CMAKE_MINIMUM_REQUIRED_VERSION})
    set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
    find_package(CUDAToolkit 12.3 REQUIRED)
    set(CMAKE_MINIMUM_REQUIRED_VERSION ${required_cmake})
    # CMake 3.25 does not know that nvcc has C++20.
    string(APPEND CMAKE_CUDA_FLAGS " -std=c++20 --expt-relaxed-constexpr --extended-lambda")
    set(CMAKE_CUDA_STANDARD_DEFAULT "")
  endif()
endif()

set(TILEWAVE_MPI OFF)
if(TILEWAVE_WITH_MPI AND NOT SKBUILD)
  include(${CMAKE_CURRENT_LIST_DIR}/MPI.cmake)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/StarPU.cmake)
message(STATUS "Tilewave: StarPU ${STARPU_VERSION}, CUDA ${TILEWAVE_CUDA}, MPI ${TILEWAVE_MPI}")
