// Calls at the sizes that users have, for the simulator to model. Nothing is written to their arrays, so
// those take none of the host's memory.
#pragma once

#include <bplg/runtime/buffer.hpp>

#include "tests/support/modelled.hpp"
#include "tests/support/transform.hpp"

namespace bplg::test {

// Device memory that a sampled launch reads as zeros.
class Unwritten {
 public:
  OutputView array(ElementType type, const Dims& shape, Size halo = 0) {
    Dims whole = shape;
    for (int axis = 0; axis < shape.size(); ++axis) whole[axis] += 2 * halo;
    const Dims strides = detail::row_major_strides(whole);
    Size offset = 0;
    for (const Size stride : strides) offset += halo * stride;
    void* const memory = buffers_.emplace_back(0, detail::checked_count(whole) * size_of(type)).data();
    return {static_cast<char*>(memory) + offset * size_of(type), type, shape, strides, Device::cuda()};
  }

 private:
  std::vector<detail::DeviceBuffer> buffers_;
};

struct Job {
  std::string name;
  std::function<Modelled()> model;
};

// Lines enough for 2^25 points, which is several times any L2.
inline Dims batch_of(Size length) { return {std::max<Size>((Size{1} << 25) / length, 1), length}; }

// Along the last axis, unless the transform names its own.
Job transform_job(const Transform& transform, ElementType precision, const Dims& shape);

// Of signals that a prepared filter of 129 taps extends to the rows of `shape`.
Job convolution_job(ElementType type, const Dims& shape);

// The same in float, with a filter for each row. Its last launch is the convolution itself.
Job filter_bank_job(const Dims& shape);

// Of a function such as plan_scan.
Job builtin_job(const std::string& name, const std::function<Plan(const InputView&, const OutputView&)>& plan,
                const Dims& shape);

// Dominant systems along `axis`, with a status array. Each array is the inside of a grid with a `halo` of so
// many elements on every side.
Job solve_job(ElementType type, const Dims& shape, int axis, Size halo = 0,
              const TridiagonalOptions& options = {});

// The same with one matrix of floats. Its ceiling is against a copy of the right-hand sides alone.
Job one_matrix_job(const Dims& shape, int axis, bool prepared);

Job pentadiagonal_job(const Dims& shape, int axis);

}  // namespace bplg::test
