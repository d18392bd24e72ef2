// A tile of a reduction's items in shared memory, for the threads that finish its rows.
#pragma once
#include "../common/pack.cuh"

namespace serrate {

// For values of 32 bits or more. A thread keeps its chunk in registers until it calls `share`.
template <class Op, bool NARROW = Op::BLOCK != THREADS>
class Items {
 public:
  using Item = typename Op::Item;

  INLINE Items(const Shape& shape, u32 tile, const typename Op::Source& source, u64 option) {
    const bool short_rows = shape.rows_ahead > 2 * THREADS * shape.tiles_ahead;
    if (Op::HEAVY || short_rows) source.prefetch(shape, tile);
    items = map_chunk(source.load(shape, tile),
                      [&](auto value, u32) { return Op::lift(value, option); });
  }

  // One of this thread's chunks.
  INLINE Chunk<Item> own(u32) const { return items; }
  // Lets other threads read them, after a barrier.
  INLINE void share() const { staged().chunk() = items; }
  INLINE Chunk<Item> chunk(u32 index) const { return staged().chunk(index); }
  INLINE Item operator[](u32 slot) const { return staged()[slot]; }

  // The items of slots `begin..end`, which number 1 to SHORT_ROW. The rest of the chunk is
  // unspecified.
  INLINE Chunk<Item> short_row(u32 begin, u32 end) const {
    return map_chunk(Chunk<Item>{}, [&](Item none, u32 k) {
      return k < SHORT_ROW ? staged()[lesser(begin + k, end - 1)] : none;
    });
  }

 private:
  static INLINE Staged<Item>& staged() { return staging<Item, typename Op::Room>(); }

  Chunk<Item> items;
};

// Narrow values are kept in shared memory as they are, and lifted when they are read.
template <class Op>
class Items<Op, true> {
 public:
  using Item = typename Op::Item;

  INLINE Items(const Shape& shape, u32 tile, const typename Op::Source& source, u64 option)
      : option(option), skew(sizeof(Value) > 1 && shape.longest > SHORT_ROW ? PACKED<Value> : 0) {
    stage_chunks<Op::BLOCK>(shape, tile, source.rows, [&](u32 index) { return chunk_at(index); });
  }

  INLINE Chunk<Item> own(u32 index) const { return chunk(index); }
  INLINE void share() const {}
  INLINE Item operator[](u32 slot) const { return Op::lift(*at(slot), option); }

  // Needs `skew` to be zero, as it is if no row is over SHORT_ROW. It may read past the row.
  INLINE Chunk<Item> short_row(u32 begin, u32) const {
    const Value* row = values() + begin;
    return map_chunk(Chunk<Item>{}, [&](Item none, u32 k) {
      return k < SHORT_ROW ? Item(Op::lift(row[k], option)) : none;
    });
  }

  INLINE Chunk<Item> chunk(u32 index) const {
    using Words = Array<uint4, sizeof(Chunk<Value>) / sizeof(uint4)>;
    const Words words = *(const Words*)chunk_at(index);
    return map_chunk(bit_cast<Chunk<Value>>(words),
                     [&](Value value, u32) { return Item(Op::lift(value, option)); });
  }

 private:
  using Value = typename Op::Source::Value;

  static constexpr u32 PER_LINE = 128 / sizeof(Value);

  static INLINE Value* values() {
    __shared__ Staged<Value> room;
    return (Value*)&room;
  }

  INLINE Value* at(u32 slot) const { return values() + slot + slot / PER_LINE * skew; }
  INLINE Chunk<Value>* chunk_at(u32 index) const { return (Chunk<Value>*)at(index * CHUNK); }

  const u64 option;
  // Unused values after each 128 bytes, so that chunks of 16-bit values have no bank conflicts.
  // Short rows are quicker without, since a row's loads are then at fixed offsets from one address.
  const u32 skew;
};

}  // namespace serrate
