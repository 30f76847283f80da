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

void adopt_tables(Step& step, Size room) {
  std::vector<StepTable> tables;
  for (std::size_t offset = 0; offset + sizeof(TableHeader) <= step.object.size();
       offset += alignof(TableHeader)) {
    TableHeader header;
    std::memcpy(static_cast<void*>(&header), &step.object[offset], sizeof header);
    if (header.mark != table_mark || header.bytes == 0) continue;
    if (header.is_view()) {
      tables.push_back({offset, header.bytes * room, nullptr});
      continue;
    }
    if (header.bytes < 0 || header.data == nullptr)
      fail("a table of ", step.name, " was never set, or has a negative size or no data; give it an array");
    auto contents = std::make_shared<Bytes>(header.bytes * room);
    std::memcpy(contents->data(), header.data, header.bytes);
    header.data = contents->data();
    std::memcpy(&step.object[offset], &header, sizeof header);
    tables.push_back({offset, header.bytes * room, std::move(contents)});
  }
  step.tables = std::move(tables);
}

}  // namespace bplg::detail
