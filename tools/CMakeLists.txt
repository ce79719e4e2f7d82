# The tilewave command.
find_package(CLI11 2 REQUIRED)

tilewave_sources(cli_sources cli)
tilewave_sources(bench_sources bench)
add_executable(tilewave-cli ${cli_sources} ${bench_sources})
set_target_properties(tilewave-cli PROPERTIES OUTPUT_NAME tilewave)
target_link_libraries(tilewave-cli PRIVATE tilewave_internal tilewave tilewave_io tilewave_traces CLI11::CLI11
                                           nlohmann_json::nlohmann_json PkgConfig::BLAS ${CMAKE_DL_LIBS})
if(TILEWAVE_CUDA)
  target_link_libraries(tilewave-cli PRIVATE CUDA::cudart CUDA::cublas CUDA::cusolver CUDA::cusparse)
endif()
