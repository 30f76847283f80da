# A script: builds and runs a copy of consumer/ with the compiler of the bplg build in BUILD.
#
#   WAY=installed     against that build, installed and then moved, with nothing pointing back to it
#   WAY=subdirectory  with the checkout in SOURCE as a static subproject, at -O0. That compiles the library
#                     again, so without BPLG_TEST_FULL=1 only the consumer's main.cpp is compiled.

cmake_minimum_required(VERSION 3.24)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Each block of CMake in docs/ that finds bplg, beside the consumer's sources.
function(configure_the_manuals_projects)
  file(GLOB pages "${SOURCE}/docs/*.md")
  foreach(page IN LISTS pages)
    file(READ "${page}" text)
    string(REGEX MATCHALL "```cmake\nfind_package\\(bplg[^`]*" found "${text}")
    list(APPEND blocks ${found})
  endforeach()
  if(NOT blocks)
    message(FATAL_ERROR "the manual does not show how to find bplg")
  endif()
  file(COPY "${scratch}/consumer/" DESTINATION "${scratch}/manual")
  foreach(block IN LISTS blocks)
    string(REPLACE "```cmake" "cmake_minimum_required(VERSION 3.24)\nproject(manual CXX)" block "${block}")
    file(WRITE "${scratch}/manual/CMakeLists.txt" "${block}")
    run("${CMAKE_COMMAND}" -S "${scratch}/manual" -B "${scratch}/manual/build" ${options} OUTPUT_QUIET)
  endforeach()
endfunction()

set(scratch "${BUILD}/tests/package/${WAY}")
file(REMOVE_RECURSE "${scratch}")
file(COPY "${CMAKE_CURRENT_LIST_DIR}/consumer" DESTINATION "${scratch}")

set(inherited CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS CMAKE_MAKE_PROGRAM
              CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit BPLG_CUDA)
load_cache("${BUILD}" READ_WITH_PREFIX our_ CMAKE_GENERATOR BPLG_CCACHE ${inherited})
set(options -G "${our_CMAKE_GENERATOR}" --no-warn-unused-cli)
foreach(name IN LISTS inherited)
  list(APPEND options "-D${name}=${our_${name}}")
endforeach()
if(our_BPLG_CCACHE)
  list(APPEND options "-DCMAKE_CXX_COMPILER_LAUNCHER=${our_BPLG_CCACHE}")
endif()

if(WAY STREQUAL "installed")
  run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${scratch}/staged" OUTPUT_QUIET)
  file(RENAME "${scratch}/staged" "${scratch}/prefix")
  file(GLOB_RECURSE installed "${scratch}/prefix/*")
  foreach(file IN LISTS installed)
    cmake_path(GET file FILENAME name)
    if(IS_SYMLINK "${file}" OR name MATCHES "simulator")
      message(FATAL_ERROR "${file} should not be installed")
    elseif(name MATCHES "\\.cmake$")
      file(READ "${file}" text)
      foreach(folder IN ITEMS "${SOURCE}" "${BUILD}")
        string(FIND "${text}" "${folder}/" found)
        if(found GREATER -1)
          message(FATAL_ERROR "${file} refers to ${folder}")
        endif()
      endforeach()
    endif()
  endforeach()
  list(APPEND options "-DCMAKE_PREFIX_PATH=${scratch}/prefix")
  configure_the_manuals_projects()
else()
  list(APPEND options "-DBPLG_CHECKOUT=${SOURCE}" -DBPLG_STATIC=ON -DBPLG_BUILD_REFERENCE=OFF
                      -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0)
endif()

run("${CMAKE_COMMAND}" -S "${scratch}/consumer" -B "${scratch}/build" ${options})
if(WAY STREQUAL "subdirectory" AND NOT "$ENV{BPLG_TEST_FULL}" STREQUAL "1")
  # Asking the build tool for this one object would build the library first.
  file(STRINGS "${scratch}/build/compile_commands.json" line REGEX "\"command\":.*/consumer/main\\.cpp")
  string(REGEX REPLACE ",$" "" line "${line}")
  string(JSON command GET "{${line}}" command)
  run(sh -c "${command} -fsyntax-only" WORKING_DIRECTORY "${scratch}/build")
  return()
endif()
run("${CMAKE_COMMAND}" --build "${scratch}/build")

# Kernels come from the embedded copies, so the program needs neither its own headers nor bplg's.
file(REMOVE_RECURSE "${scratch}/consumer" "${scratch}/prefix/include")
set(ENV{BPLG_CACHE_DIR} "${scratch}/kernel_cache")
if(EXISTS "${BUILD}/lib/libbplg_simulator.so" AND NOT DEFINED ENV{BPLG_CUDA_DRIVER})
  set(ENV{BPLG_CUDA_DRIVER} "${BUILD}/lib/libbplg_simulator.so")
endif()
run("${scratch}/build/consumer")
