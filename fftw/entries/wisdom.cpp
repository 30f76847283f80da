// Every call for wisdom succeeds, and none changes a plan.
#include "fftw/wisdom.hpp"

#include <cstdio>
#include <cstring>

#include "fftw/entries/precision.hpp"

using namespace bplg::fftw;

namespace {

int import_file(std::FILE* file) {
  if (file != nullptr) import_wisdom(real, [&] { return std::fgetc(file); });
  return 1;
}

}  // namespace

C_ENTRY(int, import_wisdom_from_file, std::FILE* file) { return import_file(file); }
C_ENTRY(int, import_wisdom_from_filename, const char* name) {
  if (std::FILE* const file = name != nullptr ? std::fopen(name, "r") : nullptr) {
    import_file(file);
    std::fclose(file);
  }
  return 1;
}
C_ENTRY(int, import_wisdom_from_string, const char* text) {
  if (text != nullptr) import_wisdom(real, [&] { return *text != '\0' ? *text++ : EOF; });
  return 1;
}
C_ENTRY(int, import_wisdom, int (*read_char)(void*), void* data) {
  if (read_char != nullptr) import_wisdom(real, [&] { return read_char(data); });
  return 1;
}
C_ENTRY(int, import_system_wisdom, void) { return 1; }

// The file may hold wisdom that was never imported, so it is not opened.
C_ENTRY(int, export_wisdom_to_filename, const char* /*name*/) { return 1; }
C_ENTRY(void, export_wisdom_to_file, std::FILE* file) {
  if (file != nullptr) std::fputs(wisdom(real).c_str(), file);
}
C_ENTRY(char*, export_wisdom_to_string, void) { return strdup(wisdom(real).c_str()); }
C_ENTRY(void, export_wisdom, void (*write_char)(char, void*), void* data) {
  if (write_char == nullptr) return;
  for (const char c : wisdom(real)) write_char(c, data);
}
C_ENTRY(void, forget_wisdom, void) { forget_wisdom(real); }

FORTRAN_ENTRY(import_wisdom, int* succeeded, void (*read_char)(int*, void*), void* data) {
  import_wisdom(real, [&] {
    int c = EOF;
    read_char(&c, data);
    return c;
  });
  *succeeded = 1;
}
FORTRAN_ENTRY(import_system_wisdom, int* succeeded) { *succeeded = 1; }
// The last argument is the hidden length of a Fortran string.
FORTRAN_ENTRY(export_wisdom, void (*write_char)(char*, void*, std::size_t), void* data) {
  for (char c : wisdom(real)) write_char(&c, data, 1);
}
FORTRAN_ENTRY(forget_wisdom, void) { forget_wisdom(real); }
