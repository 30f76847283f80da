# These tests run build/bin/bplg as a user does, and share no code with it.

if(NOT TARGET bplg_cli)
  return()
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_cli ${sources})
target_link_libraries(test_cli PRIVATE test_support)
target_compile_options(test_cli PRIVATE -O0)  # it only starts programs, and compiles much faster so
add_dependencies(test_cli bplg_cli)
if(TARGET bplg_simulator)
  add_dependencies(test_cli bplg_simulator)
endif()
bplg_add_sharded_test(test_cli)
