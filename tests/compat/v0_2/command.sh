#!/usr/bin/env bash
# Takes the path of the command.
set -euo pipefail
serrate=$(realpath "$1")
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

gives() {
  local printed
  printed=$("$serrate" "${@:2}" | tr -d ' \n')
  [[ $printed == *"$1"* ]] || { echo "serrate ${*:2} printed $printed, not $1" >&2 && exit 1; }
}
exits() {
  local status=0
  "$serrate" "${@:2}" >/dev/null 2>&1 || status=$?
  ((status == $1)) || { echo "serrate ${*:2} gave status $status, not $1" >&2 && exit 1; }
}

printf '3 4 -1\n1 -1 -1\n' >padded.txt
gives 0.50.0 apply std padded.txt --padding -1
gives 5.01.0 apply norm padded.txt --padding -1 --dtype i8
gives 3.51.0 apply median padded.txt --padding -1 --dtype i16
printf '7;1 200;NA;3\n' >rows.csv
gives 1203 apply sum rows.csv --skip-columns 1 --thousands space --nulls drop --dtype u16
printf ',id,pt\n0,7,"[1, 2]"\n' >cells.csv
gives 3 apply sum cells.csv --column pt
printf '[{"mu":[{"pt":1},{"pt":2}]}]' >events.json
gives 3 apply sum events.json --column mu.pt
printf '9223372036854775807 1\n' >huge.txt
exits 1 apply sum huge.txt

gives '"dtype":"i8"' bench --shape short --elements 100 --dtype f16,i8 --op sum --json --device cpu
exits 0 bench --shape geometric,lognormal,bimodal --elements 2^10 --layout ragged --pattern balanced --device cpu \
  --op add,less,exp,tanh,cast,count,any,norm,dot,log_sum_exp,standardize,reverse,argsort,median,concat,take,gather,group_by,top1,top50,top256
