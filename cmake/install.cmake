# `cmake --install`: the program, the emulator, the kernel suite, and what stands behind find_package(wavecheck). The
# result can be moved. Folder names are fixed, because the program looks for the emulator in ../lib/wavecheck.
include(CMakePackageConfigHelpers)

set(package_dir lib/cmake/wavecheck)
set(library_folders support model device registry skiplists triage conformance)
list(TRANSFORM library_folders PREPEND wavecheck_ OUTPUT_VARIABLE libraries)

set_target_properties(wavecheck PROPERTIES EXPORT_NAME cli)
install(TARGETS wavecheck ${libraries} wavecheck_testing EXPORT wavecheck
        RUNTIME DESTINATION bin ARCHIVE DESTINATION lib/wavecheck)
if(TARGET wavecheck_emulator)
  set_target_properties(wavecheck_emulator PROPERTIES EXPORT_NAME emulator)
  install(TARGETS wavecheck_emulator EXPORT wavecheck LIBRARY DESTINATION lib/wavecheck)
endif()

install(DIRECTORY ${library_folders} DESTINATION include/wavecheck
        FILES_MATCHING PATTERN "*.hpp" REGEX "/(emulator|pytest|include)$" EXCLUDE)

write_basic_package_version_file(wavecheck-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT wavecheck NAMESPACE wavecheck:: FILE wavecheck-targets.cmake DESTINATION ${package_dir})
install(FILES cmake/wavecheck-config.cmake cmake/dependencies.cmake cmake/kernel_cases.cmake
              ${PROJECT_BINARY_DIR}/wavecheck-config-version.cmake DESTINATION ${package_dir})

# The kernel suite is a project of its own, laid out as in the checkout so that its ids and rules are the same.
set(suite_dir lib/wavecheck/suite)
install(TARGETS kernel_cases RUNTIME DESTINATION ${suite_dir}/build)
install(FILES wavecheck.yaml DESTINATION ${suite_dir})
install(FILES skiplists/kernels.yaml DESTINATION ${suite_dir}/skiplists)
install(DIRECTORY kernels DESTINATION ${suite_dir} PATTERN CMakeLists.txt EXCLUDE)
if(TARGET wavecheck_emulator)
  set(link ${PROJECT_BINARY_DIR}/suite/libwavecheck_emulator.so)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/suite)
  file(CREATE_LINK ../../libwavecheck_emulator.so ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION ${suite_dir}/build)
endif()

set(doc_dir share/doc/wavecheck)
file(READ LICENSE own_license)
file(READ ${WAVECHECK_GRAMMAR_LICENSE} grammar_license)
file(CONFIGURE OUTPUT copyright @ONLY CONTENT "@own_license@
The program holds tree-sitter's Python grammar:

@grammar_license@")
install(FILES README.md LICENSE ${PROJECT_BINARY_DIR}/copyright DESTINATION ${doc_dir})
install(DIRECTORY docs examples DESTINATION ${doc_dir} USE_SOURCE_PERMISSIONS
        REGEX "/(build|wavecheck-results|__pycache__|\\.[a-z_]+)$" EXCLUDE)
# The rules are compiled in; these copies are models for users' own. The plugin is for `pip install`.
install(DIRECTORY triage/rules/builtin/ DESTINATION share/wavecheck/triage-rules)
install(DIRECTORY conformance/pytest/capture DESTINATION share/wavecheck
        REGEX "/(build|__pycache__|[^/]*\\.egg-info)$" EXCLUDE)

# The program prints its own manual page and completion.
set(printed ${PROJECT_BINARY_DIR}/printed)
install(CODE "file(MAKE_DIRECTORY \"${printed}\")
              execute_process(COMMAND \"$<TARGET_FILE:wavecheck>\" manual COMMAND gzip -9n
                              OUTPUT_FILE \"${printed}/wavecheck.1.gz\" COMMAND_ERROR_IS_FATAL ANY)
              execute_process(COMMAND \"$<TARGET_FILE:wavecheck>\" completion bash
                              OUTPUT_FILE \"${printed}/wavecheck\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${printed}/wavecheck.1.gz DESTINATION share/man/man1)
install(FILES ${printed}/wavecheck DESTINATION share/bash-completion/completions)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
