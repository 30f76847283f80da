// From a function of whole lines to a Step, for a method whose dataflow depends on the data.
#pragma once

#include <bplg/cpu/kernels/line_loop.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg::detail {

/// A step that gives each whole line to a function, on a CPU. It must be the only step of its chain, and
/// takes no policy. `type` is that of the line's elements, with float for 16-bit floats. The function has
///
///   Size scratch_bytes(Size length) const
///   template <int Bytes>
///   BPLG_FN void run(const std::byte* in, std::byte* out, Size length, std::byte* scratch) const
///
/// `run` is compiled for each instruction set, whose registers have `Bytes` bytes. Its lines are contiguous,
/// and may be the same. Its scratch is aligned to 64 bytes. It must not throw.
template <class Function>
Step make_line_step(const Function& function, ElementType type, Size length) {
  static_assert(std::is_trivially_copyable_v<Function>,
                "bplg: a function of lines must be trivially copyable");
  Step step;
  step.kind = Kind::line;
  step.spelling = demangle(typeid(Function));
  step.name = name_of_operator<Function>();
  step.input = step.state = step.output = {facts(type).spelling, size_of(type), {type}};
  step.input_length = step.output_length = step.segment = length;
  step.type = &typeid(Function);
  step.object = bytes_of(function);
  step.takes_policy = false;
  step.line = &cpu::line_kernels<Function>;
  return step;
}

}  // namespace bplg::detail
