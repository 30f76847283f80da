#include <bplg/tune/tuning_file.hpp>

#include <unistd.h>

#include <bplg/core/error.hpp>
#include <bplg/runtime/config/spelling.hpp>
#include <bplg/runtime/replace_file.hpp>

#include <algorithm>

namespace bplg::detail::tuner {
namespace {

// A value's place in the text, with its key if it is a member.
struct Span {
  std::size_t begin = 0, end = 0;
  std::string key;
};

// Finds values in JSON with comments. The parser, which keeps no positions, has already accepted the text.
class Outline {
 public:
  explicit Outline(std::string_view json) : json_(json) {}

  Span root() const { return value_at(0); }

  // The members of an object, or the items of a list.
  std::vector<Span> children(const Span& parent) const {
    std::vector<Span> all;
    for (std::size_t at = skip(parent.begin + 1); at + 1 < parent.end; at = skip(all.back().end)) {
      Span child = value_at(at);
      if (json_[parent.begin] == '{') {
        const std::string key = from_json_string(json_.substr(child.begin, child.end - child.begin));
        child = value_at(child.end);
        child.key = key;
      }
      all.push_back(child);
    }
    return all;
  }

  std::optional<Span> member(const Span& object, std::string_view key) const {
    for (const Span& child : children(object)) {
      if (child.key == key) return child;
    }
    return std::nullopt;
  }

  // Where the comment at `at` ends, or `at` if there is none.
  std::size_t comment_end(std::size_t at) const {
    if (json_.compare(at, 2, "//") == 0) return std::min(json_.find_first_of("\r\n", at), json_.size());
    return json_.compare(at, 2, "/*") == 0 ? json_.find("*/", at + 2) + 2 : at;
  }

  // The comments within a value, each on a line of its own.
  std::string comments(const Span& span, const std::string& line_end) const {
    std::string all;
    for (std::size_t at = span.begin; at < span.end;) {
      const std::size_t end = comment_end(at);
      if (end > at) all += text(json_.substr(at, end - at), line_end, "     ");
      at = end > at ? end : token_end(at);
    }
    return all;
  }

 private:
  // Past white space, comments and separators.
  std::size_t skip(std::size_t at) const {
    for (;; at = comment_end(at)) {
      at = json_.find_first_not_of(" \t\r\n,:", at);
      if (comment_end(at) == at) return at;
    }
  }

  std::size_t token_end(std::size_t at) const {
    constexpr std::string_view breaks = " \t\r\n,:/{}[]";
    if (breaks.find(json_[at]) != std::string_view::npos) return at + 1;
    if (json_[at] != '"') return json_.find_first_of(breaks, at);
    while (json_[++at] != '"') at += json_[at] == '\\' ? 1 : 0;
    return at + 1;
  }

  Span value_at(std::size_t at) const {
    Span span{skip(at), at, ""};
    int depth = 0;
    do {
      at = skip(span.end);
      if (json_[at] == '{' || json_[at] == '[') ++depth;
      if (json_[at] == '}' || json_[at] == ']') --depth;
      span.end = token_end(at);
    } while (depth > 0);
    return span;
  }

  std::string_view json_;
};

class Editor {
 public:
  explicit Editor(const std::string& path) {
    const std::string bytes = access(path.c_str(), F_OK) == 0 ? read_config(path) : "";
    json_ = to_plain_utf8(bytes);
    if (json_ != bytes) mark_ = "\xEF\xBB\xBF";
    if (json_.find_first_not_of(" \t\r\n") == std::string::npos)
      json_ = text("{\n  \"version\": ", config_version, ",\n  \"entries\": [\n  ]\n}\n");
    if (json_.find("\r\n") != std::string::npos) line_end_ = "\r\n";
    entries = parse_config(mark_ + json_, path);
  }

  std::string bytes() const { return mark_ + json_; }

  void append(const ConfigEntry& entry) {
    const std::string next = line_end_ + "     ";
    const std::string added =
        text(line_end_, "    {\"target\": ", json_string(entry.target),
             entry.device.empty() ? "" : ", \"device\": " + json_string(entry.device),
             ", \"operator\": ", json_string(entry.name), ", \"type\": ", json_string(entry.type),
             ", \"length\": ", entry.length, ", \"strided\": ", std::boolalpha, entry.strided.value(), ',',
             next, "\"origin\": ", json_string(entry.origin), ", \"note\": ", json_string(entry.note), ',',
             next, "\"policy\": ", to_json(entry.policy), '}');
    // After any comment that ends the list, while the comma goes before it.
    const Span all = list();
    const std::vector<Span> items = Outline(json_).children(all);
    json_.insert(json_.find_last_not_of(" \t\r\n", all.end - 2) + 1, added);
    if (!items.empty()) json_.insert(items.back().end, ",");
  }

  void set(const ConfigEntry& entry, const char* key, const std::string& value) {
    const Outline outline(json_);
    const Span object = outline.children(list()).at(entry.number - 1);
    if (const std::optional<Span> old = outline.member(object, key)) {
      json_.replace(old->begin, old->end - old->begin, outline.comments(*old, line_end_) + value);
    } else {
      json_.insert(outline.children(object).back().end, text(", \"", key, "\": ", value));
    }
  }

  std::vector<ConfigEntry> entries;  // as they were read

 private:
  Span list() const {
    const Outline outline(json_);
    return outline.member(outline.root(), "entries").value();
  }

  std::string mark_, json_, line_end_ = "\n";
};

}  // namespace

bool is_same_case(const ConfigEntry& a, const ConfigEntry& b) {
  return a.target == b.target && is_same_name(a.device, b.device) && a.name == b.name && a.type == b.type &&
         a.length == b.length && a.strided == b.strided;
}

std::vector<ConfigEntry> open_for_merging(const std::string& path) {
  const ReplaceLock lock(path);
  Editor editor(path);
  if (editor.entries.empty()) replace_file(path, {editor.bytes()});
  return editor.entries;
}

bool merge_entry(const std::string& path, const ConfigEntry& entry) {
  const ReplaceLock lock(path);
  Editor editor(path);
  const auto old = std::find_if(editor.entries.begin(), editor.entries.end(),
                                [&](const ConfigEntry& other) { return is_same_case(other, entry); });
  if (old == editor.entries.end()) {
    editor.append(entry);
  } else {
    if (old->origin == "measured" && entry.origin != "measured") return false;
    editor.set(*old, "policy", to_json(entry.policy));
    editor.set(*old, "origin", json_string(entry.origin));
    if (old->note.empty() || old->note.rfind(note_mark, 0) == 0)
      editor.set(*old, "note", json_string(entry.note));
  }
  // Only what will load is saved: an operator's name, for one, may be none that a file can hold.
  const std::string bytes = editor.bytes();
  if (bytes.size() > largest_config) fail<PolicyError>(path, ": it is full; tune into another file");
  parse_config(bytes, path);
  replace_file(path, {bytes});
  return true;
}

}  // namespace bplg::detail::tuner
