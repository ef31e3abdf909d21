#include "passes/source_names.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace gridsplit {

namespace {
// Passes add their suffixes after it.
constexpr char marker = '$';

StringRef stem(const Value &value) {
  return value.getName().take_until([](char c) { return c == '.' || c == marker; });
}

void nameAfter(Value &value, const Value &place) {
  if (isa<Instruction>(value) && !isa<AllocaInst>(value) && !stem(place).empty() &&
      stem(place) != "retval")
    value.setName(stem(place) + Twine(marker));
}
} // namespace

void keepSourceNames(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    const Value *place = getLoadStorePointerOperand(&instruction);
    const auto *member = dyn_cast_or_null<GetElementPtrInst>(place);
    if (isa<LoadInst>(instruction) && member && member->getSourceElementType()->isStructTy())
      nameAfter(instruction, *member);
    else if (isa<StoreInst>(instruction) && isa<AllocaInst>(place) &&
             !place->getName().contains(".addr"))
      nameAfter(*instruction.getOperand(0), *place);
  }
}

std::string sourceName(const Value &value) {
  // That is how a variable's phis are named.
  static const Regex promoted("^[^.]+(\\.i[0-9]*)*\\.[0-9]+$");
  bool isNamed = value.getName().contains(marker) || promoted.match(value.getName());
  return isNamed ? stem(value).str() : "";
}

std::string sourceNameOf(const GlobalValue &global) {
  return demangle(global.getName().rsplit("__intern__").first.rsplit("__static__").first);
}

} // namespace gridsplit
