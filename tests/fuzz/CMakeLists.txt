# fuzz_tests replays the inputs in any build. The program `fuzzer` needs the `fuzz` preset; see scripts/fuzz.
target_compile_definitions(fuzz_tests PRIVATE WAVECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzzer libfuzzer.cpp)
  wavecheck_sources(fuzzer targets)
  target_compile_definitions(fuzzer PRIVATE WAVECHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(fuzzer PRIVATE -O0)
  target_link_libraries(fuzzer PRIVATE wavecheck_runner)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzer wavecheck_emulator)
endif()
