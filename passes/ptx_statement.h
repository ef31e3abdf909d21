// The meaning of one PTX instruction.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>

namespace gridsplit {

/// Registers hold integers of their own width, or pointers that came in as operands.
struct PtxState {
  llvm::IRBuilder<> &builder;
  llvm::StringMap<llvm::Value *> registers;
  llvm::Value *carry = nullptr;
};

/// Emits IR for one statement without its semicolon. False if it is not understood.
bool runPtxStatement(PtxState &state, llvm::StringRef statement);

/// The same bits as `type`, cut or extended with zeros if need be.
llvm::Value *reinterpret(llvm::IRBuilder<> &builder, llvm::Value *value, llvm::Type *type);

} // namespace gridsplit
