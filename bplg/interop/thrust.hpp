/// With this header, arrays may hold the element types of CUDA programs: `thrust::complex`, `float2` and
/// `double2` (which are `cuComplex` and `cuDoubleComplex`), `__half` and `__nv_bfloat16`, and as their
/// complex numbers `__half2` and `__nv_bfloat162`. A `thrust::device_vector` of them is viewed like any other
/// container.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>
#include <thrust/device_ptr.h>
#include <vector_types.h>

#include <bplg/core/view.hpp>

namespace bplg {

template <class T>
struct ElementOf<thrust::complex<T>> {
  using Type = Complex<T>;
};
template <>
struct ElementOf<float2> {
  using Type = Complex<float>;
};
template <>
struct ElementOf<double2> {
  using Type = Complex<double>;
};
template <>
struct ElementOf<__half> {
  using Type = Half;
};
template <>
struct ElementOf<__nv_bfloat16> {
  using Type = BFloat16;
};
template <>
struct ElementOf<__half2> {
  using Type = Complex<Half>;
};
template <>
struct ElementOf<__nv_bfloat162> {
  using Type = Complex<BFloat16>;
};

/// Views of a Thrust pointer. Work goes to whichever GPU holds the memory.
template <class T>
View<T> view(thrust::device_ptr<T> data, const Dims& shape) {
  return {data.get(), shape, Device::cuda()};
}
template <class T>
View<T> view(thrust::device_ptr<T> data, const Dims& shape, const Dims& strides) {
  return {data.get(), shape, strides, Device::cuda()};
}

}  // namespace bplg
