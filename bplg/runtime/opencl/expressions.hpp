// LLVM's operations on one lane, as expressions of OpenCL C.
//
// An integer of any width is held in a bool, a uint or a ulong, with its upper bits zero. Unsigned arithmetic
// wraps as LLVM's does, and C promotes none of it. A pointer is a char* into its address space.
#pragma once

#include <bplg/runtime/opencl/ir_reader.hpp>

#include <optional>

namespace bplg::detail::opencl {

struct Lane {
  Scalar type;
  std::string text;                                 // needs no parentheses as an operand
  std::string_view space = {};                      // of a pointer, once it is known, such as "__local"
  std::optional<unsigned long long> constant = {};  // its bits
};
using Lanes = std::vector<Lane>;

inline constexpr std::string_view global_space = "__global";

// The type of a variable, and of a lane in memory. A pointer is stored as an integer.
std::string held_as(Scalar type, std::string_view space = global_space);
std::string stored_as(Scalar type);

Lane constant_lane(Scalar type, unsigned long long bits);
// From LLVM's spelling of a number.
Lane literal_lane(Scalar type, std::string_view token);

// As an int or a long.
std::string with_sign(const Lane& x);

// An operation has LLVM's name, such as "ashr" or "sitofp". Ask first whether it is of that kind.
bool is_binary(std::string_view operation);
bool is_conversion(std::string_view operation);
Lane binary(std::string_view operation, const Lane& a, const Lane& b);
Lane converted(std::string_view operation, const Lane& x, Scalar to);
Lane compared(std::string_view predicate, const Lane& a, const Lane& b);

// The same bits, the lowest first, in `count` lanes of another type.
Lanes reinterpreted(const Lanes& from, Scalar to, Size count);

// A function without effects: an intrinsic such as "llvm.fabs.f32", one of libm, or a built-in. It may have a
// second result, its overflow.
Lanes called(std::string_view function, const Lanes& arguments, Scalar result);

}  // namespace bplg::detail::opencl
