file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(test_transforms ${sources})
target_link_libraries(test_transforms PRIVATE test_support)
if(TARGET bplg_simulator)
  add_dependencies(test_transforms bplg_simulator)
endif()
bplg_add_sharded_test(test_transforms)

# Optimising assertions takes three times as long as compiling them, and only the direct sums do much work.
list(FILTER sources EXCLUDE REGEX "/direct_sums\\.cpp$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O0)
