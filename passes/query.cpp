#include "passes/query.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/SetVector.h>

#include <numeric>

using namespace llvm;

namespace gridsplit {

namespace {
constexpr size_t mostDefinitions = 40;

bool mentions(const Condition &condition, Atom atom) {
  return condition.variables().count(atom);
}

/// Takes out of `value` what its terms have in common, so that accesses can share the rest.
Polynomial takeStride(Polynomial &value) {
  std::set<Atom> variables = value.variables();
  if (variables.empty())
    return 0;
  if (variables.size() == 1)
    return std::exchange(value, Atoms::variable(*variables.begin())).factorOf(*variables.begin());
  int64_t common = value.terms().begin()->second;
  for (const auto &[term, factor] : value.terms())
    common = std::gcd(common, factor);
  common = value.terms().begin()->second < 0 ? -common : common;
  Polynomial rest;
  for (const auto &[term, factor] : value.terms())
    rest.add(term, factor / common);
  value = rest;
  return common;
}

class QueryBuilder {
public:
  QueryBuilder(Values &values, const Polynomial &value, const BasicBlock *block,
               const Condition &also)
      : values(values), atoms(values.atoms), block(block) {
    whole.value = value;
    markRelevant(value.variables());
    use(value.variables());
    addCondition(relax(values.paths.reaches(block) & also));
    // The list grows, since a definition has variables of its own.
    for (size_t next = 0; next < used.size(); next++)
      define(used[next]);
    for (int axis = 0; axis < 3; axis++)
      addGridRange(axis);
  }

  QuerySum split() {
    EquivalenceClasses<Atom> related;
    auto relate = [&](const std::set<Atom> &variables) {
      for (Atom atom : variables)
        related.unionSets(*variables.begin(), atom);
    };
    for (const Condition &condition : whole.conditions)
      relate(condition.variables());
    for (const QueryLoop &loop : whole.loops)
      relate(loop.continues.variables());

    std::map<Atom, Query> groups;
    auto groupOf = [&](const std::set<Atom> &variables) -> Query & {
      if (variables.empty())
        return groups[noAtom];
      related.insert(*variables.begin());
      return groups[*min_element(related.members(*variables.begin()))];
    };
    for (const auto &[term, factor] : whole.value.terms())
      (term.variable == noAtom ? sum.offset : groupOf({term.variable}).value).add(term, factor);
    for (const Condition &condition : whole.conditions)
      groupOf(condition.variables()).conditions.insert(condition);
    for (const QueryLoop &loop : whole.loops)
      groupOf({loop.counter}).loops.push_back(loop);
    for (auto &[leader, query] : groups)
      sum.terms.push_back({takeStride(query.value), query});
    return sum;
  }

private:
  void markRelevant(const std::set<Atom> &variables) {
    for (Atom atom : variables)
      if (relevant.insert(atom).second)
        markRelevant(atoms[atom].definition.variables());
  }

  void use(const std::set<Atom> &variables) { used.insert_range(variables); }

  Condition widened() {
    sum.exact = false;
    return Condition::always();
  }

  /// Drops the leaves that are unknown, that test unrelated data, or that `keep` turns down.
  Condition relax(const Condition &condition, function_ref<bool(Atom)> keep = nullptr) {
    Condition result = Condition::always();
    for (const Condition &conjunct : condition.conjuncts()) {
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
      if (!kept.isAlways() || sum.exact)
        sum.checks = sum.checks | checks;
      result = result & kept;
    }
    return result;
  }

  void addCondition(const Condition &condition) {
    // A formula that grows too large turns partly unknown.
    for (const Condition &conjunct : relax(condition).conjuncts())
      whole.conditions.insert(conjunct);
    use(condition.variables());
  }

  void define(Atom atom) {
    const AtomInfo &info = atoms[atom];
    if (info.kind == AtomInfo::Kind::Grid)
      return;
    if (info.kind == AtomInfo::Kind::Counter)
      return addLoop(atom);
    if (info.kind == AtomInfo::Kind::Loose)
      widened();
    addCondition(++definitions <= mostDefinitions ? relax(info.definition) : widened());
  }

  // Polly asks that all earlier iterations went on, and holds a parameter fixed over them.
  void addLoop(Atom counter) {
    const Loop &loop = *atoms[counter].loop;
    if (!counters.insert(counter).second)
      return;
    // After a loop, its counter has just one of the values that it took.
    if (!loop.contains(block))
      widened();
    addCondition(Condition::notNegative(Atoms::variable(counter)));
    Condition continues = relax(values.paths.continues(loop), [&](Atom atom) {
      return atom == counter || !atoms.variesIn(atom, loop);
    });
    Condition affine = Condition::always();
    for (const Condition &test : continues.conjuncts()) {
      bool isAffine = mentions(test, counter);
      test.forEachLeaf([&](const Condition &leaf) {
        isAffine &= leaf.value().factorOf(counter).constant().has_value();
      });
      // Polly is slow, and has nothing to add to a linear test that guards the block.
      if (isAffine &&
          !(test.kind() == Condition::Kind::NotNegative && whole.conditions.count(test)))
        affine = affine & test;
      else
        addTestAtEnds(counter, test);
    }
    if (affine.isAlways())
      return;
    for (Atom other : affine.variables())
      if (atoms[other].kind == AtomInfo::Kind::Counter)
        addLoop(other);
    use(affine.variables());
    whole.loops.push_back({counter, relax(affine)});
  }

  /// With a run-time step, `i < n` is beyond Polly. But a linear test that held in the first and
  /// the latest iteration held in all between.
  void addTestAtEnds(Atom counter, const Condition &test) {
    auto at = [&](const Polynomial &iteration) {
      return test.mapLeaves([&](const Condition &leaf) {
        auto moved = leaf.value().factorOf(counter).times(iteration - Atoms::variable(counter));
        return moved ? Condition::notNegative(leaf.value() + *moved) : widened();
      });
    };
    Polynomial iteration = Atoms::variable(counter);
    bool isLinear = test.kind() == Condition::Kind::NotNegative;
    if (!isLinear && mentions(test, counter))
      widened();
    if (isLinear && whole.conditions.count(test))
      addCondition(at(0));
    else
      addCondition(Condition::notNegative(-iteration) | (at(0) & at(iteration - 1)));
  }

  template <typename Rewrite> void rewritePolynomials(Rewrite rewrite) {
    auto inCondition = [&](const Condition &condition) {
      return condition.mapLeaves(
          [&](const Condition &leaf) { return Condition::notNegative(rewrite(leaf.value())); });
    };
    whole.value = rewrite(whole.value);
    std::set<Condition> conditions;
    for (const Condition &condition : whole.conditions)
      conditions.insert(inCondition(condition));
    whole.conditions = conditions;
    for (QueryLoop &loop : whole.loops)
      loop.continues = inCondition(loop.continues);
  }

  /// Where blockIdx and threadIdx occur only as blockIdx * blockDim + threadIdx, one variable can
  /// stand for both.
  bool useGlobalThread(int axis) {
    Atom thread = Atoms::grid(GridVariable::Thread, axis);
    Atom index = Atoms::grid(GridVariable::Block, axis);
    bool onlySummed = used.contains(thread);
    whole.forEachPolynomial([&](const Polynomial &polynomial) {
      onlySummed =
          onlySummed && polynomial.factorOf(thread).times(Atoms::builtin(GS_BLOCK_DIM, axis)) ==
                            polynomial.factorOf(index);
    });
    if (onlySummed)
      rewritePolynomials([&](const Polynomial &polynomial) {
        Polynomial result;
        for (const auto &[term, factor] : polynomial.terms())
          if (term.variable == thread)
            result.add({Atoms::grid(GridVariable::GlobalThread, axis), term.invariants}, factor);
          else if (term.variable != index)
            result.add(term, factor);
        return result;
      });
    return onlySummed;
  }

  void addGridRange(int axis) {
    auto builtin = [&](gs_builtin which) { return Atoms::builtin(which, axis); };
    auto bound = [&](GridVariable which, const Polynomial &first, const Polynomial &last) {
      Polynomial variable = Atoms::variable(Atoms::grid(which, axis));
      whole.conditions.insert(Condition::notNegative(variable - first));
      whole.conditions.insert(Condition::notNegative(last - variable));
    };
    if (useGlobalThread(axis))
      return bound(GridVariable::GlobalThread, builtin(GS_FIRST_THREAD), builtin(GS_LAST_THREAD));
    if (used.contains(Atoms::grid(GridVariable::Thread, axis)))
      bound(GridVariable::Thread, 0, builtin(GS_BLOCK_DIM) - 1);
    if (used.contains(Atoms::grid(GridVariable::Block, axis)))
      bound(GridVariable::Block, builtin(GS_FIRST_BLOCK), builtin(GS_LAST_BLOCK));
  }

  Values &values;
  const Atoms &atoms;
  const BasicBlock *block;
  Query whole;
  SetVector<Atom> used;
  std::set<Atom> relevant, counters;
  size_t definitions = 0;
  QuerySum sum;
};
} // namespace

void Query::forEachPolynomial(const std::function<void(const Polynomial &)> &visit) const {
  auto visitLeaf = [&](const Condition &leaf) { visit(leaf.value()); };
  visit(value);
  for (const Condition &condition : conditions)
    condition.forEachLeaf(visitLeaf);
  for (const QueryLoop &loop : loops)
    loop.continues.forEachLeaf(visitLeaf);
}

QuerySum splitIntoTerms(Values &values, const Polynomial &value, const BasicBlock *block,
                        const Condition &also) {
  return QueryBuilder(values, value, block, also).split();
}

} // namespace gridsplit
