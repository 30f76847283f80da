// The ports on one side of a Route. Each has rows of its own, which move on from node to node.
#pragma once

#include <bplg/cpu/values.hpp>

namespace bplg::detail::cpu {

// What a loop's lanes hold. Only `checked`, whose lanes hold problems or are one scalar, may reach past an
// end.
enum class Form { checked, across, along };

template <class T, int W, Form Lanes, bool Swapped, class Port, class... Later>
class PortRows {
  static constexpr int step = Port::direction * Port::width;
  static constexpr bool more = sizeof...(Later) != 0;
  using Way = Walk<Lanes == Form::along ? Port::direction : 1, Swapped>;

  struct None {
    template <class... Any>
    BPLG_FN explicit None(const Any&... /*unused*/) {}
  };
  template <class... Each>
  struct Others {
    using Type = None;
  };
  template <class Next, class... Each>
  struct Others<Next, Each...> {
    using Type = PortRows<T, W, Lanes, Swapped, Next, Each...>;
  };

 public:
  BPLG_FN PortRows(const Rows<T, W, Lanes == Form::along>& rows, const PortAt* ports, Size k, Size length,
                   Edge edge)
      : rows_(rows),
        first_(ports->offset + k * step),
        length_(length),
        edge_(edge),
        later_(rows, ports + 1, k, length, edge) {
    if constexpr (Lanes != Form::checked) rows_.advance(first_);
  }

  BPLG_FN void advance(Size nodes) {
    if constexpr (Lanes == Form::checked) {
      first_ += nodes * step;
    } else {
      rows_.advance(nodes * step);
    }
    if constexpr (more) later_.advance(nodes);
  }

  BPLG_FN void read(Wide<T, W>* x) const {
    if constexpr (Lanes == Form::along) {
      rows_.template load<Way, Port::width>(x, 0);
    } else {
      BPLG_UNROLL
      for (int j = 0; j < Port::width; ++j) {
        Size i = Lanes == Form::checked ? first_ + j : j;
        if (is_outside(i) && i > 0 && edge_ == Edge::wrap) i -= length_;
        if (is_outside(i)) {
          x[j] = Wide<T, W>{};
        } else {
          rows_.template load<Way>(x + j, i);
        }
      }
    }
    if constexpr (more) later_.read(x + Port::width);
  }

  // Later ports go first, so that an earlier one wins.
  BPLG_FN void write(const Wide<T, W>* y) const {
    if constexpr (more) later_.write(y + Port::width);
    if constexpr (Lanes == Form::along) {
      rows_.template store<Way, Port::width>(y, 0);
    } else {
      BPLG_UNROLL
      for (int j = 0; j < Port::width; ++j) {
        const Size i = Lanes == Form::checked ? first_ + j : j;
        if (!is_outside(i)) rows_.template store<Way>(y + j, i);
      }
    }
  }

 private:
  BPLG_FN bool is_outside(Size i) const {
    return Lanes == Form::checked && static_cast<std::uint64_t>(i) >= static_cast<std::uint64_t>(length_);
  }

  Rows<T, W, Lanes == Form::along> rows_;
  Size first_, length_;
  Edge edge_;
  typename Others<Later...>::Type later_;
};

}  // namespace bplg::detail::cpu
