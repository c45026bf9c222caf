# A test for each page. Debian installs modules for its own interpreter, which need not be the first on the path.
set(python /usr/bin/python3)
execute_process(COMMAND ${python} -c "import markdown_it, pytest, tomllib" RESULT_VARIABLE lacking ERROR_QUIET)
if(lacking OR NOT CMAKE_GENERATOR STREQUAL "Ninja" OR NOT PROJECT_IS_TOP_LEVEL)
  add_test(NAME Docs COMMAND sh -c "echo 'needs a preset, and Python 3.11 with pytest and markdown-it'; exit 77")
  set_tests_properties(Docs PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

set(root ${PROJECT_SOURCE_DIR})
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${root} ${root}/README.md ${root}/docs/*.md ${root}/examples/*/README.md)
foreach(page ${pages})
  add_test(NAME Docs.${page} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/check_page.py ${root}
                                     ${PROJECT_BINARY_DIR} ${page})
  set_tests_properties(Docs.${page} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
add_test(NAME Docs.TheCheckCanFail COMMAND ${python} -B -m pytest -q -p no:cacheprovider
                                           ${CMAKE_CURRENT_SOURCE_DIR}/test_check_page.py)
set_tests_properties(Docs.TheCheckCanFail PROPERTIES ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR})
