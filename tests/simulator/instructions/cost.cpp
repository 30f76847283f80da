#include "instructions/cost.hpp"

#include <algorithm>

namespace sim {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Words words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

}  // namespace

Cost cost_of(const Statement& statement) {
  const auto is = [&](Words opcodes) { return is_among(statement.opcode, opcodes); };
  const auto has = [&](Words wanted) {
    return std::any_of(statement.modifiers.begin(), statement.modifiers.end(),
                       [&](std::string_view modifier) { return is_among(modifier, wanted); });
  };
  const bool floating = has({"f32", "f64"});

  // These become operands of other instructions, or a choice of registers.
  if (is({"mov", "cvta"}) || (is({"ld"}) && has({"param"})) || (is({"neg", "abs"}) && floating))
    return {0, 0};
  if (is({"cvt"}) && has({"u32"}) && has({"u64"})) return {0, 0};
  if (is({"ld", "st", "atom", "red", "cp"})) return {1, 0};

  // Each is a first guess and its refinement, with a test for the rare operands that need more.
  if (is({"div", "rcp", "sqrt"}) && has({"f64"})) return {16, 8};
  if (is({"rcp"}) && has({"approx"}) && has({"ftz"})) return {1, 0};
  if (is({"div", "rcp", "sqrt"}) && floating) return {static_cast<uint8_t>(has({"approx"}) ? 2 : 10), 0};
  if (is({"div", "rem"})) return {static_cast<uint8_t>(has({"u64", "s64"}) ? 70 : 20), 0};

  // Registers have 32 bits, and only sums, products and comparisons of doubles have a unit of their own.
  if (is({"min", "max"}) && has({"f64"})) return {4, 1};
  if (has({"f64"})) return is({"selp", "copysign"}) ? Cost{2, 0} : Cost{1, 1};
  if (!has({"b64", "u64", "s64"}) || is({"cvt"})) return {1, 0};
  return {static_cast<uint8_t>(is({"mul", "mad"}) ? 3 : 2), 0};
}

}  // namespace sim
