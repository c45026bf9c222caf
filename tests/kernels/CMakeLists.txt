if(WAVECHECK_EMULATOR)
  add_dependencies(kernels_tests kernel_cases_code)
endif()
target_link_libraries(kernels_tests PRIVATE wavecheck_kernels)

# planted_cases is part of the suite with bugs planted in copies of its host sources. Bugs in device code need no
# build: planted_bugs_test.cpp plants those.
set(planted_sources "")
foreach(folder attention common concat_mha_k copy fp8 swiglu ulysses)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/${folder}/*.cpp)
  list(APPEND planted_sources ${sources})
endforeach()

function(plant_bug name right wrong)
  set(original ${PROJECT_SOURCE_DIR}/kernels/${name})
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  file(READ ${original} text)
  # If the code has changed so that nothing is replaced, the test of that bug fails.
  string(REPLACE "${right}" "${wrong}" text "${text}")
  file(CONFIGURE OUTPUT ${copy} CONTENT "#line 1 \"@original@\"\n@text@" @ONLY)
  list(REMOVE_ITEM planted_sources ${original})
  set(planted_sources ${planted_sources} ${copy} PARENT_SCOPE)
endfunction()

plant_bug(attention/attention.cpp ".causal = layer == LayerType::Decoder" ".causal = true")
plant_bug(concat_mha_k/concat_mha_k.cpp "!k_pe || (k_pe->rank() == 3 && k_pe->size(2) == 0)" "false")
plant_bug(fp8/fp8.cpp "weight = preshuffle_weight(weight)" "weight.layout = WeightLayout::Preshuffled")
plant_bug(ulysses/cases.cpp "  test.use_sp_group(lengths.size());" "")

wavecheck_add_cases(planted_cases ${planted_sources})
target_compile_options(planted_cases PRIVATE ${WAVECHECK_QUICK_BUILD})
set_target_properties(planted_cases PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)
add_dependencies(kernels_tests planted_cases)
