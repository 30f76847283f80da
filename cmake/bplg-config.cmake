# Read by find_package(bplg). Gives bplg::bplg, bplg::image and bplg_add_operators, and bplg::reference where Eigen is
# found. `COMPONENTS reference` insists on the last.

if(CMAKE_VERSION VERSION_LESS 3.24)
  set(bplg_FOUND FALSE)
  set(bplg_NOT_FOUND_MESSAGE "bplg needs CMake 3.24 or newer")
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)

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

foreach(bplg_component IN LISTS bplg_FIND_COMPONENTS)
  if(bplg_FIND_REQUIRED_${bplg_component} AND NOT bplg_${bplg_component}_FOUND)
    set(bplg_FOUND FALSE)
    set(bplg_NOT_FOUND_MESSAGE
        "bplg lacks the component '${bplg_component}'. Its one component is 'reference', which needs Eigen 3.4")
  endif()
endforeach()
