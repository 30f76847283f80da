// Reads and writes the JSON of tuning files. Nothing in a file is ignored or guessed at: an unknown or
// repeated key, or a repeated entry, is an error. Only this file parses nlohmann_json's headers.
#include <bplg/runtime/config/config_file.hpp>

#include <bplg/core/element_type.hpp>
#include <bplg/core/error.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/config/spelling.hpp>
#include <bplg/runtime/system.hpp>

#include <nlohmann/json.hpp>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <set>

namespace bplg::detail {
namespace {

using Json = nlohmann::json;

constexpr std::size_t deepest_nesting = 16;      // the format needs 5
constexpr std::size_t longest_list = 64;         // a 64-bit length has no more factors
constexpr long long longest_length = 1LL << 53;  // the last whole number that every JSON reader holds exactly
constexpr long long largest_int = std::numeric_limits<int>::max();

// In the order of the enumerators.
Words spellings(Policy::SharedLayout) { return {"automatic", "padded", "dense"}; }
Words spellings(Policy::Exchange) { return {"automatic", "shared", "shuffle"}; }
Words spellings(Policy::Weights) { return {"automatic", "table", "factored"}; }
Words spellings(Policy::Lanes) { return {"automatic", "batch", "line"}; }

// The one list of a policy's fields, for reading and for writing.
template <class AnyPolicy, class Visit>
void for_each_field(AnyPolicy& policy, Visit visit) {
  visit("radices", policy.radices);
  visit("passes", policy.passes);
  visit("items_per_thread", policy.items_per_thread);
  visit("problems_per_block", policy.problems_per_block);
  visit("problems_per_chunk", policy.problems_per_chunk);
  visit("shared_layout", policy.shared_layout);
  visit("exchange", policy.exchange);
  visit("weights", policy.weights);
  visit("lanes", policy.lanes);
  visit("method", policy.method);
}

// Short, on one line and in ASCII, so that invisible characters show.
std::string shown(const Json& value) {
  constexpr std::size_t longest = 48;
  const std::string json = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return json.size() <= longest ? json : json.substr(0, longest) + "...";
}

// A first reading, for what the tree would hide (repeated keys) or choke on (deep nesting).
class SyntaxCheck final : public nlohmann::json_sax<Json> {
 public:
  SyntaxCheck(std::string_view source, const std::string& file) : source_(source), file_(file) {}

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_array(std::size_t) override { return descend(); }
  bool end_array() override { return ascend(); }
  bool end_object() override { return ascend(); }

  bool start_object(std::size_t) override {
    if (keys_.size() == entry_depth) ++entries_;
    return descend();
  }

  bool key(string_t& name) override {
    if (keys_.back().insert(name).second) return true;
    fail<PolicyError>(place(), ": the key ", shown(name), " appears twice; remove one");
  }

  bool parse_error(std::size_t position, const std::string&, const Json::exception& error) override {
    const std::string_view before = source_.substr(0, position == 0 ? 0 : position - 1);
    fail<PolicyError>(file_, ", line ", 1 + std::count(before.begin(), before.end(), '\n'),
                      ": this is not JSON (", reason(before, error.what()), ")");
  }

 private:
  static constexpr std::size_t entry_depth = 2;

  std::string reason(std::string_view before, std::string_view message) const {
    if (before.size() >= source_.size()) return "it ends too soon; restore the rest, or close its brackets";
    const std::size_t last = before.find_last_not_of(" \t\r\n");
    const char found = source_[before.size()];
    if (last != std::string_view::npos && before[last] == ',' && (found == '}' || found == ']')) {
      return text("remove the comma before '", found, "'");
    }
    // The library's own words, without their preamble and without the bytes that they quote.
    if (const std::size_t dash = message.find(" - "); dash != std::string_view::npos)
      message.remove_prefix(dash + 3);
    return text(message.substr(0, std::min<std::size_t>(message.find("; last read"), 100)),
                "; check the commas, and put keys and words in straight double quotes");
  }

  std::string place() const { return keys_.size() > entry_depth ? text(file_, ", entry ", entries_) : file_; }

  bool descend() {
    if (keys_.size() == deepest_nesting) {
      fail<PolicyError>(place(), ": it nests more than ", deepest_nesting, " deep; a tuning file needs 5");
    }
    keys_.emplace_back();
    return true;
  }

  bool ascend() {
    keys_.pop_back();
    return true;
  }

  std::string_view source_;
  const std::string& file_;
  std::vector<std::set<std::string>> keys_;  // of each open bracket
  int entries_ = 0;
};

// One JSON object, whose errors say where it is.
class Fields {
 public:
  Fields(const Json& object, std::string place, const char* what)
      : object_(object), place_(std::move(place)) {
    if (!object.is_object()) reject(what, " must be an object in { }, not ", shown(object));
  }

  template <class... Parts>
  [[noreturn]] void reject(const Parts&... parts) const {
    fail<PolicyError>(place_, ": ", parts...);
  }

  void allow_only(const Words& keys) const {
    for (const auto& item : object_.items()) {
      if (!is_among(item.key(), keys))
        reject("unknown key ", shown(item.key()), "; ", suggest(item.key(), keys));
    }
  }

  bool has(const char* key) const { return object_.contains(key); }

  const Json& at(const char* key) const {
    if (!has(key)) reject("the key \"", key, "\" is missing; add it");
    return object_.at(key);
  }

  long long number(const char* key, const Json& value, long long least, long long most) const {
    const double real = value.is_number() ? value.get<double>() : std::nan("");
    if (real >= static_cast<double>(least) && real <= static_cast<double>(most) && real == std::floor(real)) {
      return static_cast<long long>(real);
    }
    reject("\"", key, "\" takes whole numbers from ", least, " to ", most, ", not ", shown(value),
           value.is_string() ? "; write a number without quotes" : "");
  }

  std::string word(const char* key) const {
    const Json& value = at(key);
    if (!value.is_string()) reject("\"", key, "\" must be text in quotes, not ", shown(value));
    const auto& letters = value.get_ref<const std::string&>();
    if (letters.empty() || letters.front() == ' ' || letters.back() == ' ' ||
        std::any_of(letters.begin(), letters.end(), [](unsigned char c) { return c < ' '; })) {
      reject("\"", key, "\" is ", shown(value), "; give a name on one line, without spaces around it");
    }
    if (is_same_name(letters, ""))
      reject("\"", key, "\" is ", shown(value), "; write it in plain ASCII letters");
    return letters;
  }

  std::string choice(const char* key, const Words& choices) const {
    std::string value = word(key);
    if (!is_among(value, choices))
      reject("\"", key, "\" cannot be ", shown(value), "; ", suggest(value, choices));
    return value;
  }

  bool flag(const char* key) const {
    if (!at(key).is_boolean())
      reject("\"", key, "\" must be true or false, without quotes, not ", shown(at(key)));
    return at(key).get<bool>();
  }

  void read(const char* key, int& count) const {
    count = static_cast<int>(number(key, at(key), 0, largest_int));
  }

  void read(const char* key, std::string& name) const {
    if (at(key) != "" && at(key) != "automatic") name = word(key);
  }

  template <class Factor>
  void read(const char* key, std::vector<Factor>& factors) const {
    const Json& list = at(key);
    if (!list.is_array() || list.size() > longest_list) {
      reject("\"", key, "\" must be a list of at most ", longest_list, " numbers, such as [8, 16], not ",
             shown(list));
    }
    const long long most = std::min<long long>(std::numeric_limits<Factor>::max(), longest_length);
    for (const Json& factor : list) factors.push_back(static_cast<Factor>(number(key, factor, 1, most)));
  }

  template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
  void read(const char* key, Enum& value) const {
    const Words names = spellings(value);
    value = static_cast<Enum>(std::find(names.begin(), names.end(), choice(key, names)) - names.begin());
  }

 private:
  const Json& object_;
  std::string place_;
};

Policy read_policy(const Fields& fields) {
  Policy policy;
  Words keys;
  for_each_field(policy, [&](const char* key, auto&) { keys.emplace_back(key); });
  fields.allow_only(keys);
  for_each_field(policy, [&](const char* key, auto& field) {
    if (fields.has(key)) fields.read(key, field);
  });
  return policy;
}

ConfigEntry read_entry(const Json& json, int number, const std::string& place) {
  const Fields fields(json, place, "an entry");
  fields.allow_only(
      {"target", "device", "operator", "type", "length", "strided", "origin", "note", "policy"});
  ConfigEntry entry;
  entry.number = number;
  entry.target = fields.word("target");
  if (!parse_target(entry.target)) {
    fields.reject(
        "\"target\" cannot be ", shown(entry.target),
        R"(; use a GPU architecture such as "sm_90", or "opencl", "sse2", "avx2", "avx512" or "neon")");
  }
  if (fields.has("device")) entry.device = fields.word("device");
  entry.name = fields.word("operator");
  Words types;
  for (const ElementFacts& type : element_facts) types.emplace_back(type.name);
  entry.type = fields.choice("type", types);
  entry.length = fields.number("length", fields.at("length"), 1, longest_length);
  if (fields.has("strided")) entry.strided = fields.flag("strided");
  if (fields.has("origin")) entry.origin = fields.choice("origin", {"measured", "modelled"});
  if (fields.has("note") && !fields.at("note").is_string()) fields.reject("\"note\" must be text in quotes");
  if (fields.has("note")) entry.note = fields.at("note").get<std::string>();
  entry.policy = read_policy(Fields(fields.at("policy"), place, "\"policy\""));
  return entry;
}

std::string field_json(int count) { return std::to_string(count); }
std::string field_json(const std::string& name) { return json_string(name); }

template <class Factor>
std::string field_json(const std::vector<Factor>& factors) {
  std::string list;
  for (const Factor factor : factors) list += text(list.empty() ? "" : ", ", factor);
  return text('[', list, ']');
}

template <class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
std::string field_json(Enum value) {
  return text('"', spellings(value).at(static_cast<std::size_t>(value)), '"');
}

}  // namespace

std::optional<TuningTarget> parse_target(std::string_view name) {
  using Family = TuningTarget::Family;
  if (name == "opencl") return TuningTarget{Family::opencl, 0};
  if (name == "sse2") return TuningTarget{Family::x86, 0};
  if (name == "avx2") return TuningTarget{Family::x86, 1};
  if (name == "avx512") return TuningTarget{Family::x86, 2};
  if (name == "neon") return TuningTarget{Family::arm, 0};
  if (name.substr(0, 3) != "sm_" || name.size() < 5 || name.size() > 6 || name[3] < '1') return std::nullopt;
  int arch = 0;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data() + 3, end, arch).ptr != end) return std::nullopt;
  return TuningTarget{Family::cuda, arch};
}

std::vector<ConfigEntry> parse_config(std::string_view bytes, const std::string& file) {
  const std::string source = to_plain_utf8(bytes);
  if (source.find_first_not_of(" \t\r\n") == std::string::npos) {
    fail<PolicyError>(file, R"(: it is empty; the least tuning file is {"version": 1, "entries": []})");
  }
  // The parser would take a zero byte for the end of the text.
  if (source.find('\0') != std::string::npos)
    fail<PolicyError>(file, ": it is not text; save it as UTF-8 JSON");
  SyntaxCheck check(source, file);
  Json::sax_parse(source, &check, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  const Json json = Json::parse(source, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);

  // The version comes first: a newer format may well have keys that are unknown here.
  const Fields fields(json, file, "a tuning file");
  if (fields.has("version")) {
    if (const long long version = fields.number("version", fields.at("version"), 1, largest_int);
        version > config_version) {
      fields.reject("its format is version ", version, " and this bplg reads version ", config_version,
                    "; update bplg, or tune again with this one");
    }
  }
  fields.allow_only({"version", "entries", "$schema"});
  if (!fields.has("version"))
    fields.reject(R"(the key "version" is missing; add "version": )", config_version);
  const Json& list = fields.at("entries");
  if (!list.is_array()) fields.reject("\"entries\" must be a list in [ ], not ", shown(list));

  std::vector<ConfigEntry> entries;
  std::map<std::string, int> numbers;
  for (const Json& item : list) {
    const int number = static_cast<int>(entries.size()) + 1;
    const std::string place = file + ", entry " + std::to_string(number);
    const ConfigEntry& entry = entries.emplace_back(read_entry(item, number, place));
    const std::string problem =
        text(entry.target, '\n', entry.device, '\n', entry.name, '\n', entry.type, '\n', entry.length, '\n',
             entry.strided ? static_cast<int>(*entry.strided) : -1);
    if (const auto [earlier, fresh] = numbers.emplace(problem, number); !fresh) {
      fail<PolicyError>(place, ": it is for the same device and problem as entry ", earlier->second,
                        "; remove one");
    }
  }
  return entries;
}

std::string read_config(const std::string& path, const char* named_by) {
  std::optional<std::string> bytes = read_file(path, largest_config);
  if (!bytes && errno == EFBIG) {
    fail<PolicyError>(path, ": a tuning file may hold at most ", largest_config >> 20,
                      " MiB; remove entries");
  }
  if (!bytes) fail<PolicyError>("cannot read the tuning file ", path, named_by, ": ", last_system_error());
  return std::move(*bytes);
}

std::string json_string(const std::string& letters) {
  return Json(letters).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string from_json_string(std::string_view json) { return Json::parse(json).get<std::string>(); }

std::string to_json(const Policy& policy) {
  std::string members;
  for_each_field(policy, [&](const char* key, const auto& field) {
    if (field == std::decay_t<decltype(field)>{}) return;
    members += text(members.empty() ? "\"" : ", \"", key, "\": ", field_json(field));
  });
  return text('{', members, '}');
}

}  // namespace bplg::detail
