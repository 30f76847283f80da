# The Fortran module bplg, in the library bplg_fortran.

# The layout of a descriptor is the Fortran compiler's own. Its header is copied, since the folder that holds it
# has others that would not suit another C++ compiler.
list(TRANSFORM CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES APPEND /include OUTPUT_VARIABLE beside_libraries)
find_file(BPLG_FORTRAN_BINDING ISO_Fortran_binding.h NO_DEFAULT_PATH
          HINTS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${beside_libraries})
# Before release 12, gfortran loses the type of an array that is passed on as type(*).
if(NOT BPLG_FORTRAN_BINDING
   OR (CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 12))
  message(STATUS "bplg: the Fortran module needs the C descriptors of Fortran 2018, as in gfortran 12; skipping it")
  return()
endif()
configure_file("${BPLG_FORTRAN_BINDING}" binding/ISO_Fortran_binding.h COPYONLY)

set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
set(installed_modules "${CMAKE_INSTALL_INCLUDEDIR}/bplg/fortran")
file(GLOB sources CONFIGURE_DEPENDS *.f90 *.cpp)
add_library(bplg_fortran ${library_type} ${sources})
add_library(bplg::fortran ALIAS bplg_fortran)
set_target_properties(bplg_fortran PROPERTIES EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON
                                              Fortran_MODULE_DIRECTORY "${modules}")
target_link_libraries(bplg_fortran PUBLIC bplg)
target_include_directories(bplg_fortran SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/binding")
target_include_directories(bplg_fortran INTERFACE "$<BUILD_INTERFACE:${modules}>"
                                                  "$<INSTALL_INTERFACE:${installed_modules}>")
# So that no local variable is static, and threads may share a plan.
target_compile_options(bplg_fortran PRIVATE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-frecursive;-fno-semantic-interposition>")

if(BPLG_INSTALL)
  install(TARGETS bplg_fortran EXPORT bplg_targets)
  install(DIRECTORY "${modules}/" DESTINATION "${installed_modules}" FILES_MATCHING PATTERN "*.mod")
endif()
