# Writes and installs bplg.pc and bplg-fortran.pc. Each finds the prefix from its own place, so an installation can be moved.

set(pc_dir "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
if(IS_ABSOLUTE "${pc_dir}")
  set(pc_prefix "${CMAKE_INSTALL_PREFIX}")
else()
  set(root "/")
  cmake_path(SET from NORMALIZE "/${pc_dir}")
  cmake_path(RELATIVE_PATH root BASE_DIRECTORY "${from}" OUTPUT_VARIABLE up)
  set(pc_prefix "\${pcfiledir}/${up}")
endif()
cmake_path(APPEND pc_libdir "\${prefix}" "${CMAKE_INSTALL_LIBDIR}")
cmake_path(APPEND pc_includedir "\${prefix}" "${CMAKE_INSTALL_INCLUDEDIR}")

set(pc_cflags "-pthread -Wno-psabi")
if(NOT BPLG_AVX512)
  string(APPEND pc_cflags " -DBPLG_WITHOUT_AVX512")
endif()

# A build has one kind of library, so what a static one needs goes in Libs, where --static is not required.
set(pc_libs "-lbplg -pthread")
if(BPLG_STATIC)
  foreach(library IN LISTS CMAKE_DL_LIBS cxx_runtime)
    string(APPEND pc_libs " -l${library}")
  endforeach()
endif()

configure_file(cmake/bplg.pc.in "${PROJECT_BINARY_DIR}/package/bplg.pc" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/bplg.pc" DESTINATION "${pc_dir}" COMPONENT pkg_config)
if(TARGET bplg_fortran)
  configure_file(cmake/bplg-fortran.pc.in "${PROJECT_BINARY_DIR}/package/bplg-fortran.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/bplg-fortran.pc" DESTINATION "${pc_dir}" COMPONENT pkg_config)
endif()
