#include <bplg/tune/outputs.hpp>

#include <bplg/plan/overlap.hpp>

#include <cmath>
#include <cstring>
#include <limits>

namespace bplg::detail::tuner {
namespace {

// The bytes from a view's first element in memory to its last. A gap within them is part of its allocation.
struct Extent {
  explicit Extent(const InputView& view) {
    const Reach reach = reach_of(view.shape(), view.strides());
    before = -reach.lowest * size_of(view.type());
    bytes = before + (reach.highest + 1) * size_of(view.type());
    first = static_cast<std::byte*>(const_cast<void*>(view.data())) - before;
  }

  Size before, bytes;
  std::byte* first;
};

Bytes copy_of(const InputView& view, const Backend& backend, Stream stream) {
  const Extent extent(view);
  if (is_on_host(view)) return {extent.first, extent.first + extent.bytes};
  Bytes copy(extent.bytes);
  backend.download(copy.data(), extent.first, copy.size(), stream);
  return copy;
}

// visit(offset) for each element, in bytes from the view's address.
template <class Visit>
void for_each_element(const InputView& view, const Visit& visit, int axis = 0, Size offset = 0) {
  const Size step = view.strides()[axis] * size_of(view.type());
  for (Size i = 0; i < view.shape()[axis]; ++i, offset += step) {
    if (axis + 1 == view.rank()) {
      visit(offset);
    } else {
      for_each_element(view, visit, axis + 1, offset);
    }
  }
}

template <class T>
T load(const std::byte* at) {
  T value;
  std::memcpy(static_cast<void*>(&value), at, sizeof value);
  return value;
}

// The real numbers that elements of a type consist of.
struct Numbers {
  int parts;
  double (*read)(const std::byte*);
  double tolerance;  // 0 for integers, which are compared by their bits
};

template <class T>
double read_as(const std::byte* at) {
  return static_cast<double>(static_cast<Computed<T>>(load<T>(at)));
}

Numbers numbers_of(ElementType type) {
  // Two results within the library's own bound, about 17 roundings, differ by 34 at most. Sixteen-bit
  // floats are computed in float and rounded once.
  const int parts = holds_complex(type) ? 2 : 1;
  switch (part_type(type)) {
    case ElementType::float16:
      return {parts, read_as<Half>, 4 * 0x1p-11};
    case ElementType::bfloat16:
      return {parts, read_as<BFloat16>, 4 * 0x1p-8};
    case ElementType::float32:
      return {parts, read_as<float>, 50 * 0x1p-24};
    case ElementType::float64:
      return {parts, read_as<double>, 50 * 0x1p-53};
    case ElementType::boolean:
    case ElementType::uint8:
      return {1, read_as<std::uint8_t>, 0};
    case ElementType::int16:
    case ElementType::uint16:
      return {1, read_as<std::int16_t>, 0};
    default:
      return {1, size_of(type) == 4 ? read_as<std::int32_t> : read_as<std::int64_t>, 0};
  }
}

double relative_error(const InputView& actual, const InputView& expected) {
  constexpr long double infinity = std::numeric_limits<long double>::infinity();
  const Numbers numbers = numbers_of(actual.type());
  const int bytes = size_of(actual.type()) / numbers.parts;
  const auto* const got = static_cast<const std::byte*>(actual.data());
  const auto* const wanted = static_cast<const std::byte*>(expected.data());
  long double error = 0;
  long double size = 0;
  for_each_element(actual, [&](Size offset) {
    for (int part = 0; part < numbers.parts; ++part, offset += bytes) {
      const long double a = numbers.read(got + offset);
      const long double b = numbers.read(wanted + offset);
      if (std::isfinite(b)) size += b * b;
      if (std::isfinite(a - b)) {
        error += (a - b) * (a - b);
      } else if (a != b && !(std::isnan(a) && std::isnan(b))) {
        error = infinity;
      }
      // A double holds only the upper bits of a 64-bit integer.
      if (numbers.tolerance == 0 && a == b && std::memcmp(got + offset, wanted + offset, bytes) != 0) ++error;
    }
  });
  return error == 0 ? 0 : static_cast<double>(std::sqrt(error / size));
}

}  // namespace

void spoil(const std::vector<InputView>& outputs, const Backend& backend, Stream stream) {
  for (const InputView& view : outputs) {
    const Extent extent(view);
    const bool on_device = !is_on_host(view);
    Bytes copy = on_device ? copy_of(view, backend, stream) : Bytes();
    std::byte* const data = (on_device ? copy.data() : extent.first) + extent.before;
    for_each_element(view, [&](Size offset) { std::memset(data + offset, 0xff, size_of(view.type())); });
    if (on_device) backend.upload(extent.first, copy.data(), copy.size(), stream);
  }
}

Outputs::Outputs(const std::vector<InputView>& outputs, const Backend& backend, Stream stream) {
  for (const InputView& view : outputs) {
    const Bytes& copy = bytes_.emplace_back(copy_of(view, backend, stream));
    views_.emplace_back(copy.data() + Extent(view).before, view.type(), view.shape(), view.strides());
  }
}

bool Outputs::are_telling() const {
  bool telling = false;
  for (const InputView& view : views_) {
    const Numbers numbers = numbers_of(view.type());
    const auto* const data = static_cast<const std::byte*>(view.data());
    for_each_element(view, [&](Size offset) {
      for (int part = 0; part < numbers.parts && !telling; ++part)
        telling = std::isnormal(numbers.read(data + offset + part * size_of(view.type()) / 2));
    });
  }
  return telling;
}

std::string Outputs::differences(const Outputs& expected, std::optional<double> tolerance) const {
  for (std::size_t i = 0; i < views_.size(); ++i) {
    const double error = relative_error(views_[i], expected.views_[i]);
    const double limit = tolerance.value_or(numbers_of(views_[i].type()).tolerance);
    if (error > limit)
      return text("it is ", error, " from the default heuristic's result, and the limit is ", limit);
  }
  return "";
}

}  // namespace bplg::detail::tuner
