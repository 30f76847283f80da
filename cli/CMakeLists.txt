# build/bin/bplg. Only main.cpp includes CLI11; the rest is a library that tests can link too.

if(NOT TARGET bplg_reference)
  message(FATAL_ERROR "The command-line tool's --check needs BPLG_BUILD_REFERENCE; or set BPLG_BUILD_CLI=OFF")
endif()
bplg_require(CLI11)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(bplg_commands STATIC ${sources})
target_link_libraries(bplg_commands PUBLIC bplg::bplg bplg::reference)

add_executable(bplg_cli main.cpp)
set_target_properties(bplg_cli PROPERTIES OUTPUT_NAME bplg)
target_link_libraries(bplg_cli PRIVATE bplg_commands CLI11::CLI11)
# Parsing a command line takes no time, and optimising CLI11 triples the time to compile it.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS BPLG_VERSION="${PROJECT_VERSION}")

if(BPLG_INSTALL)
  install(TARGETS bplg_cli)
endif()
