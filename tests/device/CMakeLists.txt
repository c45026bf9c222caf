# Stand-ins for the GPU runtimes, which run kernels on the emulator.
if(NOT WAVECHECK_EMULATOR)
  return()
endif()

function(wavecheck_runtime_double name source)
  add_library(${name} MODULE fixtures/${source})
  target_compile_options(${name} PRIVATE ${WAVECHECK_QUICK_BUILD})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE wavecheck_device)
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  add_dependencies(device_tests ${name})
endfunction()

wavecheck_runtime_double(hip5_double hip_double.cpp __HIP_PLATFORM_AMD__)
wavecheck_runtime_double(hip6_double hip_double.cpp __HIP_PLATFORM_AMD__ SINCE_ROCM6)
wavecheck_runtime_double(cuda_double cuda_double.cpp)
