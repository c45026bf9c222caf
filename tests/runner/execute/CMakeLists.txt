add_executable(misbehaving fixtures/misbehaving.cpp)
target_compile_options(misbehaving PRIVATE -O0)
target_link_libraries(misbehaving PRIVATE wavecheck_model GTest::gtest)
add_dependencies(runner_tests misbehaving)
