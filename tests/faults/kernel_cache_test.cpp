// Real plans over a kernel cache that is shared, damaged, foreign, full or absent. Each use of the GPU is a
// child of a process that never starts the driver, as separate runs of an application would be.
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>
#include <map>

#include "tests/faults/jobs.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/process.hpp"

namespace bplg::test {
namespace {

namespace fs = std::filesystem;

// The files by inode, which tells an entry that was reused from one that was written again.
std::map<fs::path, ino_t> entries_of(const fs::path& cache) {
  std::map<fs::path, ino_t> entries;
  for (const fs::path& file : fs::directory_iterator(cache)) {
    struct stat status {};
    stat(file.c_str(), &status);
    entries[file] = status.st_ino;
  }
  return entries;
}

pid_t start_application(const std::function<void()>& prepare = [] {}) {
  return start_child([&] {
    prepare();
    return operator_job.is_right(Device::cuda()) && (!full() || fft_job.is_right(Device::cuda()));
  });
}

bool application_is_right(const std::function<void()>& prepare = [] {}) {
  return child_succeeded(start_application(prepare));
}

class KernelCache : public testing::Test {
 protected:
  // A real driver has been started by the search for a GPU, and cannot be used after a fork.
  void SetUp() override { BPLG_SKIP_WITHOUT_SIMULATOR(); }

  static void with_empty_cache(const std::function<void(const fs::path&)>& body) {
    in_fresh_process([&] {
      const TemporaryFolder folder;
      const ScopedVariable variable("BPLG_CACHE_DIR", (folder / "cache").string());
      body(folder / "cache");
    });
  }
};

TEST_F(KernelCache, FourProcessesFillItAtOnceAndAFifthCompilesNothing) {
  with_empty_cache([](const fs::path& cache) {
    for (const pid_t child :
         {start_application(), start_application(), start_application(), start_application()})
      EXPECT_TRUE(child_succeeded(child));
    const auto filled = entries_of(cache);
    EXPECT_FALSE(filled.empty());
    for (const auto& [file, inode] : filled) {
      EXPECT_EQ(file.extension(), ".kernel");
      EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    }
    EXPECT_TRUE(application_is_right());
    EXPECT_EQ(entries_of(cache), filled);
  });
}

TEST_F(KernelCache, AnEntryThatIsCorruptOrOpenToOthersIsCompiledAgain) {
  with_empty_cache([](const fs::path& cache) {
    ASSERT_TRUE(application_is_right());
    const auto expect_replaced_after = [&](void (*spoil)(const fs::path&)) {
      const auto before = entries_of(cache);
      spoil(before.begin()->first);
      EXPECT_TRUE(application_is_right());
      EXPECT_NE(entries_of(cache).at(before.begin()->first), before.begin()->second);
    };
    expect_replaced_after([](const fs::path& file) { fs::resize_file(file, fs::file_size(file) / 2); });
    expect_replaced_after([](const fs::path& file) { fs::permissions(file, fs::perms::all); });
  });
}

TEST_F(KernelCache, EntriesForAnotherVersionAreLeftAlone) {
  with_empty_cache([](const fs::path& cache) {
    EXPECT_TRUE(application_is_right([] { setenv("BPLG_SIM_DRIVER_VERSION", "99000", 1); }));
    const auto foreign = entries_of(cache);
    EXPECT_TRUE(application_is_right());
    const auto both = entries_of(cache);
    EXPECT_EQ(both.size(), 2 * foreign.size());
    EXPECT_TRUE(std::includes(both.begin(), both.end(), foreign.begin(), foreign.end()));
  });
}

// A write then stops half-way, as on a full disk. The signal's default action kills the writer there.
void leave_little_room(void (*on_signal)(int)) {
  const rlimit none{0, 0};
  const rlimit little{1000, 1000};
  setrlimit(RLIMIT_CORE, &none);
  setrlimit(RLIMIT_FSIZE, &little);
  std::signal(SIGXFSZ, on_signal);
}

TEST_F(KernelCache, AFullDiskOrAKilledWriterDoesNoHarm) {
  with_empty_cache([](const fs::path& cache) {
    EXPECT_TRUE(application_is_right([] { leave_little_room(SIG_IGN); }));
    EXPECT_TRUE(fs::is_empty(cache));
    EXPECT_FALSE(application_is_right([] { leave_little_room(SIG_DFL); }));
    EXPECT_EQ(entries_of(cache).size(), 1U);
    EXPECT_TRUE(application_is_right());
  });
}

// Without its capabilities, root is bound by permissions as any user is.
void give_up_privileges() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};
  syscall(SYS_capset, &header, none);
}

TEST_F(KernelCache, AFolderThatIsReadOnlyOrOpenToOthersOrAbsentOnlyCostsTime) {
  with_empty_cache([](const fs::path& cache) {
    fs::create_directory(cache);
    fs::permissions(cache, fs::perms::owner_read | fs::perms::owner_exec);
    EXPECT_TRUE(application_is_right(give_up_privileges));
    fs::permissions(cache, fs::perms::all);
    EXPECT_TRUE(application_is_right());
    EXPECT_TRUE(application_is_right([&] {
      for (const char* name : {"BPLG_CACHE_DIR", "XDG_CACHE_HOME", "HOME"}) unsetenv(name);
      fs::current_path(cache);
    }));
    EXPECT_TRUE(fs::is_empty(cache));
  });
}

}  // namespace
}  // namespace bplg::test
