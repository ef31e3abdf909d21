// The plugin's entry: pass names for opt, and a place in clang's pipeline.
#include "host-transform/host_pass.h"
#include "passes/passes.h"
#include "passes/tuning.h"

#include <llvm-c/Core.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include <cerrno>
#include <cstdio>
#include <dlfcn.h>

using namespace llvm;

namespace {
cl::opt<std::string> databasePath(
    "gridsplit-db", cl::value_desc("file"),
    cl::desc("The JSON database that gridsplit-analyze writes and gridsplit-partition reads"));
cl::opt<bool> tuneOnly("gridsplit-tune-only",
                       cl::desc("In clang's pipeline, neither analyse nor partition"));

struct Step : PassInfoMixin<Step> {
  StringRef passName;
  bool onDevice;
  void (*transform)(Module &);

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) const {
    if (module.getTargetTriple().isNVPTX() != onDevice)
      return PreservedAnalyses::all();
    transform(module);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

constexpr Step compileSteps[] = {
    {{}, "gridsplit-analyze", true, [](Module &m) { gridsplit::analyze(m, databasePath); }},
    {{}, "gridsplit-partition", true, [](Module &m) { gridsplit::partition(m, databasePath); }},
    {{}, "gridsplit-host", false, [](Module &m) { gs_host_pass(wrap(&m)); }},
};
constexpr Step stepsOnRequest[] = {
    {{}, "gridsplit-statics", true, gridsplit::joinStatics},
    {{}, "gridsplit-emulate", true, gridsplit::lowerForEmulator},
};

void registerPasses(PassBuilder &builder) {
  // Under opt the user names the steps, and a later default<O3> must not run them again.
  auto namedByHand = std::make_shared<bool>(false);
  builder.registerPipelineParsingCallback([namedByHand](StringRef name, ModulePassManager &passes,
                                                        ArrayRef<PassBuilder::PipelineElement>) {
    for (const Step &step : concat<const Step>(compileSteps, stepsOnRequest))
      if (step.passName == name) {
        passes.addPass(Step(step));
        return *namedByHand = true;
      }
    return false;
  });
  builder.registerPipelineStartEPCallback(
      [namedByHand](ModulePassManager &passes, OptimizationLevel) {
        if (!*namedByHand && !tuneOnly)
          for (const Step &step : compileSteps)
            passes.addPass(Step(step));
        passes.addPass(Step{{}, "", true, gridsplit::removeParts});
      });
  gridsplit::registerTuning(builder);
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase) {
        passes.addPass(Step{{}, "", true, gridsplit::restoreParts});
      });
}

/// Another LLVM may share this one's plugin API version, and would then crash in the first pass.
void requireOwnLlvm() {
  // The tool's LLVM comes first in the search, and the plugin's own is what it was linked to.
  void *tools = dlsym(RTLD_DEFAULT, "LLVMContextCreate");
  unsigned major = 0, minor = 0, patch = 0;
  LLVMGetVersion(&major, &minor, &patch);
  if (major == LLVM_VERSION_MAJOR && (!tools || tools == (void *)&LLVMContextCreate))
    return;
  std::fprintf(stderr,
               "gridsplit: the plugin is for LLVM %d, but %s uses another LLVM. Use clang-%d or "
               "opt-%d.\n",
               LLVM_VERSION_MAJOR, program_invocation_name, LLVM_VERSION_MAJOR, LLVM_VERSION_MAJOR);
  std::_Exit(1);
}
} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  requireOwnLlvm();
  return {LLVM_PLUGIN_API_VERSION, "gridsplit", GRIDSPLIT_VERSION, registerPasses, nullptr};
}
