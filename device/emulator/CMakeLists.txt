# The emulator is a module, so that only the commands that run kernels pay for loading LLVM.
find_program(WAVECHECK_LLVM_CONFIG NAMES llvm-config-22 REQUIRED)
foreach(query includedir libfiles)
  execute_process(COMMAND ${WAVECHECK_LLVM_CONFIG} --link-shared --${query} OUTPUT_VARIABLE llvm_${query}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

add_library(wavecheck_emulator MODULE)
add_library(wavecheck::emulator ALIAS wavecheck_emulator)
wavecheck_sources(wavecheck_emulator . decode machine checks simd scalar vector memory matrix)
target_include_directories(wavecheck_emulator SYSTEM PRIVATE ${llvm_includedir})
target_link_libraries(wavecheck_emulator PRIVATE wavecheck_device PkgConfig::libhwy ${llvm_libfiles})
target_link_options(wavecheck_emulator PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(wavecheck_emulator PROPERTIES CXX_VISIBILITY_PRESET hidden)

# Lane loops are written for the vectoriser, which errno and floating-point traps would hold back.
target_compile_options(wavecheck_emulator PRIVATE -fno-math-errno -fno-trapping-math -ftree-vectorize)
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  target_compile_options(wavecheck_emulator PRIVATE -Wno-pass-failed -Wno-bitwise-instead-of-logical
                                                    -Wno-bitwise-conditional-parentheses)
endif()
if(WAVECHECK_SANITIZE)
  target_compile_options(wavecheck_emulator PRIVATE -O1)
else()
  target_compile_options(wavecheck_emulator PRIVATE -O2)
endif()
# Highway includes this file once per instruction set.
set_source_files_properties(simd/highway_routines.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
