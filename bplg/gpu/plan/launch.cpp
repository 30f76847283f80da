#include <bplg/gpu/plan/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace bplg::detail::gpu {
namespace {

struct DryKernel final : LoadedKernel {
  void launch(unsigned /*blocks*/, Stream /*stream*/, const unsigned long long* /*words*/) const override {
    fail<Error>("a plan from a dry run has no kernels to launch");
  }
};

}  // namespace

std::shared_ptr<const LoadedKernel> TableStore::load(const KernelSource& source,
                                                     const KernelShape& shape) const {
  const GpuInfo& gpu = backend_.info();
  check_shared_bytes(gpu, shape.shared_bytes);
  if (shape.threads > gpu.max_threads_per_block) {
    fail<PolicyError>("a kernel needs ", shape.threads, " threads a block and ", gpu.name, " allows ",
                      gpu.max_threads_per_block, "; choose fewer problems a block, or more items a thread");
  }
  if (dry_run_ == nullptr) return backend_.load(source, shape);
  dry_run_->append(source.instantiation).push_back('\n');
  return std::make_shared<DryKernel>();
}

std::shared_ptr<std::byte> TableStore::upload(const std::shared_ptr<const Bytes>& contents) {
  for (const auto& [known, buffer] : tables_) {
    if (known == contents || *known == *contents) return buffer;
  }
  return tables_.emplace_back(contents, backend_.copy_of(contents->data(), contents->size())).second;
}

int ParameterList::add(Size number, Size pitch) {
  if (size() == most_words) {
    fail("a kernel's operators and strides take more than ", most_words * 8,
         " bytes; keep arrays in a bplg::Table");
  }
  if (pitch != 0) pitches_.emplace_back(size(), pitch);
  words_.push_back(static_cast<unsigned long long>(number));
  return size() - 1;
}

int ParameterList::add_problems(Size in_index, Size indices) {
  problems_in_index_ = in_index;
  return problems_word_ = add(problems_in(indices));
}

int ParameterList::add_bytes(const Bytes& bytes) {
  const int first = size();
  for (std::size_t taken = 0; taken < bytes.size(); taken += 8) add(0);
  if (!bytes.empty()) std::memcpy(&words_[first], bytes.data(), bytes.size());
  return first;
}

int ParameterList::add_address(int slot, Size offset, int alignment, int vector_bytes, Size pitch) {
  addresses_.push_back({add(offset, pitch), slot, alignment, vector_bytes});
  mark_address(size() - 1);
  return size() - 1;
}

void ParameterList::point_to(int word, const std::shared_ptr<const Bytes>& contents) {
  const std::shared_ptr<std::byte> table = store_->upload(contents);
  tables_[table] = contents->size();
  words_[word] = reinterpret_cast<std::uintptr_t>(table.get());
  mark_address(word);
}

int ParameterList::add_table(const std::shared_ptr<const Bytes>& contents) {
  const int word = add(0);
  point_to(word, contents);
  return word;
}

int ParameterList::add_operator(const Step& step) {
  if (const auto known = operators_.find(&step); known != operators_.end()) return known->second;
  const int first = add_bytes(step.object);
  for (const StepTable& table : step.tables) {
    const int word = first + static_cast<int>(table.offset + offsetof(TableHeader, data)) / 8;
    if (table.contents) {
      point_to(word, table.contents);
      continue;
    }
    words_[word] = table.start;
    addresses_.push_back({word, table.slot, 1, 1});
    mark_address(word);
  }
  return operators_[&step] = first;
}

std::size_t ParameterList::table_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [table, size] : tables_) bytes += size;
  return bytes;
}

void ParameterList::fill(std::byte* const* slots, unsigned long long* words, Size first, Size count) const {
  std::copy(words_.begin(), words_.end(), words);
  if (count != 0) {
    words[problems_word_] = problems_in(count);
    for (const auto& [word, pitch] : pitches_) words[word] += first * pitch;
  }
  auto aligned = static_cast<int>(words[aligned_word]);
  for (const Address& address : addresses_) {
    words[address.word] += reinterpret_cast<std::uintptr_t>(slots[address.slot]);
    const auto misses = [&](int bytes) { return (words[address.word] & (bytes - 1U)) != 0; };
    if (misses(address.vector_bytes)) aligned = std::min(aligned, aligned_for_elements);
    if (misses(address.alignment)) aligned = 0;
  }
  words[aligned_word] = aligned;
}

Launch::Launch(std::shared_ptr<const LoadedKernel> kernel, ParameterList parameters, PassInfo info,
               std::size_t workspace_end)
    : kernel_(std::move(kernel)),
      parameters_(std::move(parameters)),
      info_(std::move(info)),
      workspace_end_(workspace_end) {
  if (info_.blocks > 0x7fffffff)
    fail("the batch needs ", info_.blocks, " blocks, more than a launch can have; divide it");
  info_.registers = kernel_->registers();
  info_.local_bytes = kernel_->local_bytes();
}

void Launch::run(std::byte* const* slots, const Run& run) const {
  unsigned long long words[ParameterList::most_words];
  parameters_.fill(slots, words);
  kernel_->launch(static_cast<unsigned>(info_.blocks), run.stream, words);
}

void Launch::run_chunk(std::byte* const* slots, Stream stream, Size first, Size count) const {
  unsigned long long words[ParameterList::most_words];
  parameters_.fill(slots, words, first, count);
  kernel_->launch(static_cast<unsigned>(blocks_for(count)), stream, words);
}

Size Launch::blocks_for(Size count) const {
  return divide_up(parameters_.problems_in(count), info_.problems_per_block);
}

}  // namespace bplg::detail::gpu
