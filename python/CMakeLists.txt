# The Python package. pip installs it from here; any other build leaves it importable from build/python.

if(NOT DEFINED Python_EXECUTABLE)
  find_program(Python_EXECUTABLE python3 HINTS "${PROJECT_SOURCE_DIR}/.venv/bin" NO_CACHE)
endif()
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(nanobind_folder)
  find_package(Python 3.10 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT} QUIET)
endif()
if(NOT nanobind_folder OR NOT Python_FOUND)
  set(lack "the Python package needs Python 3.10 or newer, its headers and nanobind (tried ${Python_EXECUTABLE})")
  if(NOT BPLG_BUILD_PYTHON STREQUAL "AUTO")
    message(FATAL_ERROR "bplg: ${lack}; install them, or set Python_EXECUTABLE in a fresh build folder")
  endif()
  message(STATUS "bplg: ${lack}; leaving it out")
  return()
endif()

# nanobind's own sources are compiled in this folder, and its warnings are not ours to fix.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
set(nanobind_DIR "${nanobind_folder}")
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
# Only pip's builds ask for the stable ABI. For Python 3.10 and 3.11 they leave the component empty.
set(abi "")
if(SKBUILD_SABI_COMPONENT)
  set(abi STABLE_ABI)
endif()
nanobind_add_module(bplg_python ${abi} NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE NB_DOMAIN bplg ${sources})
target_compile_options(bplg_python PRIVATE ${our_options})
target_compile_definitions(bplg_python PRIVATE BPLG_VERSION="${PROJECT_VERSION}")
target_link_libraries(bplg_python PRIVATE bplg::image)
target_include_directories(bplg_python SYSTEM PRIVATE
  "$<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_options(bplg_python PRIVATE "LINKER:--exclude-libs,ALL")

# With the library's device headers, these let the module compile an operator's loops for the CPU.
file(GLOB names CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/bplg/ir/*.hpp"
     "${PROJECT_SOURCE_DIR}/bplg/cpu/kernels/*.hpp" "${PROJECT_SOURCE_DIR}/bplg/cpu/simd/*.hpp" binding/compiled_loops.hpp)
list(TRANSFORM names PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE paths)
bplg_embed(bplg_python cpu_headers "" "${names}" "${paths}")

set(package "${CMAKE_CURRENT_BINARY_DIR}/bplg")
set_target_properties(bplg_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                                             INSTALL_RPATH "" BPLG_INTERPRETER "${Python_EXECUTABLE}")

if(SKBUILD)
  install(TARGETS bplg_python LIBRARY DESTINATION bplg COMPONENT python)
  return()
endif()

# Links, so that an edit needs no build.
file(GLOB_RECURSE stale "${package}/*.py" "${package}/*.pyi")
file(REMOVE ${stale} "${package}/py.typed")
file(MAKE_DIRECTORY "${package}/_functors" "${package}/_operators")
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/bplg" bplg/*.py bplg/*.pyi bplg/py.typed)
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/bplg/${module}" "${package}/${module}" SYMBOLIC)
endforeach()
