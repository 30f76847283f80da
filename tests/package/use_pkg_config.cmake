# A script: builds and runs without_cmake/main.cpp and the programs of one_language/ with the flags of
# pkg-config, in an installation that has moved.
#
#   WAY=pkg_config         the bplg build in BUILD, as it is
#   WAY=pkg_config_static  the bplg.pc of a static build without AVX-512 and with a multiarch libdir. So that the
#                          library need not be compiled again, the archive is made of this build's OBJECTS.

cmake_minimum_required(VERSION 3.24)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

find_program(pkg_config pkg-config)
if(NOT pkg_config)
  message("skipped: pkg-config is not installed")
  return()
endif()

load_cache("${BUILD}" READ_WITH_PREFIX our_ CMAKE_GENERATOR CMAKE_MAKE_PROGRAM CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS
           CMAKE_C_COMPILER CMAKE_C_FLAGS CMAKE_Fortran_COMPILER
           CMAKE_EXE_LINKER_FLAGS CMAKE_AR CMAKE_INSTALL_LIBDIR CMAKE_PROJECT_VERSION BPLG_AVX512)
set(scratch "${BUILD}/tests/package/${WAY}")
set(staged "${scratch}/staged")
file(REMOVE_RECURSE "${scratch}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${staged}" OUTPUT_QUIET)

set(libdir "${our_CMAKE_INSTALL_LIBDIR}")
set(avx512 "${our_BPLG_AVX512}")
if(WAY STREQUAL "pkg_config_static")
  file(REMOVE_RECURSE "${staged}/${libdir}")
  set(libdir lib/any-linux-gnu)
  set(avx512 OFF)
  set(options -DBPLG_STATIC=ON -DBPLG_AVX512=OFF -DBPLG_CUDA=OFF -DBPLG_FORTRAN=OFF
              "-DCMAKE_INSTALL_LIBDIR=${libdir}")
  foreach(part IN ITEMS REFERENCE CLI EXAMPLES BENCHMARKS TESTS PYTHON)
    list(APPEND options -DBPLG_BUILD_${part}=OFF)
  endforeach()
  run("${CMAKE_COMMAND}" -S "${SOURCE}" -B "${scratch}/build" -G "${our_CMAKE_GENERATOR}" ${options}
      "-DCMAKE_MAKE_PROGRAM=${our_CMAKE_MAKE_PROGRAM}" "-DCMAKE_CXX_COMPILER=${our_CMAKE_CXX_COMPILER}")
  run("${CMAKE_COMMAND}" --install "${scratch}/build" --prefix "${staged}" --component pkg_config)
  run("${our_CMAKE_AR}" qcs "${staged}/${libdir}/libbplg.a" ${OBJECTS})
endif()
file(RENAME "${staged}" "${scratch}/prefix")

# PKG_CONFIG_LIBDIR hides any bplg.pc of the system's.
set(ENV{PKG_CONFIG_LIBDIR} "${scratch}/prefix/${libdir}/pkgconfig")
unset(ENV{PKG_CONFIG_PATH})
run("${pkg_config}" "--exact-version=${our_CMAKE_PROJECT_VERSION}" bplg)
execute_process(COMMAND "${pkg_config}" --cflags bplg OUTPUT_VARIABLE cflags COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "-DBPLG_WITHOUT_AVX512" without "${cflags}")
if((avx512 AND without) OR NOT (avx512 OR without))
  message(FATAL_ERROR "BPLG_AVX512 is ${avx512}, but the flags are ${cflags}")
endif()

file(COPY "${CMAKE_CURRENT_LIST_DIR}/without_cmake/main.cpp" DESTINATION "${scratch}")
set(compiler "'${our_CMAKE_CXX_COMPILER}' ${our_CMAKE_CXX_FLAGS} ${our_CMAKE_EXE_LINKER_FLAGS}")
run(sh -c "${compiler} -std=c++17 main.cpp $(pkg-config --cflags --libs bplg)" WORKING_DIRECTORY "${scratch}")
set(ENV{LD_LIBRARY_PATH} "${scratch}/prefix/${libdir}")
run("${scratch}/a.out")

set(sources "${CMAKE_CURRENT_LIST_DIR}/one_language")
set(compiler "'${our_CMAKE_C_COMPILER}' ${our_CMAKE_C_FLAGS} ${our_CMAKE_EXE_LINKER_FLAGS}")
run(sh -c "${compiler} -std=c99 '${sources}/main.c' $(pkg-config --cflags --libs bplg) && ./a.out"
    WORKING_DIRECTORY "${scratch}")
if(EXISTS "$ENV{PKG_CONFIG_LIBDIR}/bplg-fortran.pc")
  run(sh -c "'${our_CMAKE_Fortran_COMPILER}' '${sources}/main.f90' $(pkg-config --cflags --libs bplg-fortran) && ./a.out"
      WORKING_DIRECTORY "${scratch}")
endif()
