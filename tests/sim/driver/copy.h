#pragma once

#include <cstdint>

#include "stream.h"

namespace stand_in {

bool is_page_locked(const char* address);

Work prepare_fill(uint8_t* data, uint8_t value, size_t count);

size_t page_locked_count();

}  // namespace stand_in
