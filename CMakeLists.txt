cmake_minimum_required(VERSION 3.25)
project(wavecheck VERSION 0.1.0 LANGUAGES C CXX)

option(WAVECHECK_EMULATOR "Build the emulator, the only part that needs LLVM" ON)
option(WAVECHECK_TESTS "Build wavecheck's own tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WAVECHECK_UNITY "Compile each directory as one unit" ON)
set(WAVECHECK_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

foreach(folder support model device registry skiplists triage conformance runner)
  add_subdirectory(${folder})
endforeach()

# A project that fetches wavecheck has kernels of its own, and decides for itself what to install.
if(PROJECT_IS_TOP_LEVEL OR WAVECHECK_TESTS)
  add_subdirectory(kernels)
  include(cmake/install.cmake)
endif()

if(WAVECHECK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
