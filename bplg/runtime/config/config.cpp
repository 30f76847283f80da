// Which entry of which tuning file applies. A file is read once, outside the lock, and is then immutable.
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/config.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/config/config_file.hpp>
#include <bplg/runtime/config/spelling.hpp>
#include <bplg/runtime/fork.hpp>
#include <bplg/runtime/jit/embedded.hpp>
#include <bplg/runtime/system.hpp>

#include <tuple>

namespace bplg::detail {
namespace {

struct ShippedConfigs {
  ShippedConfigs() {
    for (const EmbeddedFile& file : builtin_configs()) {
      const std::string name(file.name);
      files.push_back({name, parse_config(file.text, name)});
    }
  }

  ConfigFiles files;
};

struct UserConfig {
  ForkSafeMutex mutex;
  std::shared_ptr<const ConfigFiles> files;  // null until BPLG_CONFIG has been looked at
};

std::atomic<std::uint64_t> config_changes{0};

std::shared_ptr<const ConfigFiles> load_config(const std::string& path, const char* named_by) {
  auto files = std::make_shared<ConfigFiles>();
  if (path.empty()) return files;
  files->push_back({path, parse_config(read_config(path, named_by), path), true});
  return files;
}

std::shared_ptr<const ConfigFiles> user_files() {
  auto& user = immortal<UserConfig>();
  {
    const std::lock_guard lock(user.mutex);
    if (user.files) return user.files;
  }
  auto files = load_config(environment_variable("BPLG_CONFIG"), ", which BPLG_CONFIG names");
  const std::lock_guard lock(user.mutex);
  if (!user.files) user.files = std::move(files);
  return user.files;
}

bool is_for(const ConfigFile& file, const ConfigEntry& entry, const PolicyKey& key,
            const std::string& device_name) {
  return entry.length == key.length && entry.type == key.type &&
         entry.strided.value_or(key.strided) == key.strided &&
         (entry.name == key.name || (file.typed_by_hand && is_same_name(entry.name, key.name))) &&
         (entry.device.empty() || is_same_name(entry.device, device_name));
}

}  // namespace

std::optional<FoundPolicy> best_entry(const ConfigFiles& files, const PolicyKey& key,
                                      const std::string& target, const std::string& device_name) {
  const auto wanted = parse_target(target);
  if (!wanted) return std::nullopt;
  const ConfigFile* file = nullptr;
  const ConfigEntry* best = nullptr;
  std::tuple<int, bool, bool, bool> best_rank;
  for (const ConfigFile& candidates : files) {
    for (const ConfigEntry& entry : candidates.entries) {
      if (!is_for(candidates, entry, key, device_name)) continue;
      const TuningTarget tuned = parse_target(entry.target).value();
      if (tuned.family != wanted->family || tuned.generation > wanted->generation) continue;
      const std::tuple rank(tuned.generation, !entry.device.empty(), entry.strided.has_value(),
                            entry.name == key.name);
      if (best == nullptr || rank > best_rank) {
        file = &candidates;
        best = &entry;
        best_rank = rank;
      }
    }
  }
  if (best == nullptr) return std::nullopt;

  std::string scope = best->device.empty() ? best->target : best->device;
  if (best->target != target) scope = text(best->target, ", as a fallback on ", target);
  const std::string source = text(file->name, ", entry ", best->number, " (", best->origin,
                                  best->origin.empty() ? "for " : " for ", scope, ")");
  return FoundPolicy{{best->policy, source}, !file->typed_by_hand, !best->origin.empty()};
}

const ConfigFiles& shipped_configs() { return immortal<ShippedConfigs>().files; }

std::optional<FoundPolicy> find_policy(const PolicyKey& key, const std::string& target,
                                       const std::string& device_name) {
  if (auto found = best_entry(*user_files(), key, target, device_name)) return found;
  return best_entry(shipped_configs(), key, target, device_name);
}

std::uint64_t config_generation() { return config_changes.load(std::memory_order_acquire); }

}  // namespace bplg::detail

void bplg::use_config(const std::string& path) {
  auto files = path.empty() ? nullptr : detail::load_config(path, "");
  auto& user = detail::immortal<detail::UserConfig>();
  const std::lock_guard lock(user.mutex);
  user.files.swap(files);
  ++detail::config_changes;
}
