#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/butterfly/tables.hpp>
#include <bplg/algorithms/butterfly/volumes.hpp>

#include <cstring>

namespace bplg::detail {
namespace {

TableHeader header_at(const std::byte* place) {
  TableHeader header;
  std::memcpy(static_cast<void*>(&header), place, sizeof header);
  return header;
}

// The array in row-major order, followed by zeros to `entries`.
Operand dense_line(Planner& planner, const Operand& array, Size entries) {
  const Size given = checked_count(array.shape);
  const Size bytes = size_of(array.type);
  Dims strides = row_major_strides(array.shape);
  for (int axis = 0; axis < strides.size(); ++axis) strides[axis] *= array.shape[axis] == 1 ? 0 : bytes;
  if (given == entries && array.strides == strides)
    return {array.slot, array.offset, array.type, {given}, {bytes}};

  const Operand line = planner.scratch(array.type, {entries});
  copy_array(planner, as_parts(array), as_parts({line.slot, line.offset, line.type, array.shape, strides}));
  if (given < entries) {
    constexpr double zeros[2] = {};
    const Operand rest = slice(line, 0, given, entries - given);
    const Operand zero = planner.constant({zeros, array.type, {1}});
    copy_array(planner, as_parts(broadcast(zero, rest.shape)), as_parts(rest));
  }
  return line;
}

}  // namespace

void take_table_views(void* object, std::size_t bytes, std::vector<InputView>& views) {
  auto* const first = static_cast<std::byte*>(object);
  for (std::size_t at = 0; at + sizeof(TableHeader) <= bytes; at += alignof(TableHeader)) {
    TableHeader header = header_at(first + at);
    if (header.mark != table_mark || !header.is_view()) continue;
    views.push_back(view_of_table(header));
    header.data = nullptr;
    header.argument = static_cast<int>(views.size()) - 1;
    std::memcpy(first + at, &header, sizeof header);
  }
}

void bind_tables(Planner& planner, Chain& chain, std::size_t first) {
  for (Step& step : chain.steps) {
    for (std::size_t i = 0; i < step.tables.size(); ++i) {
      const TableHeader header = header_at(&step.object[step.tables[i].offset]);
      if (header.argument < 0) continue;
      const Operand& array = planner.input(static_cast<int>(first) + header.argument);
      planner.bind_table(step, static_cast<int>(i),
                         dense_line(planner, array, step.tables[i].bytes / size_of(array.type)));
    }
  }
}

void describe_object(PlanKey& key, const Bytes& object) {
  std::size_t done = 0;
  for (std::size_t at = 0; at + sizeof(TableHeader) <= object.size(); at += alignof(TableHeader)) {
    const TableHeader table = header_at(&object[at]);
    if (at < done || table.mark != table_mark || table.bytes <= 0 || table.data == nullptr) continue;
    (key.add_bytes(&object[done], at - done) << table_mark << table.bytes).add_bytes(table.data, table.bytes);
    done = at + sizeof table;
  }
  key.add_bytes(object.data() + done, object.size() - done);
}

}  // namespace bplg::detail
