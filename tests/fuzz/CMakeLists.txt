# scripts/fuzz links these with libFuzzer. Here they are only compiled, so that they keep up with the code.

add_library(fuzz_targets OBJECT config.cpp npy.cpp)
target_link_libraries(fuzz_targets PRIVATE bplg::bplg)
