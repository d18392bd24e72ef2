#pragma once

#include <map>
#include <string>

#include "../abi.h"

namespace stand_in {

struct Function {
  const Image* image;
  const Kernel* kernel;
};

struct Module {
  std::string ptx;
  std::map<std::string, Function*> functions = {};
};

}  // namespace stand_in
