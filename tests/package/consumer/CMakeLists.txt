cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES CXX)

if(BPLG_CHECKOUT)
  add_subdirectory("${BPLG_CHECKOUT}" bplg)
else()
  find_package(bplg 0.1 REQUIRED)
endif()

# A static library of operators, of which the program calls no function.
add_library(operators STATIC)
target_link_libraries(operators PUBLIC bplg::bplg)
bplg_add_operators(operators running_max.hpp)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE operators)
