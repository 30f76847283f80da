# Each mistake in mistakes.cpp must fail to compile, with one error that says what is missing.
file(STRINGS mistakes.cpp cases REGEX "defined\\([A-Z_]+\\) +// ")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS mistakes.cpp)
foreach(case IN LISTS cases)
  string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// (.*)" matched "${case}")
  string(TOLOWER "${CMAKE_MATCH_1}" name)
  add_test(NAME misuse.${name} COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
           "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${PROJECT_BINARY_DIR}" "-DMISTAKE=${CMAKE_MATCH_1}"
           "-DEIGEN=$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>"
           "-DWORDS=${CMAKE_MATCH_2}" -P "${CMAKE_CURRENT_SOURCE_DIR}/first_error.cmake")
endforeach()
