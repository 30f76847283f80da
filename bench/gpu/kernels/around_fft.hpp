// The kernels that a user of cuFFT writes around it for a cosine, sine or Hartley transform of even length N.
// A thread handles two reals of a row.
//
//   Type II (Makhoul): v = x's even elements, then its odd ones reversed; c = e^(−πi k / 2N) rfft(v)[k];
//                      y[k] = 2 Re c, y[N − k] = −2 Im c. The sine negates the odd elements and reverses y.
//   Type IV:           t[j] = e^(−πi (4j + 1) / 4N) (x[2j] + i x[N − 1 − 2j]); c = e^(−πi k / N) fft(t)[k];
//                      y[2k] = 2 Re c, y[N − 1 − 2k] = −2 Im c.
//   Hartley:           c = rfft(x)[k]; y[k] = Re c − Im c, y[N − k] = Re c + Im c.
#pragma once

namespace bplg::bench {

template <class T>
struct alignas(2 * sizeof(T)) Two {
  T x, y;
};

struct AroundFft {
  const void* in;
  void* out;
  const void* twiddles;  // one for each thread of a row
  unsigned length;
  unsigned threads_a_row;
  unsigned threads;
};

#ifdef __CUDACC__

struct Place {
  unsigned row, k;
  bool active;
};

__device__ inline Place place_in(const AroundFft& p) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  return {thread / p.threads_a_row, thread % p.threads_a_row, thread < p.threads};
}

template <class T>
__device__ Two<T> twiddled(Two<T> z, const AroundFft& p, unsigned k) {
  const Two<T> w = static_cast<const Two<T>*>(p.twiddles)[k];
  return {z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x};
}

template <class T, bool sine>
__global__ void before_type2(AroundFft p) {
  const auto [row, j, active] = place_in(p);
  if (!active) return;
  const Two<T> pair = static_cast<const Two<T>*>(p.in)[row * p.threads_a_row + j];
  T* const v = static_cast<T*>(p.out) + row * p.length;
  v[j] = pair.x;
  v[p.length - 1 - j] = sine ? -pair.y : pair.y;
}

template <class T, bool sine>
__global__ void after_type2(AroundFft p) {
  const auto [row, k, active] = place_in(p);
  if (!active) return;
  const Two<T> c = twiddled(static_cast<const Two<T>*>(p.in)[row * p.threads_a_row + k], p, k);
  T* const y = static_cast<T*>(p.out) + row * p.length;
  y[sine ? p.length - 1 - k : k] = 2 * c.x;
  if (k > 0 && 2 * k < p.length) y[sine ? k - 1 : p.length - k] = -2 * c.y;
}

template <class T>
__global__ void before_type4(AroundFft p) {
  const auto [row, j, active] = place_in(p);
  if (!active) return;
  const T* const x = static_cast<const T*>(p.in) + row * p.length;
  static_cast<Two<T>*>(p.out)[row * p.threads_a_row + j] =
      twiddled(Two<T>{x[2 * j], x[p.length - 1 - 2 * j]}, p, j);
}

template <class T>
__global__ void after_type4(AroundFft p) {
  const auto [row, k, active] = place_in(p);
  if (!active) return;
  const Two<T> c = twiddled(static_cast<const Two<T>*>(p.in)[row * p.threads_a_row + k], p, k);
  T* const y = static_cast<T*>(p.out) + row * p.length;
  y[2 * k] = 2 * c.x;
  y[p.length - 1 - 2 * k] = -2 * c.y;
}

template <class T>
__global__ void after_hartley(AroundFft p) {
  const auto [row, k, active] = place_in(p);
  if (!active) return;
  const Two<T> c = static_cast<const Two<T>*>(p.in)[row * p.threads_a_row + k];
  T* const y = static_cast<T*>(p.out) + row * p.length;
  y[k] = c.x - c.y;
  if (k > 0 && 2 * k < p.length) y[p.length - k] = c.x + c.y;
}

#endif

}  // namespace bplg::bench
