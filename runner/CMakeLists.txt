wavecheck_folder(runner EXCLUDE "cli/" USES support model device registry skiplists triage conformance
                 LINKS PkgConfig::re2)

set(python_plugin ${PROJECT_SOURCE_DIR}/conformance/pytest/runner)
file(GLOB_RECURSE python_plugin_files CONFIGURE_DEPENDS ${python_plugin}/*.py)
wavecheck_embed(wavecheck_runner python_plugin_files ${python_plugin} ${python_plugin_files})

# Commands register themselves, so their sources go straight into the program.
add_executable(wavecheck)
add_executable(wavecheck::cli ALIAS wavecheck)
wavecheck_sources(wavecheck cli cli/*)
find_package(CLI11 REQUIRED)
target_link_libraries(wavecheck PRIVATE wavecheck_runner CLI11::CLI11)
if(TARGET wavecheck_emulator)
  add_dependencies(wavecheck wavecheck_emulator)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/portable.cmake)
