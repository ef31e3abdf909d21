// A query as a function that Polly can model: its loops, and a dummy store under an `if` for each
// condition, all in 64-bit arithmetic that cannot wrap.
#pragma once

#include "passes/query.h"

#include <llvm/IR/Module.h>

namespace gridsplit {

struct Skeleton {
  Skeleton(const Query &query, llvm::LLVMContext &context);

  llvm::Module module;
  llvm::Function *function = nullptr;
  /// What each integer argument stands for. The arguments that merely end a loop are absent.
  std::map<const llvm::Value *, Term> parameters;
  const llvm::Instruction *iteration = nullptr; ///< Runs in every iteration of the nest.

  std::vector<const llvm::Instruction *> conditions;
};

} // namespace gridsplit
