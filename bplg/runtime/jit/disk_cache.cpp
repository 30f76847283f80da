// An entry is the file DIGEST(key).kernel: a checksum of key and value, then the value. It is written under a
// temporary name and renamed, so readers see all of it or none; a crash at worst fails the checksum.
// Entries are code, so the folder and each entry must be the user's and closed to others' writes. Both are
// checked through open descriptors, which nobody can swap afterwards.
#include <bplg/runtime/jit/disk_cache.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/jit/digest.hpp>
#include <bplg/runtime/system.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <vector>

namespace bplg::detail {
namespace {

using FileTime = std::chrono::nanoseconds;

constexpr std::string_view entry_suffix = ".kernel";
constexpr std::size_t default_disk_limit = std::size_t{1} << 30;  // thousands of kernels
constexpr std::size_t largest_entry = std::size_t{256} << 20;     // a hundred times the largest kernel
constexpr std::chrono::hours abandoned_after{1};                  // far longer than any write takes

std::size_t disk_limit() {
  const std::string value = environment_variable("BPLG_DISK_CACHE_BYTES");
  if (value.empty()) return default_disk_limit;
  std::size_t bytes = 0;
  const char* end = value.data() + value.size();
  const auto parsed = std::from_chars(value.data(), end, bytes);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    fail("BPLG_DISK_CACHE_BYTES is \"", value,
         "\"; set it to a whole number of bytes, or 0 for no disk cache");
  }
  return bytes;
}

std::string cache_path() {
  if (std::string path = environment_variable("BPLG_CACHE_DIR"); !path.empty()) return path;
  if (const std::string base = environment_variable("XDG_CACHE_HOME"); !base.empty()) return base + "/bplg";
  // A home folder that does not exist is not ours to create.
  const std::string home = environment_variable("HOME");
  return access(home.c_str(), F_OK) == 0 ? home + "/.cache/bplg" : "";
}

bool is_private(const File& file, mode_t type) {
  struct stat status {};
  return fstat(file.descriptor(), &status) == 0 && (status.st_mode & S_IFMT) == type &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

File open_folder(const std::string& path) {
  return File(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

File trusted_folder() {
  File folder = open_folder(cache_path());
  return is_private(folder, S_IFDIR) ? std::move(folder) : File();
}

void create_folders(const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

std::string entry_name(std::string_view key) { return digest(key).append(entry_suffix); }

std::string checksum(std::string_view key, std::string_view value) {
  return digest(digest(value).append(key));
}

struct StoredFile {
  std::string name;
  std::size_t bytes;
  FileTime last_use;

  bool is_temporary() const { return name.size() > digest_length + entry_suffix.size(); }
};

// Entries and temporary files. Whatever else the folder holds is not ours to count or remove.
std::vector<StoredFile> stored_files(const File& folder) {
  std::vector<StoredFile> files;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(
      fdopendir(openat(folder.descriptor(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC)), closedir);
  if (!listing) return files;
  while (const dirent* item = readdir(listing.get())) {
    const std::string_view name = item->d_name;
    struct stat status {};
    if (name.find_first_not_of("0123456789abcdef") == digest_length &&
        name.substr(digest_length, entry_suffix.size()) == entry_suffix &&
        fstatat(folder.descriptor(), item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      files.push_back({std::string(name), static_cast<std::size_t>(status.st_size),
                       std::chrono::seconds(status.st_mtim.tv_sec) + FileTime(status.st_mtim.tv_nsec)});
    }
  }
  return files;
}

void make_room(const File& folder, std::size_t limit) {
  std::vector<StoredFile> files = stored_files(folder);
  std::sort(files.begin(), files.end(), [](const auto& a, const auto& b) { return a.last_use > b.last_use; });
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  std::size_t total = 0;
  for (const StoredFile& file : files) {
    const bool abandoned = file.is_temporary() && now - file.last_use > abandoned_after;
    if (!abandoned) total += file.bytes;
    if (abandoned || total > limit) unlinkat(folder.descriptor(), file.name.c_str(), 0);
  }
}

}  // namespace

std::optional<std::string> find_on_disk(std::string_view key) {
  if (disk_limit() == 0) return std::nullopt;
  const File folder = trusted_folder();
  const File entry(
      openat(folder.descriptor(), entry_name(key).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!is_private(entry, S_IFREG)) return std::nullopt;

  std::optional<std::string> bytes = entry.read(largest_entry);
  if (!bytes || bytes->size() < digest_length) return std::nullopt;
  const std::string_view content = *bytes;
  if (content.substr(0, digest_length) != checksum(key, content.substr(digest_length))) return std::nullopt;
  futimens(entry.descriptor(), nullptr);  // marks it as used
  bytes->erase(0, digest_length);
  return bytes;
}

void store_on_disk(std::string_view key, std::string_view value) {
  const std::size_t limit = disk_limit();
  const std::size_t bytes = digest_length + value.size();
  if (bytes > std::min(limit, largest_entry)) return;
  create_folders(cache_path());
  const File folder = trusted_folder();
  if (!folder) return;
  make_room(folder, limit - bytes);

  // Containers that share a folder also share process numbers, hence the time.
  static std::atomic<unsigned> serial{0};
  const std::string name = entry_name(key);
  const std::string temporary = text(name, '.', getpid(), '.', serial++, '.',
                                     std::chrono::system_clock::now().time_since_epoch().count());
  const int at = folder.descriptor();
  const File file(openat(at, temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return;
  if (!file.write(checksum(key, value)) || !file.write(value) ||
      renameat(at, temporary.c_str(), at, name.c_str()) != 0) {
    unlinkat(at, temporary.c_str(), 0);
  }
}

std::string describe_disk_cache() {
  if (disk_limit() == 0) return "off: BPLG_DISK_CACHE_BYTES is 0";
  const std::string path = cache_path();
  if (path.empty()) return "off: there is no home folder; set BPLG_CACHE_DIR";
  const File folder = open_folder(path);
  if (!folder && errno == ENOENT) return path + " (not yet created)";
  if (!folder)
    return text("off: ", path, ": ", last_system_error(), "; set BPLG_CACHE_DIR to another folder");
  if (!is_private(folder, S_IFDIR)) {
    return text("off: others own or can write to ", path, "; chmod 700 it, or set BPLG_CACHE_DIR");
  }
  const std::vector<StoredFile> files = stored_files(folder);
  std::size_t total = 0;
  for (const StoredFile& file : files) total += file.bytes;
  const bool writable = access(path.c_str(), W_OK) == 0;
  return text(path, " (kernels: ", files.size(), ", bytes: ", total, writable ? ")" : ", read-only)");
}

}  // namespace bplg::detail

void bplg::clear_disk_cache() {
  const detail::File folder = detail::trusted_folder();
  for (const auto& file : detail::stored_files(folder)) unlinkat(folder.descriptor(), file.name.c_str(), 0);
}
