# shellcheck shell=bash disable=SC2034
# How the stand-in's parts are compiled. The script that reads this has set `sim` to its folder.

read -ra cxx <<<"${CXX:-c++}"
common_flags=(-shared -fPIC -pipe -fvisibility=hidden -fno-strict-aliasing -fno-plt)
# Fibers switch stacks in ways that the hardened longjmp and shadow stacks would refuse.
driver_flags=(-std=c++20 -O2 -Wall -Wextra -pthread -U_FORTIFY_SOURCE -fcf-protection=none
  '-Wl,-soname,libcuda.so.1,-z,nodelete' -ldl)
module_flags=(-std=c++17 -O1 -nostdinc -fno-exceptions -fno-rtti -fno-asynchronous-unwind-tables
  -fno-stack-protector -ffp-contract=off -fno-math-errno -Wno-unknown-pragmas
  '-fsanitize=alignment,bounds' -fno-sanitize-recover=all
  -fdata-sections -T "$sim/device/shared.ld" -nostdlib -lm -lc -lgcc)

# list_kernels FILE FLAG...: a line for each, with its name and then any launch bounds.
list_kernels() {
  "${cxx[@]}" -x c++ -std=c++17 -E -P '-D__launch_bounds__(...)=@__VA_ARGS__@' "$@" | tr '\n' ' ' |
    { grep -oP 'extern "C"\s+__global__\s+\K(void\s+|@[^@]*@\s*)+\w+' || true; } |
    sed -E 's/^[^@]*(@(.*)@)?.*\b(\w+)$/\3 \2/'
}

# module_source FILE: the text that builds a CUDA source for the host. It reads the list of kernels.
module_source() {
  local name bounds
  printf '#include "%s"\n' "$sim/device/language.h" "$sim/device/image.h" "$1"
  printf 'STAND_IN_IMAGE('
  while read -r name bounds; do printf 'STAND_IN_KERNEL(%s, %s) ' "$name" "$bounds"; done
  printf ')'
}
