#include "passes/analysis_managers.h"

#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace gridsplit {

namespace {
// Registered analyses keep a reference to their builder.
PassBuilder &builder() {
  static PassBuilder instance;
  return instance;
}
} // namespace

AnalysisManagers::AnalysisManagers() {
  builder().registerModuleAnalyses(modules);
  builder().registerCGSCCAnalyses(callGraph);
  builder().registerFunctionAnalyses(functions);
  builder().registerLoopAnalyses(loops);
  builder().crossRegisterProxies(loops, functions, callGraph, modules);
}

void AnalysisManagers::run(StringRef pipeline, Function &function) {
  FunctionPassManager passes;
  cantFail(builder().parsePassPipeline(passes, pipeline));
  passes.run(function, functions);
}

} // namespace gridsplit
