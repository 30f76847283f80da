# pytest, on the package that this same build made. The installations by pip are in scripts/test --full.
if(NOT TARGET bplg_python)
  return()
endif()

get_target_property(python bplg_python BPLG_INTERPRETER)
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(file IN LISTS files)
  string(REGEX REPLACE "^test_(.*)\\.py$" "python.\\1" name "${file}")
  add_test(NAME ${name} COMMAND "${python}" -B -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "BPLG_BUILD_DIR=${PROJECT_BINARY_DIR}"
                                          SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
