// The registry of headers. A header is digested and outlined when it is first needed, so a program that never
// plans for a GPU pays only for a copy of its own operators' text.
#include <bplg/core/immortal.hpp>
#include <bplg/runtime/headers.hpp>

#include <bplg/core/error.hpp>
#include <bplg/runtime/fork.hpp>
#include <bplg/runtime/jit/digest.hpp>
#include <bplg/runtime/jit/embedded.hpp>
#include <bplg/runtime/jit/source_scan.hpp>
#include <bplg/runtime/system.hpp>

#include <algorithm>
#include <filesystem>
#include <list>
#include <optional>

namespace bplg::detail {
namespace {

constexpr std::size_t largest_header = std::size_t{16} << 20;

template <class Range, class Item>
bool has_item(const Range& range, const Item& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

bool path_ends_with(std::string_view path, std::string_view tail) {
  if (path.size() <= tail.size()) return path == tail;
  return path.substr(path.size() - tail.size()) == tail && path[path.size() - tail.size() - 1] == '/';
}

// Those that need no header, and those of libraries that are not ours to embed.
bool is_language_name(const std::string& name) {
  static constexpr std::string_view keywords[] = {
      "bool",  "char",     "char16_t", "char32_t", "class",    "const",   "double", "enum",
      "false", "float",    "int",      "long",     "nullptr",  "short",   "signed", "struct",
      "true",  "typename", "unsigned", "void",     "volatile", "wchar_t", "size_t"};
  return has_item(keywords, name) || name.rfind("std::", 0) == 0 || name.rfind("__", 0) == 0;
}

class Header {
 public:
  Header(std::string_view name, std::string_view text, bool builtin)
      : name(name), text(text), builtin(builtin) {}

  const Outline& outline() {
    if (!outline_) outline_ = outline_of(text);
    return *outline_;
  }

  const std::string& text_digest() {
    if (digest_.empty()) digest_ = digest(text);
    return digest_;
  }

  const std::string name;
  const std::string text;
  const bool builtin;

 private:
  std::optional<Outline> outline_;
  std::string digest_;
};

// Every method needs `mutex` held.
class HeaderRegistry {
 public:
  ForkSafeMutex mutex;

  void add(std::string_view name, std::string_view text) {
    users_.remove_if([&](const Header& header) { return header.name == name; });
    users_.emplace_front(name, text, false);
  }

  bool clashes(std::string_view name, std::string_view text) const {
    return std::any_of(users_.begin(), users_.end(),
                       [&](const Header& header) { return header.name == name && header.text != text; });
  }

  Header* named(std::string_view name) {
    for (std::list<Header>* headers : {&builtins(), &users_}) {
      for (Header& header : *headers) {
        if (header.name == name) return first_copy(header);
      }
    }
    return nullptr;
  }

  // The user's include paths are unknown here, so as a last resort a name matches by its tail.
  Header* included(const Header& from, const Include& include) {
    if (include.quoted) {
      const auto beside = std::filesystem::path(from.name).parent_path() / include.name;
      if (Header* header = named(beside.lexically_normal().string())) return header;
    }
    if (Header* header = named(include.name)) return header;
    if (from.builtin) return nullptr;
    for (Header& header : users_) {
      const bool matches =
          path_ends_with(header.name, include.name) || path_ends_with(include.name, header.name);
      if (matches && &header != &from) return first_copy(header);
    }
    return nullptr;
  }

  std::vector<Header*> reachable(const std::vector<std::string>& names) {
    std::vector<Header*> found;
    const auto visit = [&](Header* header) {
      if (header != nullptr && !has_item(found, header)) found.push_back(header);
    };
    for (const std::string& name : names) {
      Header* header = named(name);
      if (header == nullptr) {
        fail<CompileError>("the header ", name, " is not embedded; add bplg_add_operators(YOUR_TARGET ", name,
                           ") to CMakeLists.txt");
      }
      visit(header);
    }
    for (std::size_t i = 0; i < found.size(); ++i) {  // it grows meanwhile
      for (const Include& include : found[i]->outline().includes) visit(included(*found[i], include));
    }
    return found;
  }

  // "a::B::C" may be a member of a::B. A template with no general definition is where its specialisations
  // are.
  std::vector<Header*> defining(std::string name) {
    while (true) {
      std::vector<Header*> specialising;
      for (std::list<Header>* headers : {&users_, &builtins()}) {
        for (Header& header : *headers) {
          if (has_item(header.outline().types, name)) return {first_copy(header)};
          if (has_item(header.outline().specialised, name)) specialising.push_back(first_copy(header));
        }
      }
      const std::size_t last = name.rfind("::");
      if (!specialising.empty() || last == std::string::npos) return specialising;
      name.resize(last);
    }
  }

 private:
  std::list<Header>& builtins() {
    if (builtins_.empty()) {
      for (const EmbeddedFile& file : builtin_headers()) builtins_.emplace_back(file.name, file.text, true);
    }
    return builtins_;
  }

  // Two targets may embed one file under two names, and #pragma once goes by the name.
  Header* first_copy(Header& header) {
    if (header.builtin) return &header;
    const auto file_name = std::filesystem::path(header.name).filename().string();
    return &*std::find_if(users_.rbegin(), users_.rend(), [&](const Header& other) {
      return &other == &header || (path_ends_with(other.name, file_name) && other.text == header.text);
    });
  }

  std::list<Header> users_;  // the newest first
  std::list<Header> builtins_;
};

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(0, 3) == "\xEF\xBB\xBF" ? text.substr(3) : text;
}

}  // namespace

bool register_headers(std::string_view owner, const EmbeddedFiles& files) {
  auto& registry = immortal<HeaderRegistry>();
  const std::lock_guard lock(registry.mutex);
  // Two targets may each have an "operators.hpp". The later one's headers then move into a folder together.
  const bool clash = std::any_of(files.begin(), files.end(), [&](const EmbeddedFile& file) {
    return registry.clashes(file.name, without_byte_order_mark(file.text));
  });
  const std::string folder = clash ? text(owner, '/') : "";
  for (const EmbeddedFile& file : files)
    registry.add(text(folder, file.name), without_byte_order_mark(file.text));
  return true;
}

std::vector<std::string> headers_for(std::string_view type_name) {
  for (const char* mark : {"{anonymous}", "(anonymous", "<lambda", "(lambda", "{lambda", ")::"}) {
    if (type_name.find(mark) != std::string_view::npos) {
      fail<CompileError>("a kernel cannot name ", type_name,
                         ", which is or holds a lambda, a local type or one in an anonymous namespace; "
                         "make it a struct in a header, and give that to bplg_add_operators");
    }
  }
  auto& registry = immortal<HeaderRegistry>();
  const std::lock_guard lock(registry.mutex);
  std::vector<std::string> names;
  for (const std::string& type : names_in(type_name)) {
    if (is_language_name(type)) continue;
    const std::vector<Header*> headers = registry.defining(type);
    if (headers.empty()) {
      fail<CompileError>("no embedded header defines ", type,
                         "; add bplg_add_operators(YOUR_TARGET its_header.hpp) to CMakeLists.txt, "
                         "or call bplg::add_operator_file");
    }
    for (const Header* header : headers) {
      if (!has_item(names, header->name)) names.push_back(header->name);
    }
  }
  return names;
}

std::vector<ResolvedHeader> reachable_headers(const std::vector<std::string>& names) {
  auto& registry = immortal<HeaderRegistry>();
  const std::lock_guard lock(registry.mutex);
  std::vector<ResolvedHeader> resolved;
  for (Header* header : registry.reachable(names)) {
    std::string source = header->text;
    const std::vector<Include>& includes = header->outline().includes;
    for (auto include = includes.rbegin(); include != includes.rend(); ++include) {
      if (const Header* target = registry.included(*header, *include)) {
        source.replace(include->offset, include->name.size() + 2, text('<', target->name, '>'));
      }
    }
    resolved.push_back({header->name, std::move(source)});
  }
  for (const std::string& name : names) {
    const std::string& first_name = registry.named(name)->name;
    if (first_name != name) resolved.push_back({name, text("#include <", first_name, ">\n")});
  }
  return resolved;
}

std::string digest_of_headers(const std::vector<std::string>& names) {
  auto& registry = immortal<HeaderRegistry>();
  const std::lock_guard lock(registry.mutex);
  std::string summary;
  for (Header* header : registry.reachable(names)) summary += header->name + '\n' + header->text_digest();
  return digest(summary);
}

}  // namespace bplg::detail

void bplg::add_operator_header(std::string_view name, std::string_view text) {
  if (name.empty() || name.find_first_of("<>\"\n") != std::string_view::npos) {
    detail::fail("a header's name must be one that #include takes, such as \"my_operator.hpp\"");
  }
  auto& registry = detail::immortal<detail::HeaderRegistry>();
  const std::lock_guard lock(registry.mutex);
  if (const auto* existing = registry.named(name); existing != nullptr && existing->builtin) {
    detail::fail(name, " is one of the library's own headers; choose another name");
  }
  registry.add(name, detail::without_byte_order_mark(text));
}

void bplg::add_operator_file(const std::string& path) {
  const auto text = detail::read_file(path, detail::largest_header);
  if (!text) detail::fail("cannot read the operator header ", path, ": ", detail::last_system_error());
  add_operator_header(std::filesystem::path(path).filename().string(), *text);
}
