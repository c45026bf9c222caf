# Language level, warnings and optimisation for every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Contraction would make references and emulated arithmetic depend on the host's instruction set.
add_compile_options(-ffp-contract=off -fno-semantic-interposition -Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these inside std::string and std::optional on correct code.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-subobject-linkage>")
endif()

if(WAVECHECK_SANITIZE)
  add_compile_options(-fsanitize=${WAVECHECK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
  add_link_options(-fsanitize=${WAVECHECK_SANITIZE})
endif()
if(WAVECHECK_SANITIZE STREQUAL "thread")
  # Its few tests take less time than optimising would.
  add_compile_options(-O0)
endif()

# For tests and cases, which spend their time in the libraries.
set(WAVECHECK_QUICK_BUILD -O0)
