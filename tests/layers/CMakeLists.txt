find_package(Python3 3.9 COMPONENTS Interpreter REQUIRED)
add_test(NAME layers COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_layers.py")
