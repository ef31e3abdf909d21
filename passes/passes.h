// The device-side passes. Each leaves a module for any other target alone.
#pragma once

#include <llvm/IR/Module.h>

namespace gridsplit {

/// The named metadata in which the analysis leaves the database for the partitioning.
constexpr const char *databaseMetadata = "gridsplit.database";

/// Summarises every kernel. Also writes the database to `path`, unless that is empty.
void analyze(llvm::Module &module, llvm::StringRef path);

/// Adds a partitioned copy of every accepted kernel, and the database as PTX comments. Reads the
/// database from `path`, or from the module if that is empty.
void partition(llvm::Module &module, llvm::StringRef path);

/// For each file of separately compiled code, before the device link.
void joinStatics(llvm::Module &module);

/// Turns the module into x86-64 code for the emulator.
void lowerForEmulator(llvm::Module &module);

/// These go round the optimiser. Optimised apart, a kernel and its part can order the terms of
/// a*b + c*d differently, and then fuse different products. So parts are copied from its result.
void removeParts(llvm::Module &module);
void restoreParts(llvm::Module &module);

} // namespace gridsplit
