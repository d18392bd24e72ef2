// Modules. The PTX is read only for its declarations; what runs is the host build of its source.
#include "module.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "entry.h"

namespace stand_in {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

unsigned number_at(std::string_view text, size_t at) { return std::atoi(text.data() + at); }

// Takes what follows `.param`, such as ` .u64 name` or ` .align 8 .b8 name[24]`.
unsigned parameter_size(std::string_view parameter) {
  if (const size_t bracket = parameter.find('['); bracket != kNowhere) {
    return number_at(parameter, bracket + 1);
  }
  return number_at(parameter, parameter.find('.') + 2) / 8;
}

// Takes the text between an entry's name and its body.
Declaration parse_declaration(std::string_view header) {
  constexpr std::string_view kParam = ".param", kMaxThreads = ".maxntid";
  Declaration declaration = {{}, kMaxBlockThreads};
  for (size_t at = 0; (at = header.find(kParam, at)) != kNowhere;) {
    at += kParam.size();
    const size_t end = header.find_first_of(",)", at);
    declaration.parameter_sizes.push_back(parameter_size(header.substr(at, end - at)));
  }
  if (const size_t at = header.find(kMaxThreads); at != kNowhere) {
    declaration.max_threads = number_at(header, at + kMaxThreads.size());
  }
  return declaration;
}

std::map<std::string, Declaration> parse_entries(std::string_view ptx) {
  constexpr std::string_view kEntry = ".entry ";
  std::map<std::string, Declaration> declarations;
  for (size_t at = 0; (at = ptx.find(kEntry, at)) != kNowhere;) {
    at += kEntry.size();
    const size_t open = ptx.find('(', at), body = ptx.find('{', open);
    require(body != kNowhere, CUDA_ERROR_INVALID_PTX, "an entry has no body");
    declarations.emplace(ptx.substr(at, open - at),
                         parse_declaration(ptx.substr(open, body - open)));
  }
  return declarations;
}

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
std::string image_path(std::string_view ptx, const std::map<std::string, Declaration>& kernels) {
  constexpr std::string_view kComment = "// host build: ";
  if (const size_t at = ptx.rfind(kComment); at != kNowhere) {
    return std::string(ptx.substr(at + kComment.size()));
  }
  for (const auto& [name, declaration] : kernels) {
    const std::string path = kOwnFolder + "/by-kernel/" + name;
    if (access(path.c_str(), F_OK) == 0) return path;
  }
  throw Failure{CUDA_ERROR_INVALID_PTX, "no module was built for this PTX; run tests/sim/build"};
}

// Host builds stay loaded for good.
Module load_module(const char* ptx) {
  auto declarations = parse_entries(ptx);
  void* library = dlopen(image_path(ptx, declarations).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) throw Failure{CUDA_ERROR_INVALID_PTX, dlerror()};
  return {static_cast<const Image*>(dlsym(library, "stand_in_image")), std::move(declarations)};
}

const Kernel& find_kernel(const Image& image, const std::string& name) {
  for (const Kernel* kernel = image.kernels; kernel->name; ++kernel) {
    if (name == kernel->name) return *kernel;
  }
  throw Failure{CUDA_ERROR_NOT_FOUND, name + " was not built; run tests/sim/build"};
}

Function link_function(const Module& module, const std::string& name) {
  const auto declared = module.declarations.find(name);
  require(declared != module.declarations.end(), CUDA_ERROR_NOT_FOUND);
  const Kernel& kernel = find_kernel(*module.image, name);
  std::vector<unsigned> sizes;
  for (const unsigned* size = kernel.parameter_sizes; *size; ++size) sizes.push_back(*size);
  if (sizes != declared->second.parameter_sizes) {
    throw Failure{CUDA_ERROR_INVALID_PTX,
                  "the PTX and the source give " + name + " different parameters"};
  }
  return {module.image, &kernel, declared->second};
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
