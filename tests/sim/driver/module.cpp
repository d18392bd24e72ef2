// Modules. The PTX is not parsed: what runs is the host build of its source.
#include "module.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "entry.h"

namespace stand_in {
namespace {

// Resolved at load, because the library's path may be relative and the program may change folder.
const std::string kOwnFolder = [] {
  Dl_info self;
  dladdr(&position, &self);
  const std::unique_ptr<char, void (*)(void*)> real(realpath(self.dli_fname, nullptr), std::free);
  const std::string path = real.get();
  return path.substr(0, path.rfind('/'));
}();

// The stand-in NVRTC names its host build in a comment. The build links any other module under the
// name of each of its kernels.
std::string image_path(const Module& module, const std::string& kernel) {
  constexpr std::string_view kComment = "// host build: ";
  const size_t at = module.ptx.rfind(kComment);
  if (at != std::string::npos) return module.ptx.substr(at + kComment.size());
  return kOwnFolder + "/by-kernel/" + kernel;
}

Module load_module(const char* ptx) {
  require(std::strstr(ptx, "entry"), CUDA_ERROR_INVALID_PTX, "this is not PTX with a kernel");
  return {ptx};
}

const Kernel& find_kernel(const Image& image, const std::string& name) {
  for (const Kernel* kernel = image.kernels; kernel->name; ++kernel) {
    if (name == kernel->name) return *kernel;
  }
  throw Failure{CUDA_ERROR_NOT_FOUND, name + " was not built; run tests/sim/build"};
}

// Host builds stay loaded for good.
Function link_function(const Module& module, const std::string& name) {
  require(module.ptx.find(name) != std::string::npos, CUDA_ERROR_NOT_FOUND);
  void* library = dlopen(image_path(module, name).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library)
    throw Failure{CUDA_ERROR_NOT_FOUND, dlerror() + std::string("; run tests/sim/build")};
  const auto* image = static_cast<const Image*>(dlsym(library, "stand_in_image"));
  return {image, &find_kernel(*image, name)};
}

}  // namespace

STAND_IN_API cuModuleLoadData(Module** module, const char* ptx) {
  return enter(__func__,
               [&](Context& context) { *module = context.modules.add(load_module(ptx)); });
}

STAND_IN_API cuModuleLoadDataEx(Module** module, const char* ptx, unsigned count,
                                const int* options, void** values) {
  constexpr int kErrorLog = 5, kErrorLogBytes = 6;
  return enter(__func__, [&](Context& context) {
    try {
      *module = context.modules.add(load_module(ptx));
    } catch (const Failure& failure) {
      std::map<int, void*> given;
      for (unsigned option = 0; option < count; ++option) given[options[option]] = values[option];
      std::snprintf(static_cast<char*>(given[kErrorLog]),
                    reinterpret_cast<size_t>(given[kErrorLogBytes]), "ptxas: %s",
                    failure.reason.c_str());
      throw;
    }
  });
}

STAND_IN_API cuModuleUnload(Module* module) {
  return enter(__func__, [&] {
    Context& context = owner_of(module, &Context::modules);
    for (const auto& [name, function] : module->functions) context.functions.remove(function);
    context.modules.remove(module);
  });
}

STAND_IN_API cuModuleGetFunction(Function** function, Module* handle, const char* name) {
  return enter(__func__, [&](Context& context) {
    Module& module = *context.modules.at(handle);
    Function*& linked = module.functions[name];
    if (!linked) linked = context.functions.add(link_function(module, name));
    *function = linked;
  });
}

}  // namespace stand_in
