// The ports on one side of a Route, as they move on from node to node and from tile to tile.
#pragma once

#include <bplg/cpu/kernels/values.hpp>

namespace bplg::detail::cpu {

// What a loop's lanes hold. Only `checked`, whose lanes hold problems or are one scalar, may reach past an
// end.
enum class Form { checked, across, along };

// Calls take(port, its number, the number of its first value). Later ports go first, so that where two write
// one element the earlier wins.
template <class Port, class... Later, class Take>
BPLG_FN void each_port(const Take& take, int number = 0, int value = 0) {
  if constexpr (sizeof...(Later) != 0) each_port<Later...>(take, number + 1, value + Port::width);
  take(Port{}, number, value);
}

// Each port has rows of its own, which start at its first value.
template <class T, int W, bool Along, bool Swapped, class... Each>
class InnerPorts {
 public:
  BPLG_FN InnerPorts(const Rows<T, W, Along>& rows, const PortAt* ports, Size k, Size /*length*/,
                     Edge /*edge*/)
      : rows_{(static_cast<void>(Each::width), rows)...} {
    each_port<Each...>([&](auto port, int number, int /*value*/) BPLG_INLINE {
      rows_[number].advance(ports[number].offset + k * port.direction * port.width);
    });
  }

  BPLG_FN void advance(Size nodes) {
    each_port<Each...>([&](auto port, int number, int /*value*/)
                           BPLG_INLINE { rows_[number].advance(nodes * port.direction * port.width); });
  }

  BPLG_FN void next_tile() {
    each_port<Each...>([&](auto /*port*/, int number, int /*value*/)
                           BPLG_INLINE { rows_[number].next_tile(); });
  }

  BPLG_FN void read(Wide<T, W>* x) const {
    each_port<Each...>([&](auto port, int number, int value) BPLG_INLINE {
      using Port = decltype(port);
      BPLG_UNROLL
      for (int j = 0; j < (Along ? 1 : Port::width); ++j)
        rows_[number].template load<Way<Port>, Along ? Port::width : 1>(x + value + j, j);
    });
  }

  BPLG_FN void write(const Wide<T, W>* y) const {
    each_port<Each...>([&](auto port, int number, int value) BPLG_INLINE {
      using Port = decltype(port);
      BPLG_UNROLL
      for (int j = 0; j < (Along ? 1 : Port::width); ++j)
        rows_[number].template store<Way<Port>, Along ? Port::width : 1>(y + value + j, j);
    });
  }

 private:
  template <class Port>
  using Way = Walk<Along ? Port::direction : 1, Swapped>;

  Rows<T, W, Along> rows_[sizeof...(Each)];
};

// The ports share their rows, and each value is tested against the ends.
template <class T, int W, bool Swapped, class... Each>
class CheckedPorts {
 public:
  BPLG_FN CheckedPorts(const Rows<T, W>& rows, const PortAt* ports, Size k, Size length, Edge edge)
      : rows_(rows), ports_(ports), length_(length), wraps_(edge == Edge::wrap) {
    advance(k);
  }

  // Finds the node's elements, once for all tiles.
  BPLG_FN void advance(Size nodes) {
    k_ += nodes;
    each_port<Each...>([&](auto port, int number, int value) BPLG_INLINE {
      BPLG_UNROLL
      for (int j = 0; j < port.width; ++j) {
        const Size i = ports_[number].offset + k_ * port.direction * port.width + j;
        elements_[value + j] = i >= 0 && i < length_ ? i : wraps_ ? wrapped(i) : -1;
      }
    });
  }

  BPLG_FN void next_tile() { rows_.next_tile(); }

  BPLG_FN void read(Wide<T, W>* x) const {
    BPLG_UNROLL
    for (int value = 0; value < values; ++value) {
      x[value] = Wide<T, W>{};
      if (elements_[value] >= 0) rows_.template load<Walk<1, Swapped>>(x + value, elements_[value]);
    }
  }

  BPLG_FN void write(const Wide<T, W>* y) const {
    BPLG_UNROLL
    for (int value = values - 1; value >= 0; --value) {
      if (elements_[value] >= 0) rows_.template store<Walk<1, Swapped>>(y + value, elements_[value]);
    }
  }

 private:
  static constexpr int values = Ports<Each...>::values;

  // Nearly all that wrap do so once, and need no division.
  BPLG_FN Size wrapped(Size i) const {
    if (i < -length_ || i >= 2 * length_) i %= length_;
    return i < 0 ? i + length_ : i < length_ ? i : i - length_;
  }

  Rows<T, W> rows_;
  const PortAt* ports_;
  Size length_, k_ = 0;
  bool wraps_;
  Size elements_[values] = {};  // negative past an end
};

// Ports that each go forwards by one element, taken in a loop. Many ports have no registers for their
// addresses, and unrolled they take four times as long to compile.
template <class T, int W, Form Lanes, bool Swapped, int Count>
class ManyPorts {
 public:
  BPLG_FN ManyPorts(const Rows<T, W, Lanes == Form::along>& rows, const PortAt* ports, Size k, Size length,
                    Edge edge)
      : rows_(rows), ports_(ports), k_(k), length_(length), wraps_(edge == Edge::wrap) {}

  BPLG_FN void advance(Size nodes) { k_ += nodes; }
  BPLG_FN void next_tile() { rows_.next_tile(); }

  BPLG_FN void read(Wide<T, W>* x) const {
    for (int port = 0; port < Count; ++port) {
      Size i = ports_[port].offset + k_;
      if (is_outside(i) && wraps_) i = (i % length_ + length_) % length_;
      if (is_outside(i)) {
        x[port] = Wide<T, W>{};
      } else {
        rows_.template load<Walk<1, Swapped>>(x + port, i);
      }
    }
  }

  BPLG_FN void write(const Wide<T, W>* y) const {
    for (int port = Count - 1; port >= 0; --port) {
      const Size i = ports_[port].offset + k_;
      if (!is_outside(i)) rows_.template store<Walk<1, Swapped>>(y + port, i);
    }
  }

 private:
  BPLG_FN bool is_outside(Size i) const { return Lanes == Form::checked && (i < 0 || i >= length_); }

  Rows<T, W, Lanes == Form::along> rows_;
  const PortAt* ports_;
  Size k_, length_;
  bool wraps_;
};

template <class T, int W, Form Lanes, bool Swapped, class... Each>
using PortRows = Conditional<(sizeof...(Each) > 8) && (same<Each, Port<1>> && ...),
                             ManyPorts<T, W, Lanes, Swapped, sizeof...(Each)>,
                             Conditional<Lanes == Form::checked, CheckedPorts<T, W, Swapped, Each...>,
                                         InnerPorts<T, W, Lanes == Form::along, Swapped, Each...>>>;

}  // namespace bplg::detail::cpu
