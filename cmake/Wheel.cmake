# What pip installs, as the component `python`: the extension module, and all else in the package's lib/.

# The package can do without the command, whose dependencies the library lacks.
find_package(CLI11 2 QUIET)
find_package(ZLIB QUIET)
pkg_check_modules(ARCHIVE QUIET libarchive>=3.3.3)
set(programs tilewave-calibrate)
if(TILEWAVE_BUILD_COMMAND AND CLI11_FOUND AND ZLIB_FOUND AND ARCHIVE_FOUND)
  add_subdirectory(io)
  add_subdirectory(tools)
  list(APPEND programs tilewave-cli)
endif()

# A wheel cannot hold symbolic links, so each library is one file with the name that the loader asks for.
set_property(TARGET tilewave tilewave_lapack PROPERTY VERSION)
set_property(TARGET tilewave tilewave_lapack PROPERTY SOVERSION)
list(TRANSFORM TILEWAVE_BLAS_FILES REPLACE "/[^/]*$" "" OUTPUT_VARIABLE blas_folders)
# NVIDIA's packages put their libraries in the second.
set(search_path $ORIGIN $ORIGIN/../../nvidia/cu13/lib ${CUDAToolkit_LIBRARY_DIR} ${blas_folders} ${HWLOC_LIBRARY_DIRS} ${ARCHIVE_LIBRARY_DIRS})
if(TILEWAVE_PRIVATE_STARPU)
  file(REAL_PATH ${TILEWAVE_PRIVATE_STARPU}/lib/libstarpu-1.4.so starpu)
  string(REGEX MATCH "libstarpu-1\\.4\\.so\\.[0-9]+" soname ${starpu})
  install(PROGRAMS ${starpu} DESTINATION tilewave/lib RENAME ${soname} COMPONENT python)
else()
  list(APPEND search_path ${STARPU_LIBRARY_DIRS})
endif()
set_target_properties(tilewave ${programs} PROPERTIES INSTALL_RPATH "${search_path}")
set_target_properties(tilewave_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)

install(TARGETS tilewave tilewave_lapack tilewave_lapack_backend ${programs} DESTINATION tilewave/lib COMPONENT python)
install(TARGETS tilewave_python DESTINATION tilewave COMPONENT python)
install(FILES bindings/python/tilewave_command.py DESTINATION . COMPONENT python)
if(TILEWAVE_LICENSES)
  install(DIRECTORY ${TILEWAVE_LICENSES}/ DESTINATION tilewave/licenses COMPONENT python)
endif()
