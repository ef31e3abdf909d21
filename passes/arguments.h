// Where a kernel's values lie in the packed buffer of its arguments.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Function.h>

#include <set>

namespace gridsplit {

struct Field {
  std::string name;
  int offset = 0;
  int size = 0;

  bool overlaps(const Field &other) const {
    return offset < other.offset + other.size && other.offset < offset + size;
  }
};

std::vector<Field> parameterLayout(const llvm::Function &kernel);

struct Arguments {
  explicit Arguments(const llvm::Function &kernel);

  /// The field that holds `value`: a parameter, or a load from a by-value struct that the kernel
  /// never changes. Null for any other value.
  const Field *fieldOf(const llvm::Value *value) const;

  std::vector<Field> parameters;
  llvm::MapVector<const llvm::Value *, Field> fields;
  std::set<const llvm::Argument *> unchanged; ///< The by-value structs that are only loaded from.
  /// Loads that may see the bytes of a pointer without being that pointer, and what they may read.
  llvm::MapVector<const llvm::Instruction *, Field> rawLoads;
};

} // namespace gridsplit
