// bplg convolve. The expected values are worked out by hand from the definition.
#include <cmath>

#include "tests/cli/shell.hpp"

namespace bplg::test {
namespace {

const std::string convolve = "bplg convolve a.npy b.npy out.npy --device cpu ";

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

TEST_F(Cli, ConvolveKeepsThePartThatItsModeNames) {
  save("a.npy", array_of(float64, {1, 2, 3, 4, 5}));
  save("b.npy", array_of(float64, {1, 0, 2}));
  const std::pair<const char*, std::vector<std::complex<double>>> modes[] = {
      {"", {1, 2, 5, 8, 11, 8, 10}},       {"--mode full", {1, 2, 5, 8, 11, 8, 10}},
      {"--mode same", {2, 5, 8, 11, 8}},   {"--mode valid", {5, 8, 11}},
      {"--mode causal", {1, 2, 5, 8, 11}}, {"--mode circular --threads 2", {9, 12, 5, 8, 11}}};
  for (const auto& [mode, expected] : modes) {
    EXPECT_EQ(succeed(convolve + mode), "");
    EXPECT_TRUE(is_close(load("out.npy"), array_of(float64, expected))) << mode;
  }
  succeed("bplg convolve b.npy a.npy out.npy --device cpu --mode same");
  EXPECT_TRUE(is_close(load("out.npy"), array_of(float64, {5, 8, 11})));
}

TEST_F(Cli, ConvolveTakesAllAxesUnlessToldOtherwise) {
  save("a.npy", array_of(float32, {1, 2, 3, 4}, {2, 2}));
  // Column-major, so its rows are 1, 1 and 0, 2.
  write("b.npy", npy_file("<f4", "(2, 2)", bytes_of<float>({1, 0, 1, 2}), true));
  succeed(convolve + "--check");
  EXPECT_TRUE(is_close(load("out.npy"), array_of(float32, {1, 3, 2, 3, 9, 8, 0, 6, 8}, {3, 3})));
  for (const Device device : devices()) {
    EXPECT_TRUE(mentions(
        succeed("bplg convolve a.npy b.npy out.npy --axes -1 --check --device " + device.name()),
        {"convolve on " + device.name(), "float32 (2, 2) with float32 (2, 2) to float32 (2, 3)", "1e-06"}));
    EXPECT_TRUE(is_close(load("out.npy"), array_of(float32, {1, 3, 2, 0, 6, 8}, {2, 3})));
  }
}

TEST_F(Cli, DtypeFloat16RoundsTheRealArraysOfAConvolutionOrATransform) {
  const auto halves = [](const std::vector<std::uint16_t>& bits) { return bytes_of(bits); };
  const auto holds = [&](const std::string& data) {
    const std::string file = read_file(folder / "out.npy");
    return file.find("'<f2'") != file.npos && file.substr(file.size() - data.size()) == data;
  };
  write("a.npy", npy_file("<f2", "(2,)", halves({0x3c00, 0x4000})));  // 1 and 2
  save("b.npy", array_of(float64, {1, 3}));
  succeed(convolve + "--dtype float16 --check");
  EXPECT_TRUE(holds(halves({0x3c00, 0x4500, 0x4600})));  // 1, 5 and 6
  succeed("bplg dht a.npy out.npy --device cpu --dtype float16 --check");
  EXPECT_TRUE(holds(halves({0x4200, 0xbc00})));  // 3 and −1
  succeed("bplg dht a.npy out.npy --device cpu");
  EXPECT_EQ(load("out.npy").type(), float32);

  succeed("bplg rfft a.npy bins.npy --device cpu --dtype float16 --check");
  EXPECT_EQ(load("bins.npy").type(), complex64);
  succeed("bplg irfft bins.npy out.npy --device cpu --dtype float16 --check");
  EXPECT_TRUE(holds(halves({0x3c00, 0x4000})));
  EXPECT_TRUE(fails(convolve + "--dtype bfloat16", {".npy", "cannot hold bfloat16"}));
}

TEST_F(Cli, ConvolveAsksForTheAxesOfAFilterOfLowerRank) {
  save("a.npy", array_of(float32, {1, 2, 3, 4}, {2, 2}));
  save("b.npy", array_of(float32, {1, -1}));
  EXPECT_TRUE(fails(convolve, {"(2, 2) and (2)", "--axes -1"}));
  succeed(convolve + "--axes -1 --check");
  EXPECT_TRUE(is_close(load("out.npy"), array_of(float32, {1, 1, -2, 3, 1, -4}, {2, 3})));
  succeed(convolve + "--axis 0 --check");
  EXPECT_TRUE(is_close(load("out.npy"), array_of(float32, {1, 2, 2, 2, -3, -4}, {3, 2})));
}

TEST_F(Cli, ConvolveWorksInTheWiderTypeOfItsFilesOrInTheOneNamed) {
  save("a.npy", array_of(complex64, {{0, 1}, 2}));
  write("b.npy", npy_file("<i2", "(2,)", bytes_of<std::int16_t>({3, -1})));
  const auto is_right_in = [&](ElementType type) {
    EXPECT_EQ(load("out.npy").type(), type);
    return is_close(load("out.npy"), array_of(type, {{0, 3}, {6, -1}, -2}));
  };
  succeed(convolve);
  EXPECT_TRUE(is_right_in(complex128));
  succeed("bplg convolve b.npy a.npy out.npy --device cpu");
  EXPECT_TRUE(is_right_in(complex128));
  succeed(convolve + "--dtype complex64");
  EXPECT_TRUE(is_right_in(complex64));
  EXPECT_TRUE(fails(convolve + "--dtype float32", {"imaginary"}));

  write("b.npy", npy_file("<i8", "(1,)", bytes_of<std::int64_t>({(std::int64_t{1} << 53) + 1})));
  EXPECT_TRUE(fails(convolve, {"b.npy", "would round", "--dtype"}));
  succeed(convolve + "--dtype complex128");
}

TEST_F(Cli, ConvolveTakesSingleValuesAndEmptyArrays) {
  write("a.npy", npy_file("<f8", "()", bytes_of<double>({3})));
  succeed("bplg convolve a.npy a.npy out.npy --device cpu --check");
  EXPECT_EQ(read_file(folder / "out.npy"), npy_file("<f8", "()", bytes_of<double>({9})));
  save("a.npy", Array(float32, {0, 4}));
  save("b.npy", array_of(float32, {1, 2}));
  succeed(convolve + "--axes 1 --check");
  EXPECT_EQ(load("out.npy").shape(), Dims(0, 5));
}

TEST_F(Cli, ConvolvesCheckPassesWhenTheFilterCancelsTheSignal) {
  std::vector<std::complex<double>> offset(500);
  for (int i = 0; i < 500; ++i) offset[i] = 1000 + std::sin(0.01 * i);
  save("a.npy", array_of(float32, offset));
  std::vector<std::complex<double>> difference = {1, -1};
  difference.resize(100);  // so that it takes the FFT
  save("b.npy", array_of(float32, difference));
  const std::string out = succeed(convolve + "--mode valid --check");
  const auto number_after = [&](const std::string& words) {
    return std::stod(out.substr(out.find(words) + words.size()));
  };
  EXPECT_GT(number_after("relative L2 error "), 1e-4) << out;

  // The figure that is held to the limit, worked out again from the file.
  const auto a = load("a.npy").values();
  const auto y = load("out.npy").values();
  double error = 0;
  double energy = 0;
  for (int i = 0; i < 401; ++i) error += std::norm(y[i] - (a[i + 99] - a[i + 98]));
  for (const auto& value : a) energy += std::norm(value);
  const double expected = std::sqrt(error / energy) / 2;
  EXPECT_NEAR(number_after("norms it is "), expected, 0.01 * expected) << out;
}

TEST_F(Cli, ConvolvesCheckFailsWhenTheResultIsWrong) {
  // The transform's sum overflows in single precision, though no element of the convolution does.
  save("a.npy", array_of(float32, std::vector<std::complex<double>>(200, 3e38)));
  save("b.npy", array_of(float32, std::vector<std::complex<double>>(200, 0.001)));
  EXPECT_TRUE(fails(convolve + "--check", {"the check failed", "overflows"}));
  succeed(convolve + "--check --dtype float64");
}

TEST_F(Cli, ConvolveRefusesInOneLineAndWritesNothing) {
  save("a.npy", random_array(float32, {3, 8}, 1));
  save("b.npy", random_array(float32, {4, 5}, 2));
  write("cut.npy", read_file(folder / "b.npy").substr(0, 140));
  EXPECT_TRUE(fails(convolve + "--mode wrap", {"full, same, valid, circular or causal"}));
  EXPECT_TRUE(fails(convolve + "--mode valid", {"at least as long", "(3, 8) and (4, 5)"}));
  EXPECT_TRUE(fails(convolve + "--axes 1", {"do not broadcast along axis 0"}));
  EXPECT_TRUE(fails(convolve + "--axes 2", {"from -2 to 1"}));
  EXPECT_TRUE(fails(convolve + "--dtype int32",
                    {"float32, float64, float16, bfloat16, complex64 or complex128", "int32"}));
  EXPECT_TRUE(fails(convolve + "--config absent.json", {"absent.json"}));
  EXPECT_TRUE(fails("bplg convolve a.npy out.npy", {"OUT"}));
  EXPECT_TRUE(fails("bplg convolve a.npy cut.npy out.npy", {"cut.npy", "truncated"}));
  EXPECT_TRUE(fails("bplg convolve absent.npy b.npy out.npy", {"absent.npy"}));
  EXPECT_TRUE(fails("bplg convolve a.npy b.npy absent/out.npy", {"cannot write absent/out.npy"}));
}

}  // namespace
}  // namespace bplg::test
