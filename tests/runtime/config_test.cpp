// Tuning files: which entry applies, what people may save, and what they are told when a file is wrong.
#include <bplg/core/error.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/config/config_file.hpp>
#include <bplg/runtime/jit/embedded.hpp>

#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"

namespace bplg::detail {
namespace {

using test::fails_with;

std::string entry_json(const std::string& scope, const std::string& policy = "{}") {
  return "{" + scope + R"(, "operator": "probe", "type": "float32", "length": 64, "policy": )" + policy + "}";
}

std::string file_json(const std::vector<std::string>& entries) {
  std::string list;
  for (const std::string& entry : entries) list += (list.empty() ? "" : ",\n") + entry;
  return "{\"version\": 1,\n\"entries\": [" + list + "]}";
}

const std::string on_sm_90 = R"("target": "sm_90")";

class Config : public testing::Test {
 protected:
  void TearDown() override { use_config(""); }

  void use(const std::string& bytes) {
    test::write_file(path, bytes);
    use_config(path);
  }

  // The source without the file's name, or "none".
  std::string applied(const std::string& target, const std::string& device = "", bool strided = false) const {
    const auto found = find_policy({"probe", "float32", 64, strided}, target, device);
    return found ? found->source.substr(path.size()) : "none";
  }

  testing::AssertionResult rejected(const std::string& bytes, std::initializer_list<std::string_view> parts) {
    const auto result = fails_with<PolicyError>([&] { use(bytes); }, {path});
    return result ? fails_with<PolicyError>([&] { use(bytes); }, parts) : result;
  }

  test::TemporaryFolder folder;
  const std::string path = folder / "tuning.json";
};

TEST_F(Config, FallsBackFromTheDeviceToItsArchitectureToTheNewestOlderOne) {
  use(file_json({entry_json(R"("target": "sm_75")"), entry_json(R"("target": "sm_80", "origin": "modelled")"),
                 entry_json(on_sm_90),
                 entry_json(R"("target": "sm_90", "device": "H100", "origin": "measured")"),
                 entry_json(R"("target": "sm_120")")}));
  EXPECT_EQ(applied("sm_90", "H100"), ", entry 4 (measured for H100)");
  EXPECT_EQ(applied("sm_90", "H200"), ", entry 3 (for sm_90)");
  EXPECT_EQ(applied("sm_89"), ", entry 2 (modelled for sm_80, as a fallback on sm_89)");
  EXPECT_EQ(applied("sm_100"), ", entry 3 (for sm_90, as a fallback on sm_100)");
  EXPECT_EQ(applied("sm_70"), "none");
}

TEST_F(Config, InstructionSetsFallBackWithinTheirFamilyOnly) {
  use(file_json({entry_json(R"("target": "avx2")")}));
  EXPECT_EQ(applied("avx512"), ", entry 1 (for avx2, as a fallback on avx512)");
  for (const char* other : {"sse2", "neon", "sm_90"}) EXPECT_EQ(applied(other), "none") << other;
}

TEST_F(Config, AnEntryThatNamesTheLayoutBeatsOneThatDoesNot) {
  use(file_json({entry_json(on_sm_90), entry_json(on_sm_90 + R"(, "strided": true)")}));
  EXPECT_EQ(applied("sm_90", "", false), ", entry 1 (for sm_90)");
  EXPECT_EQ(applied("sm_90", "", true), ", entry 2 (for sm_90)");
}

TEST_F(Config, AnEntryServesOnlyItsOperatorTypeAndLength) {
  use(file_json({entry_json(on_sm_90)}));
  EXPECT_FALSE(find_policy({"other", "float32", 64, false}, "sm_90", ""));
  EXPECT_FALSE(find_policy({"probe", "float64", 64, false}, "sm_90", ""));
  EXPECT_FALSE(find_policy({"probe", "float32", 128, false}, "sm_90", ""));
}

TEST_F(Config, NamesMatchWhateverTheirCaseAndSpacing) {
  use(file_json({entry_json(on_sm_90 + ", \"device\": \"nvidia\u00A0h100\"")}));
  EXPECT_NE(applied("sm_90", "NVIDIA H100"), "none");
  EXPECT_EQ(applied("sm_90", "NVIDIA H100 NVL"), "none");
  EXPECT_TRUE(find_policy({"Probe", "float32", 64, false}, "sm_90", "NVIDIA H100"));
  EXPECT_TRUE(rejected(file_json({entry_json(on_sm_90 + ", \"device\": \"\uFF28\uFF11\"")}), {"ASCII"}));
}

TEST_F(Config, EveryFieldOfAPolicyIsReadAndWritten) {
  const std::string json =
      R"({"radices": [4, 16], "passes": [8589934592], "items_per_thread": 16, "problems_per_block": 3, )"
      R"("problems_per_chunk": 5, "shared_layout": "dense", "exchange": "shuffle", "weights": "table", )"
      R"("lanes": "line", "method": "thomas"})";
  const Policy policy = parse_config(file_json({entry_json(on_sm_90, json)}), "file").at(0).policy;
  EXPECT_EQ(policy.radices, (std::vector<int>{4, 16}));
  EXPECT_EQ(policy.passes, std::vector<long long>{1LL << 33});
  EXPECT_EQ(policy.items_per_thread, 16);
  EXPECT_EQ(policy.problems_per_block, 3);
  EXPECT_EQ(policy.problems_per_chunk, 5);
  EXPECT_EQ(policy.shared_layout, Policy::SharedLayout::dense);
  EXPECT_EQ(policy.exchange, Policy::Exchange::shuffle);
  EXPECT_EQ(policy.weights, Policy::Weights::table);
  EXPECT_EQ(policy.lanes, Policy::Lanes::line);
  EXPECT_EQ(policy.method, "thomas");
  EXPECT_EQ(to_json(policy), json);
  EXPECT_EQ(to_json(Policy{}), "{}");
}

TEST_F(Config, LoadsAFileAsEditorsSaveIt) {
  use("\xEF\xBB\xBF// mine\r\n{\"entries\": [ /* one */\r\n\t{\"policy\": {}, \"length\": 64.0, \"note\": "
      "\"\", "
      "\"type\": \"float32\", \"operator\": \"probe\", \"target\": \"sm_90\"}],\r\n"
      "\"$schema\": \"schema.json\", \"version\": 1}\r\n// end");
  EXPECT_EQ(applied("sm_90"), ", entry 1 (for sm_90)");
}

TEST_F(Config, LoadsUtf16InEitherByteOrder) {
  for (const bool little_endian : {true, false}) {
    std::u16string units = u"\uFEFF";
    for (const char c : file_json({entry_json(on_sm_90 + R"(, "device": "X@")")})) {
      units += c == '@' ? u"\u00AE\u2122\U0001F98B" : std::u16string(1, c);
    }
    std::string bytes;
    for (const char16_t unit : units) {
      for (const int shift : {0, 8}) bytes += static_cast<char>(unit >> (little_endian ? shift : 8 - shift));
    }
    use(bytes);
    EXPECT_EQ(applied("sm_90", "X"), ", entry 1 (for X\u00AE\u2122\U0001F98B)");
  }
}

TEST_F(Config, HalfASurrogatePairIsRefusedEvenAfterAWholeFile) {
  std::string bytes = "\xFF\xFE";
  for (const char c : file_json({})) bytes += {c, '\0'};
  EXPECT_NO_THROW(use(bytes));
  EXPECT_TRUE(rejected(bytes + "\x3E\xD8", {"this is not JSON"}));
}

TEST_F(Config, AMisspellingGetsItsEntryAndTheNearestWord) {
  const auto second = [](const std::string& policy) {
    return file_json({entry_json(R"("target": "sm_80")"), entry_json(on_sm_90, policy)});
  };
  EXPECT_TRUE(rejected(second(R"({"radixes": [8]})"), {"entry 2", "radixes", "did you mean \"radices\""}));
  EXPECT_TRUE(rejected(second(R"({"itemsPerThread": 8})"), {"did you mean \"items_per_thread\""}));
  EXPECT_TRUE(rejected(second(R"({"exchange": "Shuffle"})"), {"entry 2", "did you mean \"shuffle\""}));
  EXPECT_TRUE(rejected(second(R"({"lanes": "diagonal"})"), {"use one of automatic, batch, line"}));
  EXPECT_TRUE(rejected(R"({"version": 1, "entrys": []})", {"did you mean \"entries\""}));
  EXPECT_TRUE(rejected(file_json({entry_json(R"("target": "sm90")")}), {"entry 1", "sm90", "sm_90"}));
}

TEST_F(Config, AWrongTypeGetsItsEntryAndWhatIsExpected) {
  const auto with = [](const std::string& policy) { return file_json({entry_json(on_sm_90, policy)}); };
  EXPECT_TRUE(
      rejected(with(R"({"items_per_thread": "8"})"), {"entry 1", "items_per_thread", "without quotes"}));
  for (const std::string number : {"-1", "1.5", "4294967304", "null", "true", "[8]"}) {
    EXPECT_TRUE(rejected(with(R"({"items_per_thread": )" + number + "}"), {"whole numbers", number}));
  }
  EXPECT_TRUE(rejected(with(R"({"radices": 8})"), {"radices", "list"}));
  EXPECT_TRUE(rejected(with(R"({"radices": [8, 0]})"), {"radices", "from 1"}));
  EXPECT_TRUE(rejected(with(R"({"method": 1})"), {"method", "text in quotes"}));
  EXPECT_TRUE(rejected(with("[]"), {"policy", "object"}));
  EXPECT_TRUE(rejected(file_json({entry_json(on_sm_90 + R"(, "strided": 1)")}), {"true or false"}));
  EXPECT_TRUE(rejected(file_json({entry_json(on_sm_90 + R"(, "device": "H100 ")")}), {"spaces"}));
  EXPECT_TRUE(rejected(file_json({"{" + on_sm_90 + "}"}), {"entry 1", "\"operator\" is missing"}));
}

TEST_F(Config, ANewerVersionIsReportedBeforeItsUnknownKeys) {
  EXPECT_TRUE(rejected(R"({"groups": [], "version": 2})", {"version 2", "update bplg"}));
  EXPECT_TRUE(rejected(R"({"entries": []})", {"add \"version\": 1"}));
}

TEST_F(Config, RepeatsAreErrorsRatherThanSilentChoices) {
  EXPECT_TRUE(rejected(file_json({entry_json(on_sm_90), entry_json(on_sm_90)}), {"entry 2", "as entry 1"}));
  EXPECT_TRUE(rejected(file_json({entry_json(on_sm_90 + R"(, "length": 8)")}),
                       {"entry 1", "\"length\" appears twice"}));
}

TEST_F(Config, BrokenSyntaxGetsItsLine) {
  EXPECT_TRUE(rejected("{\"version\": 1,\n\"entries\": [],\n}", {"line 3", "remove the comma"}));
  EXPECT_TRUE(rejected("{\n'version': 1}", {"line 2", "double quotes"}));
  EXPECT_TRUE(rejected("{\"version\": 1e999}", {"line 1"}));
  EXPECT_TRUE(rejected(" \n", {"empty"}));
  const std::string whole = file_json({entry_json(on_sm_90)});
  EXPECT_TRUE(rejected(whole + '\0' + "more", {"not text"}));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_TRUE(rejected(whole.substr(0, size), {"ends too soon"})) << size;
  }
}

TEST_F(Config, SizeAndNestingHaveLimits) {
  EXPECT_TRUE(rejected(std::string(100000, '['), {"nests more than 16"}));
  std::filesystem::resize_file(path, largest_config + 1);
  EXPECT_TRUE(fails_with<PolicyError>([&] { use_config(path); }, {path, "16 MiB"}));
}

TEST_F(Config, AFailedChangeKeepsTheFileInUseAndTheGeneration) {
  const std::uint64_t before = config_generation();
  use(file_json({entry_json(on_sm_90)}));
  const std::uint64_t after = config_generation();
  EXPECT_NE(after, before);
  EXPECT_TRUE(
      fails_with<PolicyError>([&] { use_config(folder / "absent.json"); }, {"absent.json", "No such"}));
  EXPECT_TRUE(fails_with<PolicyError>([&] { use_config(folder.path()); }, {"directory"}));
  EXPECT_EQ(config_generation(), after);
  EXPECT_NE(applied("sm_90"), "none");
}

TEST_F(Config, TheEnvironmentNamesAFileUnlessTheProgramDoes) {
  const test::ScopedVariable variable("BPLG_CONFIG", path);
  use_config("");
  EXPECT_TRUE(fails_with<PolicyError>([&] { applied("sm_90"); }, {path, "BPLG_CONFIG"}));
  test::write_file(path, file_json({entry_json(on_sm_90)}));
  EXPECT_NE(applied("sm_90"), "none");
  test::write_file(folder / "empty.json", file_json({}));
  use_config(folder / "empty.json");
  EXPECT_EQ(applied("sm_90"), "none");
}

TEST_F(Config, ShippedEntriesStateTheirOriginAndYieldToTheUsersFile) {
  if (builtin_configs().empty()) GTEST_SKIP() << "configs/ holds no tuning file";
  for (const EmbeddedFile& file : builtin_configs()) {
    const std::string name(file.name);
    for (const ConfigEntry& entry : parse_config(file.text, name)) {
      SCOPED_TRACE(text(name, ", entry ", entry.number));
      EXPECT_NE(entry.origin, "");
      if (entry.number > 1) continue;
      const PolicyKey key{entry.name, entry.type, entry.length, entry.strided.value_or(false)};
      use_config("");
      EXPECT_TRUE(test::mentions(find_policy(key, entry.target, entry.device).value().source, {name}));
      use(file_json(
          {text(R"({"target": ")", entry.target, R"(", "operator": ")", entry.name, R"(", "type": ")",
                entry.type, R"(", "length": )", entry.length, R"(, "policy": {}})")}));
      EXPECT_TRUE(test::mentions(find_policy(key, entry.target, entry.device).value().source, {path}));
    }
  }
}

}  // namespace
}  // namespace bplg::detail
