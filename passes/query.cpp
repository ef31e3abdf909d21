#include "passes/query.h"

#include <llvm/ADT/EquivalenceClasses.h>

#include <numeric>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr size_t mostDefinitions = 24;

class QueryBuilder {
public:
  QueryBuilder(Values &values, Polynomial value, const BasicBlock *block, Detail detail)
      : values(values), atoms(values.atoms), detail(detail), value(std::move(value)) {
    sum.query.exact = detail == Detail::Full;
    markRelevant(this->value.variables());
    for (const Loop *loop = values.loops.getLoopFor(block); loop; loop = loop->getParentLoop())
      addLoop(*loop);
    addCondition(values.paths.reaches(block));
    addDefinitions();
    for (int axis = 0; axis < 3; axis++)
      addGridRange(axis);
  }

  StridedSum split() {
    EquivalenceClasses<Atom> related = relatedVariables();
    // Variables that no condition ties together get a subscript each, and their box is exact.
    std::map<std::pair<Monomial, Atom>, Polynomial> groups;
    for (const auto &[term, factor] : value.terms()) {
      if (term.variable == noAtom)
        sum.offset.add(term, factor);
      else
        groups[{term.invariants, related.getOrInsertLeaderValue(term.variable)}].add(
            {term.variable, {}}, factor);
    }
    std::set<std::pair<Polynomial, Polynomial>> dimensions;
    for (const auto &[key, group] : groups) {
      int64_t common = 0;
      for (const auto &[term, factor] : group.terms())
        common = std::gcd(common, factor);
      if (group.terms().begin()->second < 0)
        common = -common;
      Polynomial subscript;
      for (const auto &[term, factor] : group.terms())
        subscript.add(term, factor / common);
      dimensions.emplace(subscript, Polynomial({noAtom, key.first}, common));
    }
    for (const auto &[subscript, stride] : dimensions) {
      sum.query.subscripts.push_back(subscript);
      sum.strides.push_back(stride);
    }
    return sum;
  }

  Query &query() { return sum.query; }

private:
  void markRelevant(const std::set<Atom> &variables) {
    for (Atom atom : variables)
      if (relevant.insert(atom).second)
        markRelevant(atoms[atom].definition.variables());
  }

  Condition widened() {
    sum.query.exact = false;
    return Condition::always();
  }

  /// Drops the leaves that are unknown, that test unrelated data, or that `keep` turns down.
  Condition relax(const Condition &condition, function_ref<bool(Atom)> keep = nullptr) {
    Condition result = Condition::always();
    for (const Condition &conjunct : condition.conjuncts()) {
      bool isAlternative = conjunct.kind() == Condition::Kind::Any;
      if (detail == Detail::None || (detail == Detail::Conjunctions && isAlternative))
        continue;
      Checks checks;
      Condition kept = conjunct.mapLeaves([&](const Condition &leaf) {
        bool usable = all_of(leaf.value().variables(), [&](Atom atom) {
          return (!atoms[atom].fromData || relevant.count(atom)) && (!keep || keep(atom));
        });
        if (leaf.kind() == Condition::Kind::Unknown || !usable)
          return widened();
        checks = checks | leaf.checks();
        return Condition::notNegative(leaf.value());
      });
      // A condition that was dropped needs no check, but must-write relies on "always" as well.
      if (!kept.isAlways() || sum.query.exact)
        sum.checks = sum.checks | checks;
      result = result & kept;
    }
    return result;
  }

  void addCondition(const Condition &condition) {
    for (const Condition &conjunct : relax(condition).conjuncts())
      sum.query.conditions.insert(conjunct);
  }

  // Polly asks that all earlier iterations went on, and holds a parameter fixed over them.
  void addLoop(const Loop &loop) {
    Atom counter = values.counter(loop);
    Condition continues = relax(values.paths.continues(loop), [&](Atom atom) {
      return atom == counter || !atoms.variesIn(atom, loop);
    });
    sum.query.loops.insert(sum.query.loops.begin(), {counter, continues});
  }

  std::set<Atom> usedVariables() const {
    std::set<Atom> used = value.variables();
    for (const Condition &condition : sum.query.conditions)
      used.merge(condition.variables());
    for (const QueryLoop &loop : sum.query.loops)
      used.merge(loop.continues.variables());
    return used;
  }

  void addDefinitions() {
    std::set<Atom> done;
    for (const QueryLoop &loop : sum.query.loops)
      done.insert(loop.counter);
    size_t definitions = 0;
    for (size_t before = SIZE_MAX; before != done.size();) {
      before = done.size();
      for (Atom atom : usedVariables()) {
        if (atoms[atom].kind == AtomInfo::Kind::Grid || !done.insert(atom).second)
          continue;
        // That includes the counter of a loop that has ended.
        if (atoms[atom].kind != AtomInfo::Kind::Defined)
          widened();
        addCondition(++definitions <= mostDefinitions ? atoms[atom].definition : widened());
      }
    }
  }

  template <typename Rewrite> void rewritePolynomials(Rewrite rewrite) {
    auto inCondition = [&](const Condition &condition) {
      return condition.mapLeaves(
          [&](const Condition &leaf) { return Condition::notNegative(rewrite(leaf.value())); });
    };
    value = rewrite(value);
    std::set<Condition> conditions;
    for (const Condition &condition : sum.query.conditions)
      conditions.insert(inCondition(condition));
    sum.query.conditions = conditions;
    for (QueryLoop &loop : sum.query.loops)
      loop.continues = inCondition(loop.continues);
  }

  /// blockOffset takes only multiples of blockDim, which isl cannot say. Its sum with threadIdx
  /// takes every value, so that sum stands in for both where neither occurs alone.
  void useGlobalThread(int axis) {
    Atom thread = Atoms::grid(GridVariable::Thread, axis);
    Atom offset = Atoms::grid(GridVariable::BlockOffset, axis);
    bool onlySummed = true;
    rewritePolynomials([&](const Polynomial &polynomial) {
      for (const auto &[term, factor] : polynomial.terms())
        if (term.variable == thread || term.variable == offset)
          onlySummed &=
              polynomial.coefficient({thread + offset - term.variable, term.invariants}) == factor;
      return polynomial;
    });
    if (!onlySummed)
      return;
    rewritePolynomials([&](const Polynomial &polynomial) {
      Polynomial result;
      for (const auto &[term, factor] : polynomial.terms())
        if (term.variable == offset)
          result.add({Atoms::grid(GridVariable::GlobalThread, axis), term.invariants}, factor);
        else if (term.variable != thread)
          result.add(term, factor);
      return result;
    });
  }

  void addGridRange(int axis) {
    useGlobalThread(axis);
    std::set<Atom> used = usedVariables();
    auto builtin = [&](gs_builtin which) { return Atoms::builtin(which, axis); };
    auto bound = [&](GridVariable which, const Polynomial &first, const Polynomial &last) {
      Atom atom = Atoms::grid(which, axis);
      if (!used.count(atom))
        return false;
      sum.query.conditions.insert(Condition::between(first, Atoms::variable(atom), last));
      sum.query.facts.insert(Condition::between(0, first, last));
      return true;
    };
    bound(GridVariable::Thread, 0, builtin(GS_BLOCK_DIM) - 1);
    bool block = bound(GridVariable::Block, builtin(GS_FIRST_BLOCK), builtin(GS_LAST_BLOCK));
    bool global =
        bound(GridVariable::GlobalThread, builtin(GS_FIRST_THREAD), builtin(GS_LAST_THREAD));
    bool offset = bound(GridVariable::BlockOffset, builtin(GS_FIRST_THREAD),
                        builtin(GS_LAST_THREAD) - builtin(GS_BLOCK_DIM) + 1);
    if (offset || (block && global))
      widened();
  }

  EquivalenceClasses<Atom> relatedVariables() const {
    EquivalenceClasses<Atom> related;
    auto relate = [&](const Condition &condition) {
      for (const Condition &conjunct : condition.conjuncts()) {
        std::set<Atom> variables = conjunct.variables();
        for (Atom atom : variables)
          related.unionSets(*variables.begin(), atom);
      }
    };
    for_each(sum.query.conditions, relate);
    for (const QueryLoop &loop : sum.query.loops)
      relate(loop.continues);
    return related;
  }

  Values &values;
  const Atoms &atoms;
  Detail detail;
  Polynomial value;
  std::set<Atom> relevant;
  StridedSum sum;
};
} // namespace

StridedSum splitByStride(Values &values, const Polynomial &value, const BasicBlock *block,
                         Detail detail) {
  return QueryBuilder(values, value, block, detail).split();
}

Query iterationsOf(Values &values, const Loop &loop, Detail detail) {
  Query query = QueryBuilder(values, 0, loop.getHeader(), detail).query();
  for (const QueryLoop &level : query.loops)
    query.subscripts.push_back(Atoms::variable(level.counter));
  query.exact = false;
  return query;
}

} // namespace gridsplit
