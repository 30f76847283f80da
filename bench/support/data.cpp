#include "bench/support/data.hpp"

#include <bplg/runtime/buffer.hpp>

#include <cstdlib>
#include <cstring>
#include <map>
#include <random>

#include "bench/support/harness.hpp"

#ifdef BPLG_BENCH_HAS_DRIVER
#include <bplg/runtime/context.hpp>

#include "bench/support/driver.hpp"
#endif

namespace bplg::bench {
namespace {

// Random numbers repeat after this many. It is prime, so that rows do not repeat with them.
constexpr Size tile_length = 1000003;

std::shared_ptr<void> allocate(Size bytes, Device device) {
  if (device.is_cuda()) {
    const auto buffer = std::make_shared<detail::DeviceBuffer>(device.index(), bytes);
    return {buffer, buffer->data()};
  }
  constexpr Size cache_line = 64;
  void* const data = std::aligned_alloc(cache_line, (bytes / cache_line + 1) * cache_line);
  if (data == nullptr) throw std::bad_alloc();
  return {data, std::free};
}

template <class T>
const T* random_tile() {
  static const std::vector<T> tile = [] {
    std::mt19937_64 engine;
    std::vector<T> values(tile_length);
    for (T& value : values) {
      const auto bits = static_cast<std::int64_t>(engine());
      if constexpr (std::is_integral_v<T>) {
        value = bits;
      } else {
        value = T(static_cast<detail::Computed<T>>(static_cast<double>(bits) * 0x1p-63));
      }
    }
    return values;
  }();
  return tile.data();
}

}  // namespace

Data::Data(std::shared_ptr<void> memory, ElementType type, const Dims& shape, Device device)
    : OutputView(memory.get(), type, shape, device), memory_(std::move(memory)) {}

Data::Data(ElementType type, const Dims& shape, Device device)
    : Data(allocate(detail::checked_count(shape) * size_of(type), device), type, shape, device) {}

void Data::repeat(const void* tile, Size tile_bytes) const {
  char* const start = static_cast<char*>(data());
#ifdef BPLG_BENCH_HAS_DRIVER
  if (device().is_cuda()) {
    // One tile crosses the bus, and the GPU doubles what it has.
    const detail::ContextScope context(device().index());
    detail::upload(device().index(), start, tile, std::min(tile_bytes, bytes()), nullptr);
    for (Size done = tile_bytes; done < bytes(); done *= 2) {
      BPLG_CALL("cuda", cuMemcpyDtoDAsync, address_of(start + done), address_of(start),
                std::min(done, bytes() - done), nullptr);
    }
    return;
  }
#endif
  for (Size done = 0; done < bytes(); done += tile_bytes)
    std::memcpy(start + done, tile, std::min(tile_bytes, bytes() - done));
}

void Data::fill_bytes(unsigned char value) const {
#ifdef BPLG_BENCH_HAS_DRIVER
  if (device().is_cuda()) {
    const detail::ContextScope context(device().index());
    return BPLG_CALL("cuda", cuMemsetD8Async, address_of(data()), value, bytes(), nullptr);
  }
#endif
  std::memset(data(), value, bytes());
}

void Data::fill_random() const {
  if (modelling() && device().is_cuda()) return;
  switch (type()) {
    case ElementType::float32:
    case ElementType::complex64:
      return repeat(random_tile<float>(), tile_length * 4);
    case ElementType::float64:
    case ElementType::complex128:
      return repeat(random_tile<double>(), tile_length * 8);
    case ElementType::float16:
      return repeat(random_tile<Half>(), tile_length * 2);
    case ElementType::bfloat16:
      return repeat(random_tile<BFloat16>(), tile_length * 2);
    default:
      return repeat(random_tile<std::int64_t>(), tile_length * 8);
  }
}

void Data::poison() const {
  if (!modelling()) fill_bytes(0xff);
}

void Data::assign(const Data& host) const {
  if (host.type() != type() || host.shape() != shape() || !host.device().is_cpu()) {
    detail::fail("assign needs a host array of ", name_of(type()), " and shape ", shape());
  }
  repeat(host.data(), bytes());
}

void Data::copy_to_host(void* destination, Size first, Size count) const {
  const char* const source = static_cast<const char*>(data()) + first * size_of(type());
  if (device().is_cuda()) {
    detail::download(device().index(), destination, source, count * size_of(type()), nullptr);
  } else {
    std::memcpy(destination, source, count * size_of(type()));
  }
}

Data Data::slice_on_host(Size i) const {
  Dims one = shape();
  one[0] = 1;
  Data slice(type(), one);
  copy_to_host(slice.data(), i * slice.size(), slice.size());
  return slice;
}

Data Data::line_on_host(Size first, Size count, Size stride) const {
  Data line(type(), {count});
  const Size together = stride == 1 ? count : 1;
  for (Size i = 0; i < count; i += together)
    copy_to_host(static_cast<char*>(line.data()) + i * size_of(type()), first + i * stride, together);
  return line;
}

Data reference_answer(const std::string& problem, Size index, const std::function<Data()>& compute) {
  static std::string last_problem;
  static std::map<Size, Data> answers;
  if (problem != last_problem) answers.clear();
  last_problem = problem;
  const auto found = answers.find(index);
  return found != answers.end() ? found->second : answers.emplace(index, compute()).first->second;
}

}  // namespace bplg::bench
