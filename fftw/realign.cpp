#include "fftw/realign.hpp"

#include <cstring>

namespace bplg::fftw {
namespace {

// Between two arrays of this layout, over its axes from `axis` on.
void copy_bytes(const InputView& layout, const std::byte* from, std::byte* to, int axis = 0) {
  const Size bytes = size_of(layout.type());
  if (axis == layout.rank()) {
    std::memcpy(to, from, bytes);
    return;
  }
  const Size step = layout.strides()[axis] * bytes;
  for (Size i = 0; i < layout.shape()[axis]; ++i)
    copy_bytes(layout, from + i * step, to + i * step, axis + 1);
}

}  // namespace

void run_realigned(const detail::Program& program, const Addresses& arrays, const Run& run) {
  if (program.tasks.empty()) return;
  const auto count = static_cast<int>(program.arguments.size());
  std::vector<std::vector<std::byte>> memory;
  Addresses copies{};
  for (int i = 0; i < count; ++i) {
    const detail::Argument& argument = program.arguments[i];
    if (arrays[i] == nullptr) continue;  // the run refuses it
    auto* const copy =
        memory.emplace_back(argument.end_byte - argument.first_byte).data() - argument.first_byte;
    if (i < program.inputs) copy_bytes(argument.layout, static_cast<const std::byte*>(arrays[i]), copy);
    copies[i] = copy;
  }
  program.run_at(copies.data(), count, run);
  for (int i = program.inputs; i < count; ++i)
    copy_bytes(program.arguments[i].layout, static_cast<std::byte*>(copies[i]),
               static_cast<std::byte*>(arrays[i]));
}

}  // namespace bplg::fftw
