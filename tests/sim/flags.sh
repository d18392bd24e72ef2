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

# module_source FILE KERNEL...: the text that builds a CUDA source for the host.
module_source() {
  printf '#include "%s"\n' "$sim/device/language.h" "$sim/device/image.h" "$1"
  shift
  printf 'STAND_IN_IMAGE('
  (($# == 0)) || printf 'STAND_IN_KERNEL(%s) ' "$@"
  printf ')'
}
