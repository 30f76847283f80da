# A user's project that knows nothing of C++. LANGUAGE is C or Fortran.
cmake_minimum_required(VERSION 3.24)
project(one_language LANGUAGES ${LANGUAGE})

if(LANGUAGE STREQUAL "C")
  find_package(bplg 0.1 REQUIRED)
  add_executable(consumer main.c)
  target_link_libraries(consumer PRIVATE bplg::image)
else()
  find_package(bplg 0.1 REQUIRED COMPONENTS fortran)
  add_executable(consumer main.f90)
  target_link_libraries(consumer PRIVATE bplg::fortran)
endif()
