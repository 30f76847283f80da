// One call made through C and through C++. Other suites show that C++ is right; these show that C reaches it.
#pragma once

#include <bplg/bplg.h>

#include <cstring>
#include <functional>

#include "tests/support/calls.hpp"

namespace bplg::test {

inline constexpr ElementType f32 = ElementType::float32, f64 = ElementType::float64,
                             c128 = ElementType::complex128;
inline const Dims box{6, 8};

inline Array noise(ElementType type = f64, const Dims& shape = box) {
  static std::uint64_t seed = 0;
  return random_array(type, shape, ++seed);
}

inline Array room(ElementType type = f64, const Dims& shape = box) { return {type, shape}; }

// By name, so that it does not lean on the order of either list.
inline int c_type(ElementType type) {
  using T = ElementType;
  const std::pair<T, int> all[] = {
      {T::float16, BPLG_FLOAT16}, {T::bfloat16, BPLG_BFLOAT16},   {T::float32, BPLG_FLOAT32},
      {T::float64, BPLG_FLOAT64}, {T::complex64, BPLG_COMPLEX64}, {T::complex128, BPLG_COMPLEX128},
      {T::int32, BPLG_INT32},     {T::int64, BPLG_INT64},         {T::uint32, BPLG_UINT32},
      {T::uint64, BPLG_UINT64},   {T::complex32, BPLG_COMPLEX32}, {T::bcomplex32, BPLG_BCOMPLEX32},
      {T::boolean, BPLG_BOOL},    {T::uint8, BPLG_UINT8},         {T::int16, BPLG_INT16},
      {T::uint16, BPLG_UINT16}};
  for (const auto& [own, constant] : all) {
    if (own == type) return constant;
  }
  return 0;
}

inline bplg_device c_device(Device device) {
  return {device.is_cuda()     ? BPLG_CUDA
          : device.is_opencl() ? BPLG_OPENCL
                               : BPLG_CPU,
          device.index(), nullptr};
}

// A view as C describes it. It converts to a pointer, which lasts to the end of the statement.
class Described {
 public:
  explicit Described(const InputView& view)
      : shape_(view.shape().begin(), view.shape().end()),
        strides_(view.strides().begin(), view.strides().end()),
        array_{view.data(),   c_type(view.type()), view.rank(),
               shape_.data(), strides_.data(),     c_device(view.device())} {}
  Described(const Described&) = delete;

  operator const bplg_array*() const { return &array_; }

 private:
  std::vector<std::int64_t> shape_, strides_;
  bplg_array array_;
};

// Values that last as long as the program, for a list to point to.
template <class T, auto... Values>
inline constexpr T values_of[] = {Values...};
template <int... Values>
inline constexpr bplg_ints c_ints{values_of<int, Values...>, sizeof...(Values)};
template <int... Values>
inline constexpr bplg_sizes c_sizes{values_of<std::int64_t, Values...>, sizeof...(Values)};

inline bplg_doubles c_doubles(const std::vector<double>& values) {
  return {values.data(), static_cast<std::int64_t>(values.size())};
}

inline std::string explanation(bplg_plan plan) {
  char words[8192] = "";
  EXPECT_EQ(bplg_explain(plan, words, sizeof words, nullptr), BPLG_OK);
  return words;
}

// The part of Twins that needs no template.
class Outcomes {
 protected:
  Outcomes(std::vector<Array> inputs, std::vector<Array> outputs)
      : inputs_(std::move(inputs)), outputs_(std::move(outputs)) {}

  // `in_cpp` runs the call, and returns its plan's explanation.
  void compare(bplg_code planned, bplg_plan plan, const std::function<std::string()>& in_cpp) {
    SCOPED_TRACE(detail::text("comparison ", ++count_));
    ASSERT_EQ(planned, BPLG_OK) << bplg_last_error();
    std::vector<void*> addresses;
    for (const auto* arrays : {&inputs_, &outputs_}) {
      for (const Array& array : *arrays) addresses.push_back(array.data());
    }
    EXPECT_EQ(bplg_execute_many(plan, addresses.data(), static_cast<int>(addresses.size()), nullptr), BPLG_OK)
        << bplg_last_error();
    const std::string from_c = with_outputs(explanation(plan));
    EXPECT_EQ(bplg_destroy(plan), BPLG_OK);
    EXPECT_TRUE(from_c == with_outputs(in_cpp())) << "C and C++ differ";
    EXPECT_TRUE(from_c != previous_) << "the option changes nothing here, so it is not tested";
    previous_ = from_c;
  }

  const std::vector<Array>& inputs() const { return inputs_; }
  const std::vector<Array>& outputs() const { return outputs_; }

 private:
  // It wipes them, so that the next run must write its own.
  std::string with_outputs(std::string words) const {
    for (const Array& array : outputs_) {
      words += array.bytes();
      std::memset(array.data(), 0xff, array.size() * size_of(array.type()));
    }
    return words;
  }

  std::vector<Array> inputs_, outputs_;
  std::string previous_;
  int count_ = 0;
};

// Each comparison requires the same plan and the same bits from both, and something else than the one before.
// The arrays are on the host, and the outputs are dense.
template <class Given, class Own>
class Twins : Outcomes {
 public:
  using InC = std::function<bplg_code(bplg_plan*, const Given*)>;

  Twins(std::vector<Array> in, std::vector<Array> out, InC in_c,
        std::function<std::string(const Own&)> in_cpp)
      : Outcomes(std::move(in), std::move(out)), in_c_(std::move(in_c)), in_cpp_(std::move(in_cpp)) {}

  Twins(std::vector<Array> in, std::vector<Array> out, InC in_c, std::function<Plan(const Own&)> planner)
      : Outcomes(std::move(in), std::move(out)),
        in_c_(std::move(in_c)),
        in_cpp_([this, planner](const Own& own) {
          const Plan plan = planner(own);
          std::vector<const InputView*> views;
          for (const auto* arrays : {&inputs(), &outputs()}) {
            for (const Array& array : *arrays) views.push_back(&array);
          }
          plan.execute(views.data(), static_cast<int>(views.size()));
          return plan.explain();
        }) {}

  Twins(bplg_code (*in_c)(bplg_plan*, const bplg_array*, const bplg_array*, const Given*),
        Plan (*planner)(const InputView&, const OutputView&, const Own&), const Array& in, const Array& out)
      : Twins(
            {in}, {out},
            [=](bplg_plan* plan, const Given* c) { return in_c(plan, Described(in), Described(out), c); },
            [=](const Own& own) { return planner(in, out, own); }) {}

  Twins(const Twins&) = delete;

  // With a null pointer for the options.
  Twins& by_default() { return compared(nullptr); }

  // Changes add up.
  Twins& with(const std::function<void(Given&, Own&)>& change) {
    change(given_, own_);
    return compared(&given_);
  }

  template <int... Axes>
  Twins& along() {
    return with([](Given& c, Own& own) { c.axes = c_ints<Axes...>, own.axes = {Axes...}; });
  }

 private:
  Twins& compared(const Given* given) {
    bplg_plan plan = nullptr;
    const bplg_code code = in_c_(&plan, given);
    compare(code, plan, [&] { return in_cpp_(own_); });
    return *this;
  }

  InC in_c_;
  std::function<std::string(const Own&)> in_cpp_;
  Given given_{};
  Own own_;
};

}  // namespace bplg::test

// An argument for Twins::with, which sets a member of the same name in each language.
#define BPLG_SET(member, in_c, ...) [&](auto& c, auto& own) { c.member = in_c, own.member = __VA_ARGS__; }
