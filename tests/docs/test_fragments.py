"""Compiles the manual's fragments of C or Fortran: test_fragments.py c|fortran COMPILER FLAG...

Each becomes the body of a procedure that can see the names below, which the pages use without declaring them.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import manual

GIVEN_IN_C = """
#include <bplg/image.h>
extern bplg_plan plan;
extern int64_t rows, n;
extern double dt, *rhs, *x;
extern struct CUstream_st* stream;
extern struct _cl_command_queue* queue;
extern struct _cl_mem* buffer;
extern void* scratch;
void check(bplg_code code);
"""

GIVEN_IN_FORTRAN = """
module given
  use, intrinsic :: iso_c_binding
  use bplg
  implicit none
  type(bplg_plan) :: plan, forward, solve, backward
  type(bplg_array) :: field
  type(c_ptr) :: address, scratch
  integer(c_intptr_t) :: stream
  integer :: nx, ny, nz
  real(8) :: dx, dy, f(0:9, 0:9, 0:9), p(0:9, 0:9, 0:9)
  real(8), allocatable :: eigenvalues(:, :), dz(:), lower(:), diagonal(:), upper(:)
contains
"""

# The file's name, and its text before the fragments, round each, and after them.
FORMS = {
    "c": ("manual.c", GIVEN_IN_C, "void fragment{}(void) {{\n{}}}\n", ""),
    "fortran": ("manual.f90", GIVEN_IN_FORTRAN, "subroutine fragment{}\n{}end subroutine\n", "end module\n"),
}


def main(language: str, *command: str) -> int:
    name, opening, each, closing = FORMS[language]
    blocks = [block for page in manual.PAGES for block in manual.blocks_of(page, language)]
    fragments = [block.code for block in blocks if not block.is_program()]
    assert fragments, f"the manual has no fragments of {language}"
    with tempfile.TemporaryDirectory() as folder:
        bodies = "".join(each.format(number, code) for number, code in enumerate(fragments))
        (Path(folder) / name).write_text(opening + bodies + closing)
        return subprocess.run([*command, name], cwd=folder, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
