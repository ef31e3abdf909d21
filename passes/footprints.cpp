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

// Each kernel gets a budget, so that compile time stays bounded and the result repeatable. A unit
// is about what isl needs for a query with no loops or alternatives, which each multiply its work.
constexpr int budget = 120;
constexpr int dearestQuery = 20;

int priceOf(const Query &query) {
  int alternatives = static_cast<int>(count_if(query.conditions, [](const Condition &condition) {
    return condition.kind() == Condition::Kind::Any;
  }));
  return 1 + static_cast<int>(query.conditions.size()) / 8 + alternatives * alternatives;
}

/// What one try leaves to the next.
struct Lessons {
  std::set<Reading> opaque;
  std::map<std::string, Json> shapes; ///< By the text of their query.
};

std::string describe(const Query &query, const Atoms &atoms) {
  std::string text = query.exact ? "exact" : "";
  for (const QueryLoop &loop : query.loops)
    text += ";loop " + atoms[loop.counter].name + " " + atoms.print(loop.continues);
  for (const Condition &condition : query.conditions)
    text += ";if " + atoms.print(condition);
  for (const Polynomial &subscript : query.subscripts)
    text += ";at " + atoms.print(subscript);
  return text;
}

int lineOf(const Instruction &instruction) {
  DebugLoc location = userLocation(instruction.getDebugLoc());
  return location ? static_cast<int>(location.getLine()) : 0;
}

/// One try at the lists. It fails if it finds a wrap-around check that has no finite bound.
class FootprintBuilder {
public:
  FootprintBuilder(const Arguments &arguments, const DominatorTree &dominators,
                   const LoopInfo &loops, Lessons &lessons)
      : values(arguments, dominators, loops, lessons.opaque), lessons(lessons) {}

  bool build(json_t *summary, const Function &kernel, const Effects &effects) {
    // Writes first: a wide read costs transfers, but a wide write forbids the split.
    for (bool writes : {true, false})
      for (const Access &access : effects.accesses)
        if ((access.kind >= GS_WRITE) == writes) {
          addAccess(access, effects);
          addChecks();
        }
    if (!allBounded)
      return false;
    for (const auto &[place, entry] : accessesInOrder)
      json_array_append(accesses.get(), entry.get());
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
    if (isNew && priceOf(query) <= dearestQuery && spent < 2 * budget) {
      spent += priceOf(query) * std::max(1, static_cast<int>(query.loops.size()));
      std::string text = describe(query, values.atoms);
      if (!lessons.shapes.count(text))
        lessons.shapes.emplace(text, shapeWithPolly(query, values.atoms));
      if (json_t *shape = lessons.shapes.at(text).get())
        entry->second = addShape(json_incref(shape));
    }
    if (entry->second < 0 && lastResort)
      entry->second = addShape(gs_bounds_everything(static_cast<int>(query.subscripts.size())));
    return entry->second;
  }

  int addShape(json_t *shape) {
    json_array_append_new(shapes.get(), shape);
    return static_cast<int>(json_array_size(shapes.get())) - 1;
  }

  const Integer &anywhere() {
    if (!unknownAddress)
      unknownAddress = values.loose(nullptr, {});
    return *unknownAddress;
  }

  BoundedSum unbounded() {
    if (unboundedShape < 0)
      unboundedShape = addShape(gs_bounds_everything(1));
    BoundedSum result{{0, {1}, {}, {}}, unboundedShape};
    result.sum.query.exact = false;
    return result;
  }

  bool isPaidFor(const Integer &address, const Instruction &at) {
    Query query = splitByStride(values, address.polynomial, at.getParent(), Detail::Full).query;
    bool found = shapeIndex.count(query);
    query.exact = false;
    return found || shapeIndex.count(query);
  }

  BoundedSum bound(const Polynomial &value, const BasicBlock *block, bool wantsExact) {
    for (Detail detail : {Detail::Full, Detail::Conjunctions, Detail::None}) {
      StridedSum sum = splitByStride(values, value, block, detail);
      if (sum.strides.size() > GS_MAX_RANK)
        break;
      // A shape that was made for a store serves the loads beside it too.
      sum.query.exact &= wantsExact || shapeIndex.count(sum.query);
      if (int shape = shapeOf(sum.query, detail == Detail::None); shape >= 0)
        return {sum, shape};
    }
    return unbounded();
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
    bool isCertain = access.kind == GS_WRITE && access.origins.isOneArgument();
    // Past the budget, an access gets a footprint only if another has paid for its shape.
    Integer address = access.size ? values.integer(access.pointer) : anywhere();
    if (spent >= budget && !isPaidFor(address, instruction))
      address = anywhere();
    BoundedSum bounded = address.polynomial == anywhere().polynomial
                             ? unbounded()
                             : bound(address.polynomial, instruction.getParent(), isCertain);
    if (access.kind == GS_WRITE && !isCertain && bounded.sum.query.exact) {
      bounded.sum.query.exact = false;
      bounded.shape = shapeOf(bounded.sum.query, true);
    }
    needed.insert_range(address.checks | bounded.sum.checks);
    for (int offset : access.origins.arguments) {
      const char *pointer = effects.pointers.at(offset).name.c_str();
      int size = access.size.value_or(1);
      if (seenAccesses.emplace(offset, access.kind, size, bounded.shape, address.polynomial).second)
        accessesInOrder.emplace(
            std::pair(lineOf(instruction), &access),
            own(json_pack("{ss ss si si so}", "pointer", pointer, "kind",
                          gs_access_kind_names[access.kind], "size", size, "line",
                          lineOf(instruction), "address", toJson(bounded))));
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

  void addChecks() {
    // The list grows, since the guards of a check may need checks of their own.
    while (checked < needed.size()) {
      Obligation obligation = values.obligations[needed[checked++]];
      BoundedSum bounded = bound(obligation.notNegative, obligation.block, false);
      needed.insert_range(bounded.sum.checks);
      if (!hasLowerBound(bounded)) {
        lessons.opaque.insert(obligation.reading);
        allBounded = false;
      } else if (seenChecks.emplace(bounded.shape, obligation.notNegative).second) {
        json_array_append_new(checks.get(), json_pack("{si so}", "line", lineOf(*obligation.user),
                                                      "not_negative", toJson(bounded)));
      }
    }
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
  Lessons &lessons;
  int spent = 0;
  bool allBounded = true;
  std::optional<Integer> unknownAddress;
  int unboundedShape = -1;
  size_t checked = 0; ///< How many of `needed` are in `checks`.
  std::map<Query, int> shapeIndex;
  std::multimap<std::pair<int, const Access *>, Json> accessesInOrder;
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
  Lessons lessons;
  while (!FootprintBuilder(arguments, dominators, loops, lessons).build(summary, kernel, effects)) {
  }
}

} // namespace gridsplit
