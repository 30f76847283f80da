// Merging into a tuning file loses nothing: not to an edit, another tuner, a kill or a full disk.
#include <sys/resource.h>

#include <bplg/core/error.hpp>
#include <bplg/tune/tuning_file.hpp>

#include <csignal>

#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"

namespace bplg::detail::tuner {
namespace {

namespace fs = std::filesystem;
using test::fails_with;

ConfigEntry entry_for(long long length, const char* origin = "measured") {
  ConfigEntry entry;
  entry.target = "sm_90";
  entry.name = "probe";
  entry.type = "float32";
  entry.length = length;
  entry.strided = false;
  entry.origin = origin;
  entry.note = text(note_mark, "new");
  entry.policy.items_per_thread = 8;
  return entry;
}

// The case of entry_for(64), and then `rest`.
std::string file_with(const std::string& rest) {
  return R"({"version": 1, "entries": [{"target": "sm_90", "operator": "probe", "type": "float32", )"
         R"("length": 64, "strided": false, )" +
         rest + "}]}";
}

class TuningFile : public testing::Test {
 protected:
  std::vector<ConfigEntry> entries() const { return parse_config(test::read_file(path), path); }
  long files() const { return std::distance(fs::directory_iterator(folder.path()), {}); }

  test::TemporaryFolder folder;
  const std::string path = folder / "mine.json";
};

TEST_F(TuningFile, AnAbsentOrEmptyFileIsCreatedAndNothingElseIsLeft) {
  for (const bool exists : {false, true}) {
    if (exists) test::write_file(path, "");
    EXPECT_TRUE(open_for_merging(path).empty());
    EXPECT_TRUE(entries().empty());
    EXPECT_TRUE(merge_entry(path, entry_for(64)));
    ASSERT_EQ(entries().size(), 1U);
    EXPECT_TRUE(is_same_case(entries()[0], entry_for(64)));
    EXPECT_EQ(to_json(entries()[0].policy), R"({"items_per_thread": 8})");
    EXPECT_EQ(files(), 1);
  }
}

TEST_F(TuningFile, ANewEntryLeavesEveryOtherByteInPlace) {
  const std::string head =
      "\xEF\xBB\xBF// \"entries\": [\r\n{\"$schema\": {\"entries\": [1]}, /* ] */ \"\\u0065ntries\"/**/: "
      "[\r\n"
      R"({"note": "} \" // ] \\", "policy": {}, "target": "sm_80", "operator": "x", "type": "int32", "length": 2/**/})";
  const std::string comment = " // the last, ]";
  const std::string tail = "\r\n], \"version\": 1}\r\n// end";
  test::write_file(path, head + comment + tail);
  merge_entry(path, entry_for(64));

  const std::string merged = test::read_file(path);
  EXPECT_EQ(merged.substr(0, head.size() + 1 + comment.size()), head + ',' + comment);
  EXPECT_EQ(merged.substr(merged.size() - tail.size()), tail);
  EXPECT_EQ(std::count(merged.begin(), merged.end(), '\n'), std::count(merged.begin(), merged.end(), '\r'));
  ASSERT_EQ(entries().size(), 2U);
  EXPECT_EQ(entries()[1].length, 64);
}

TEST_F(TuningFile, ABetterPolicyReplacesItsEntrysButNoNoteOrCommentOfTheUsers) {
  test::write_file(
      path, file_with("\"note\": \"mine\", /* before */ \"policy\": {\"radices\": [8, // within\n 8]}"));
  merge_entry(path, entry_for(64));
  ASSERT_EQ(entries().size(), 1U);
  EXPECT_EQ(to_json(entries()[0].policy), R"({"items_per_thread": 8})");
  EXPECT_EQ(entries()[0].origin, "measured");
  EXPECT_EQ(entries()[0].note, "mine");
  EXPECT_TRUE(test::mentions(test::read_file(path), {"/* before */", "// within"}));

  test::write_file(path, file_with(R"("note": "bplg tune: old", "policy": {})"));
  merge_entry(path, entry_for(64));
  EXPECT_EQ(entries()[0].note, "bplg tune: new");
}

TEST_F(TuningFile, AModelledEntryNeverReplacesAMeasuredOne) {
  const std::string measured = file_with(R"("origin": "measured", "policy": {})");
  test::write_file(path, measured);
  EXPECT_FALSE(merge_entry(path, entry_for(64, "modelled")));
  EXPECT_EQ(test::read_file(path), measured);
}

TEST_F(TuningFile, ALinkIsFollowedAndPermissionsAreKept) {
  test::write_file(folder / "real.json", file_with(R"("policy": {})"));
  fs::permissions(folder / "real.json", fs::perms(0640));
  fs::create_symlink("real.json", path);
  merge_entry(path, entry_for(128));
  EXPECT_TRUE(fs::is_symlink(path));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  EXPECT_EQ(entries().size(), 2U);
}

TEST_F(TuningFile, TunersAtOnceLoseNothing) {
  constexpr int tuners = 4;
  constexpr int each = 10;
  std::vector<pid_t> children;
  for (int tuner = 0; tuner < tuners; ++tuner) {
    children.push_back(test::start_child([&] {
      open_for_merging(path);
      for (int i = 1; i <= each; ++i) merge_entry(path, entry_for(tuner * each + i));
      return true;
    }));
  }
  for (const pid_t child : children) EXPECT_TRUE(test::child_succeeded(child));
  EXPECT_EQ(entries().size(), std::size_t{tuners} * each);
  EXPECT_EQ(files(), 1);
}

TEST_F(TuningFile, AKillOrAFullDiskInTheMiddleOfAWriteLeavesTheOldFile) {
  const std::string old = file_with(R"("policy": {})");
  test::write_file(path, old);
  for (const bool killed : {false, true}) {
    const pid_t child = test::start_child([&] {
      std::signal(SIGXFSZ, killed ? +[](int) { std::raise(SIGKILL); } : SIG_IGN);
      const rlimit limit{old.size(), old.size()};
      setrlimit(RLIMIT_FSIZE, &limit);
      return static_cast<bool>(
          fails_with<Error>([&] { merge_entry(path, entry_for(128)); }, {"cannot write", path}));
    });
    EXPECT_EQ(test::child_succeeded(child), !killed);
    EXPECT_EQ(test::read_file(path), old);
  }
  EXPECT_TRUE(merge_entry(path, entry_for(128))) << "the dead tuner's lock must not hold";
}

TEST_F(TuningFile, ATargetThatCannotBeMergedIntoIsRefusedUntouched) {
  for (const std::string& bad :
       {std::string("notes"), file_with(R"("polcy": {})"), std::string(R"({"version": 2})")}) {
    test::write_file(path, bad);
    EXPECT_TRUE(fails_with<PolicyError>([&] { open_for_merging(path); }, {path}));
    EXPECT_EQ(test::read_file(path), bad);
  }
  EXPECT_TRUE(
      fails_with<Error>([&] { open_for_merging(folder / "no/a.json"); }, {"cannot write", "No such"}));
  EXPECT_TRUE(fails_with<Error>([&] { open_for_merging(folder.path()); }, {"not a regular file"}));
  EXPECT_TRUE(fails_with<Error>([&] { open_for_merging(""); }, {"cannot write"}));
  EXPECT_EQ(files(), 1);
}

TEST_F(TuningFile, AReadOnlyFileOrFolderIsRefused) {
  test::write_file(path, file_with(R"("policy": {})"));
  for (const auto& [file_mode, folder_mode] : {std::pair(0444, 0777), std::pair(0666, 0555)}) {
    fs::permissions(path, fs::perms(file_mode));
    fs::permissions(folder.path(), fs::perms(folder_mode));
    EXPECT_TRUE(test::child_succeeded(test::start_child([&] {
      constexpr uid_t nobody = 65534;  // root may write anything
      return (geteuid() != 0 || setuid(nobody) == 0) &&
             fails_with<Error>([&] { open_for_merging(path); }, {"cannot write", "Permission denied"});
    })));
  }
  fs::permissions(folder.path(), fs::perms::owner_all);
}

}  // namespace
}  // namespace bplg::detail::tuner
