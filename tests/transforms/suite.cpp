#include "tests/transforms/suite.hpp"

#include <map>

namespace bplg::test {
namespace {

struct PathSize {
  Size batch, length;
};

// In the order of Path. Batches leave the last block and the last SIMD pack partly full. Half of 61,440 is
// still too long for a block, as is the padded length of the prime 16,411.
constexpr PathSize path_sizes[] = {{37, 16}, {19, 45}, {3, 2000}, {5, 127}, {2, 61440}, {2, 16411}};

Transform of_reals() {
  Transform transform(Function::fft);
  transform.real_input = true;
  return transform;
}

std::vector<Case> all_cases(bool both_precisions) {
  std::vector<Case> cases;
  int row = 0;
  for (const Transform& transform : distinct_transforms()) {
    for (int path = 0; path <= static_cast<int>(Path::long_prime); ++path) {
      const bool single = (row + path) % 2 == 0;
      cases.emplace_back(transform, static_cast<Path>(path), single ? float32 : float64);
      if (both_precisions && (full() || !cases.back().is_long())) {
        cases.emplace_back(transform, static_cast<Path>(path), single ? float64 : float32);
      }
    }
    ++row;
  }
  return cases;
}

std::vector<Case> layout_cases() {
  return {{Function::fft, Path::short_even, float32},     {Function::fft, Path::prime, float32},
          {Function::fft, Path::several_passes, float32}, {Function::rfft, Path::one_block, float32},
          {Function::irfft, Path::short_even, float64},   {Function::dct, Path::short_odd, float32}};
}

std::vector<Case> covering_cases() {
  std::vector<Case> cases = layout_cases();
  cases.insert(cases.end(), {{Function::fft, Path::one_block, float64},
                             {Function::fft, Path::long_prime, float64},
                             {Function::ifft, Path::short_odd, float32},
                             {Function::ifft, Path::prime, float64},
                             {of_reals(), Path::short_even, float64},
                             {Function::rfft, Path::short_even, float64},
                             {Function::rfft, Path::prime, float32},
                             {Function::rfft, Path::several_passes, float32},
                             {Function::irfft, Path::one_block, float32},
                             {Function::irfft, Path::prime, float32},
                             {Function::irfft, Path::several_passes, float32},
                             {Function::dht, Path::one_block, float32},
                             {Function::dht, Path::prime, float64},
                             {Function::dht, Path::several_passes, float32},
                             {{Function::dct, 1}, Path::one_block, float32},
                             {{Function::dct, 2}, Path::one_block, float64},
                             {{Function::dct, 2}, Path::prime, float32},
                             {{Function::dct, 2}, Path::several_passes, float32},
                             {{Function::dct, 3}, Path::short_even, float32},
                             {{Function::dct, 4}, Path::one_block, float32},
                             {{Function::dct, 4}, Path::short_odd, float64},
                             {{Function::dst, 1}, Path::prime, float32},
                             {{Function::dst, 2}, Path::short_even, float32},
                             {{Function::dst, 3}, Path::prime, float64},
                             {{Function::dst, 4}, Path::several_passes, float32}});
  return cases;
}

void for_each(const std::vector<Case>& cases, const std::function<void(const Case&)>& test) {
  for (const Case& c : cases) attempt(detail::text(c), [&] { test(c); });
}

}  // namespace

Case::Case(const Transform& chosen, Path chosen_path, ElementType chosen_precision)
    : transform(chosen), path(chosen_path), precision(chosen_precision) {
  const PathSize size = path_sizes[static_cast<int>(path)];
  // Type I works on N − 1 points for the cosine and N + 1 for the sine.
  const int extra = !transform.has_types() || transform.type != 1 ? 0 : transform.is_cosine() ? 1 : -1;
  shape = {size.batch, size.length + extra};
}

Array Case::input(Device device, const Layout& layout) const {
  return random_array(transform.input_type(precision), input_shape(), length(), device, layout);
}

Array Case::output(Device device, const Layout& layout) const {
  return {transform.output_type(precision), output_shape(), device, layout};
}

const Array& Case::expected() const {
  static std::map<std::string, Array> known;
  const std::string key = detail::text(*this);
  if (known.count(key) == 0) known.emplace(key, transform.expected(input(Device::cpu()), shape));
  return known.at(key);
}

std::ostream& operator<<(std::ostream& stream, const Case& c) {
  return stream << c.transform << ", " << name_of(c.precision) << ' ' << c.shape;
}

const std::vector<Transform>& distinct_transforms() {
  static const std::vector<Transform> all = {
      Function::fft,      Function::ifft,     of_reals(),         Function::rfft,     Function::irfft,
      Function::dht,      {Function::dct, 1}, {Function::dct, 2}, {Function::dct, 3}, {Function::dct, 4},
      {Function::dst, 1}, {Function::dst, 2}, {Function::dst, 3}, {Function::dst, 4}};
  return all;
}

void Transforms::for_each_case(const std::function<void(const Case&)>& test) {
  for_each(thorough() ? all_cases(device().is_cpu()) : covering_cases(), test);
}

void Transforms::for_some_cases(const std::function<void(const Case&)>& test) {
  for_each(device().is_cpu() ? all_cases(false) : full() ? covering_cases() : layout_cases(), test);
}

INSTANTIATE_TEST_SUITE_P(On, Transforms, testing::ValuesIn(devices()), device_label);

void attempt(const std::string& what, const std::function<void()>& test) {
  SCOPED_TRACE(what);
  try {
    test();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "it threw: " << error.what();
  }
}

void expect_reference_result(const Transform& transform, const Array& in, const Dims& shape) {
  attempt(detail::text(transform, ", ", name_of(in.type()), ' ', in.shape(), " with strides ", in.strides(),
                       " at ", shape),
          [&] { EXPECT_TRUE(is_close(transform.result(in, shape), transform.expected(in, shape))); });
}

Array row_of(const Array& array, Size row) {
  return array.alias(array.type(), {array.shape()[1]}, {array.strides()[1]},
                     row * array.strides()[0] * size_of(array.type()));
}

}  // namespace bplg::test
