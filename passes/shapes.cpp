#include "passes/shapes.h"

#include "passes/polly_pieces.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace gridsplit {

namespace {
// A unit is about what Polly and isl need for a query with no loops or alternatives.
constexpr int budget = 450;
constexpr int dearestQuery = 120;
// Polly takes four times as long for each further loop that shares variables with the others.
constexpr size_t deepestNest = 3;

bool isLeaf(const Condition &condition) {
  return condition.kind() == Condition::Kind::NotNegative;
}

int priceOf(const Query &query) {
  int alternatives = static_cast<int>(count_if(query.conditions, std::not_fn(isLeaf)));
  int leaves = 0;
  query.forEachPolynomial([&](const Polynomial &) { leaves++; });
  int loops = static_cast<int>(query.loops.size());
  return (1 + leaves / 12) * (1 + alternatives) * (1 + loops + loops * loops * loops / 8);
}

std::set<Atom> variablesOf(const Query &query) {
  std::set<Atom> variables;
  query.forEachPolynomial([&](const Polynomial &each) { variables.merge(each.variables()); });
  return variables;
}

/// isl takes `pitch * y` for a variable of its own, so only a launch can do away with y.
std::set<Atom> variablesForLaunch(const Query &query) {
  std::set<Atom> variables = query.value.variables();
  query.forEachPolynomial([&](const Polynomial &each) {
    for (const auto &[term, factor] : each.terms())
      if (term.variable != noAtom && !term.invariants.empty())
        variables.insert(term.variable);
  });
  return variables;
}

std::string describe(const Query &query, const Atoms &atoms) {
  std::string text = atoms.print(query.value);
  for (Atom variable : variablesOf(query))
    text += ";over " + atoms[variable].name;
  for (const QueryLoop &loop : query.loops)
    text += ";loop " + atoms[loop.counter].name + " " + atoms.print(loop.continues);
  for (const Condition &condition : query.conditions)
    text += ";if " + atoms.print(condition);
  return text;
}

/// The one convex piece that the query's plain conditions make, of as many as there is room for.
Pieces plainPiece(const Query &query, const Atoms &atoms) {
  Pieces result{"", {{}}, query.loops.empty()};
  std::set<Atom> variables = query.value.variables();
  std::vector<std::string> texts;
  for (const Condition &condition : query.conditions) {
    std::set<Atom> wider = condition.variables();
    wider.insert(variables.begin(), variables.end());
    if (!isLeaf(condition) || wider.size() > GS_MAX_SUBSCRIPTS) {
      result.exact = false;
      continue;
    }
    variables = wider;
    result.convex[0].push_back(condition.value());
    texts.push_back(atoms.print(condition));
  }
  result.relation = "{ " + join(texts, " and ") + " }";
  return result;
}

/// Polly finds `k != n` endless where n is negative, which a launch can rule out.
bool endsByItself(const Query &query, Atom counter) {
  return any_of(query.loops, [&](const QueryLoop &loop) {
    return loop.counter == counter &&
           any_of(loop.continues.conjuncts(), [&](const Condition &test) {
             bool everywhere = true;
             test.forEachLeaf([&](const Condition &leaf) {
               everywhere &= leaf.value().variables().count(counter) > 0;
             });
             return everywhere;
           });
  });
}

bool hasBothEnds(const std::vector<Polynomial> &piece, Atom variable, const Atoms &atoms) {
  bool floored = false, capped = false;
  for (const Polynomial &row : piece) {
    Range factor = atoms.range(row.factorOf(variable));
    floored |= factor.max > 0;
    capped |= factor.min < 0;
  }
  return floored && capped;
}

std::string printConstraint(const Polynomial &notNegative, const Atoms &atoms) {
  Polynomial less, more;
  for (const auto &[term, factor] : notNegative.terms())
    (factor < 0 ? less : more).add(term, std::abs(factor));
  // `x <= n - 1` reads better than `x + 1 <= n`.
  int64_t moved = more.isInvariant() ? less.coefficient({}) : 0;
  return atoms.print(less - moved) + " <= " + atoms.print(more - moved);
}

Shape shapeFrom(const Query &query, const Pieces &pieces, const Atoms &atoms, bool overBudget) {
  std::set<Atom> variables = query.value.variables();
  json_t *list = json_array(), *names = json_array();
  bool bounded = true;
  for (const std::vector<Polynomial> &piece : pieces.convex) {
    json_t *constraints = json_array();
    for (const Polynomial &row : piece) {
      variables.merge(row.variables());
      json_array_append_new(constraints, json_string(printConstraint(row, atoms).c_str()));
    }
    json_array_append_new(list, constraints);
    for (Atom variable : query.value.variables())
      bounded &=
          hasBothEnds(piece, variable, atoms) || (!overBudget && endsByItself(query, variable));
  }
  for (Atom variable : variables)
    json_array_append_new(names, json_string(atoms[variable].name.c_str()));
  return {own(json_pack("{ss so ss so}", "relation", pieces.relation.c_str(), "subscripts", names,
                        "value", atoms.print(query.value).c_str(), "pieces", list)),
          pieces.exact, bounded, overBudget};
}

Shape makeShape(const Query &query, const Atoms &atoms, bool withPolly, bool needsPolly) {
  std::set<Atom> kept = variablesForLaunch(query);
  if (query.value.variables().size() > GS_MAX_SUBSCRIPTS) {
    Query anything{Atoms::variable(Atoms::existential(0)), {}, {}};
    return shapeFrom(anything, {"{ }", {{}}, false}, atoms, true);
  }
  if (withPolly && kept.size() <= GS_MAX_SUBSCRIPTS)
    if (std::optional<Pieces> pieces = piecesWithPolly(query, kept, atoms))
      return shapeFrom(query, *pieces, atoms, false);
  return shapeFrom(query, plainPiece(query, atoms), atoms, needsPolly);
}
} // namespace

const Shape &ShapeMaker::shapeOf(const Query &query, const Atoms &atoms) {
  std::string text = describe(query, atoms);
  const Shape *&shape = given[text];
  if (shape)
    return *shape;
  bool needsPolly = !query.loops.empty() || !all_of(query.conditions, isLeaf) ||
                    variablesForLaunch(query).size() + 1 < variablesOf(query).size();
  bool withPolly = needsPolly && query.loops.size() <= deepestNest &&
                   priceOf(query) <= std::min(dearestQuery, budget - spent);
  spent += withPolly ? priceOf(query) : 0;
  text += withPolly ? "" : ";plain";
  auto found = cache.find(text);
  if (found == cache.end())
    found = cache.emplace(text, makeShape(query, atoms, withPolly, needsPolly)).first;
  return *(shape = &found->second);
}

} // namespace gridsplit
