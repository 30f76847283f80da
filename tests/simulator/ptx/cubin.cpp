// A cubin is an ELF file. Its `.nv.info` sections are runs of records: a format byte, an attribute byte and
// 16 bits that are the value or, in the sized format, the length of the value that follows.
#include "ptx/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "fault.hpp"

namespace sim {
namespace {

constexpr uint8_t kSizedFormat = 0x04;
constexpr uint8_t kFrameSize = 0x11;
constexpr uint8_t kStackSize = 0x12;
constexpr uint8_t kParameter = 0x17;
constexpr uint8_t kRegisterCount = 0x2f;
constexpr uint8_t kLargeParameter = 0x45;  // Takes kParameter's place when the parameters pass 4 KB.
constexpr uint32_t kReservedShared = 1024;

template <class T>
T read(const char* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

class Elf {
 public:
  explicit Elf(const char* image) : image_(image), header_(read<Elf64_Ehdr>(image)) {}

  // The field moved when CUDA 12.8 raised the ABI version to 8.
  [[nodiscard]] int architecture() const {
    return static_cast<int>((header_.e_flags >> (header_.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0)) & 0xff);
  }
  [[nodiscard]] size_t sections() const { return header_.e_shnum; }
  [[nodiscard]] Elf64_Shdr section(size_t index) const {
    require(index < sections(), "invalid image: a section is missing", CUDA_ERROR_INVALID_IMAGE);
    return read<Elf64_Shdr>(image_ + header_.e_shoff + index * sizeof(Elf64_Shdr));
  }
  [[nodiscard]] const char* data(const Elf64_Shdr& of) const { return image_ + of.sh_offset; }
  [[nodiscard]] std::string name(const Elf64_Shdr& of) const {
    return data(section(header_.e_shstrndx)) + of.sh_name;
  }
  // The table is found by its type, since CUDA 12.0 writes wrong links to it.
  [[nodiscard]] std::string symbol(uint32_t index) const {
    size_t at = 0;
    while (section(at).sh_type != SHT_SYMTAB) ++at;
    const Elf64_Shdr table = section(at);
    return data(section(table.sh_link)) + read<Elf64_Sym>(data(table) + index * sizeof(Elf64_Sym)).st_name;
  }

 private:
  const char* image_;
  Elf64_Ehdr header_;
};

template <class Visit>
void for_each_record(const Elf& elf, const Elf64_Shdr& section, Visit visit) {
  const char* const end = elf.data(section) + section.sh_size;
  for (const char* at = elf.data(section); at + 4 <= end; at += 4) {
    if (read<uint8_t>(at) != kSizedFormat) continue;
    visit(read<uint8_t>(at + 1), at + 4);
    at += read<uint16_t>(at + 2);
  }
}

void read_resources(const Elf& elf, const Elf64_Shdr& section, Cubin& cubin) {
  for_each_record(elf, section, [&](uint8_t attribute, const char* value) {
    if (attribute != kRegisterCount && attribute != kFrameSize && attribute != kStackSize) return;
    KernelResources& kernel = cubin.kernels[elf.symbol(read<uint32_t>(value))];
    uint32_t& field = attribute == kRegisterCount ? kernel.registers : kernel.local_bytes;
    field = std::max(field, read<uint32_t>(value + 4));
  });
}

void read_parameters(const Elf& elf, const Elf64_Shdr& section, KernelResources& kernel) {
  for_each_record(elf, section, [&](uint8_t attribute, const char* value) {
    if (attribute != kParameter && attribute != kLargeParameter) return;
    const uint32_t size =
        attribute == kParameter ? read<uint32_t>(value + 8) >> 18 : read<uint16_t>(value + 8);
    kernel.parameters[read<uint16_t>(value + 4)] = {read<uint16_t>(value + 6), size};
  });
}

}  // namespace

Cubin read_cubin(const void* image) {
  const auto* bytes = static_cast<const char*>(image);
  require(std::strncmp(bytes, ELFMAG, SELFMAG) == 0 && read<Elf64_Ehdr>(bytes).e_machine == EM_CUDA,
          "invalid image: the simulator loads cubins only", CUDA_ERROR_INVALID_IMAGE);
  const Elf elf(bytes);
  Cubin cubin;
  cubin.architecture = elf.architecture();
  for (size_t index = 0; index < elf.sections(); ++index) {
    const Elf64_Shdr section = elf.section(index);
    const std::string name = elf.name(section);
    const auto kernel_after = [&](std::string_view prefix) {
      return name.rfind(prefix, 0) == 0 ? &cubin.kernels[name.substr(prefix.size())] : nullptr;
    };
    if (name.rfind(".nv_debug_ptx_txt", 0) == 0) {
      cubin.ptx.append(elf.data(section), section.sh_size);
    } else if (name == ".nv.info") {
      read_resources(elf, section, cubin);
    } else if (KernelResources* described = kernel_after(".nv.info.")) {
      read_parameters(elf, section, *described);
    } else if (KernelResources* sharing = kernel_after(".nv.shared.")) {
      const bool includes_reserve = cubin.architecture >= 90 && section.sh_size >= kReservedShared;
      sharing->shared_bytes =
          static_cast<uint32_t>(section.sh_size) - (includes_reserve ? kReservedShared : 0);
    }
  }
  require(!cubin.ptx.empty() || cubin.kernels.empty(),
          "invalid image: the cubin holds no PTX; compile it with -lineinfo", CUDA_ERROR_INVALID_IMAGE);
  std::replace(cubin.ptx.begin(), cubin.ptx.end(), '\0', '\n');
  return cubin;
}

}  // namespace sim
