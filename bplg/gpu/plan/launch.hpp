// A kernel with its parameters, ready but for the addresses of the caller's arrays.
#pragma once

#include <bplg/gpu/kernels/parameters.hpp>
#include <bplg/gpu/plan/backend.hpp>

#include <map>

namespace bplg::detail::gpu {

// Puts kernels and their tables on a device. A table is uploaded once, however many kernels read it.
class TableStore {
 public:
  TableStore(const GpuBackend& backend, std::string* dry_run) : backend_(backend), dry_run_(dry_run) {}

  // A dry run only appends the instantiation to *dry_run, as a line, and its kernel cannot be launched.
  std::shared_ptr<const LoadedKernel> load(const KernelSource& source, const KernelShape& shape) const;
  std::shared_ptr<std::byte> upload(const std::shared_ptr<const Bytes>& contents);

 private:
  const GpuBackend& backend_;
  std::string* dry_run_;
  std::vector<std::pair<std::shared_ptr<const Bytes>, std::shared_ptr<std::byte>>> tables_;
};

// The host's side of bplg/gpu/kernels/parameters.hpp. Each add returns the index of the first word that it
// added.
class ParameterList {
 public:
  static constexpr int most_words = 512;  // 4 KB, which every driver takes

  explicit ParameterList(TableStore& store) : store_(&store) {}

  // `pitch` is what a word gains with each index of the batch's last dimension at which a launch starts.
  int add(Size number, Size pitch = 0);
  // The number of problems in a launch, of which each index has `in_index`.
  int add_problems(Size in_index, Size indices);
  int add_bytes(const Bytes& bytes);
  // The kernel takes its wide path only if every address is a multiple of its `alignment`, and moves vectors
  // only if every one is also a multiple of its `vector_bytes`.
  int add_address(int slot, Size offset, int alignment, int vector_bytes, Size pitch = 0);
  // Whatever the pointers, the kernel takes its narrow path.
  void misalign() { words_[aligned_word] = 0; }
  int add_table(const std::shared_ptr<const Bytes>& contents);
  // Once a step, with its tables on the device.
  int add_operator(const Step& step);

  // For an address that the caller writes there itself.
  void mark_address(int word) { address_words_.push_back(word); }

  KernelShape shape(int threads, std::size_t shared_bytes) const {
    return {threads, shared_bytes, size(), address_words_};
  }
  int size() const { return static_cast<int>(words_.size()); }
  std::size_t table_bytes() const;
  Size problems_in(Size indices) const { return problems_in_index_ * indices; }

  // Writes size() words, for `count` indices from `first`, or for all if `count` is 0. Unlike the above, it
  // may be called after the store and the steps are gone.
  void fill(std::byte* const* slots, unsigned long long* words, Size first = 0, Size count = 0) const;

 private:
  struct Address {
    int word, slot, alignment, vector_bytes;
  };

  void point_to(int word, const std::shared_ptr<const Bytes>& contents);

  TableStore* store_;
  std::vector<unsigned long long> words_{aligned_for_vectors};
  std::vector<Address> addresses_;
  std::vector<int> address_words_;             // of those, and of all others
  std::vector<std::pair<int, Size>> pitches_;  // by word
  int problems_word_ = 0;
  Size problems_in_index_ = 0;
  std::map<std::shared_ptr<std::byte>, std::size_t> tables_;  // with their bytes
  std::map<const Step*, int> operators_;
};

class Launch final : public Task {
 public:
  // `info` gives the launch its blocks.
  Launch(std::shared_ptr<const LoadedKernel> kernel, ParameterList parameters, PassInfo info,
         std::size_t workspace_end);

  void run(std::byte* const* slots, const Run& run) const override;
  std::vector<PassInfo> passes() const override { return {info_}; }
  std::size_t workspace_bytes() const override { return workspace_end_; }
  std::size_t table_bytes() const override { return parameters_.table_bytes(); }

  // For `count` indices of the batch's last dimension.
  void run_chunk(std::byte* const* slots, Stream stream, Size first, Size count) const;
  Size blocks_for(Size count) const;

 private:
  std::shared_ptr<const LoadedKernel> kernel_;
  ParameterList parameters_;
  PassInfo info_;
  std::size_t workspace_end_;
};

using Launches = std::vector<std::unique_ptr<const Launch>>;

}  // namespace bplg::detail::gpu
