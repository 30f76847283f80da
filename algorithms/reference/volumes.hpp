// A Window, a Gather and a Serial by their definitions: one output after another, on scalars.
#pragma once

#include <bplg/algorithms/butterfly/volumes.hpp>
#include <bplg/algorithms/reference/boxes.hpp>

#include <map>

namespace bplg::detail::plain {

struct CheckedTables {
  template <class T>
  T load(const Table<T>& table, Size i) const {
    if (i < 0 || i >= table.size()) fail("the operator reads entry ", i, " of a table of ", table.size());
    return table.data()[i];
  }
};

inline VolumeAt<CheckedTables> position_in(const Box& box, const Point& point) {
  VolumeAt<CheckedTables> at{};
  std::copy(point.begin(), point.end(), at.indices);
  std::copy(box.shape.begin(), box.shape.end(), at.lengths);
  return at;
}

template <class V>
V value_at(const std::vector<Box>& boxes, const Point& point, const VolumeOptions& options) {
  V value{};
  static_for<Members<V>::count>([&](auto m) {
    Members<V>::template get<decltype(m)::value>(value) = static_cast<MemberOf<V, decltype(m)::value>>(
        boxes[m.value].extended(point, {options.border}, options.constant));
  });
  return value;
}

template <class Y>
void set_value(std::vector<Box>& boxes, const Point& point, const Y& y) {
  static_for<Members<Y>::count>(
      [&](auto m) { boxes[m.value][point] = Members<Y>::template get<decltype(m)::value>(y); });
}

template <class V>
struct ListedValues {
  static constexpr bool unrolled = false;

  std::vector<V> values;  // of the taps, and then the centre
  VolumeAt<CheckedTables> position;

  int count() const { return static_cast<int>(values.size()) - 1; }
  V read(int /*item*/, int tap) const {
    if (tap < 0 || tap > count()) fail("the operator reads outside its window");
    return values[tap];
  }
  auto at(int /*item*/) const { return position; }
};

template <class V, class Op>
void window(const Op& op, const Footprint& footprint, const std::vector<Box>& x, std::vector<Box>& y,
            const VolumeOptions& options) {
  const Point box(footprint.shape.begin(), footprint.shape.end());
  each_point(y[0].shape, [&](const Point& point) {
    ListedValues<V> taps{{}, position_in(y[0], point)};
    std::size_t number = 0;
    each_point(box, [&](Point tap) {
      for (std::size_t a = 0; a < tap.size(); ++a) tap[a] += point[a] - box[a] / 2;
      if (footprint.mask.empty() || footprint.mask.at(number++))
        taps.values.push_back(value_at<V>(x, tap, options));
    });
    taps.values.push_back(value_at<V>(x, point, options));
    run_window<1>(op, taps, [&](int /*item*/, const auto& result) { set_value(y, point, result); });
  });
}

template <class V, class Op>
void gather(const Op& op, const Box& x, std::vector<Box>& y) {
  const auto sample = [&](auto... coordinate) {
    return static_cast<V>(x.interpolated({static_cast<long double>(coordinate)...}));
  };
  each_point(y[0].shape, [&](const Point& point) {
    const auto at = position_in(y[0], point);
    auto state = op.template start<V>(at);
    for (int step = 0; step < op.count(); ++step) fold_into(op, state, sample, step, at);
    set_value(y, point, detail::leave(op, state, at));
  });
}

template <class Op, class V>
struct CheckedLine : CheckedTables {
  using Value = V;

  const std::vector<Box>& x;
  std::vector<Box>& y;
  const VolumeOptions& options;
  SerialShape shape;
  int length, first, last;
  mutable std::vector<SerialState<Op, V>> states;

  V read(int i) const {
    if (i < first - shape.before || i >= last + shape.after)
      fail("the operator reads element ", i, ", outside its part");
    return value_at<V>(shape.updates ? y : x, {i}, options);
  }
  template <class Y>
  void write(int i, const Y& value) const {
    if (shape.part != 0 && (shape.reduces ? i != first / shape.part : i < first || i >= last))
      fail("the operator writes element ", i, ", outside its part");
    set_value(y, {i}, static_cast<Routed<Op, V>>(value));
  }
  SerialState<Op, V>& state(int j) const {
    if (j < 0 || j >= shape.states) fail("the operator uses state ", j, ", but its shape has ", shape.states);
    return states[j];
  }
};

template <class V, class Op>
void serial(const Op& op, const std::vector<Box>& x, std::vector<Box>& y, const VolumeOptions& options) {
  using State = SerialState<Op, V>;
  constexpr int skew = NetworkOf<Op>::skew;
  if constexpr (skew == 0) {
    const auto length = static_cast<int>(x[0].shape[0]);
    SerialShape shape;
    if constexpr (valid<DeclaredShape, Op>) shape = op.shape(length);
    if (shape.updates) y = x;
    const int part = shape.part == 0 ? length : shape.part;
    for (int first = 0; first < length; first += part)
      op(CheckedLine<Op, V>{{},
                            x,
                            y,
                            options,
                            shape,
                            length,
                            first,
                            std::min(first + part, length),
                            std::vector<State>(shape.states)});
  } else {
    std::map<Point, State> states;  // one that is absent is State{}
    each_point(y[0].shape, [&](const Point& p) {
      const auto above = [&](int offset) { return states[{p[0] - 1, p[1] + offset}]; };
      const State state = op(states[{p[0], p[1] - 1}], above, value_at<V>(x, p, options));
      set_value(y, p, detail::leave(op, states[p] = state, NotCallable{}));
    });
  }
}

template <class V, class Op>
void run_volumes(const Op& op, const Arrays& arrays, const VolumeOptions& options) {
  constexpr Kind kind = NetworkOf<Op>::kind;
  const auto on_axes = [&](std::size_t rank, const auto& function) {
    const int all = arrays.outputs.front().rank();
    map_boxes(arrays.inputs, arrays.outputs,
              rank == 0 ? std::vector<int>() : volume_axes(options, all, rank, "the operator"), function);
  };
  using Boxes = std::vector<Box>;
  if constexpr (kind == Kind::map) {
    on_axes(0, [&](const Boxes& x, Boxes& y) { window<V>(op, {}, x, y, options); });
  } else if constexpr (kind == Kind::window) {
    const Footprint footprint = folds_window<Op> ? options.footprint : extents_of(typename Op::Network{});
    on_axes(footprint.shape.size(),
            [&](const Boxes& x, Boxes& y) { window<V>(op, footprint, x, y, options); });
  } else if constexpr (kind == Kind::gather) {
    on_axes(NetworkOf<Op>::rank, [&](const Boxes& x, Boxes& y) { gather<V>(op, x[0], y); });
  } else {
    on_axes(NetworkOf<Op>::skew == 0 ? 1 : 2,
            [&](const Boxes& x, Boxes& y) { serial<V>(op, x, y, options); });
  }
}

}  // namespace bplg::detail::plain
