#include "fftw/wisdom.hpp"

#include <bplg/core/immortal.hpp>
#include <bplg/runtime/fork.hpp>

#include <set>
#include <utility>

namespace bplg::fftw {
namespace {

struct Wisdom {
  std::string header;  // it names the build of FFTW
  std::set<std::string> entries;
};

struct Kept {
  detail::ForkSafeMutex mutex;
  Wisdom single, wide;
};

template <class Action>
auto with_wisdom(ElementType real, Action action) {
  auto& kept = detail::immortal<Kept>();
  const std::lock_guard lock(kept.mutex);
  return action(detail::is_double(real) ? kept.wide : kept.single);
}

}  // namespace

void import_wisdom(ElementType real, const std::function<int()>& next) noexcept {
  Wisdom read;
  std::string entry;
  for (int depth = 0;;) {
    const int c = next();
    if (c < 0) return;
    if (c == '(') ++depth;
    if (depth > 1) entry += static_cast<char>(c);
    if (depth == 1 && c != ')' && read.entries.empty()) read.header += static_cast<char>(c);
    if (c != ')') continue;
    if (--depth <= 0) break;
    if (depth == 1) read.entries.insert(std::exchange(entry, {}));
  }
  if (read.entries.empty()) return;
  read.header.erase(read.header.find_last_not_of(" \t\r\n") + 1);
  with_wisdom(real, [&](Wisdom& kept) {
    if (kept.header == read.header) read.entries.merge(kept.entries);
    kept = std::move(read);
  });
}

std::string wisdom(ElementType real) noexcept {
  return with_wisdom(real, [](const Wisdom& kept) {
    std::string text = kept.header;
    for (const std::string& entry : kept.entries) text += "\n  " + entry;
    return text.empty() ? text : text + "\n)\n";
  });
}

void forget_wisdom(ElementType real) noexcept {
  with_wisdom(real, [](Wisdom& kept) { kept = {}; });
}

}  // namespace bplg::fftw
