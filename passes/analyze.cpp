// gridsplit-analyze: a summary and a remark for every kernel.
#include "passes/footprints.h"
#include "passes/kernel_module.h"
#include "passes/passes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr const char *remarkPass = "gridsplit";

// File names need not be UTF-8, which JSON must be.
json_t *toJson(StringRef text) {
  return json_string((json::isUTF8(text) ? text.str() : json::fixUTF8(text)).c_str());
}

template <typename Fields> json_t *fieldList(const Fields &fields) {
  json_t *list = json_array();
  for (const Field &field : fields)
    json_array_append_new(list, json_pack("{so si si}", "name", toJson(field.name), "offset",
                                          field.offset, "size", field.size));
  return list;
}

bool hasOnlySimpleLoops(const Function &kernel, const LoopInfo &loops) {
  ReversePostOrderTraversal<const Function *> order(&kernel);
  return !containsIrreducibleCFG<const BasicBlock *>(order, loops) &&
         all_of(loops.getLoopsInPreorder(),
                [](const Loop *loop) { return loop->getLoopPreheader() && loop->getLoopLatch(); });
}

/// The runtime's own reader has the last word on what fits its limits.
std::optional<Refusal> checkLimits(json_t *summary) {
  gs_summary parsed;
  gs_message error;
  bool fits = gs_summary_read(&parsed, summary, &error);
  gs_summary_free(&parsed);
  if (fits)
    return std::nullopt;
  return Refusal{"TooComplex", std::string("it is too complex (") + error.text + ")", {}};
}

void refuse(json_t *summary, const Function &kernel, const Refusal &refusal) {
  DebugLoc location = userLocation(refusal.location);
  std::string sentence = refusal.cause;
  if (location)
    sentence +=
        " (" + location->getFilename().str() + ":" + std::to_string(location.getLine()) + ")";
  json_object_set_new(summary, "refusal", toJson(sentence));
  for (const char *list :
       {"variables", "scalars", "values", "shapes", "accesses", "checks", "work"})
    json_object_set_new(summary, list, json_array());
  kernel.getContext().diagnose(
      OptimizationRemarkMissed(remarkPass, refusal.name,
                               location ? DiagnosticLocation(location) : kernel.getSubprogram(),
                               &kernel.getEntryBlock())
      << "kernel '" << demangle(kernel.getName()) << "' runs on one device: " << refusal.cause);
}

json_t *summarise(const Function &kernel) {
  auto module = prepareForAnalysis(kernel);
  Function &copy = *module->getFunction(kernel.getName());
  Arguments arguments(copy);
  Effects effects = findEffects(copy, arguments);
  const DISubprogram *source = kernel.getSubprogram();
  json_t *summary =
      json_pack("{so ss so si sn sb so so so}", "name", toJson(kernel.getName()), "fingerprint",
                fingerprint(kernel).c_str(), "file",
                toJson(source ? source->getFilename() : kernel.getParent()->getSourceFileName()),
                "line", source ? source->getLine() : 0, "refusal", "reaches_anything",
                effects.reachesAnything, "parameters", fieldList(arguments.parameters), "pointers",
                fieldList(make_second_range(effects.pointers)), "variables",
                fieldList(make_second_range(effects.variables)));

  DominatorTree dominators(copy);
  LoopInfo loops(dominators);
  std::optional<Refusal> refusal = effects.refusal;
  if (!refusal && !hasOnlySimpleLoops(copy, loops))
    refusal = {"IrreducibleLoop", "it jumps into the middle of a loop", {}};
  if (!refusal) {
    addFootprints(summary, copy, arguments, effects, dominators, loops);
    refusal = checkLimits(summary);
  }
  if (refusal)
    refuse(summary, kernel, *refusal);
  else
    kernel.getContext().diagnose(OptimizationRemark(remarkPass, "Summarised", &kernel)
                                 << "kernel '" << demangle(kernel.getName()) << "' can be split");
  return summary;
}
} // namespace

void analyze(Module &module, StringRef path) {
  json_t *kernels = json_array();
  for (const Function &function : module)
    if (isKernel(function))
      json_array_append_new(kernels, summarise(function));
  CString text = own(gs_database_write(kernels));

  LLVMContext &context = module.getContext();
  NamedMDNode *metadata = module.getOrInsertNamedMetadata(databaseMetadata);
  metadata->clearOperands();
  metadata->addOperand(MDNode::get(context, MDString::get(context, text.get())));
  if (path.empty())
    return;
  if (Error error = writeToOutput(path, [&](raw_ostream &file) {
        file << text.get() << "\n";
        return Error::success();
      }))
    context.emitError("gridsplit: cannot write the database: " + toString(std::move(error)));
}

} // namespace gridsplit
