#pragma once

namespace stand_in {

bool is_page_locked(const char* address);

}  // namespace stand_in
