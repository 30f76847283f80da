// bplg explain and bplg tune on every function and type. The expected types and networks are the manual's.
#include <bplg/cpu/simd/isa.hpp>

#include <map>

#include "tests/cli/shell.hpp"

namespace bplg::test {
namespace {

using detail::text;

// For each type that a function has, the type and length of its last network on rows of 64.
using Networks = std::map<std::string, std::string>;

struct Listed {
  std::string name;
  std::string options;  // those that it cannot do without
  std::string network;
  Networks by_type;
};

const char* const all_types[] = {"float16",    "bfloat16", "float32", "float64", "complex64",
                                 "complex128", "int32",    "int64",   "uint32",  "uint64"};

Networks operator+(Networks first, const Networks& second) {
  first.insert(second.begin(), second.end());
  return first;
}

std::vector<Listed> every_function() {
  const Networks half_length = {{"float16", "complex64 32"},
                                {"bfloat16", "complex64 32"},
                                {"float32", "complex64 32"},
                                {"float64", "complex128 32"}};
  const Networks real = {{"float32", "float32 64"}, {"float64", "float64 64"}};
  const Networks complex = {{"complex64", "complex64 64"}, {"complex128", "complex128 64"}};
  const Networks halves = {{"float16", "float32 64"}, {"bfloat16", "float32 64"}};
  const Networks own_halves = {{"float16", "float16 64"}, {"bfloat16", "bfloat16 64"}};
  const Networks integers = {
      {"int32", "uint32 64"}, {"uint32", "uint32 64"}, {"int64", "uint64 64"}, {"uint64", "uint64 64"}};
  const Networks parts = {{"complex64", "float32 64"}, {"complex128", "float64 64"}};
  // 64 + 64 − 1 points are padded to 128.
  const Networks padded = {{"float16", "complex64 64"},    {"bfloat16", "complex64 64"},
                           {"float32", "complex64 64"},    {"float64", "complex128 64"},
                           {"complex64", "complex64 128"}, {"complex128", "complex128 128"}};
  const Networks from_bins =
      half_length + Networks{{"complex64", "complex64 32"}, {"complex128", "complex128 32"}};
  Networks keys;
  for (const char* type : {"float16", "bfloat16", "float32", "int32", "uint32"}) keys[type] = "int32 64";
  for (const char* type : {"float64", "int64", "uint64"}) keys[type] = "int64 64";

  std::vector<Listed> all = {{"fft", "", "fft", half_length + complex},
                             {"ifft", "", "fft", half_length + complex},
                             {"irfft", "", "fft", from_bins},
                             {"convolve", " --filter-length 64", "fft", padded},
                             {"wht", "", "wht", real + halves + parts},
                             {"ntt", " --modulus 998244353", "ntt", integers},
                             {"intt", " --modulus 998244353", "ntt", integers},
                             {"scan", "", "tree_scan", real + halves + complex + integers},
                             {"reduce", "", "reduce", real + halves + complex + integers},
                             {"recurrence", "", "recurrence", real + own_halves + complex},
                             {"sort", "", "sort", keys},
                             {"solve", "", "solve_tridiagonal", real + complex}};
  for (const char* name : {"rfft", "dht", "idht", "dct", "idct", "dst", "idst"})
    all.push_back({name, "", "fft", half_length});
  return all;
}

std::string explain_rows(const Listed& function, const std::string& type) {
  return text("bplg explain ", function.name, function.options, " --device cpu --dtype ", type, " --shape 8,",
              function.name == "irfft" ? 33 : 64);
}

TEST_F(Cli, ExplainPlansEachFunctionInEachOfItsTypesAndListsThemForAnyOther) {
  for (const Listed& function : every_function()) {
    for (const std::string type : all_types) {
      const std::string command = explain_rows(function, type);
      if (function.by_type.count(type) > 0) {
        EXPECT_TRUE(
            mentions(succeed(command),
                     {function.name + ": " + (function.name == "irfft" ? "complex" : type),
                      "policy: ", text("network: ", function.network, ' ', function.by_type.at(type))}));
        continue;
      }
      const Outcome outcome = run(command);
      EXPECT_EQ(outcome.status, 1) << command;
      const std::string taken = outcome.err.substr(0, outcome.err.find(", but "));
      for (const std::string any : all_types)
        EXPECT_EQ(taken.find(' ' + any) != taken.npos, function.by_type.count(any) > 0) << outcome.err;
    }
  }
}

// An entry that cannot run, so the tuner has to write one that overrides it, whatever the times.
std::string entry_to_fix(const std::string& target, const std::string& network, const std::string& rest) {
  const std::size_t space = rest.find(' ');
  const bool tree = network == "tree_scan" || network == "reduce" || network == "recurrence";
  return text(R"({"version": 1, "entries": [{"target": ")", target, R"(", "operator": ")", network,
              R"(", "type": ")", rest.substr(0, space), R"(", "length": )", rest.substr(space),
              R"(, "policy": )",
              network == "solve_tridiagonal" ? R"({"method": "guess"})"
              : tree                         ? R"({"items_per_thread": 3})"
                                             : R"({"radices": [3]})",
              "}]}");
}

TEST_F(Cli, WhatTuneWritesForAFunctionAndTypeIsWhatExplainLooksUp) {
  for (const Listed& function : every_function()) {
    for (const auto& [type, network] : function.by_type) {
      write("t.json", entry_to_fix(detail::cpu::isa_name(), function.network, network));
      const bool real_fft = (function.name == "fft" || function.name == "ifft") && type[0] != 'c';
      const std::string tune = text("bplg tune ", function.name, " t.json --length 64 --batch 8 --dtype ",
                                    type, function.options, real_fft ? " --real" : "");
      const std::string out = succeed(tune + " --candidates 1 --device cpu --quiet");
      EXPECT_TRUE(mentions(out, {text(function.network, ' ', network), "1 entry written"})) << tune;
      EXPECT_FALSE(mentions(out, {"WRONG"})) << tune;
      EXPECT_TRUE(mentions(succeed(explain_rows(function, type) + " --config t.json"),
                           {"t.json, entry 2 (measured for "}))
          << tune;
    }
  }
}

// The tuner refuses a problem whose default result is all zero, or is not the reference's.
TEST_F(Cli, TunesDataSuitsEachOptionOnLongLines) {
  const std::string floats = " --dtype float16,bfloat16,float32,complex64,complex128";
  const std::string ordered = " --dtype float16,float64,int32,uint64";
  for (const std::string& problem : std::vector<std::string>{
           "scan,reduce,recurrence --reverse" + floats, "scan,reduce --op prod --exclusive" + floats,
           "scan,reduce --op prod" + ordered, "scan,reduce --op min --exclusive" + ordered,
           "scan,reduce --op max --reverse" + ordered, "convolve --filter-length 99 --mode same --prepared",
           "convolve --filter-length 6000 --mode valid --dtype complex64", "solve --periodic --method pcr",
           "ntt,intt --modulus 24001 --generator 14 --dtype int32",
           "dct,dht --norm ortho --orthogonalize no"}) {
    const std::string out = succeed("bplg tune " + problem +
                                    " t.json --length 6000 --batch 1 --candidates 1 --device cpu --quiet");
    EXPECT_TRUE(mentions(out, {"(1 tried)"})) << problem;
    EXPECT_FALSE(mentions(out, {"WRONG"})) << problem;
  }
}

TEST_F(Cli, TuneSaysThatAShortFilterHasNothingToTune) {
  EXPECT_TRUE(mentions(succeed("bplg tune convolve t.json --length 64 --filter-length 3 --device cpu"),
                       {"nothing to tune", "0 entries written"}));
}

TEST_F(Cli, AFunctionsOwnOptionsReachItsPlan) {
  const std::pair<const char*, std::vector<const char*>> cases[] = {
      {"scan --op prod", {", op prod", "network: recurrence float32 1000"}},
      {"scan --op max --dtype int32 --reverse", {", op max, reverse", "network: tree_scan int32 1000"}},
      {"scan --axis 0", {"network: scan float32 8, strided"}},
      {"scan --axis 0 --exclusive", {"network: tree_scan float32 8, strided"}},
      {"reduce --op min --dtype int64", {"to int64 (8, 1), along axis 1", "network: reduce int64 1000"}},
      {"convolve --filter-length 25", {"to float32 (8, 1024), along axes (1)", "pass 1: weighted_sum"}},
      {"convolve --filter-length 81", {"with float32 (1, 81) to float32 (8, 1080)", "passes: 2"}},
      {"convolve --filter-length 81 --prepared", {"passes: 1"}},
      {"convolve --filter-length 3,25 --mode valid", {"to float32 (6, 976), along axes (0, 1)"}},
      {"convolve --filter-length 25,3 --axes 1,0 --mode same", {"with float32 (3, 25) to float32 (8, 1000)"}},
      {"convolve --filter-length 81 --mode circular", {"network: fft complex64 500"}},
      {"wht --length 1024 --scale 0.5", {"to float32 (8, 1024)", "network: wht float32 1024"}},
      {"intt --length 960 --modulus 18446744069414584321 --dtype uint64", {"network: ntt uint64 960"}}};
  for (const auto& [call, parts] : cases) {
    const std::string out = succeed(text("bplg explain ", call, " --shape 8,1000 --device cpu"));
    for (const char* part : parts) EXPECT_TRUE(mentions(out, {part})) << call;
  }
}

TEST_F(Cli, ExplainKeepsAFilesTypeWhereTheFunctionHasIt) {
  write("half.npy", npy_file("<f2", "(4, 16)", std::string(128, '\0')));
  write("whole.npy", npy_file(">i4", "(2, 8)", std::string(64, '\0')));
  write("short.npy", npy_file("<i2", "(8,)", std::string(16, '\0')));
  const std::pair<const char*, const char*> cases[] = {
      {"scan half.npy", "scan: float16 (4, 16)"},
      {"dct half.npy", "dct: float32 (4, 16)"},
      {"sort whole.npy", "sort: int32 (2, 8)"},
      {"sort short.npy", "sort: float64 (8)"},
      {"wht whole.npy", "wht: float64 (2, 8)"},
      {"ntt short.npy --modulus 17 --dtype int32", "ntt: int32 (8)"},
      {"convolve half.npy whole.npy",
       "float64 (4, 16) with float64 (2, 8) to float64 (5, 23), along axes (0, 1)"},
      {"convolve half.npy short.npy --axes 1 --dtype float32", "with float32 (8) to float32 (4, 23)"}};
  for (const auto& [call, heading] : cases)
    EXPECT_TRUE(mentions(succeed(text("bplg explain ", call, " --device cpu")), {heading}));
  EXPECT_TRUE(
      fails("bplg explain ntt short.npy --modulus 17", {"ntt takes uint32", "short.npy holds int16"}));
  EXPECT_TRUE(fails("bplg explain sort half.npy half.npy", {"only convolve"}));
  EXPECT_TRUE(fails("bplg explain convolve half.npy half.npy --filter-length 3", {"not both"}));
}

TEST_F(Cli, ExplainAndTuneRefuseAlikeAndSayWhatAFunctionTakes) {
  const std::pair<const char*, const char*> lines[] = {
      {"reduce --exclusive", "reduce has no option --exclusive; it takes --op,"},
      {"scan --mode same", "it takes --op, --reverse and --exclusive,"},
      {"sort --reverse", "sort has no option --reverse; it takes only"},
      {"scan --op mean", "sum, prod, min or max"},
      {"scan --op max --dtype complex64", "sum or prod"},
      {"fft --dtype int32", "fft takes complex64, complex128, float32, float64, float16 or bfloat16, but"},
      {"recurrence --dtype double", "recurrence takes float32, "},
      {"sort --axes 0,1", "one axis"},
      {"convolve", "needs --filter-length"},
      {"convolve --filter-length 3,3,3", "one number for each axis"},
      {"convolve --filter-length 0", "--filter-length must be from 1"},
      {"wht --scale 1,5", "--scale takes a number"},
      {"ntt", "need --modulus"},
      {"ntt --modulus 18446744073709551616", "2^64 - 1"},
      {"ntt --modulus 65", "odd prime"},
      {"ntt --modulus 18446744069414584321", "does not fit uint32"},
      {"intt --modulus 193 --generator 4", "the generator 4"},
      {"cumsum", "scan, reduce, recurrence, sort, solve, pentadiagonal or poisson"}};
  for (const auto& [line, words] : lines) {
    EXPECT_TRUE(fails(text("bplg explain ", line, " --shape 8,64 --device cpu"), {words}));
    EXPECT_TRUE(fails(text("bplg tune ", line, " t.json --shape 8,64 --device cpu"), {words}));
  }
  const std::string tune = " t.json --length 64 --device cpu";
  EXPECT_TRUE(fails("bplg tune fft,wht --op max" + tune, {"fft and wht have no", "take --norm and --scale"}));
  EXPECT_TRUE(fails("bplg tune scan,dct --dtype int32" + tune, {"dct takes float32, float64, "}));
  EXPECT_TRUE(fails("bplg tune dct --real" + tune, {"fft or ifft"}));
}

TEST_F(Cli, TuneTakesOnlyThePrecisionOfATransformsType) {
  EXPECT_TRUE(mentions(
      succeed("bplg tune fft t.json --length 64 --dtype float64 --candidates 0 --device cpu --quiet"),
      {"fft complex128 64: "}));
}

TEST_F(Cli, ExplainAndTuneTakeTheOtherFunctionsOnAGpu) {
  BPLG_SKIP_WITHOUT_CUDA();
  const std::pair<const char*, const char*> cases[] = {
      {"reduce --dtype bfloat16 --op max", "network: reduce float32 16"},
      {"intt --dtype int64 --modulus 17", "network: ntt uint64 16"},
      {"sort --dtype float16", "network: sort int32 16"}};
  for (const auto& [call, network] : cases) {
    EXPECT_TRUE(mentions(succeed(text("bplg explain ", call, " --shape 8,16 --device cuda")),
                         {"device: cuda:0", "threads: ", network}));
  }
  // An entry for the oldest architecture applies to every other.
  write("t.json", entry_to_fix("sm_75", "recurrence", "float16 64"));
  const std::string call = " --shape 8,64 --dtype float16 --reverse --device cuda";
  EXPECT_TRUE(fails("bplg explain recurrence --config t.json" + call, {"t.json, entry 1"}));
  succeed("bplg tune recurrence t.json --candidates 0 --quiet" + call);
  EXPECT_TRUE(mentions(succeed("bplg explain recurrence --config t.json" + call), {"t.json, entry 2"}));
}

}  // namespace
}  // namespace bplg::test
