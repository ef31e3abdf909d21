#include "passes/polly_shape.h"

#include "passes/analysis_managers.h"
#include "passes/bounds.h"
#include "passes/skeleton.h"

#include <isl/options.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SaveAndRestore.h>
#include <polly/ScopInfo.h>

using namespace llvm;

namespace gridsplit {

namespace {
/// Polly has no settings but global ones. These hold for the life of the object.
class PollySettings {
public:
  PollySettings() {
    for (const char *name : {"polly-ignore-aliasing", "polly-ignore-integer-wrapping",
                             "polly-ignore-inbounds", "polly-ignore-parameter-bounds"})
      set(name, true);
    for (const char *name :
         {"polly-allow-error-blocks", "polly-allow-nonaffine-branches", "polly-on-isl-error-abort"})
      set(name, false);
  }
  PollySettings(const PollySettings &) = delete;
  PollySettings &operator=(const PollySettings &) = delete;
  ~PollySettings() {
    for (auto [option, value] : saved)
      option->setValue(value);
  }

private:
  void set(const char *name, bool value) {
    auto *option = static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup(name));
    if (!option)
      reportFatalUsageError(Twine("gridsplit needs an LLVM with Polly built in: no option ") +
                            name);
    saved.emplace_back(option, option->getValue());
    option->setValue(value);
  }

  std::vector<std::pair<cl::opt<bool> *, bool>> saved;
  SaveAndRestore<bool> unprofitable{polly::PollyProcessUnprofitable, true};
  SaveAndRestore<bool> fullFunction{polly::PollyAllowFullFunction, true};
  SaveAndRestore<bool> aliasChecks{polly::PollyUseRuntimeAliasChecks, false};
  SaveAndRestore<bool> delinearize{polly::PollyDelinearize, false};
};

class ScopReader {
public:
  ScopReader(polly::Scop &scop, const Skeleton &skeleton, const Atoms &atoms)
      : scop(scop), skeleton(skeleton), atoms(atoms) {
    for (polly::ScopStmt &statement : scop)
      for (polly::MemoryAccess *access : statement)
        if (access->isArrayKind())
          stores[access->getAccessInstruction()] = access;
  }

  /// Iterations of the nest, and grid and other variables, to subscripts.
  isl_map *relation(const Query &query) {
    isl_set *domain = domainOf(skeleton.iteration);
    for (const Instruction *marker : skeleton.conditions) {
      // Polly removes a statement that never runs.
      isl_set *holds =
          stores.count(marker) ? domainOf(marker) : isl_set_empty(isl_set_get_space(domain));
      domain = isl_set_coalesce(isl_set_intersect(domain, holds));
    }
    isl_map *map = isl_map_from_domain(domain);
    for (const Instruction *store : skeleton.subscripts)
      map = isl_map_flat_range_product(
          map, isl_map_reset_tuple_id(stores.at(store)->getAccessRelation().release(), isl_dim_in));
    map = nameParameters(isl_map_flatten(map));
    unsigned first = isl_map_dim(map, isl_dim_in) - query.loops.size();
    for (auto [level, loop] : enumerate(query.loops))
      map = isl_map_set_dim_name(map, isl_dim_in, first + level, atoms[loop.counter].name.c_str());
    return map;
  }

  isl_set *facts() {
    isl_set *known = isl_set_universe(scop.getParamSpace().release());
    for (const Instruction *marker : skeleton.facts)
      known = isl_set_intersect_params(known, isl_set_params(domainOf(marker)));
    return isl_map_params(nameParameters(isl_map_from_domain(isl_set_from_params(known))));
  }

  bool assumesNothing() const {
    return scop.getContext().complement().is_empty().is_true() &&
           scop.getAssumedContext().complement().is_empty().is_true() &&
           scop.getInvalidContext().is_empty().is_true() && stores.count(skeleton.iteration) &&
           all_of(scop.parameters(), IsaPred<SCEVUnknown>);
  }

private:
  isl_set *domainOf(const Instruction *store) {
    return isl_set_reset_tuple_id(stores.at(store)->getStatement()->getDomain().release());
  }

  /// Keeps invariants as parameters, under names that are expressions of the database.
  isl_map *nameParameters(isl_map *map) {
    for (int i = isl_map_dim(map, isl_dim_param) - 1; i >= 0; i--) {
      isl::id id = isl::manage(isl_map_get_dim_id(map, isl_dim_param, i));
      const Value *argument =
          cast<SCEVUnknown>(static_cast<const SCEV *>(id.get_user()))->getValue();
      auto term = skeleton.parameters.find(argument);
      if (term == skeleton.parameters.end()) {
        map = isl_map_project_out(map, isl_dim_param, i, 1);
        continue;
      }
      std::string name = atoms.print(Polynomial(term->second, 1));
      if (term->second.invariants.size() > 1)
        name.insert(0, "(").append(")");
      map = isl_map_set_dim_name(map, isl_dim_param, i, name.c_str());
      if (term->second.variable != noAtom)
        map = isl_map_move_dims(map, isl_dim_in, 0, isl_dim_param, i, 1);
    }
    return map;
  }

  polly::Scop &scop;
  const Skeleton &skeleton;
  const Atoms &atoms;
  std::map<const Instruction *, polly::MemoryAccess *> stores;
};
} // namespace

Json shapeWithPolly(const Query &query, const Atoms &atoms) {
  // A context of its own keeps Polly's remarks about the skeleton from the user.
  LLVMContext context;
  Skeleton skeleton(query, context);
  Function &function = *skeleton.function;
  PollySettings settings;
  AnalysisManagers managers;
  FunctionAnalysisManager &analyses = managers.functions;
  auto &dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  auto &loops = analyses.getResult<LoopAnalysis>(function);
  auto &aliases = analyses.getResult<AAManager>(function);
  auto &remarks = analyses.getResult<OptimizationRemarkEmitterAnalysis>(function);
  RegionInfo regions = RegionInfoAnalysis().run(function, analyses);

  Json shape = own(static_cast<json_t *>(nullptr));
  polly::ScopDetection detection(dominators, evolution, loops, regions, aliases, remarks);
  detection.detect(function);
  if (!detection.isMaxRegionInScop(*regions.getTopLevelRegion()))
    return shape;
  polly::ScopInfo info(function.getDataLayout(), detection, evolution, loops, aliases, dominators,
                       analyses.getResult<AssumptionAnalysis>(function), remarks);
  polly::Scop *scop = info.getScop(regions.getTopLevelRegion());
  if (!scop)
    return shape;
  ScopReader reader(*scop, skeleton, atoms);
  if (!reader.assumesNothing())
    return shape;
  isl_set *facts = reader.facts();
  gs_bounds_start_budget(scop->getIslCtx().get());
  shape.reset(gs_bounds_shape(reader.relation(query), facts, query.exact));
  return shape;
}

} // namespace gridsplit
