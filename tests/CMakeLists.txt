# Each folder NAME here becomes the GoogleTest program test_NAME, unless it has a CMakeLists.txt of its own.
# Headers under NAME/operators/ are embedded in it.

set(BPLG_TEST_SHARDS 4 CACHE STRING "How many CTest tests each GoogleTest program is dealt into")

bplg_require(GTest)
bplg_require(nlohmann_json)

# A process for each test would load NVRTC hundreds of times; one for each program would leave cores idle.
function(bplg_add_sharded_test target)
  math(EXPR last "${BPLG_TEST_SHARDS} - 1")
  foreach(shard RANGE ${last})
    add_test(NAME ${target}.${shard} COMMAND ${target} --gtest_brief=1)
    # With a cost they start first, and the many short tests fill the end.
    set_tests_properties(${target}.${shard} PROPERTIES COST 1
      ENVIRONMENT "GTEST_TOTAL_SHARDS=${BPLG_TEST_SHARDS};GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

# Put before a test's command, it skips the test unless the run is a full one. Set SKIP_RETURN_CODE to 77.
set(only_in_full_run sh -c [[test "$BPLG_TEST_FULL" = 1 || exit 77 && exec "$@"]] sh)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC bplg::image $<TARGET_NAME_IF_EXISTS:bplg_reference> GTest::gmock
                                          GTest::gtest ${CMAKE_DL_LIBS})
target_link_libraries(test_support PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC BPLG_HAS_CUDA=$<BOOL:${BPLG_HAS_CUDA}>)
if(BPLG_HAS_CUDA)
  target_include_directories(test_support SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
endif()
set_source_files_properties(support/environment.cpp PROPERTIES
  COMPILE_DEFINITIONS BPLG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB own_lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM own_lists REPLACE "/.*" "" OUTPUT_VARIABLE own_folders)
if(BPLG_HAS_CUDA AND "simulator" IN_LIST own_folders)
  add_subdirectory(simulator)
endif()
foreach(folder IN LISTS own_folders)
  if(NOT folder STREQUAL "simulator")
    add_subdirectory(${folder})
  endif()
endforeach()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders simulator support ${own_folders})
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE test_support)
  if(TARGET bplg_simulator)
    add_dependencies(test_${folder} bplg_simulator)
  endif()
  file(GLOB_RECURSE operators CONFIGURE_DEPENDS ${folder}/operators/*.hpp)
  if(operators)
    bplg_add_operators(test_${folder} ${operators})
  endif()
  bplg_add_sharded_test(test_${folder})
endforeach()
