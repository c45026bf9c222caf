# wavecheck_add_cases(PROGRAM SOURCE... [ARCHS arch...] [KERNELS file...])
# A GoogleTest program of kernel cases. With ARCHS, the target PROGRAM_code compiles its kernels into wavecheck's
# cache whenever the program or one of KERNELS changes, so that errors show in the build and the first run is fast.
function(wavecheck_add_cases program)
  cmake_parse_arguments(arg "" "" "ARCHS;KERNELS" ${ARGN})
  add_executable(${program} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${program} PRIVATE wavecheck::testing)
  # Contraction would make seeded inputs and float64 models depend on the host's instruction set.
  target_compile_options(${program} PRIVATE -ffp-contract=off)
  if(TARGET wavecheck::emulator)
    add_dependencies(${program} wavecheck::emulator)
    if(NOT PROJECT_NAME STREQUAL "wavecheck")
      # The program looks for the emulator beside itself. A copy, so that the build can go to another machine.
      set_property(TARGET ${program} APPEND PROPERTY LINK_DEPENDS $<TARGET_FILE:wavecheck::emulator>)
      add_custom_command(TARGET ${program} POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy_if_different
                         $<TARGET_FILE:wavecheck::emulator> $<TARGET_FILE_DIR:${program}> VERBATIM)
    endif()
  endif()

  set(stamps "")
  foreach(arch ${arg_ARCHS})
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${program}.${arch}.stamp)
    add_custom_command(
      OUTPUT ${stamp}
      COMMAND ${program} --compile=${arch}
      COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
      DEPENDS ${program} ${arg_KERNELS}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMENT "Compiling the kernels of ${program} for ${arch}")
    list(APPEND stamps ${stamp})
  endforeach()
  if(stamps)
    add_custom_target(${program}_code ALL DEPENDS ${stamps})
  endif()
endfunction()
