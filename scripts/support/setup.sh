# What the scripts share: installing what is missing, building and testing.
# Source it from the root of the checkout.
# shellcheck shell=bash disable=SC2034

build_dir=${BPLG_BUILD_DIR:-build}
jobs=${BPLG_JOBS:-$(nproc)}

say() { printf '==> %s\n' "$*"; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has_program() { command -v "$1" >/dev/null; }
has_header() { [[ -e /usr/include/$1 || -e /usr/local/include/$1 ]]; }

# apt_install PACKAGE...: fails where there is no apt, or no way to become root.
apt_install() {
  local as_root=()
  has_program apt-get || return 1
  if ((EUID != 0)); then
    has_program sudo || return 1
    as_root=(sudo)
  fi
  say "Installing with apt: $*"
  # One unreachable source fails the update, and the packages may well come from another.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# need_programs PROGRAM=PACKAGE...
need_programs() {
  local pair missing=()
  for pair in "$@"; do
    has_program "${pair%=*}" || missing+=("${pair#*=}")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}" ||
    die "install these, or what your system calls them, and run this again: ${missing[*]}"
}

# want_libraries HEADER=PACKAGE...: the build can do without these packages.
want_libraries() {
  local pair missing=()
  for pair in "$@"; do
    has_header "${pair%=*}" || missing+=("${pair#*=}")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}" ||
    say "Could not install ${missing[*]}; CMake will download what it cannot do without"
}

# python_tools NAME[==VERSION]...: puts them in .venv, and that on the PATH.
python_tools() {
  local tool folder missing=()
  if [[ ! -x .venv/bin/pip ]]; then
    need_programs python3=python3
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv ||
      die "install Python's venv module (python3-venv), and run this again"
    python3 -m venv .venv
  fi
  for tool in "$@"; do
    if [[ $tool == *==* ]]; then folder=${tool/==/-}; else folder="$tool-*"; fi
    compgen -G ".venv/lib/*/site-packages/$folder.dist-info" >/dev/null || missing+=("$tool")
  done
  if ((${#missing[@]} > 0)); then
    say "Installing with pip, into .venv: ${missing[*]}"
    .venv/bin/pip install --quiet --disable-pip-version-check "${missing[@]}"
  fi
  PATH=$PWD/.venv/bin:$PATH
}

# find_python VERSION|PROGRAM: prints its path. A version may be on the PATH, or pyenv's, or uv's.
find_python() {
  local ask='import sys; print(sys.executable)'
  if [[ $1 == [0-9].* ]]; then
    PYENV_VERSION=$1 "python$1" -c "$ask" || uv python find --offline "$1"
  else
    "$1" -c "$ask"
  fi 2>/dev/null
}

# What building, testing and type-checking the Python package and its examples take.
# CMake then finds the interpreter in .venv.
install_python_needs() {
  python_tools nanobind==3.1.0 numpy scipy pytest matplotlib scikit_image imageio
  local headers
  headers=$(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')
  [[ -e $headers/Python.h ]] || apt_install python3-dev ||
    die "install Python's headers (python3-dev), and run this again"
}

# With NVIDIA's libraries, which PyTorch brings, they take 5 GB. To compile all their modules would take a minute.
install_frameworks() { PIP_COMPILE=0 python_tools torch jax; }

install_docs_needs() { python_tools sphinx myst_parser furo tree_sitter tree_sitter_cpp==0.23.4 griffelib; }

# What testing the OpenCL back end takes: two releases of Clang, a loader to link with, and Oclgrind. A machine
# with no driver also gets PoCL, so that there is a device to try.
install_opencl_needs() {
  need_programs clang-19=clang-19 oclgrind=oclgrind
  [[ $("${CXX:-c++}" -print-file-name=libOpenCL.so) == /* ]] || apt_install ocl-icd-opencl-dev ||
    die "install an OpenCL loader to link with (ocl-icd-opencl-dev), and run this again"
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || apt_install pocl-opencl-icd ||
    say "Could not install PoCL; the tests will do without it"
  python_tools ziglang==0.17.1 pyopencl
}

# conda_opencl NAME PACKAGE...: installs a runtime from conda-forge into .cache/NAME, and prints the value of
# OCL_ICD_VENDORS that selects it. It fails without micromamba.
conda_opencl() {
  local folder=$PWD/.cache/$1
  [[ -d $folder/etc/OpenCL/vendors ]] || {
    has_program micromamba && micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "${@:2}" >&2
  } || return 1
  echo "$folder/etc/OpenCL/vendors"
}

pocl_7() { conda_opencl pocl 'pocl-cpu=7' ocl-icd; }

cmake_is_recent() { printf '3.24\n%s\n' "$(cmake --version | awk 'NR == 1 {print $3}')" | sort -C -V; }

install_build_needs() {
  need_programs "${CXX:-c++}=g++" cmake=cmake ninja=ninja-build git=git python3=python3 pkg-config=pkg-config
  cmake_is_recent || python_tools cmake==3.31.6
  want_libraries nlohmann/json.hpp=nlohmann-json3-dev eigen3/Eigen/Core=libeigen3-dev CLI/CLI.hpp=libcli11-dev \
    gtest/gtest.h=libgtest-dev gmock/gmock.h=libgmock-dev benchmark/benchmark.h=libbenchmark-dev \
    xxhash.h=libxxhash-dev CL/cl_version.h=opencl-c-headers fftw3.h=libfftw3-dev
  has_program "${FC:-gfortran}" || apt_install gfortran ||
    say "Could not install gfortran; the Fortran module will not be built"
  # LAPACK has no header to look for.
  [[ $("${CXX:-c++}" -print-file-name=liblapack.so) == /* ]] || apt_install liblapack-dev ||
    say "Could not install liblapack-dev; the benchmarks will do without it"
}

# configure FOLDER [CMAKE_OPTION...]: a folder that has been configured keeps its generator.
configure() {
  local folder=$1 generator=()
  shift
  [[ -e $folder/CMakeCache.txt ]] || generator=(-G Ninja)
  say "Configuring $folder"
  cmake -S . -B "$folder" "${generator[@]}" "$@"
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  say "Building ${*:-everything} in $folder"
  cmake --build "$folder" --parallel "$jobs" --target "${@:-all}"
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  say "Testing $1"
  ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error "${@:2}"
}

# tests_of PROGRAM...: the pattern for CTest's -R that takes these programs' tests.
tests_of() { (IFS='|' && echo "^($*)\."); }
