# Builds consumer/, a project of a user's, in each of the two ways that it can take bplg.
foreach(way IN ITEMS installed subdirectory)
  if(way STREQUAL "subdirectory" OR BPLG_INSTALL)
    add_test(NAME package.${way} COMMAND "${CMAKE_COMMAND}" -DWAY=${way} "-DSOURCE=${PROJECT_SOURCE_DIR}"
             "-DBUILD=${PROJECT_BINARY_DIR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/build_consumer.cmake")
  endif()
endforeach()
set_tests_properties(package.subdirectory PROPERTIES FIXTURES_SETUP unoptimised)

if(BPLG_INSTALL)
  foreach(way IN ITEMS pkg_config pkg_config_static)
    add_test(NAME package.${way} COMMAND "${CMAKE_COMMAND}" -DWAY=${way} "-DSOURCE=${PROJECT_SOURCE_DIR}"
             "-DBUILD=${PROJECT_BINARY_DIR}" "-DOBJECTS=$<TARGET_OBJECTS:bplg>;$<TARGET_OBJECTS:bplg_fourier>"
             -P "${CMAKE_CURRENT_SOURCE_DIR}/use_pkg_config.cmake")
    set_tests_properties(package.${way} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped: ")
  endforeach()
endif()
