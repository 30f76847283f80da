# Enables Fortran if it is wanted and there is a compiler. BPLG_HAS_FORTRAN says whether it did.

set(BPLG_HAS_FORTRAN OFF)
if(BPLG_FORTRAN)
  # check_language remembers a failure, but the compiler may have been installed since.
  if(NOT CMAKE_Fortran_COMPILER)
    unset(CMAKE_Fortran_COMPILER CACHE)
  endif()
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
    set(BPLG_HAS_FORTRAN ON)
  else()
    message(STATUS "bplg: no Fortran compiler; building without the Fortran module")
  endif()
endif()
