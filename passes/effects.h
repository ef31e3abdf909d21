// What a kernel does to global memory, and whether any of it forbids a split.
//
// Accepted: loads, stores, memcpy and memset, and atomics whose result is unused, through pointer
// arguments; anything on shared and local data; plain loads of small module variables; the calls in
// known_calls.h.
#pragma once

#include "passes/arguments.h"
#include "passes/database.h"

#include <map>
#include <set>

namespace gridsplit {

/// Where a pointer can come from.
struct Origins {
  std::set<int> arguments; ///< Offsets of pointer fields.
  bool other = false;      ///< Null, or memory that the block has to itself or that never changes.
  bool unknown = false;
  std::set<const llvm::GlobalVariable *> variables;

  bool isOneArgument() const {
    return arguments.size() == 1 && !other && !unknown && variables.empty();
  }
};

Origins originsOf(const llvm::Value *pointer, const Arguments &arguments);

struct Access {
  const llvm::Instruction *instruction;
  const llvm::Value *pointer;
  Origins origins;
  gs_access_kind kind;
  std::optional<int> size;
};

struct Refusal {
  const char *name;
  std::string cause;
  llvm::DebugLoc location;
};

struct Effects {
  std::map<int, Field> pointers;          ///< By offset.
  std::map<std::string, Field> variables; ///< The module variables that it reads.
  std::vector<Access> accesses;
  std::optional<Refusal> refusal; ///< The first one.
  bool reachesAnything = false;
};

Effects findEffects(const llvm::Function &kernel, const Arguments &arguments);

} // namespace gridsplit
