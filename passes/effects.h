// What a kernel does to global memory, and whether any of it forbids a split.
//
// Accepted: loads, stores, memcpy and memset, and atomics whose result is unused, through any
// pointer and on module variables; anything on shared and local data; the calls in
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

bool isShared(const llvm::Value &pointer);

Origins originsOf(const llvm::Value *pointer, const Arguments &arguments);

struct Access {
  const llvm::Instruction *instruction;
  const llvm::Value *pointer;
  Origins origins;
  gs_access_kind kind;
  int size;
  const llvm::Value *length; ///< If not null, it covers this many bytes and `size` is 1.
  gs_combiner combiner;
};

struct Refusal {
  const char *name;
  std::string cause;
  const char *advice; ///< What to change.
  llvm::DebugLoc location;
};

/// The bytes of a module variable from the first to the last that the kernel uses in one way.
struct VariableUse {
  gs_combiner combiner; ///< GS_NO_OPERATOR for its reads.
  int begin, end;
};

struct Variable {
  int size = 0;
  std::vector<VariableUse> uses;

  bool isWritten() const {
    return llvm::any_of(uses,
                        [](const VariableUse &use) { return use.combiner.with != GS_NO_OPERATOR; });
  }
};

struct Effects {
  std::map<int, Field> pointers;             ///< By offset.
  std::map<std::string, Variable> variables; ///< The module variables, by name.
  std::vector<Access> accesses;
  std::optional<Refusal> refusal; ///< The first one.
  bool reachesAnything = false;
  bool usesPointerValues = false; ///< So a part must get the program's own.
  bool dependsOnTiming = false;   ///< The order of a block's threads may show in its results.
};

Effects findEffects(const llvm::Function &kernel, const Arguments &arguments);

} // namespace gridsplit
