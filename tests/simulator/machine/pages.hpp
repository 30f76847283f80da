// An array with an index of 64 bits, of which only the pages that are used exist.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace sim {

template <class T>
class Pages {
 public:
  // The entries up to the next multiple of 512 follow it.
  T* at(uint64_t index) {
    const uint64_t number = index / kPage;
    Recent& recent = recent_[(number * 0x9e3779b97f4a7c15) >> (64 - kRecentBits)];
    if (recent.number != number) recent = {number, page(number)};
    return recent.entries + index % kPage;
  }

  // Calls visit(index, entry) for all that exist, in order.
  template <class Visit>
  void for_each(Visit visit) const {
    std::vector<uint64_t> numbers;
    numbers.reserve(pages_.size());
    for (const auto& entry : pages_) numbers.push_back(entry.first);
    std::sort(numbers.begin(), numbers.end());
    for (const uint64_t number : numbers) {
      uint64_t index = number * kPage;
      for (const T& entry : pages_.at(number)) visit(index++, entry);
    }
  }

 private:
  static constexpr uint64_t kPage = 512;
  static constexpr int kRecentBits = 10;
  struct Recent {
    uint64_t number = ~uint64_t{0};
    T* entries = nullptr;
  };

  [[gnu::noinline]] T* page(uint64_t number) {
    return pages_.try_emplace(number, kPage).first->second.data();
  }

  std::unordered_map<uint64_t, std::vector<T>> pages_;
  std::array<Recent, 1 << kRecentBits> recent_{};
};

}  // namespace sim
