// Which indirect accesses an inspector can bound, and in which of its stages.
//
// A stage computes the addresses of its accesses, and makes only the loads that those depend on.
// Earlier stages have bounded these loads, so no stage needs data that its part does not.
#pragma once

#include "passes/slices.h"

namespace gridsplit {

struct Probe {
  int stage; ///< From 1.
  int slot;
};

struct Probes {
  Probes(const llvm::Function &kernel, const Arguments &arguments, const Effects &effects);

  Slicer slicer;
  llvm::MapVector<const Access *, Probe> accesses;
  std::vector<Slice> stages;
  std::map<int, Field> argumentsRead; ///< By offset.
  bool readsVariables = false;

  /// The first stage that makes this load; or 0.
  int stageFedBy(const llvm::Instruction *load) const;
};

/// Of the code and of each access's probe, since a database may be from another version.
std::string inspectorFingerprint(const llvm::Function &kernel, const Effects &effects,
                                 const Probes &probes);

} // namespace gridsplit
