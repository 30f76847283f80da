# The targets bplg, bplg_image and bplg_reference. Sources and embedded files are found by pattern: adding one needs no
# edit here.

set(library_type SHARED)
if(BPLG_STATIC)
  set(library_type STATIC)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" bplg/*.cpp algorithms/*.cpp c/*.cpp)
set(reference_sources ${sources})
list(FILTER reference_sources INCLUDE REGEX "^algorithms/reference/")
set(image_sources ${sources})
list(FILTER image_sources INCLUDE REGEX "^(algorithms/image/|c/image)")
list(FILTER sources EXCLUDE REGEX "^(algorithms/(reference|image)/|c/image)")
if(BPLG_HAS_CUDA)
  list(REMOVE_ITEM sources bplg/runtime/no_cuda.cpp)
else()
  list(FILTER sources EXCLUDE REGEX "^bplg/runtime/cuda/")
endif()

# algorithms/ is included as <bplg/algorithms/...>, in the tree as when installed.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include/bplg")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/algorithms" "${PROJECT_BINARY_DIR}/include/bplg/algorithms" SYMBOLIC)

# Only their headers are taken, so that users of a static bplg need not have them.
bplg_require(nlohmann_json)
bplg_require(OpenCLHeaders)
bplg_require(xxHash)

# The engine and the FFTs are objects of their own, so that the demo need not wait for the rest.
set(later_sources ${sources})
list(FILTER later_sources INCLUDE REGEX "^(algorithms|c)/")
list(FILTER later_sources EXCLUDE REGEX "^algorithms/(fft|rfft)/")
list(REMOVE_ITEM sources ${later_sources})
add_library(bplg_fourier OBJECT ${sources})
add_library(bplg ${library_type} ${later_sources} $<TARGET_OBJECTS:bplg_fourier>)
add_library(bplg::bplg ALIAS bplg)

foreach(part bplg bplg_fourier)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_features(${part} PUBLIC cxx_std_17)
  # Packs are passed by value between inlined functions only, so the notes on their ABI do not apply.
  target_compile_options(${part} PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-Wno-psabi>")
  target_compile_options(${part} PRIVATE -fno-semantic-interposition)
  target_include_directories(${part} PUBLIC
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
    "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_compile_definitions(${part} PRIVATE BPLG_VERSION="${PROJECT_VERSION}")
  if(NOT BPLG_AVX512)
    target_compile_definitions(${part} PUBLIC BPLG_WITHOUT_AVX512)
  endif()
  target_link_libraries(${part} PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
  target_include_directories(${part} SYSTEM PRIVATE
    "$<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>"
    "$<TARGET_PROPERTY:bplg_opencl_headers,INTERFACE_INCLUDE_DIRECTORIES>"
    "$<TARGET_PROPERTY:bplg_xxhash,INTERFACE_INCLUDE_DIRECTORIES>")
  if(BPLG_HAS_CUDA)
    target_include_directories(${part} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} "${BPLG_NVRTC_INCLUDE_DIR}")
    target_compile_definitions(${part} PRIVATE BPLG_TOOLKIT_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
  endif()
endforeach()

# A static library needs the C++ runtime, which the linker of C or Fortran does not add by itself.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^((std)?c\\+\\+|m)$")
if(BPLG_STATIC)
  target_link_libraries(bplg INTERFACE "$<$<NOT:$<LINK_LANGUAGE:CXX>>:${cxx_runtime}>")
endif()

file(GLOB top_headers CONFIGURE_DEPENDS bplg/*.hpp bplg/gpu/*.hpp)
file(GLOB_RECURSE paths CONFIGURE_DEPENDS bplg/core/*.hpp bplg/network/*.hpp bplg/gpu/kernels/*.hpp algorithms/*.hpp)
list(APPEND paths ${top_headers})
set(names "")
foreach(path IN LISTS paths)
  cmake_path(RELATIVE_PATH path OUTPUT_VARIABLE name)
  if(name MATCHES "^algorithms/")
    set(name "bplg/${name}")
  endif()
  list(APPEND names "${name}")
endforeach()
bplg_embed(bplg_fourier builtin_headers "" "${names}" "${paths}")

file(GLOB names CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" configs/*.json)
list(REMOVE_ITEM names configs/schema.json)
list(TRANSFORM names PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE paths)
bplg_embed(bplg_fourier builtin_configs "" "${names}" "${paths}")

add_library(bplg_image ${library_type} ${image_sources})
add_library(bplg::image ALIAS bplg_image)
set_target_properties(bplg_image PROPERTIES EXPORT_NAME image POSITION_INDEPENDENT_CODE ON)
target_compile_options(bplg_image PRIVATE -fno-semantic-interposition)
target_link_libraries(bplg_image PUBLIC bplg)

if(BPLG_BUILD_REFERENCE AND reference_sources)
  bplg_require(Eigen3)
  add_library(bplg_reference ${library_type} ${reference_sources})
  add_library(bplg::reference ALIAS bplg_reference)
  set_target_properties(bplg_reference PROPERTIES EXPORT_NAME reference POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(bplg_reference PUBLIC bplg Eigen3::Eigen)
endif()
