// gridsplit-analyze: a summary and a remark for every kernel.
#include "passes/footprints.h"
#include "passes/kernel_module.h"
#include "passes/passes.h"
#include "passes/source_names.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr const char *remarkPass = "gridsplit";
constexpr const char *simplify =
    "divide it into smaller kernels, or simplify the conditions on its indices";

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
  return Refusal{"TooComplex", std::string("it is too complex (") + error.text + ")", simplify, {}};
}

void refuse(json_t *summary, const Function &kernel, const Refusal &refusal) {
  DebugLoc location = userLocation(refusal.location);
  std::string sentence = refusal.cause;
  if (location)
    sentence +=
        " (" + location->getFilename().str() + ":" + std::to_string(location.getLine()) + ")";
  json_object_set_new(summary, "refusal", toJson(sentence));
  json_object_set_new(summary, "advice", toJson(refusal.advice));
  json_object_set_new(summary, "over_budget", json_false());
  for (const char *list :
       {"variables", "inspectors", "scalars", "values", "shapes", "accesses", "checks", "work"})
    json_object_set_new(summary, list, json_array());
  kernel.getContext().diagnose(
      OptimizationRemarkMissed(remarkPass, refusal.name,
                               location ? DiagnosticLocation(location) : kernel.getSubprogram(),
                               &kernel.getEntryBlock())
      << "kernel '" << sourceNameOf(kernel) << "' runs on one device: " << refusal.cause << "; "
      << refusal.advice);
}

std::string explanationOf(json_t *summary) {
  gs_summary parsed;
  gs_message error;
  char *text = nullptr;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  if (gs_summary_read(&parsed, summary, &error))
    gs_summary_explain(&parsed, out);
  fclose(out);
  gs_summary_free(&parsed);
  return StringRef(own(text).get()).rtrim().str();
}

void accept(json_t *summary, const Function &kernel) {
  LLVMContext &context = kernel.getContext();
  if (json_is_true(json_object_get(summary, "over_budget"))) {
    json_object_set_new(summary, "advice", toJson(simplify));
    context.diagnose(OptimizationRemarkMissed(remarkPass, "OverBudget", &kernel)
                     << "kernel '" << sourceNameOf(kernel)
                     << "' may move more data than it needs: its analysis ran out of budget; "
                     << simplify);
  }
  OptimizationRemark remark(remarkPass, "Summarised", &kernel);
  if (remark.isEnabled())
    context.diagnose(remark << "kernel '" << sourceNameOf(kernel) << "' "
                            << explanationOf(summary));
}

json_t *variableList(const Effects &effects) {
  json_t *list = json_array();
  for (const auto &[name, variable] : effects.variables)
    for (const VariableUse &use : variable.uses)
      json_array_append_new(
          list, json_pack("{so si si si so?}", "name", toJson(name), "size", variable.size, "begin",
                          use.begin, "end", use.end, "combiner",
                          use.combiner.with ? gridsplit::toJson(use.combiner) : nullptr));
  return list;
}

std::optional<Refusal> checkLoadedPointers(const Effects &effects, const Probes &probes) {
  for (const Access &access : effects.accesses)
    if (access.origins.unknown && !probes.accesses.contains(&access))
      return Refusal{"UnknownPointer",
                     "it follows a pointer that cannot be worked out ahead of the launch",
                     "pass the buffer as an argument, and keep indices in place of pointers",
                     access.instruction->getDebugLoc()};
  return std::nullopt;
}

json_t *inspectorList(const Function &prepared, const Effects &effects, const Probes &probes) {
  if (probes.stages.empty())
    return json_array();
  return json_pack("[{ss so sb}]", "fingerprint",
                   inspectorFingerprint(prepared, effects, probes).c_str(), "arguments",
                   fieldList(make_second_range(probes.argumentsRead)), "reads_variables",
                   probes.readsVariables);
}

json_t *summarise(const Function &kernel, ShapeCache &cache) {
  auto module = prepareForAnalysis(kernel);
  Function &copy = *module->getFunction(kernel.getName());
  Arguments arguments(copy);
  Effects effects = findEffects(copy, arguments);
  const DISubprogram *source = kernel.getSubprogram();
  json_t *summary = json_pack(
      "{so so ss so si sn sn sb sb sb so so so}", "name", toJson(kernel.getName()), "source_name",
      toJson(sourceNameOf(kernel)), "fingerprint", fingerprint(kernel).c_str(), "file",
      toJson(source ? source->getFilename() : kernel.getParent()->getSourceFileName()), "line",
      source ? source->getLine() : 0, "refusal", "advice", "reaches_anything",
      effects.reachesAnything, "translates", effects.usesPointerValues, "depends_on_timing",
      effects.dependsOnTiming, "parameters", fieldList(arguments.parameters), "pointers",
      fieldList(make_second_range(effects.pointers)), "variables", variableList(effects));

  DominatorTree dominators(copy);
  LoopInfo loops(dominators);
  std::optional<Refusal> refusal = effects.refusal;
  if (!refusal && !hasOnlySimpleLoops(copy, loops))
    refusal = {"IrreducibleLoop",
               "it jumps into the middle of a loop",
               "replace the goto by a plain loop",
               {}};
  Probes probes(copy, arguments, effects);
  if (!refusal)
    refusal = checkLoadedPointers(effects, probes);
  if (!refusal) {
    json_object_set_new(summary, "inspectors", inspectorList(copy, effects, probes));
    addFootprints(summary, copy, arguments, effects, probes, dominators, loops, cache);
    refusal = checkLimits(summary);
  }
  if (refusal)
    refuse(summary, kernel, *refusal);
  else
    accept(summary, kernel);
  return summary;
}
} // namespace

void analyze(Module &module, StringRef path) {
  json_t *kernels = json_array();
  ShapeCache cache;
  for (const Function &function : module)
    if (isKernel(function) && !isASCII(function.getName()))
      module.getContext().emitError("gridsplit: PTX cannot name the kernel '" +
                                    sourceNameOf(function) + "': use ASCII letters");
    else if (isKernel(function))
      json_array_append_new(kernels, summarise(function, cache));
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
