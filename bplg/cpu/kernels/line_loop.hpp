// The loop of a function that takes whole lines, compiled for each instruction set.
#pragma once

#include <bplg/cpu/kernels/frame.hpp>
#include <bplg/cpu/simd/isa.hpp>

namespace bplg::detail::cpu {

// Contiguous lines, `tile` bytes apart.
struct LineCall {
  const void* function;
  Plane from, to;
  Size length, lines;
  std::byte* scratch;
};

using LineEntry = void (*)(const LineCall*);

struct LineKernels {
  LineEntry (*loop_for)(Isa);
  Size (*scratch_bytes)(const void* function, Size length);
};

template <class Function>
struct LineLoop {
  template <int Bytes>
  static BPLG_FN void run(const LineCall* given) {
    const LineCall call = *given;
    const Function function = *static_cast<const Function*>(call.function);
    for (Size line = 0; line < call.lines; ++line) {
      function.template run<Bytes>(call.from.moved(0, line).data, call.to.moved(0, line).data, call.length,
                                   call.scratch);
    }
  }

  static Size scratch_bytes(const void* function, Size length) {
    return static_cast<const Function*>(function)->scratch_bytes(length);
  }
};

template <class Function>
inline constexpr LineKernels line_kernels = {compiled_for<LineLoop<Function>, const LineCall*>,
                                             LineLoop<Function>::scratch_bytes};

}  // namespace bplg::detail::cpu
