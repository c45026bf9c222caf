wavecheck_folder(registry USES support model device LINKS wavecheck::tree_sitter PkgConfig::re2)

include(${PROJECT_SOURCE_DIR}/cmake/tree_sitter_python.cmake)
target_sources(wavecheck_registry PRIVATE $<TARGET_OBJECTS:tree_sitter_python>)

set(workflows ${PROJECT_SOURCE_DIR}/examples/github-actions)
wavecheck_embed(wavecheck_registry starter_workflow ${workflows} ${workflows}/wavecheck.yml)
wavecheck_embed(wavecheck_registry lint_defaults ${CMAKE_CURRENT_SOURCE_DIR}/facts
                ${CMAKE_CURRENT_SOURCE_DIR}/facts/defaults.yaml)
