# The C interface: against the C++ that it wraps, and from a program in strict C99.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(test_c ${sources})
target_link_libraries(test_c PRIVATE test_support)
target_compile_options(test_c PRIVATE -O0)  # its work is all in the library
if(TARGET bplg_simulator)
  add_dependencies(test_c bplg_simulator)
endif()
add_test(NAME test_c.all COMMAND test_c --gtest_brief=1)

add_executable(test_c99 strict.c)
target_link_libraries(test_c99 PRIVATE bplg::image)
target_compile_options(test_c99 PRIVATE -pedantic-errors -Wstrict-prototypes)
add_test(NAME test_c99 COMMAND test_c99)
