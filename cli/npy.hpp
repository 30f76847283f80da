// Arrays in NumPy's .npy files. A failure throws Error with the file's name and the cause.
#pragma once

#include "cli/host_array.hpp"
#include "cli/npy_header.hpp"

namespace bplg::cli {

// What becomes of a 64-bit integer that no double equals.
enum class Rounding { refused, allowed };

// In the file's order, as NpyHeader::type(). Memory is allocated only for what the file is seen to hold.
HostArray read_npy(const std::string& path, Rounding rounding = Rounding::refused);
HostArray read_npy(std::istream& stream, Rounding rounding = Rounding::refused);

// Reads no more than the header, but refuses a file that is too short for it.
NpyHeader read_npy_header(const std::string& path);

// All or nothing: see replace_file.
void write_npy(const std::string& path, const HostArray& array);

}  // namespace bplg::cli
