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

printf '3 1\n\n2\n' >rows.txt
gives 402 apply sum rows.txt --dtype i32 --device cpu
gives 312 apply prod rows.txt --device auto
gives 1null2 apply min rows.txt
gives 3null2 apply max - <rows.txt
gives 2.0NaN2.0 apply mean rows.txt
gives 1.0NaN0.0 apply var rows.txt
gives 1null0 apply argmin rows.txt
gives 0null0 apply argmax rows.txt
gives '[3,4][][2]' apply scan rows.txt
gives '[][1.0]' apply softmax rows.txt
gives '[1,3][][2]' apply sort rows.txt
gives '[1,0][][0]' apply argsort rows.txt

printf '{"a":{"b":[1,null]},"c":[2]}\n' >rows.jsonl
gives 1 apply sum rows.jsonl --column a.b --nulls drop --max-expansion 10
printf '7\n1,5;2\n' >rows.csv
gives 3.5 apply sum rows.csv --skip-lines 1 --decimal comma
for kept in out.{jsonl,parquet,arrow}; do
  exits 0 apply sort rows.txt --output "$kept"
  gives 402 apply sum "$kept"
done
gives Advice:ragged info rows.txt

for field in device results shape op layout pattern microseconds share_of_limit; do
  gives "\"$field\":" bench rows.txt --elements 100 --op sum --json
done
exits 0 bench --shape short --elements 2^10 --layout ragged --pattern balanced --report out.html \
  --op max,argmax,var,scan,softmax,broadcast,filter,sort,topk,pad,unpad,spmv,pool
exits 1 apply sum missing.txt
exits 2 apply sum rows.txt --no-such-flag
