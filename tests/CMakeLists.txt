include(GoogleTest)

add_library(wavecheck_harness STATIC)
wavecheck_sources(wavecheck_harness harness)
target_link_libraries(wavecheck_harness PUBLIC wavecheck_runner GTest::gmock)
target_compile_options(wavecheck_harness PRIVATE ${WAVECHECK_QUICK_BUILD})
target_compile_definitions(wavecheck_harness PRIVATE WAVECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                     WAVECHECK_BINARY_DIR="${PROJECT_BINARY_DIR}"
                                                     WAVECHECK_SANITIZE="${WAVECHECK_SANITIZE}")

# wavecheck_tests(NAME): the program NAME_tests from every .cpp below tests/NAME, but for those in a
# fixtures/ folder. A folder with its own CMakeLists.txt can add to that target.
function(wavecheck_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/fixtures/")
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests)
  wavecheck_add_sources(${name}_tests ${sources})
  target_compile_options(${name}_tests PRIVATE ${WAVECHECK_QUICK_BUILD})
  target_link_libraries(${name}_tests PRIVATE wavecheck_harness GTest::gtest_main)
  add_dependencies(${name}_tests wavecheck)
  # Tests keep out of the user's cache, but for those that run the kernels which the build compiled into it.
  set(own_cache "")
  if(NOT name MATCHES "^(kernels|install)$")
    set(own_cache ENVIRONMENT WAVECHECK_CACHE=${PROJECT_BINARY_DIR}/test-cache)
  endif()
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 600 LABELS ${name} ${own_cache})
  file(GLOB_RECURSE extras CONFIGURE_DEPENDS ${name}/*/CMakeLists.txt ${name}/CMakeLists.txt)
  list(REMOVE_DUPLICATES extras)
  foreach(extra ${extras})
    cmake_path(GET extra PARENT_PATH dir)
    add_subdirectory(${dir})
  endforeach()
endfunction()

foreach(folder support model device registry skiplists triage conformance kernels runner install fuzz)
  wavecheck_tests(${folder})
endforeach()
if(WAVECHECK_EMULATOR)
  wavecheck_tests(emulator)
endif()
add_subdirectory(docs)

# Each tests/bench/NAME_bench.cpp is a program; the target `bench` builds them all.
add_custom_target(bench)
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*_bench.cpp)
foreach(source ${benchmarks})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE wavecheck_harness)
  add_dependencies(${name} wavecheck)
  add_dependencies(bench ${name})
endforeach()
target_compile_options(emulator_bench PRIVATE -O2 -fno-tree-vectorize)
target_link_libraries(kernels_bench PRIVATE wavecheck_kernels)
