# Third-party libraries. scripts/packages/build names the Debian packages that hold them.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(pugixml REQUIRED)
find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)
foreach(module libgit2 re2 libarchive libhwy tree-sitter libxxhash libzstd tomlplusplus)
  pkg_check_modules(${module} REQUIRED IMPORTED_TARGET ${module})
endforeach()

# The static library, where there is one, parses a tenth faster: the shared one calls itself through the PLT.
if(NOT TARGET wavecheck::tree_sitter)
  find_library(WAVECHECK_TREE_SITTER NAMES libtree-sitter.a tree-sitter HINTS ${tree-sitter_LIBRARY_DIRS} REQUIRED)
  add_library(wavecheck::tree_sitter UNKNOWN IMPORTED)
  set_target_properties(wavecheck::tree_sitter PROPERTIES IMPORTED_LOCATION ${WAVECHECK_TREE_SITTER}
                        INTERFACE_INCLUDE_DIRECTORIES "${tree-sitter_INCLUDE_DIRS}")
endif()
