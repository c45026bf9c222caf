target_compile_definitions(install_tests PRIVATE CMAKE_PROGRAM="${CMAKE_COMMAND}" CPACK_PROGRAM="${CMAKE_CPACK_COMMAND}"
                                                 CXX_PROGRAM="${CMAKE_CXX_COMPILER}")
add_dependencies(install_tests kernel_cases)
if(TARGET wavecheck_portable)
  add_dependencies(install_tests wavecheck_portable)
endif()
