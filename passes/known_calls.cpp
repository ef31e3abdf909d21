#include "passes/known_calls.h"
#include "passes/source_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace gridsplit {

namespace {
bool isRegisterArithmetic(StringRef assembly) {
  static const Regex statement(
      "^[{} \t\r\n]*(@!?[A-Za-z0-9_]+[ \t]+)?"
      "(\\.reg|abs|addc?|and|bfe|bfi|bfind|brev|clz|copysign|cos|cvt|div|dp2a|dp4a|ex2|fma|lg2|"
      "lop3|madc?|mad24|max|min|mov|mul|mul24|neg|not|or|popc|prmt|rcp|rem|rsqrt|sad|selp|set|"
      "setp|shf|shfl|shl|shr|sin|slct|sqrt|subc?|tanh|testp|vote|xor)[. \t][^[%]*$");
  // No `[` means no memory, and no `%` means no special register such as %ctaid.
  return all_of(split(assembly, ';'), [](StringRef text) {
    return text.trim("{} \t\r\n").empty() || statement.match(text);
  });
}

bool isHarmlessNvvm(StringRef name, const CallBase &call) {
  static const Regex blockLocal("^(read\\.ptx\\.sreg\\.(n?tid\\.[xyz]|n?ctaid\\.[xyz]|laneid|"
                                "warpsize|lanemask\\..*)|barrier\\.cta\\..*|bar\\.warp\\.sync|"
                                "membar\\.cta|shfl\\..*|vote\\..*|match\\..*|redux\\..*|"
                                "activemask|reflect)$");
  // Declared as pure, yet they depend on the grid or on memory.
  static const Regex impure("^(read\\.ptx|tex|tld4|txq|su[lsq]|.*cluster|mapa|getctarank|istypep)");
  return blockLocal.match(name) || (call.doesNotAccessMemory() && !impure.match(name));
}
} // namespace

bool isHarmless(const CallBase &call) {
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return isRegisterArithmetic(assembly->getAsmString());
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return false;
  StringRef name = callee->getName();
  if (name.consume_front("llvm.nvvm."))
    return isHarmlessNvvm(name, call);
  if (const auto *intrinsic = dyn_cast<IntrinsicInst>(&call))
    return intrinsic->isAssumeLikeIntrinsic() || call.doesNotAccessMemory() ||
           intrinsic->getIntrinsicID() == Intrinsic::trap;
  // A failed assertion is a trap with a message.
  return name == "__nvvm_reflect" || name == "__assertfail";
}

bool isDeviceFence(const Instruction &instruction) {
  if (const auto *fence = dyn_cast<FenceInst>(&instruction))
    return fence->getSyncScopeID() != SyncScope::SingleThread &&
           fence->getSyncScopeID() != fence->getContext().getOrInsertSyncScopeID("block");
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call && is_contained({"llvm.nvvm.membar.gl", "llvm.nvvm.membar.sys"},
                              call->getCalledFunction()->getName());
}

std::string describeCallee(const CallBase &call) {
  if (const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand())) {
    std::string text = StringRef(assembly->getAsmString()).trim().take_front(40).str();
    std::replace_if(text.begin(), text.end(), [](char c) { return !isPrint(c); }, ' ');
    return "the inline assembly '" + text + "'";
  }
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return "a function pointer";
  if (callee->getName() == "vprintf")
    return "printf";
  if (StringRef name = callee->getName(); name.consume_front("llvm.nvvm."))
    return "'" + name.str() + "'";
  std::string name = "'" + sourceNameOf(*callee) + "'";
  return callee->isDeclaration() ? name : "the recursive, weak or very large function " + name;
}

} // namespace gridsplit
