#include "passes/footprints.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace gridsplit {

namespace {
// An access to global memory takes about as long as this many other instructions.
constexpr int accessWeight = 8;

// Of the first try, and each later one has half as much. Past it an access has no bound, which
// keeps huge kernels quick.
constexpr uint64_t mostEffort = 8'000'000;
constexpr uint64_t effortOfASum = 2000;
// Past it, no access has a bound.
constexpr int mostTries = 6;

int lineOf(const Instruction &instruction) {
  DebugLoc location = userLocation(instruction.getDebugLoc());
  return location ? static_cast<int>(location.getLine()) : 0;
}

/// One try at the lists. It fails if it finds a wrap-around check that has no finite bound.
class FootprintBuilder {
public:
  FootprintBuilder(const Arguments &arguments, const Probes &probes,
                   const DominatorTree &dominators, const LoopInfo &loops, ShapeMaker &maker,
                   std::set<Reading> &opaque, uint64_t budget)
      : values(arguments, dominators, loops, opaque), probes(probes), maker(maker), opaque(opaque),
        deadline(Condition::effort + budget), lastDeadline(deadline + budget / 4) {}

  bool build(json_t *summary, const Function &kernel, const Effects &effects) {
    // Writes first: a wide read costs transfers, but a wide write costs a merge too.
    for (bool writes : {true, false})
      for (const Access &access : effects.accesses)
        if ((access.kind >= GS_WRITE) == writes)
          addAccess(access, effects);
    if (!allBounded)
      return false;
    for (const auto &[place, entry] : accessesInOrder)
      json_array_append(accesses.get(), entry.get());
    bool wasOverBudget = overBudget;
    addWork(kernel, effects);
    json_object_update_new(summary, json_pack("{so so sO sO sO sO sb}", "scalars", scalarList(),
                                              "values", valueList(), "shapes", shapes.get(),
                                              "accesses", accesses.get(), "checks", checks.get(),
                                              "work", work.get(), "over_budget", wasOverBudget));
    return true;
  }

private:
  struct ShapedSum {
    Json json;
    Checks checks;
    bool exact, bounded;
  };

  int indexOf(const Shape &shape) {
    auto [entry, isNew] = shapeIndex.emplace(&shape, static_cast<int>(shapeIndex.size()));
    if (isNew)
      json_array_append(shapes.get(), shape.json.get());
    return entry->second;
  }

  static QuerySum anywhere() {
    return {0, {{1, {Atoms::variable(Atoms::existential(0)), {}, {}}}}, {}, false};
  }

  ShapedSum withShapes(const QuerySum &sum) {
    Condition::effort += effortOfASum;
    if (sum.terms.size() > GS_MAX_TERMS) {
      overBudget = true;
      return withShapes(anywhere());
    }
    json_t *terms = json_array();
    bool exact = sum.exact, bounded = true;
    for (const QueryTerm &term : sum.terms) {
      const Shape &shape = maker.shapeOf(term.query, values.atoms);
      exact &= shape.exact;
      bounded &= shape.bounded;
      overBudget |= shape.overBudget;
      json_array_append_new(terms, json_pack("{si ss}", "shape", indexOf(shape), "stride",
                                             values.atoms.print(term.stride).c_str()));
    }
    return {
        own(json_pack("{ss so}", "offset", values.atoms.print(sum.offset).c_str(), "terms", terms)),
        sum.checks, exact, bounded};
  }

  QuerySum addressOf(const Access &access, const Field &pointer) {
    if (Condition::effort >= deadline) {
      overBudget = true;
      return anywhere();
    }
    Integer start = values.integer(access.pointer);
    Integer byte = access.length ? values.sweep(access.length, *access.instruction) : Integer{};
    QuerySum sum =
        splitIntoTerms(values, start.polynomial + byte.polynomial, access.instruction->getParent(),
                       values.derivesFrom(access.pointer, pointer.offset));
    sum.checks = sum.checks | start.checks | byte.checks;
    return sum;
  }

  /// False if an equal one has been seen.
  bool isFirst(const Json &json) {
    return seen.insert(own(json_dumps(json.get(), JSON_COMPACT)).get()).second;
  }

  void addAccess(const Access &access, const Effects &effects) {
    if (access.origins.unknown)
      return addEntry(access, nullptr, anywhere());
    for (int offset : access.origins.arguments) {
      const Field &pointer = effects.pointers.at(offset);
      addEntry(access, &pointer, addressOf(access, pointer));
      addChecks();
    }
  }

  void addEntry(const Access &access, const Field *pointer, const QuerySum &sum) {
    ShapedSum address = withShapes(sum);
    needed.insert_range(address.checks);
    Json entry = own(
        json_pack("{ss? ss so si sb sO}", "pointer", pointer ? pointer->name.c_str() : nullptr,
                  "kind", gs_access_kind_names[access.kind], "combiner", toJson(access.combiner),
                  "size", access.size, "exact", address.exact, "address", address.json.get()));
    if (Probe probe = probes.accesses.lookup(&access); probe.stage > 0)
      json_object_update_new(entry.get(),
                             json_pack("{si si}", "stage", probe.stage, "probe", probe.slot));
    if (int stage = probes.stageFedBy(access.instruction))
      json_object_set_new(entry.get(), "feeds", json_integer(stage));
    if (!isFirst(entry))
      return;
    int line = lineOf(*access.instruction);
    json_object_set_new(entry.get(), "line", json_integer(line));
    accessesInOrder.emplace(std::tuple(pointer ? pointer->offset : INT_MAX, line, &access),
                            std::move(entry));
  }

  void addChecks() {
    // The list grows, since the guards of a check may need checks of their own.
    while (checked < needed.size()) {
      if (Condition::effort >= lastDeadline) {
        allBounded = false;
        return;
      }
      Obligation obligation = values.obligations[needed[checked++]];

      ShapedSum value =
          withShapes(splitIntoTerms(values, obligation.notNegative, obligation.block));
      needed.insert_range(value.checks);
      if (!value.bounded) {
        opaque.insert(obligation.reading);
        allBounded = false;
      } else if (isFirst(value.json)) {
        json_array_append_new(checks.get(), json_pack("{si sO}", "line", lineOf(*obligation.user),
                                                      "not_negative", value.json.get()));
      }
    }
  }

  /// Each loop's instructions count as often as its heaviest block runs.
  void addWork(const Function &kernel, const Effects &effects) {
    std::map<const BasicBlock *, int> accessesIn;
    for (const Access &access : effects.accesses)
      accessesIn[access.instruction->getParent()]++;
    MapVector<const Loop *, std::pair<const BasicBlock *, int>> levels;
    for (const BasicBlock &block : kernel) {
      auto &[heaviest, instructions] = levels[values.loops.getLoopFor(&block)];
      instructions += accessWeight * accessesIn[&block] + static_cast<int>(block.size());
      if (!heaviest || std::pair(accessesIn[&block], block.size()) >
                           std::pair(accessesIn[heaviest], heaviest->size()))
        heaviest = &block;
    }
    Polynomial threads = Atoms::globalThread(0) + Atoms::globalThread(1) + Atoms::globalThread(2);
    for (const auto &[innermost, level] : levels) {
      Polynomial runs = threads;
      for (const Loop *loop = innermost; loop && Condition::effort < lastDeadline;
           loop = loop->getParentLoop())
        runs = runs + Atoms::variable(values.counter(*loop));
      json_array_append_new(work.get(),
                            json_pack("{si sO}", "instructions", level.second, "runs",
                                      withShapes(splitIntoTerms(values, runs,
                                                                Condition::effort < lastDeadline
                                                                    ? level.first
                                                                    : &kernel.getEntryBlock()))
                                          .json.get()));
    }
  }

  json_t *scalarList() const {
    json_t *list = json_array();
    for (const auto &[place, atom] : values.scalars)
      json_array_append_new(list, json_pack("{ss si si}", "name", values.atoms[atom].name.c_str(),
                                            "offset", place.first, "size", place.second));
    return list;
  }

  json_t *valueList() const {
    json_t *list = json_array();
    for (const AtomInfo &atom : values.atoms.all())
      if (!atom.expression.empty())
        json_array_append_new(list, json_pack("{ss ss}", "name", atom.name.c_str(), "value",
                                              atom.expression.c_str()));
    return list;
  }

  Values values;
  const Probes &probes;
  ShapeMaker &maker;
  std::set<Reading> &opaque;
  uint64_t deadline, lastDeadline; ///< For accesses, and for the checks that they have left.
  bool allBounded = true, overBudget = false;
  size_t checked = 0; ///< How many of `needed` are in `checks`.
  std::map<const Shape *, int> shapeIndex;
  std::map<std::tuple<int, int, const Access *>, Json> accessesInOrder;
  SetVector<int> needed;
  std::set<std::string> seen;
  Json shapes = own(json_array()), accesses = own(json_array());
  Json checks = own(json_array()), work = own(json_array());
};
} // namespace

DebugLoc userLocation(const DebugLoc &location) {
  if (!location)
    return location;
  const DIFile *kernelFile = location->getInlinedAtScope()->getFile();
  DILocation *place = location.get();
  while (place->getFile() != kernelFile && place->getInlinedAt())
    place = place->getInlinedAt();
  return place;
}

json_t *toJson(gs_combiner combiner) {
  return json_pack("[si]", gs_operator_names[combiner.with], combiner.width);
}

void addFootprints(json_t *summary, const Function &kernel, const Arguments &arguments,
                   const Effects &effects, const Probes &probes, const DominatorTree &dominators,
                   const LoopInfo &loops, ShapeCache &cache) {
  // A failure makes more readings opaque, and an opaque one needs no check.
  ShapeMaker maker(cache);
  std::set<Reading> opaque;
  for (int tries = 1; !FootprintBuilder(arguments, probes, dominators, loops, maker, opaque,
                                        tries > mostTries ? 0 : mostEffort >> (tries - 1))
                           .build(summary, kernel, effects);)
    tries++;
}

} // namespace gridsplit
