// gridsplit-partition: a copy of each accepted kernel that runs a box of the original grid.
// The original stays, so a whole launch costs nothing and any driver can load the PTX.
#include "host-transform/host_pass.h"
#include "passes/database.h"
#include "passes/inline_ptx.h"
#include "passes/inspector.h"
#include "passes/kernel_module.h"
#include "passes/part_function.h"
#include "passes/passes.h"
#include "support/array.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace gridsplit {

namespace {
Error failure(const Twine &cause) {
  return createStringError(cause);
}

bool namesGrid(StringRef assembly) {
  return assembly.contains("ctaid");
}

bool readsGrid(const Function &function) {
  return any_of(reachableFrom(function), [](const GlobalValue *value) {
    const auto *callee = dyn_cast<Function>(value);
    return callee && (isGridRegister(callee->getIntrinsicID()) ||
                      any_of(instructions(callee), [](const Instruction &instruction) {
                        return namesGrid(assemblyOf(instruction));
                      }));
  });
}

/// On a kernel: the name of its part, and whether that translates its accesses.
constexpr StringLiteral partAttribute = "gridsplit-part",
                        translatesAttribute = "gridsplit-translates";

void addPart(Function &kernel) {
  PartKind kind =
      kernel.hasFnAttribute(translatesAttribute) ? PartKind::Translating : PartKind::Placed;
  ValueToValueMapTy copies;
  Function *part =
      cloneAsPart(kernel, *kernel.getParent(),
                  kernel.getFnAttribute(partAttribute).getValueAsString(), kind, copies);
  part->removeFnAttr(partAttribute);
  finishPart(*part, kind);
}

void prepareAndAddPart(Function &kernel, const gs_summary &summary) {
  if (summary.inspector.fingerprint)
    addInspector(kernel, summary);
  // What the part must change has to be in the kernel's own body.
  inlineCalls(kernel,
              [&](const Function &callee) { return summary.translates || readsGrid(callee); });
  liftInlinePtx(kernel, [&](StringRef assembly) {
    return namesGrid(assembly) || (summary.translates && assembly.contains('['));
  });
  if (summary.translates)
    kernel.addFnAttr(translatesAttribute);
  // The runtime copies these by name, so the optimiser must leave them whole.
  GS_EACH (variable, summary.variables)
    appendToCompilerUsed(*kernel.getParent(), {kernel.getParent()->getNamedValue(variable->name)});
  kernel.addFnAttr(partAttribute, own(gs_summary_part_name(&summary)).get());
  addPart(kernel);
}

SmallVector<Function *> kernelsWithParts(Module &module) {
  SmallVector<Function *> kernels;
  for (Function &function : module)
    if (function.hasFnAttribute(partAttribute))
      kernels.push_back(&function);
  return kernels;
}

/// clang moves an OpenCL kernel's body into a function that it forbids to inline.
void inlineOpenClBodies(Module &module) {
  for (Function &function : module)
    if (function.getName().starts_with("__clang_ocl_kern_imp_") && !function.isDeclaration()) {
      function.removeFnAttr(Attribute::NoInline);
      function.removeFnAttr(Attribute::OptimizeNone);
      function.addFnAttr(Attribute::AlwaysInline);
      function.setLinkage(Function::InternalLinkage);
    }
}

void markManagedVariables(Module &module) {
  LLVMContext &context = module.getContext();
  for (GlobalVariable &variable : module.globals())
    if (variable.getSection() == GS_MANAGED_SECTION)
      module.getOrInsertNamedMetadata("nvvm.annotations")
          ->addOperand(MDNode::get(
              context, {ValueAsMetadata::get(&variable), MDString::get(context, "managed"),
                        ValueAsMetadata::get(IRBuilder<>(context).getInt32(1))}));
}

Expected<std::string> databaseText(const Module &module, StringRef path) {
  if (!path.empty()) {
    auto file = MemoryBuffer::getFile(path);
    if (!file)
      return failure("cannot read the database: " + file.getError().message());
    return (*file)->getBuffer().str();
  }
  const NamedMDNode *metadata = module.getNamedMetadata(databaseMetadata);
  if (!metadata)
    return failure("there is no database: run gridsplit-analyze first, or give -gridsplit-db=FILE");
  return cast<MDString>(metadata->getOperand(0)->getOperand(0))->getString().str();
}

Error partitionWith(Module &module, const gs_database &database) {
  std::vector<std::pair<Function *, const gs_summary *>> kernels;
  for (Function &function : module) {
    if (!isKernel(function))
      continue;
    const gs_summary *summary = gs_database_find(&database, function.getName().str().c_str());
    if (!summary || fingerprint(function) != summary->fingerprint)
      return failure("the database is stale: kernel '" + function.getName() +
                     (summary ? "' has changed since it was analysed" : "' is not in it") +
                     "; run gridsplit-analyze again");
    kernels.emplace_back(&function, summary);
  }
  if (kernels.size() != json_array_size(json_object_get(database.json, "kernels")))
    return failure("the database is stale: it has kernels that the module lacks; run "
                   "gridsplit-analyze again");
  for (auto [kernel, summary] : kernels)
    if (!summary->refusal)
      prepareAndAddPart(*kernel, *summary);
  inlineOpenClBodies(module);
  markManagedVariables(module);

  CString text = own(gs_database_write(json_incref(json_object_get(database.json, "kernels"))));
  for (StringRef line : split(text.get(), '\n'))
    module.appendModuleInlineAsm(GS_DATABASE_PREFIX + line.str());
  if (NamedMDNode *metadata = module.getNamedMetadata(databaseMetadata))
    module.eraseNamedMetadata(metadata);
  return Error::success();
}

Error tryPartition(Module &module, StringRef path) {
  if (StringRef(module.getModuleInlineAsm()).contains(GS_DATABASE_PREFIX))
    return failure("the module is partitioned already");
  auto text = databaseText(module, path);
  if (!text)
    return text.takeError();
  gs_database database;
  gs_message error;
  if (!gs_database_read(&database, text->c_str(), &error))
    return failure(error.text);
  scope_exit release([&] { gs_database_free(&database); });
  return partitionWith(module, database);
}
} // namespace

void partition(Module &module, StringRef path) {
  if (Error error = tryPartition(module, path))
    module.getContext().emitError("gridsplit: " + (path.empty() ? "" : path.str() + ": ") +
                                  toString(std::move(error)));
}

void removeParts(Module &module) {
  for (Function *kernel : kernelsWithParts(module))
    if (Function *part =
            module.getFunction(kernel->getFnAttribute(partAttribute).getValueAsString()))
      part->eraseFromParent();
}

void restoreParts(Module &module) {
  removeParts(module);
  for (Function *kernel : kernelsWithParts(module))
    addPart(*kernel);
}

} // namespace gridsplit
