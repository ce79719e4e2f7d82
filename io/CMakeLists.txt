# Matrix files, generators and accuracy checks.
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tilewave_io STATIC ${sources})
target_link_libraries(tilewave_io PUBLIC tilewave_internal tilewave PRIVATE tilewave_traces ZLIB::ZLIB Threads::Threads)
