// A stand-in for NVRTC. It builds the source for the host, and gives PTX that only declares the
// kernels and names that build. If SERRATE_SIM_NVRTC is the path of a real NVRTC, that compiles the
// source too, and the PTX is its own.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "../abi.h"

#define NVRTC_API extern "C" __attribute__((visibility("default")))

namespace {

namespace fs = std::filesystem;

enum Result { kSuccess = 0, kCompilationFailed = 6 };

struct Program {
  fs::path folder;  // Holds the source, and each header by its name.
  void* real;
  std::string log, ptx;
};

void* real_nvrtc() {
  static void* const library = [] {
    const char* path = std::getenv("SERRATE_SIM_NVRTC");
    void* opened = path ? dlopen(path, RTLD_NOW | RTLD_DEEPBIND) : nullptr;
    if (path && !opened) throw std::runtime_error(dlerror());
    return opened;
  }();
  return library;
}

template <class... Arguments>
Result call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(real_nvrtc(), name))(arguments...);
}

std::string real_text(const std::string& getter, void* program) {
  size_t size = 1;
  call_real((getter + "Size").c_str(), program, &size);
  std::string text(size, '\0');
  call_real(getter.c_str(), program, text.data());
  return text.c_str();
}

void write(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  std::ofstream(path) << text;
}

std::string read(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

std::string declare_kernels(const std::string& build) {
  void* library = dlopen(build.c_str(), RTLD_NOW);
  if (!library) throw std::runtime_error(dlerror());
  const auto* image = static_cast<const stand_in::Image*>(dlsym(library, "stand_in_image"));
  std::ostringstream ptx;
  for (const stand_in::Kernel* kernel = image->kernels; kernel->name; ++kernel) {
    ptx << ".entry " << kernel->name << "(";
    for (const unsigned* size = kernel->parameter_sizes; *size; ++size) {
      ptx << ".param .b8 bytes[" << *size << (size[1] ? "], " : "]");
    }
    ptx << ") {}\n";
  }
  return ptx.str();
}

Result give_size(const std::string& text, size_t* size) {
  *size = text.size() + 1;
  return kSuccess;
}

Result give_text(const std::string& text, char* to) {
  std::strcpy(to, text.c_str());
  return kSuccess;
}

}  // namespace

NVRTC_API Result nvrtcCreateProgram(Program** program, const char* source, const char* name,
                                    int headers, const char** texts, const char** names) {
  std::string pattern = fs::temp_directory_path() / "serrate-nvrtc-XXXXXX";
  const fs::path folder = mkdtemp(pattern.data());
  write(folder / "source.cu", source);
  for (int header = 0; header < headers; ++header) write(folder / names[header], texts[header]);
  *program = new Program{folder, nullptr, "", ""};
  if (!real_nvrtc()) return kSuccess;
  return call_real("nvrtcCreateProgram", &(*program)->real, source, name, headers, texts, names);
}

NVRTC_API Result nvrtcCompileProgram(Program* program, int count, const char** options) {
  if (program->real) {
    const Result result = call_real("nvrtcCompileProgram", program->real, count, options);
    program->log = real_text("nvrtcGetProgramLog", program->real);
    if (result != kSuccess) return result;
  }
  const fs::path& folder = program->folder;
  std::string lines;
  for (int option = 0; option < count; ++option) lines += std::string(options[option]) + "\n";
  write(folder / "options", lines);

  const std::string command = "cd '" + folder.string() + "' && " +
                              "'" COMPILE_SCRIPT "' . '" PROGRAMS "' >build-path 2>build-log";
  if (std::system(command.c_str()) != 0) {
    program->log = read(folder / "build-log");
    return kCompilationFailed;
  }
  const std::string build = read(folder / "build-path");
  program->ptx = program->real ? real_text("nvrtcGetPTX", program->real) : declare_kernels(build);
  program->ptx += "// host build: " + build;
  return kSuccess;
}

NVRTC_API Result nvrtcDestroyProgram(Program** program) {
  if ((*program)->real) call_real("nvrtcDestroyProgram", &(*program)->real);
  fs::remove_all((*program)->folder);
  delete *program;
  return kSuccess;
}

NVRTC_API Result nvrtcGetProgramLogSize(Program* of, size_t* to) { return give_size(of->log, to); }
NVRTC_API Result nvrtcGetProgramLog(Program* of, char* to) { return give_text(of->log, to); }
NVRTC_API Result nvrtcGetPTXSize(Program* of, size_t* to) { return give_size(of->ptx, to); }
NVRTC_API Result nvrtcGetPTX(Program* of, char* to) { return give_text(of->ptx, to); }
NVRTC_API const char* nvrtcGetErrorString(Result) { return "the stand-in NVRTC failed"; }

NVRTC_API Result nvrtcVersion(int* major, int* minor) {
  *major = 12, *minor = 4;
  return kSuccess;
}

NVRTC_API Result nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return kSuccess;
}

NVRTC_API Result nvrtcGetSupportedArchs(int* capabilities) {
  *capabilities = 70;
  return kSuccess;
}
