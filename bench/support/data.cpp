#include "bench/support/data.hpp"

#include <bplg/runtime/buffer.hpp>

#include <cstdlib>
#include <cstring>
#include <random>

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
  for (Size done = 0; done < bytes(); done += tile_bytes) {
    char* const destination = static_cast<char*>(data()) + done;
    const Size count = std::min(tile_bytes, bytes() - done);
    if (device().is_cuda()) {
      detail::upload(device().index(), destination, tile, count, nullptr);
    } else {
      std::memcpy(destination, tile, count);
    }
  }
}

void Data::fill_random() const {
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
  static const std::string ones(Size{8} << 20, '\xff');
  repeat(ones.data(), static_cast<Size>(ones.size()));
}

void Data::assign(const Data& host) const {
  if (host.type() != type() || host.shape() != shape() || !host.device().is_cpu()) {
    detail::fail("assign needs a host array of ", name_of(type()), " and shape ", shape());
  }
  repeat(host.data(), bytes());
}

Data Data::slice_on_host(Size i) const {
  Dims one = shape();
  one[0] = 1;
  Data slice(type(), one);
  const char* const source = static_cast<const char*>(data()) + i * slice.bytes();
  if (device().is_cuda()) {
    detail::download(device().index(), slice.data(), source, slice.bytes(), nullptr);
  } else {
    std::memcpy(slice.data(), source, slice.bytes());
  }
  return slice;
}

}  // namespace bplg::bench
