#pragma once

#include <map>
#include <string>
#include <vector>

#include "../abi.h"

namespace stand_in {

// What the PTX says of a kernel.
struct Declaration {
  std::vector<unsigned> parameter_sizes;
  unsigned max_threads;
};

struct Function {
  const Image* image;
  const Kernel* kernel;
  Declaration declaration;
};

struct Module {
  const Image* image;
  std::map<std::string, Declaration> declarations;
  std::map<std::string, Function*> functions = {};
};

}  // namespace stand_in
