# bplg_add_operators(target header...) embeds operator headers in a target, so that kernels can be compiled
# from them at run time. List every header of your own that they include, too. This file is also installed.

include_guard(GLOBAL)

# Adds to `target` a generated source that holds the files at `paths` under `names`. See embed.cmake.
function(bplg_embed target symbol owner names paths)
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed.cmake")
  # Rewritten only when it changes, so that removing a file rebuilds the source and reconfiguring does not.
  file(CONFIGURE OUTPUT "${stem}.cmake" @ONLY CONTENT "set(names [[@names@]])\nset(paths [[@paths@]])\n")
  add_custom_command(
    OUTPUT "${stem}.cpp"
    COMMAND "${CMAKE_COMMAND}" "-DMANIFEST=${stem}.cmake" "-DOUTPUT=${stem}.cpp" "-DSYMBOL=${symbol}"
            "-DOWNER=${owner}" -P "${script}"
    DEPENDS "${script}" "${stem}.cmake" ${paths}
    COMMENT "Embedding files in ${target}"
    VERBATIM)
  target_sources(${target} PRIVATE "${stem}.cpp")

  # A custom command is known only to the targets of its own folder.
  get_target_property(home ${target} BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    add_custom_target(${symbol} DEPENDS "${stem}.cpp")
    add_dependencies(${target} ${symbol})
    set_source_files_properties("${stem}.cpp" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
  endif()
endfunction()

function(bplg_add_operators target)
  if(NOT TARGET ${target} OR NOT ARGN)
    message(FATAL_ERROR "Usage: bplg_add_operators(target header...), after the target has been added")
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    message(FATAL_ERROR "bplg_add_operators: ${target} compiles nothing; name a target that uses it")
  endif()

  # A header is known by its path from the calling folder, or by its file name if it lies outside.
  set(names "")
  set(paths "")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    cmake_path(RELATIVE_PATH path OUTPUT_VARIABLE name)
    if(name MATCHES "^\\.\\./")
      cmake_path(GET path FILENAME name)
    endif()
    list(APPEND names "${name}")
    list(APPEND paths "${path}")
  endforeach()

  string(SHA1 digest "${target};${names}")
  string(SUBSTRING "${digest}" 0 8 digest)
  string(MAKE_C_IDENTIFIER "bplg_operators_${target}_${digest}" symbol)
  bplg_embed(${target} ${symbol} ${target} "${names}" "${paths}")

  # Nothing refers to the generated object, so the linker must be told to take it out of an archive.
  if(type STREQUAL "STATIC_LIBRARY")
    target_link_options(${target} INTERFACE "LINKER:-u,${symbol}")
  endif()
endfunction()
