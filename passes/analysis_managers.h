// Analyses for private IR, apart from those of the pipeline that runs the plugin.
#pragma once

#include <llvm/Analysis/CGSCCPassManager.h>
#include <llvm/Analysis/LoopAnalysisManager.h>

namespace gridsplit {

struct AnalysisManagers {
  AnalysisManagers();

  /// Runs a pipeline that is written as for `opt -passes`.
  void run(llvm::StringRef pipeline, llvm::Function &function);

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
};

} // namespace gridsplit
