# Each NAME.cpp here is the program example_NAME, and a test: it exits with 0 only if its answer is right.
# Headers under operators/ are embedded in the examples that include them.

file(GLOB examples CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE bplg::bplg $<TARGET_NAME_IF_EXISTS:bplg_reference>)

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} operators REGEX "^#include \"(examples/)?operators/")
  list(TRANSFORM operators REPLACE "^#include \"(examples/)?([^\"]+)\".*" "\\2")
  if(operators)
    bplg_add_operators(example_${name} ${operators})
  endif()

  if(BPLG_BUILD_TESTS)
    add_test(NAME example.${name} COMMAND example_${name})
  endif()
endforeach()
