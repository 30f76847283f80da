# A script: parses mistakes.cpp with MISTAKE defined. There must be one error: a static_assert of bplg's,
# with WORDS in it.
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C "${COMPILER}" -std=c++17 -fsyntax-only -w "-I${SOURCE}"
          "-I${BUILD}/include" "-I${EIGEN}" "-D${MISTAKE}" "${CMAKE_CURRENT_LIST_DIR}/mistakes.cpp"
  ERROR_VARIABLE log)
string(REPLACE ";" "," log "${log}")
string(REGEX REPLACE "[][]" "|" log "${log}")
string(REGEX MATCHALL "error: [^\n]*" errors "${log}")
list(LENGTH errors count)
if(count EQUAL 0)
  message(FATAL_ERROR "It compiled")
endif()
list(GET errors 0 first)
string(FIND "${first}" "${WORDS}" found)
list(FILTER errors EXCLUDE REGEX "static.assert.*bplg: ")
# A mistake in a function's body is met once for each width of pack.
if(found EQUAL -1 OR errors OR (count GREATER 1 AND NOT MISTAKE STREQUAL "BRANCHES_ON_DATA"))
  message(FATAL_ERROR "Expected one static_assert about '${WORDS}', but got ${count} errors:\n${log}")
endif()
