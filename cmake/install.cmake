# What `cmake --install` copies: the libraries, their headers, and what find_package and pkg-config read.

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/bplg")

install(TARGETS bplg bplg_image EXPORT bplg_targets)
install(EXPORT bplg_targets NAMESPACE bplg:: FILE bplg-targets.cmake DESTINATION "${package_dir}")
if(TARGET bplg_reference)
  # A set of its own, so that only those who use it need Eigen.
  install(TARGETS bplg_reference EXPORT bplg_reference_targets)
  install(EXPORT bplg_reference_targets NAMESPACE bplg:: FILE bplg-reference-targets.cmake
          DESTINATION "${package_dir}")
endif()

install(DIRECTORY bplg DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" FILES_MATCHING PATTERN "*.hpp" PATTERN "*.h"
        REGEX "/bplg/runtime/(cuda|opencl)$" EXCLUDE)
install(DIRECTORY algorithms DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/bplg" OPTIONAL
        FILES_MATCHING PATTERN "*.hpp")
install(FILES configs/schema.json LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/bplg")

write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/bplg-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/bplg-config.cmake cmake/operators.cmake cmake/embed.cmake
              "${PROJECT_BINARY_DIR}/package/bplg-config-version.cmake"
        DESTINATION "${package_dir}")

include(cmake/pkg_config.cmake)
