# libbplg_fftw.so: FFTW 3's symbols, for linking or for LD_PRELOAD. It is shared even in a static build.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB entries CONFIGURE_DEPENDS entries/*.cpp)

add_library(bplg_fftw_single OBJECT ${entries})
target_compile_definitions(bplg_fftw_single PRIVATE BPLG_FFTW_SINGLE)
add_library(bplg_fftw SHARED ${sources} ${entries} $<TARGET_OBJECTS:bplg_fftw_single>)
add_library(bplg::fftw ALIAS bplg_fftw)
set_target_properties(bplg_fftw PROPERTIES EXPORT_NAME fftw)

foreach(part bplg_fftw bplg_fftw_single)
  target_link_libraries(${part} PRIVATE bplg)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endforeach()

if(BPLG_INSTALL)
  install(TARGETS bplg_fftw EXPORT bplg_targets)
endif()
