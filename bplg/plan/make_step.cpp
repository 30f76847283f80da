#include <bplg/plan/make_step.hpp>

#include <cxxabi.h>

#include <cstdlib>

namespace bplg::detail {

std::string demangle(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : type.name();
}

std::string unqualified(const std::string& spelling) {
  const std::string name = spelling.substr(0, spelling.find('<'));
  const std::size_t colon = name.rfind(':');
  return colon == std::string::npos ? name : name.substr(colon + 1);
}

void adopt_tables(Step& step) {
  for (std::size_t offset = 0; offset + sizeof(TableHeader) <= step.object.size();
       offset += alignof(TableHeader)) {
    TableHeader header;
    std::memcpy(static_cast<void*>(&header), &step.object[offset], sizeof header);
    if (header.mark != table_mark || header.bytes == 0) continue;
    if (header.bytes < 0 || header.data == nullptr) {
      fail("a table of ", step.name, " has a negative size or no data");
    }
    const auto* first = static_cast<const std::byte*>(header.data);
    step.tables.push_back({offset, std::make_shared<const Bytes>(first, first + header.bytes)});
    header.data = step.tables.back().contents->data();
    std::memcpy(&step.object[offset], &header, sizeof header);
  }
}

}  // namespace bplg::detail
