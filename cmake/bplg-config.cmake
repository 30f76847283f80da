# Read by find_package(bplg). Gives bplg::bplg, bplg::image and bplg_add_operators, bplg::fortran and
# bplg::fftw if they were built, and bplg::reference where Eigen is found. COMPONENTS insists on those three.

if(CMAKE_VERSION VERSION_LESS 3.24)
  set(bplg_FOUND FALSE)
  set(bplg_NOT_FOUND_MESSAGE "bplg needs CMake 3.24 or newer")
  return()
endif()

if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  include(CMakeFindDependencyMacro)
  find_dependency(Threads)
elseif(NOT TARGET Threads::Threads)
  # FindThreads refuses a project that has only Fortran.
  add_library(Threads::Threads INTERFACE IMPORTED)
  set_target_properties(Threads::Threads PROPERTIES INTERFACE_LINK_LIBRARIES pthread)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/bplg-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/operators.cmake")

set(bplg_reference_FOUND FALSE)
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/bplg-reference-targets.cmake")
  if(NOT TARGET Eigen3::Eigen)
    find_package(Eigen3 3.4 CONFIG QUIET)
  endif()
  if(TARGET Eigen3::Eigen)
    include("${CMAKE_CURRENT_LIST_DIR}/bplg-reference-targets.cmake")
    set(bplg_reference_FOUND TRUE)
  endif()
endif()

foreach(bplg_component IN ITEMS fortran fftw)
  set(bplg_${bplg_component}_FOUND FALSE)
  if(TARGET bplg::${bplg_component})
    set(bplg_${bplg_component}_FOUND TRUE)
  endif()
endforeach()

foreach(bplg_component IN LISTS bplg_FIND_COMPONENTS)
  if(bplg_FIND_REQUIRED_${bplg_component} AND NOT bplg_${bplg_component}_FOUND)
    set(bplg_FOUND FALSE)
    set(bplg_NOT_FOUND_MESSAGE "bplg lacks the component '${bplg_component}'. 'reference' needs Eigen 3.4, \
'fortran' a build of bplg that found gfortran, and 'fftw' one with BPLG_FFTW on")
  endif()
endforeach()
