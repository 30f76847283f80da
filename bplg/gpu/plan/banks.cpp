// Layouts of shared memory. An element's place in the block is a few digits, and a layout gives each digit a
// stride. Candidates differ in the order of the digits and in padding; counting the bank conflicts of the
// warps that write and read each one picks the winner, at any length and radix.
#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/block.hpp>
#include <bplg/gpu/plan/phases.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <set>

namespace bplg::detail::gpu {
namespace {

using Work = StagePlan::Work;

constexpr int most_digits = 5;
using Strides = std::array<int, most_digits>;

// What a layout loses by being twice as large, against 1 for making every access take twice as long.
constexpr double cost_of_size = 0.25;

// What it loses, in instructions, for each user that cannot have vector accesses.
constexpr double cost_of_no_vectors = 0.04;

// The conflicts of one exchange that resident warps are worth: less than a two-way conflict on either side.
constexpr double excess_for_warps = 0.4;

// How many words of this size the banks hold side by side.
int banks_of(int word) { return 128 / std::max(word, 4); }

// One stage's use of the buffer: which digits number its lines, and which its elements, least first.
struct User {
  StagePlan* stage;
  Side side;
  std::vector<int> line, element;
};

// An order of the digits, fastest first, and two digits whose strides may be padded.
struct Order {
  std::vector<int> digits;
  int padded[2];
};

struct Exchange {
  std::vector<Size> extents;
  std::vector<User> users;
  std::vector<Order> orders;
};

// For each user.
using Vectors = std::vector<VectorPlan>;

struct Layout {
  Strides strides{};
  Vectors vectors;
  Size words = 0;
  double excess = 0;  // wavefronts
  double cost = std::numeric_limits<double>::infinity();
};

// The accesses that the hardware serves together: 128 bytes' worth of lanes.
class Conflicts {
 public:
  Conflicts(const PassPlan& pass, const Exchange& exchange, int word, const Vectors& vectors) {
    for (std::size_t u = 0; u < vectors.size(); ++u) {
      const User& user = exchange.users[u];
      const std::vector<Request> requests = sample_requests(pass, *user.stage, user.side, false);
      // A butterfly's elements are a constant apart, so they all meet the same conflicts.
      const std::size_t count = user.stage->work == Work::butterfly ? requests.size() / 2 : requests.size();
      const double weight =
          static_cast<double>(user.stage->chunk * user.stage->values() * lines_in_block(pass, *user.stage)) /
          static_cast<double>(count * vectors[u].width);
      const Phase empty{{}, weight, banks_of(word * vectors[u].width), vectors[u].width / 2};
      for (std::size_t i = 0; i < count; ++i) add(exchange, user, requests[i], empty);
    }
  }

  // Wavefronts beyond the ideal, over the ideal. Infinite from `limit` on.
  double excess(const Strides& strides, double limit) const {
    double extra = 0;
    for (const Phase& phase : phases_) {
      std::array<int, 32> load{};
      int worst = 1;
      for (const Strides& digits : phase.lanes) {
        const int word = std::inner_product(digits.begin(), digits.end(), strides.begin(), 0);
        worst = std::max(worst, ++load[word >> phase.shift & (phase.banks - 1)]);
      }
      extra += (worst - 1) * phase.weight;
      if (extra >= limit * ideal_) return std::numeric_limits<double>::infinity();
    }
    return phases_.empty() ? 0 : extra / ideal_;
  }

 private:
  struct Phase {
    std::vector<Strides> lanes;
    double weight;
    int banks;  // as wide as a vector
    int shift;  // from words to vectors of 1, 2 or 4
  };

  void add(const Exchange& exchange, const User& user, const Request& request, const Phase& empty) {
    const int lanes = static_cast<int>(request.lanes.size());
    for (int first = 0; first < lanes; first += empty.banks) {
      Phase phase = empty;
      phase.lanes.reserve(empty.banks);
      for (int lane = first; lane < std::min(first + empty.banks, lanes); ++lane) {
        if (request.lanes[lane].line < 0) continue;
        Strides& digits = phase.lanes.emplace_back();
        const auto split = [&](Size x, const std::vector<int>& which) {
          for (const int digit : which) {
            digits[digit] = static_cast<int>(x % exchange.extents[digit]);
            x /= exchange.extents[digit];
          }
        };
        split(request.lanes[lane].line, user.line);
        split(request.lanes[lane].element, user.element);
      }
      if (phase.lanes.empty()) continue;
      ideal_ += phase.weight;
      phases_.push_back(std::move(phase));
    }
  }

  std::vector<Phase> phases_;
  double ideal_ = 0;
};

Layout lay_out(const Exchange& exchange, const Order& order, int first_pad, int second_pad) {
  Layout layout;
  layout.words = 1;
  for (const int digit : order.digits) {
    const Size stride = layout.words + (digit == order.padded[0] ? first_pad : 0) +
                        (digit == order.padded[1] ? second_pad : 0);
    layout.strides[digit] = static_cast<int>(stride);
    layout.words += stride * (exchange.extents[digit] - 1);
  }
  return layout;
}

// The first of these digits that has more than one value, or −1.
int least_digit(const Exchange& exchange, const std::vector<int>& digits) {
  const auto found =
      std::find_if(digits.begin(), digits.end(), [&](int d) { return exchange.extents[d] > 1; });
  return found == digits.end() ? -1 : *found;
}

// The vector accesses of each user if the values of digit `fast` are neighbours. With −1, none has any.
Vectors vectors_along(const PassPlan& pass, const Exchange& exchange, int fast, int most) {
  Vectors vectors;
  for (const User& user : exchange.users) {
    VectorPlan vector;
    if (fast >= 0 && fast == least_digit(exchange, user.element))
      vector = element_vector(*user.stage, pass.cut, user.side, most);
    if (fast >= 0 && fast == least_digit(exchange, user.line)) vector = line_vector(*user.stage, most);
    vectors.push_back(vector.width > 1 && exchange.extents[fast] % vector.width == 0 ? vector : VectorPlan{});
  }
  return vectors;
}

// What every search for one exchange's layout has in common. Sizes are in words.
struct Search {
  const PassPlan& pass;
  int word;
  int widest_vector;
  Size dense, room;

  // Improves on `best`, if it can, with an order whose fastest digit is `fast`, or with any if that is −1.
  bool improve(const Exchange& exchange, int fast, Layout& best) const {
    const Vectors vectors = vectors_along(pass, exchange, fast, widest_vector);
    int unit = 1;
    double least_cost = 0;
    for (const VectorPlan& vector : vectors) {
      unit = std::max(unit, vector.width);
      least_cost += vector.width == 1 && widest_vector > 1 ? cost_of_no_vectors : 0;
    }
    if ((fast >= 0 && unit == 1) || least_cost >= best.cost) return false;

    const Conflicts conflicts(pass, exchange, word, vectors);
    const int pads = pass.policy().shared_layout == Policy::SharedLayout::dense ? 1 : banks_of(word);
    const double before = best.cost;
    for (const Order& order : exchange.orders) {
      if (fast >= 0 && least_digit(exchange, order.digits) != fast) continue;
      // Every other digit's stride is a multiple of the fastest one's extent, so only padding misaligns a
      // vector.
      const auto range = [&](int i) {
        return exchange.extents[order.padded[i]] > 1 && order.padded[i] != fast ? pads : 1;
      };
      for (int first = 0; first < range(0); first += unit) {
        for (int second = 0; second < range(1); second += unit) {
          Layout layout = lay_out(exchange, order, first, second);
          layout.cost = least_cost +
                        cost_of_size * static_cast<double>(layout.words - dense) / static_cast<double>(dense);
          if (layout.words > room || layout.cost >= best.cost) break;
          layout.excess = conflicts.excess(layout.strides, best.cost - layout.cost);
          layout.cost += layout.excess;
          if (layout.cost < best.cost) best = layout;
        }
      }
    }
    if (best.cost < before) best.vectors = vectors;
    return best.cost < before;
  }

  // Whether any of the exchange's layouts improves on `best`.
  bool improve(const Exchange& exchange, Layout& best) const {
    std::set<int, std::greater<>> fastest{-1};
    for (const Order& order : exchange.orders) fastest.insert(least_digit(exchange, order.digits));
    bool improved = false;
    for (const int fast : fastest) improved = improve(exchange, fast, best) || improved;
    return improved;
  }
};

// Whether no base + offset of a butterfly's node carries past a digit that ends at `boundary`.
bool allows(const User& user, const Cut& cut, Size boundary) {
  if (user.stage->work != Work::butterfly) return true;
  const Size step = step_of(*user.stage, cut, user.side);
  const Size whole = step * user.stage->radix;
  return step % boundary == 0 || boundary % whole == 0 || (boundary % step == 0 && whole % boundary == 0);
}

// Within one sweep the digits are (k, q, g) and two for the line, for element k + L q + L R g. Each user
// suggests an L and an R.
std::vector<Exchange> exchanges_along(const PassPlan& pass, std::vector<User> users, Size length, int word) {
  std::vector<std::pair<Size, Size>> splits;
  for (User& user : users) {
    user.element = {0, 1, 2};
    user.line = {3, 4};
    const StagePlan& stage = *user.stage;
    if (stage.work == Work::butterfly) {
      const Size step = step_of(stage, pass.cut, user.side);
      if (step < stage.nodes) splits.emplace_back(step, stage.radix);
      // A thread's neighbouring nodes lie end to end, and vectors are padded least by whole rows of banks.
      for (const Size period :
           {Size{stage.radix} * stage.vector_width, std::lcm<Size>(stage.radix, banks_of(word))}) {
        if (step == 1 && word < access_bytes && period < length) splits.emplace_back(1, period);
      }
    } else if (stage.work == Work::route) {
      const int width = stage.ports(user.side).front().width;
      if (width > 1) splits.emplace_back(1, width);
    } else if (stage.work == Work::stencil && stage.stencil.step > 1) {
      splits.emplace_back(1, banks_of(word));
    }
  }
  splits.emplace_back(length, 1);
  for (auto split = splits.begin(); split != splits.end(); ++split)
    splits.erase(std::remove(split + 1, splits.end(), *split), splits.end());

  const Size lines = lines_in_block(pass, *users.front().stage);
  std::vector<Exchange> exchanges;
  for (const auto& split : splits) {
    const Size span = split.first;
    const Size whole = span * split.second;
    const auto fits = [&](const User& user) {
      return span == length || (allows(user, pass.cut, span) && allows(user, pass.cut, whole));
    };
    if (!std::all_of(users.begin(), users.end(), fits)) continue;
    const Size groups = divide_up(length, whole);
    exchanges.push_back({{span, split.second, groups, lines, 1},
                         users,
                         {{{0, 1, 2, 3}, {2, 3}},
                          {{3, 0, 1, 2}, {2, 0}},
                          {{0, 2, 1, 3}, {1, 3}},
                          {{0, 2, 3, 1}, {3, 1}},
                          {{3, 0, 2, 1}, {2, 1}}}});
    // Short lines may lie unpadded until they have come round to the first bank.
    const Size round = banks_of(word) / std::gcd(length, banks_of(word));
    if (span == length && round > 1 && round < lines) {
      exchanges.push_back({{length, 1, 1, round, divide_up(lines, round)}, users, {{{0, 3, 4}, {4, 1}}}});
    }
  }
  return exchanges;
}

// From one sweep to the next the digits are the axes of the tile, and then the problem.
Exchange exchange_between(const PassPlan& pass, const BatchPlan& batch, std::vector<User> users) {
  const std::vector<int> axes = pass.axes();
  const auto digit_of = [&](int axis) {
    return static_cast<int>(std::find(axes.begin(), axes.end(), axis) - axes.begin());
  };
  const int problem = static_cast<int>(axes.size());

  Exchange exchange;
  for (const int axis : axes)
    exchange.extents.push_back(users.front().stage->sweep->outputs.front().shape[axis]);
  exchange.extents.push_back(pass.problems);
  for (User& user : users) {
    user.element = {digit_of(user.stage->sweep->chain.axis)};
    for (const BatchPlan::Dimension& dimension : batch.tile(*user.stage->sweep))
      user.line.push_back(digit_of(dimension.axis));
    user.line.insert(batch.problems_first() ? user.line.begin() : user.line.end(), problem);
  }
  exchange.users = std::move(users);

  std::vector<int> digits(axes.size() + 1);
  std::iota(digits.begin(), digits.end(), 0);
  if (batch.problems_first()) std::rotate(digits.begin(), digits.end() - 1, digits.end());
  exchange.orders = {{digits, {digits[1], digits[2]}}};
  return exchange;
}

// Drops digits of one value, and merges those whose strides continue one another.
DigitsPlan digits_of(const Exchange& exchange, const Layout& layout, const std::vector<int>& which) {
  DigitsPlan digits;
  for (const int digit : which) {
    const Size extent = exchange.extents[digit];
    if (extent == 1) continue;
    if (!digits.empty() && digits.back().stride * digits.back().extent == layout.strides[digit]) {
      digits.back().extent *= extent;
    } else {
      digits.push_back({extent, layout.strides[digit]});
    }
  }
  return digits;
}

void lay_out_exchange(PassPlan& pass, const BatchPlan& batch, const std::vector<User>& users,
                      const GpuInfo& gpu) {
  const StagePlan& writer = *users.front().stage;
  const int bytes = writer.written_type().bytes;
  const int word = std::gcd(bytes, access_bytes);
  const int widest_vector = bytes == word && word >= 4 ? access_bytes / word : 1;
  const Size length = writer.written_length();
  const Size lines = lines_in_block(pass, writer);
  const Size dense = length * lines;
  const bool along = writer.sweep == users.back().stage->sweep;
  const std::vector<Exchange> exchanges =
      along ? exchanges_along(pass, users, length, word) : std::vector{exchange_between(pass, batch, users)};
  std::optional<Exchange> chosen;
  Layout best;
  const auto search_within = [&](Size room) {
    const Search search{pass, word, widest_vector, dense, room};
    for (const Exchange& exchange : exchanges) {
      if (search.improve(exchange, best)) chosen = exchange;
    }
  };
  // Padding must not cost resident warps, unless there is too little room for any that helps.
  const Size resident_room = resident_shared_bytes(pass, gpu) / bytes;
  if (resident_room >= dense) search_within(resident_room);
  if (!chosen || (resident_room < dense + dense / 16 && best.excess > excess_for_warps))
    search_within(static_cast<Size>(gpu.shared_per_block) / bytes);
  if (!chosen) fail<Error>("no layout fits the shared memory that choose_problems allowed for");
  for (std::size_t u = 0; u < users.size(); ++u) {
    const User& user = chosen->users[u];
    (user.side == Side::read ? user.stage->source : user.stage->destination) =
        SharedPlan{digits_of(*chosen, best, user.line), digits_of(*chosen, best, user.element), best.words,
                   best.vectors[u]};
  }
  pass.shared_bytes = std::max<std::size_t>(pass.shared_bytes, best.words * bytes);
}

}  // namespace

void lay_out_shared(PassPlan& pass, const BatchPlan& batch, const GpuInfo& gpu) {
  for (std::size_t i = 0; i + 1 < pass.stages.size();) {
    // Stencils update the buffer where it is, so one layout must serve them all.
    std::vector<User> users{{&pass.stages[i], Side::write, {}, {}}};
    while (pass.stages[++i].work == Work::stencil) {
      users.push_back({&pass.stages[i], Side::read, {}, {}});
      users.push_back({&pass.stages[i], Side::write, {}, {}});
    }
    users.push_back({&pass.stages[i], Side::read, {}, {}});
    lay_out_exchange(pass, batch, users, gpu);
  }
}

}  // namespace bplg::detail::gpu
