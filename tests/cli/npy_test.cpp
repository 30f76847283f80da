// Reading .npy files as NumPy writes them, refusing all else, and writing all or nothing.
#include "tests/cli/shell.hpp"

namespace bplg::test {
namespace {

using namespace std::string_literals;
namespace fs = std::filesystem;

// Over an axis of length 1 a transform changes no value, so its output shows what was read.
const std::string show = "bplg fft in.npy out.npy --device cpu";

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

const std::string four_floats = bytes_of<float>({1, 2, 3, 4});

TEST_F(Cli, ReadsEveryNumericTypeInEitherByteOrder) {
  struct Sample {
    std::string code, data;
    std::vector<std::complex<double>> values;
    ElementType result;
  };
  const Sample samples[] = {{"b1", "\0\1"s, {0, 1}, complex128},
                            {"i1", "\x80\x7f", {-128, 127}, complex128},
                            {"u1", "\xff\2", {255, 2}, complex128},
                            {"i2", bytes_of<std::int16_t>({-300, 2}), {-300, 2}, complex128},
                            {"u2", bytes_of<std::uint16_t>({65000, 2}), {65000, 2}, complex128},
                            {"i4", bytes_of<std::int32_t>({-16777217, 2}), {-16777217, 2}, complex128},
                            {"u4", bytes_of<std::uint32_t>({4000000001U, 2}), {4000000001., 2}, complex128},
                            {"i8", bytes_of<std::int64_t>({-5000000001, 2}), {-5000000001., 2}, complex128},
                            {"u8", bytes_of<std::uint64_t>({1ULL << 63, 2}), {0x1p63, 2}, complex128},
                            {"f2", bytes_of<std::uint16_t>({0xc100, 0x0001}), {-2.5, 0x1p-24}, complex64},
                            {"f4", bytes_of<float>({0.1F, -2}), {0.1F, -2}, complex64},
                            {"f8", bytes_of<double>({0.1, -2}), {0.1, -2}, complex128},
                            {"c8", four_floats, {{1, 2}, {3, 4}}, complex64},
                            {"c16", bytes_of<double>({1, 2, 3, 0.1}), {{1, 2}, {3, 0.1}}, complex128}};
  for (const Sample& sample : samples) {
    const int part = static_cast<int>(sample.data.size()) / (sample.code[0] == 'c' ? 4 : 2);
    std::string swapped = sample.data;
    for (auto at = swapped.begin(); at != swapped.end(); at += part) std::reverse(at, at + part);
    for (const bool big : {false, true}) {
      const std::string descr = (part == 1 ? "|" : big ? ">" : "<") + sample.code;
      SCOPED_TRACE(descr);
      write("in.npy", npy_file(descr, "(2, 1)", big ? swapped : sample.data));
      succeed(show);
      EXPECT_EQ(load("out.npy").type(), sample.result);
      EXPECT_TRUE(is_close(load("out.npy"), array_of(complex128, sample.values, {2, 1}), 0));
    }
  }
}

TEST_F(Cli, RoundsAnIntegerOnlyIfAskedForAType) {
  constexpr std::int64_t odd = (std::int64_t{1} << 53) + 1;
  for (const std::int64_t value : {odd, -odd, INT64_MAX}) {
    write("in.npy", npy_file("<i8", "(2, 1)", bytes_of<std::int64_t>({1, value})));
    EXPECT_TRUE(fails(show, {"in.npy", "would round", std::to_string(value), "--dtype"}));
    EXPECT_TRUE(fails("bplg solve 0 1 0 in.npy out.npy", {"would round", "save the array as floats"}));
  }
  write("in.npy", npy_file(">u8", "(1,)", std::string(8, '\xff')));
  EXPECT_TRUE(fails(show, {"would round", "18446744073709551615"}));
  succeed(show + " --dtype float64");
  EXPECT_TRUE(is_close(load("out.npy"), array_of(float64, {0x1p64}), 0));

  write("in.npy", npy_file("<i8", "(2, 1)", bytes_of<std::int64_t>({INT64_MIN, odd + 1})));
  succeed(show);
  EXPECT_TRUE(is_close(load("out.npy"), array_of(float64, {-0x1p63, 0x1p53 + 2}, {2, 1}), 0));
}

TEST_F(Cli, SolveRoundsNoCoefficientThatIsWrittenAsAnInteger) {
  save("single.npy", array_of(ElementType::float32, {0x1p24}));
  save("double.npy", array_of(float64, {16777217}));
  EXPECT_TRUE(fails("bplg solve 0 16777217 0 single.npy out.npy", {"float32 would round", "16777217.0"}));
  EXPECT_TRUE(
      fails("bplg solve 0 1 0 double.npy out.npy --shift -9007199254740993", {"float64 would round"}));
  for (const std::string system : {"16777217.0 0 single", "016777216 -0 single", "+16777217 0 double"}) {
    succeed("bplg solve 0 " + system + ".npy x.npy --device cpu");
    EXPECT_TRUE(is_close(load("x.npy"), array_of(float64, {1}))) << system;
  }
}

TEST_F(Cli, ReadsEveryVersionInEitherOrder) {
  const std::string data = bytes_of<std::int16_t>({1, 2, 3, 4, 5, 6});
  for (const int version : {1, 2, 3}) {
    write("in.npy", npy_file("<i2", "(2, 3, 1)", data, false, version));
    succeed(show);
    EXPECT_TRUE(is_close(load("out.npy"), array_of(float64, {1, 2, 3, 4, 5, 6}, {2, 3, 1}), 0));
    write("in.npy", npy_file("<i2", "(2, 3, 1)", data, true, version));
    succeed(show + " --dtype complex64");
    EXPECT_TRUE(is_close(load("out.npy"), array_of(float64, {1, 3, 5, 2, 4, 6}, {2, 3, 1}), 0));
  }
}

TEST_F(Cli, ReadsHeadersAsOtherWritersSpellThem) {
  for (const char* header : {R"({"shape":(4,1),"fortran_order":False,"descr":"<f4"})",
                             "{'descr': '=f4', 'fortran_order': False, 'shape': (4L, 1L), }",
                             " { 'descr' : 'f4' ,\n 'fortran_order' : False , 'shape' : ( 4 , 1 , ) }"}) {
    write("in.npy", npy_with_header(header, four_floats));
    succeed(show);
    EXPECT_TRUE(is_close(load("out.npy"), array_of(float64, {1, 2, 3, 4}, {4, 1}), 0)) << header;
  }
}

TEST_F(Cli, ReadsTheFirstOfSeveralArraysAndWorksInAPipeline) {
  const std::string file = npy_file("<f4", "(4, 1)", four_floats);
  write("in.npy", file + file);
  succeed("cat in.npy | bplg fft /dev/stdin /dev/stdout --device cpu | cat > out.npy");
  EXPECT_TRUE(is_close(load("out.npy"), array_of(float64, {1, 2, 3, 4}, {4, 1}), 0));
  EXPECT_TRUE(
      fails("head -c 130 in.npy | bplg fft /dev/stdin out.npy", {"truncated", "16 bytes", "holds 2"}));
}

TEST_F(Cli, DoesNotWaitForTheEndOfAnEndlessPipe) {
  const std::string endless = "cat in.npy /dev/zero 2> /dev/null | bplg fft /dev/stdin out.npy";
  write("in.npy", npy_file("<f4", "(4,)", ""));
  EXPECT_TRUE(fails(endless, {"damaged", "at least"}));
  write("in.npy", npy_file("<f4", "(1000000000000000,)", ""));
  EXPECT_TRUE(fails(endless, {"more memory than this machine has"}));
}

TEST_F(Cli, RefusesAFileCutOffAtAnyPoint) {
  const std::string file = npy_file("<f4", "(4,)", four_floats);
  for (const std::size_t size : {1, 6, 7, 9, 10, 60, 127, 128, 143}) {
    write("in.npy", file.substr(0, size));
    EXPECT_TRUE(fails(show, {"in.npy", "truncated"})) << size;
  }
}

TEST_F(Cli, RefusesForeignAndDamagedFilesByName) {
  const std::pair<std::string, const char*> files[] = {
      {"", "empty"},
      {"1,2,3\n4,5,6\n", "not a .npy file"},
      {"PK\3\4\24\0\0\0"s, ".npz"},
      {"\x1f\x8b\x08\0\0\0"s, "gzip"},
      {"\x80\4\x95\7\0\0\0"s, "pickle"},
      {npy_file("|O", "(1,)", "\x80\4."), "pickled"},
      {npy_file("<U3", "(1,)", four_floats), "'<U3'"},
      {npy_file("<M8[s]", "(2,)", four_floats), "'<M8[s]'"},
      {npy_file("<f16", "(1,)", four_floats), "long double"},
      {npy_file("\33[2J\n", "(4,)", four_floats), "'?[2J?'"},
      {npy_file("<f4", "(4,)", four_floats, false, 4), "version 4.0"},
      {npy_file("<f4", "(3,)", four_floats), "4 bytes more"},
      {npy_file("<f4", "(-4,)", four_floats), "a length"},
      {npy_file("<f4", "(4.0,)", four_floats), "malformed"},
      {npy_file("<f4", "((4,),)", four_floats), "malformed"},
      {npy_file("<f4", "()", four_floats.substr(0, 4)), "at least one axis"},
      {npy_with_header("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (4,)}", four_floats),
       "records"},
      {npy_with_header("{'descr': '<f4', 'shape': (4,)}", four_floats), "lacks 'fortran_order'"},
      {npy_with_header("{'shape': (4,), 'shape': (4,)}", four_floats), "twice"},
      {npy_with_header("{'unit': 'mV'}", four_floats), "'unit'"},
      {npy_with_header("{'descr", four_floats), "malformed"}};
  for (const auto& [bytes, word] : files) {
    write("in.npy", bytes);
    EXPECT_TRUE(fails(show, {word}));
  }
  EXPECT_TRUE(fails("bplg fft absent.npy out.npy", {"absent.npy", "No such file"}));
  EXPECT_TRUE(fails("bplg fft . out.npy", {"folder"}));
}

TEST_F(Cli, RefusesWhatIsPastALimitBeforeAllocating) {
  std::string many_axes = "(";
  for (int axis = 0; axis <= max_rank; ++axis) many_axes += "1, ";
  // Had it allocated first, it would say that memory is short.
  const std::pair<std::string, const char*> files[] = {
      {npy_file("<f4", "(1000000000000000,)", four_floats), "truncated"},
      {npy_file("<f4", "(4294967296, 4294967296)", four_floats), "2^57"},
      {npy_file("<f4", "(0, 4294967296, 4294967296)", ""), "2^57"},
      {npy_file("<f4", "(99999999999999999999,)", four_floats), "a length"},
      {npy_file("<f4", many_axes + ")", four_floats), "at most 32 axes"},
      {"\x93NUMPY\2\0\xff\xff\xff\xff{"s, "the limit is 65536"}};
  for (const auto& [bytes, word] : files) {
    write("in.npy", bytes);
    EXPECT_TRUE(fails(show, {"in.npy", word}));
  }
  write("in.npy", npy_file("<f4", "(4,)", four_floats));
  EXPECT_TRUE(fails(show + " --length 1000000000000000", {"more memory than this machine has"}));
}

TEST_F(Cli, AWriteThatFailsLeavesTheOldFile) {
  save("in.npy", random_array(float32, {4096}, 1));
  EXPECT_TRUE(fails("ulimit -f 8 && " + show, {"cannot write out.npy", "too large"}));
  EXPECT_TRUE(fails("bplg fft in.npy absent/out.npy", {"cannot write absent/out.npy", "No such file"}));
  EXPECT_TRUE(fails("bplg fft in.npy .", {"cannot write"}));
}

TEST_F(Cli, ReplacesAFileThroughItsLinkAndKeepsItsPermissions) {
  write("in.npy", npy_file("<f4", "(4, 1)", four_floats));
  succeed("umask 027 && bplg fft in.npy new.npy --device cpu");
  EXPECT_EQ(fs::status(folder / "new.npy").permissions(), static_cast<fs::perms>(0640));
  succeed("echo > real.npy && chmod 604 real.npy && ln -s real.npy out.npy && " + show);
  EXPECT_TRUE(fs::is_symlink(folder / "out.npy"));
  EXPECT_EQ(fs::status(folder / "real.npy").permissions(), static_cast<fs::perms>(0604));
  succeed("bplg fft in.npy in.npy --device cpu");
  EXPECT_EQ(load("in.npy").bytes(), load("real.npy").bytes());
}

}  // namespace
}  // namespace bplg::test
