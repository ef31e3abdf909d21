#include "passes/footprints.h"

#include "passes/bounds.h"
#include "passes/polly_shape.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace gridsplit {

namespace {
// An access to global memory takes about as long as this many other instructions.
constexpr int accessWeight = 8;

int lineOf(const Instruction &instruction) {
  DebugLoc location = userLocation(instruction.getDebugLoc());
  return location ? static_cast<int>(location.getLine()) : 0;
}

/// One try at the lists. It fails if it finds a wrap-around check that has no finite bound.
class FootprintBuilder {
public:
  FootprintBuilder(const Arguments &arguments, const DominatorTree &dominators,
                   const LoopInfo &loops, std::set<Reading> &opaque)
      : values(arguments, dominators, loops, opaque), opaque(opaque) {}

  bool build(json_t *summary, const Function &kernel, const Effects &effects) {
    for (const Access &access : effects.accesses)
      addAccess(access, effects);
    if (!addChecks())
      return false;
    addWork(kernel, effects);
    json_object_update_new(summary,
                           json_pack("{so so sO sO sO sO}", "scalars", scalarList(), "values",
                                     valueList(), "shapes", shapes.get(), "accesses",
                                     accesses.get(), "checks", checks.get(), "work", work.get()));
    return true;
  }

private:
  struct BoundedSum {
    StridedSum sum;
    int shape;
  };

  /// -1 if the query is too hard.
  int shapeOf(const Query &query, bool lastResort) {
    auto [entry, isNew] = shapeIndex.emplace(query, -1);
    if (isNew)
      if (Json shape = shapeWithPolly(query, values.atoms))
        entry->second = addShape(shape.release());
    if (entry->second < 0 && lastResort)
      entry->second = addShape(gs_bounds_everything(static_cast<int>(query.subscripts.size())));
    return entry->second;
  }

  int addShape(json_t *shape) {
    json_array_append_new(shapes.get(), shape);
    return static_cast<int>(json_array_size(shapes.get())) - 1;
  }

  BoundedSum bound(const Polynomial &value, const Instruction &at, const BasicBlock *block,
                   bool wantsExact) {
    for (Detail detail : {Detail::Full, Detail::Conjunctions, Detail::None}) {
      StridedSum sum = splitByStride(values, value, block, detail);
      if (sum.strides.size() > GS_MAX_RANK)
        break;
      // A shape that was made for a store serves the loads beside it too.
      sum.query.exact &= wantsExact || shapeIndex.count(sum.query);
      if (int shape = shapeOf(sum.query, detail == Detail::None); shape >= 0)
        return {sum, shape};
    }
    return bound(values.loose(&at, {}).polynomial, at, block, false);
  }

  json_t *toJson(const BoundedSum &bounded) const {
    json_t *strides = json_array();
    for (const Polynomial &stride : bounded.sum.strides)
      json_array_append_new(strides, json_string(values.atoms.print(stride).c_str()));
    return json_pack("{si ss so}", "shape", bounded.shape, "offset",
                     values.atoms.print(bounded.sum.offset).c_str(), "strides", strides);
  }

  void addAccess(const Access &access, const Effects &effects) {
    const Instruction &instruction = *access.instruction;
    Integer address = access.size ? values.integer(access.pointer) : values.loose(&instruction, {});
    bool isCertain = access.kind == GS_WRITE && access.origins.isOneArgument();
    BoundedSum bounded = bound(address.polynomial, instruction, instruction.getParent(), isCertain);
    if (access.kind == GS_WRITE && !isCertain && bounded.sum.query.exact) {
      bounded.sum.query.exact = false;
      bounded.shape = shapeOf(bounded.sum.query, true);
    }
    needed.insert_range(address.checks | bounded.sum.checks);
    for (int offset : access.origins.arguments) {
      const char *pointer = effects.pointers.at(offset).name.c_str();
      int size = access.size.value_or(1);
      if (seenAccesses.emplace(offset, access.kind, size, bounded.shape, address.polynomial).second)
        json_array_append_new(accesses.get(),
                              json_pack("{ss ss si si so}", "pointer", pointer, "kind",
                                        gs_access_kind_names[access.kind], "size", size, "line",
                                        lineOf(instruction), "address", toJson(bounded)));
    }
  }

  bool hasLowerBound(const BoundedSum &bounded) const {
    json_t *pieces = json_object_get(json_array_get(shapes.get(), bounded.shape), "pieces");
    for (size_t p = 0; p < json_array_size(pieces); p++)
      for (auto [i, stride] : enumerate(bounded.sum.strides)) {
        auto lacks = [&, i = i](const char *side) {
          return json_is_null(json_array_get(json_object_get(json_array_get(pieces, p), side), i));
        };
        Range range = values.atoms.range(stride);
        if ((range.max > 0 && lacks("min")) || (range.min < 0 && lacks("max")))
          return false;
      }
    return true;
  }

  bool addChecks() {
    bool allBounded = true;
    // The list grows, since the guards of a check may need checks of their own.
    for (size_t next = 0; next < needed.size(); next++) {
      Obligation obligation = values.obligations[needed[next]];
      BoundedSum bounded = bound(obligation.notNegative, *obligation.user, obligation.block, false);
      needed.insert_range(bounded.sum.checks);
      if (!hasLowerBound(bounded)) {
        opaque.insert(obligation.reading);
        allBounded = false;
      } else if (seenChecks.emplace(bounded.shape, obligation.notNegative).second) {
        json_array_append_new(checks.get(), json_pack("{si so}", "line", lineOf(*obligation.user),
                                                      "not_negative", toJson(bounded)));
      }
    }
    return allBounded;
  }

  void addWork(const Function &kernel, const Effects &effects) {
    MapVector<const Loop *, int> instructions;
    for (const BasicBlock &block : kernel)
      instructions[values.loops.getLoopFor(&block)] += static_cast<int>(block.size());
    for (const Access &access : effects.accesses)
      instructions[values.loops.getLoopFor(access.instruction->getParent())] += accessWeight;
    for (auto [loop, count] : instructions) {
      Query query;
      query.exact = false;
      if (loop && loop->getLoopDepth() <= GS_MAX_RANK)
        query = iterationsOf(values, *loop, Detail::Conjunctions);
      json_array_append_new(
          work.get(), json_pack("{si si}", "instructions", count, "shape", shapeOf(query, true)));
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
  std::set<Reading> &opaque;
  std::map<Query, int> shapeIndex;
  SetVector<int> needed;
  std::set<std::tuple<int, gs_access_kind, int, int, Polynomial>> seenAccesses;
  std::set<std::pair<int, Polynomial>> seenChecks;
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

void addFootprints(json_t *summary, const Function &kernel, const Arguments &arguments,
                   const Effects &effects, const DominatorTree &dominators, const LoopInfo &loops) {
  // Each failure makes at least one more reading opaque, and an opaque one needs no check.
  std::set<Reading> opaque;
  while (!FootprintBuilder(arguments, dominators, loops, opaque).build(summary, kernel, effects)) {
  }
}

} // namespace gridsplit
