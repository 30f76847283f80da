// The caches in memory and on disk, under their limits, under races, and when the disk lets them down.
#include <bplg/core/error.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/jit/disk_cache.hpp>

#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <optional>
#include <thread>

#include "tests/support/environment.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"

namespace bplg::detail {
namespace {

namespace fs = std::filesystem;

// The cache, with numbers for keys and for values.
struct Numbers {
  static std::optional<int> find(int key) {
    const Cached found = find_cached(text(key));
    return found ? std::optional(*static_cast<const int*>(found.get())) : std::nullopt;
  }
  static int insert(int key, int value, std::size_t bytes) {
    return *static_cast<const int*>(insert_cached(text(key), std::make_shared<int>(value), bytes).get());
  }
};

class MemoryCache : public testing::Test {
 protected:
  void SetUp() override {
    clear_caches();
    set_cache_limit(100);
  }
  void TearDown() override {
    clear_caches();
    set_cache_limit(usual_limit);
  }

  const std::size_t usual_limit = cache_limit();
};

TEST_F(MemoryCache, DropsWhatWasUsedLongestAgo) {
  Numbers::insert(1, 10, 40);
  Numbers::insert(2, 20, 40);
  EXPECT_EQ(Numbers::find(1), 10);
  Numbers::insert(3, 30, 40);
  EXPECT_FALSE(Numbers::find(2));
  EXPECT_EQ(Numbers::find(1), 10);
  EXPECT_EQ(cache_bytes(), 80U);
  set_cache_limit(50);
  EXPECT_FALSE(Numbers::find(3));
  EXPECT_EQ(cache_bytes(), 40U);
}

TEST_F(MemoryCache, AnOversizedValueEvictsNothing) {
  Numbers::insert(1, 10, 40);
  EXPECT_EQ(Numbers::insert(2, 20, 101), 20);
  EXPECT_FALSE(Numbers::find(2));
  EXPECT_EQ(Numbers::find(1), 10);
}

TEST(DefaultCacheLimit, SparesTheLatestOversizedValueUntilTheUserSetsOne) {
  test::in_fresh_process([] {
    const std::size_t large = cache_limit() + 1;
    Numbers::insert(1, 10, 40);
    Numbers::insert(2, 20, large);
    Numbers::insert(3, 30, 40);
    EXPECT_EQ(Numbers::find(1), 10);
    EXPECT_EQ(Numbers::find(2), 20);
    Numbers::insert(4, 40, large);
    EXPECT_FALSE(Numbers::find(2));
    EXPECT_EQ(Numbers::find(4), 40);
    EXPECT_EQ(cache_bytes(), large + 80);
    clear_caches();
    EXPECT_EQ(cache_bytes(), 0U);

    Numbers::insert(5, 50, large);
    set_cache_limit(cache_limit());
    Numbers::insert(6, 60, large);
    EXPECT_EQ(cache_bytes(), 0U);
  });
}

TEST_F(MemoryCache, TheFirstValueForAKeyWins) {
  Numbers::insert(1, 10, 40);
  EXPECT_EQ(Numbers::insert(1, 11, 50), 10);
  EXPECT_EQ(cache_bytes(), 40U);
}

TEST_F(MemoryCache, AValueMayUseTheCachesWhileItIsDestroyed) {
  int destroyed = 0;
  const auto reentrant = [&] {
    return std::shared_ptr<int>(&destroyed, [&](int* count) { *count += Numbers::find(-1) ? 100 : 1; });
  };
  insert_cached("1", reentrant(), 60);
  insert_cached("1", reentrant(), 60);
  insert_cached("2", reentrant(), 60);
  EXPECT_EQ(destroyed, 2);
  clear_caches();
  EXPECT_EQ(destroyed, 3);
}

TEST_F(MemoryCache, StaysRightUnderSixteenThreadsAndInChildrenForkedMeanwhile) {
  std::atomic<bool> stop{false};
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (int t = 0; t < 16; ++t) {
    threads.emplace_back([&, t] {
      for (int i = t, round = 0; round < 200 || !stop; ++round, i = (i + 7) % 41) {
        if (Numbers::find(i).value_or(-i) != -i || Numbers::insert(i, -i, 9) != -i) ++wrong;
        if (i == 0) clear_caches();
        std::this_thread::yield();
      }
    });
  }
  for (int i = 0; i < 10 && test::may_fork_while_threads_allocate(); ++i) {
    EXPECT_TRUE(test::child_succeeded(test::start_child([&] {
      clear_caches();
      Numbers::insert(100, 5, 1);
      return Numbers::find(100) == 5 && cache_bytes() == 1;
    })));
  }
  stop = true;
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(wrong, 0);
  EXPECT_LE(cache_bytes(), 100U);
}

class DiskCache : public testing::Test {
 protected:
  std::vector<fs::path> files() const { return {fs::directory_iterator(cache), fs::directory_iterator()}; }

  void age_files(std::chrono::minutes by) const {
    for (const fs::path& file : files()) fs::last_write_time(file, fs::last_write_time(file) - by);
  }

  test::TemporaryFolder folder;
  const fs::path cache = folder / "new" / "cache";
  const test::ScopedVariable variable{"BPLG_CACHE_DIR", cache.string()};
};

TEST_F(DiskCache, KeepsAnyBytesInAFolderPrivateToItsUser) {
  const std::string value("a\0\xff\n", 4);
  EXPECT_FALSE(find_on_disk("key"));
  store_on_disk("key", value);
  EXPECT_EQ(find_on_disk("key"), value);
  EXPECT_FALSE(find_on_disk("other key"));
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
  EXPECT_TRUE(test::mentions(describe_disk_cache(), {cache.string(), "kernels: 1"}));
}

TEST_F(DiskCache, ADamagedEntryIsAMissAndIsReplaced) {
  store_on_disk("key", "twenty bytes of code");
  const fs::path entry = files().at(0);
  const std::string whole = test::read_file(entry);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, at), whole + '\0'}) {
      test::write_file(entry, damaged);
      EXPECT_FALSE(find_on_disk("key")) << at;
    }
  }
  store_on_disk("key", "new");
  EXPECT_EQ(find_on_disk("key"), "new");
}

TEST_F(DiskCache, AnEntryUnderAnotherKeysNameIsAMiss) {
  store_on_disk("a", "1");
  const std::string first = test::read_file(files().at(0));
  store_on_disk("b", "2");
  for (const fs::path& file : files()) test::write_file(file, first);
  EXPECT_EQ(find_on_disk("a"), "1");
  EXPECT_FALSE(find_on_disk("b"));
}

TEST_F(DiskCache, WhatOthersCanWriteIsNotTrusted) {
  store_on_disk("key", "code");
  for (const fs::perms open : {fs::perms::group_write, fs::perms::others_write}) {
    for (const fs::path& path : {cache, files().at(0)}) {
      fs::permissions(path, open, fs::perm_options::add);
      EXPECT_FALSE(find_on_disk("key")) << path;
      fs::permissions(path, open, fs::perm_options::remove);
      EXPECT_TRUE(find_on_disk("key")) << path;
    }
  }
  fs::permissions(cache, fs::perms::all);
  store_on_disk("second", "code");
  EXPECT_EQ(files().size(), 1U);
  EXPECT_TRUE(test::mentions(describe_disk_cache(), {"off", "chmod 700"}));
}

TEST_F(DiskCache, StaysUnderItsLimitByDroppingWhatWasUsedLongestAgo) {
  const test::ScopedVariable limit("BPLG_DISK_CACHE_BYTES", "3500");
  for (const char* key : {"a", "b", "c"}) {
    store_on_disk(key, std::string(1000, 'x'));
    age_files(std::chrono::minutes(1));
  }
  EXPECT_TRUE(find_on_disk("a"));
  store_on_disk("d", std::string(1000, 'x'));
  store_on_disk("too large", std::string(4000, 'x'));
  for (const char* key : {"a", "c", "d"}) EXPECT_TRUE(find_on_disk(key)) << key;
  EXPECT_EQ(files().size(), 3U);
}

TEST_F(DiskCache, ALimitThatIsNotANumberIsAnError) {
  const test::ScopedVariable limit("BPLG_DISK_CACHE_BYTES", "1GB");
  EXPECT_TRUE(test::fails_with<ArgumentError>([] { find_on_disk("key"); }, {"BPLG_DISK_CACHE_BYTES", "1GB"}));
}

TEST_F(DiskCache, ClearingAndEvictingSpareOtherFiles) {
  store_on_disk("key", "code");
  test::write_file(cache / "notes.kernel", std::string(5000, 'x'));
  const test::ScopedVariable limit("BPLG_DISK_CACHE_BYTES", "100");
  store_on_disk("second", "code");
  clear_disk_cache();
  EXPECT_EQ(files(), std::vector<fs::path>{cache / "notes.kernel"});
}

// A limit on file size fails a write half-way, as a full disk does, and by default kills the writer there.
bool store_with_little_room(void (*on_signal)(int)) {
  const rlimit no_core{0, 0};
  const rlimit room{100, 100};
  std::signal(SIGXFSZ, on_signal);
  setrlimit(RLIMIT_CORE, &no_core);
  setrlimit(RLIMIT_FSIZE, &room);
  store_on_disk("key", std::string(1000, 'x'));
  return true;
}

TEST_F(DiskCache, AFullDiskKeepsTheOldEntryAndLeavesNoLitter) {
  store_on_disk("key", "old");
  EXPECT_TRUE(test::child_succeeded(test::start_child([] { return store_with_little_room(SIG_IGN); })));
  EXPECT_EQ(find_on_disk("key"), "old");
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(DiskCache, AKilledWriterKeepsTheOldEntryAndItsLitterIsSweptLater) {
  store_on_disk("key", "old");
  EXPECT_FALSE(test::child_succeeded(test::start_child([] { return store_with_little_room(SIG_DFL); })));
  EXPECT_EQ(find_on_disk("key"), "old");
  EXPECT_EQ(files().size(), 2U);
  age_files(std::chrono::minutes(61));
  store_on_disk("key", "new");
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(DiskCache, FourProcessesFillAnEmptyCacheAtOnce) {
  const auto fill = [] {
    for (int i = 0; i < 50; ++i) {
      const std::string value(20000, static_cast<char>(i));
      store_on_disk(std::to_string(i), value);
      if (find_on_disk(std::to_string(i)) != value) return false;
    }
    return true;
  };
  using test::start_child;
  for (const pid_t child : {start_child(fill), start_child(fill), start_child(fill), start_child(fill)}) {
    EXPECT_TRUE(test::child_succeeded(child));
  }
  EXPECT_EQ(files().size(), 50U);
}

TEST_F(DiskCache, AnUnusablePathIsOnlyAMiss) {
  test::write_file(folder / "new", "a file where the folder should be");
  store_on_disk("key", "code");
  EXPECT_FALSE(find_on_disk("key"));
  EXPECT_TRUE(test::mentions(describe_disk_cache(), {"off", "BPLG_CACHE_DIR"}));
}

TEST_F(DiskCache, LivesInTheHomeFolderByDefaultAndNowhereWithoutOne) {
  const test::ScopedVariable no_choice("BPLG_CACHE_DIR", std::nullopt);
  const test::ScopedVariable no_xdg("XDG_CACHE_HOME", std::nullopt);
  const test::ScopedVariable home("HOME", (folder / "home").string());
  store_on_disk("key", "code");
  EXPECT_FALSE(find_on_disk("key"));
  EXPECT_TRUE(test::mentions(describe_disk_cache(), {"no home folder"}));
  fs::create_directory(folder / "home");
  store_on_disk("key", "code");
  EXPECT_TRUE(find_on_disk("key"));
  EXPECT_FALSE(fs::is_empty(folder / "home/.cache/bplg"));
}

}  // namespace
}  // namespace bplg::detail
