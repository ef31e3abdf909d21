#include "passes/polly_pieces.h"

#include "passes/analysis_managers.h"
#include "passes/projection.h"
#include "passes/skeleton.h"
#include "support/array.h"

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

Pieces piecesOf(const gs_projection &projection, const std::vector<Term> &columns) {
  Pieces result{projection.text, {}, projection.exact};
  GS_EACH (rows, projection.pieces) {
    std::vector<Polynomial> &piece = result.convex.emplace_back();
    for (ptrdiff_t i = 0; i < arrlen(rows->numbers); i++)
      (i % rows->columns ? piece.back() : piece.emplace_back())
          .add(columns[i % rows->columns], rows->numbers[i]);
  }
  return result;
}

class ScopReader {
public:
  ScopReader(polly::Scop &scop, const Skeleton &skeleton, const Atoms &atoms)
      : scop(scop), skeleton(skeleton), atoms(atoms) {
    for (polly::ScopStmt &statement : scop)
      for (polly::MemoryAccess *access : statement)
        if (access->isArrayKind())
          stores[access->getAccessInstruction()] = access;
  }

  std::optional<Pieces> pieces(const Query &query, const std::set<Atom> &kept) {
    gs_projection_start_budget(scop.getIslCtx().get());
    std::vector<std::optional<Term>> dimensions;
    isl_set *set = allAsDimensions(domain(), query, dimensions);
    SmallVector<bool> isKept;
    std::vector<Term> columns{Term{}};
    for (const std::optional<Term> &term : dimensions) {
      isKept.push_back(term && (term->variable == noAtom || kept.count(term->variable)));
      if (term && isKept.back())
        columns.push_back(*term);
    }
    int room = GS_MAX_SUBSCRIPTS - static_cast<int>(kept.size());
    for (int i = 0; i < room; i++)
      columns.push_back({Atoms::existential(i), {}});
    gs_projection projection;
    std::optional<Pieces> result;
    if (gs_project(&projection, set, isKept.data(), room))
      result = piecesOf(projection, columns);
    gs_projection_free(&projection);
    isl_ctx_set_max_operations(scop.getIslCtx().get(), 0);
    return result;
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

  isl_set *domain() {
    isl_set *set = domainOf(skeleton.iteration);
    for (const Instruction *marker : skeleton.conditions) {
      // Polly removes a statement that never runs.
      isl_set *holds =
          stores.count(marker) ? domainOf(marker) : isl_set_empty(isl_set_get_space(set));
      set = isl_set_intersect(set, holds);
      set = isl_set_n_basic_set(set) > 1 ? isl_set_coalesce(set) : set;
    }
    return set;
  }

  /// Moves the parameters in before the counters, and lists what each dimension stands for.
  isl_set *allAsDimensions(isl_set *set, const Query &query,
                           std::vector<std::optional<Term>> &terms) {
    int count = std::max(isl_set_dim(set, isl_dim_param), 0);
    for (int i = 0; i < count; i++) {
      isl::id id = isl::manage(isl_set_get_dim_id(set, isl_dim_param, i));
      auto term = skeleton.parameters.find(
          cast<SCEVUnknown>(static_cast<const SCEV *>(id.get_user()))->getValue());
      terms.push_back(term == skeleton.parameters.end() ? std::nullopt
                                                        : std::optional(term->second));
    }
    for (const QueryLoop &loop : query.loops)
      terms.emplace_back(Term{loop.counter, {}});
    set = isl_set_move_dims(set, isl_dim_set, 0, isl_dim_param, 0, count);
    for (auto [index, term] : enumerate(terms))
      if (term)
        set = isl_set_set_dim_name(set, isl_dim_set, index, atoms.print({*term, 1}).c_str());
    return set;
  }

  polly::Scop &scop;
  const Skeleton &skeleton;
  const Atoms &atoms;
  std::map<const Instruction *, polly::MemoryAccess *> stores;
};
} // namespace

std::optional<Pieces> piecesWithPolly(const Query &query, const std::set<Atom> &kept,
                                      const Atoms &atoms) {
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

  polly::ScopDetection detection(dominators, evolution, loops, regions, aliases, remarks);
  detection.detect(function);
  if (!detection.isMaxRegionInScop(*regions.getTopLevelRegion()))
    return std::nullopt;
  polly::ScopInfo info(function.getDataLayout(), detection, evolution, loops, aliases, dominators,
                       analyses.getResult<AssumptionAnalysis>(function), remarks);
  polly::Scop *scop = info.getScop(regions.getTopLevelRegion());
  if (!scop)
    return std::nullopt;
  ScopReader reader(*scop, skeleton, atoms);
  return reader.assumesNothing() ? reader.pieces(query, kept) : std::nullopt;
}

} // namespace gridsplit
