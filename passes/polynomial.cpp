#include "passes/polynomial.h"

#include <algorithm>

namespace gridsplit {

namespace {
constexpr int64_t largestCoefficient = int64_t{1} << 40;
constexpr size_t mostTerms = 64;
constexpr size_t highestDegree = 6;

bool isModestCoefficient(int64_t value) {
  return value >= -largestCoefficient && value <= largestCoefficient;
}
} // namespace

int64_t Polynomial::coefficient(const Term &term) const {
  auto found = coefficients.find(term);
  return found == coefficients.end() ? 0 : found->second;
}

void Polynomial::add(const Term &term, int64_t coefficient) {
  if ((coefficients[term] += coefficient) == 0)
    coefficients.erase(term);
}

std::optional<int64_t> Polynomial::constant() const {
  if (coefficients.size() > coefficients.count({}))
    return std::nullopt;
  return coefficient({});
}

std::set<Atom> Polynomial::variables() const {
  std::set<Atom> found;
  for (const auto &[term, factor] : coefficients)
    if (term.variable != noAtom)
      found.insert(term.variable);
  return found;
}

Polynomial Polynomial::factorOf(Atom variable) const {
  Polynomial found;
  for (auto entry = coefficients.lower_bound({variable, {}});
       entry != coefficients.end() && entry->first.variable == variable; ++entry)
    found.add({noAtom, entry->first.invariants}, entry->second);
  return found;
}

bool Polynomial::isModest() const {
  return coefficients.size() <= mostTerms &&
         std::all_of(coefficients.begin(), coefficients.end(), [](const auto &entry) {
           return isModestCoefficient(entry.second) &&
                  entry.first.invariants.size() <= highestDegree;
         });
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[term, factor] : other.coefficients)
    sum.add(term, factor);
  return sum;
}

Polynomial Polynomial::operator-() const {
  Polynomial negated = *this;
  for (auto &[term, factor] : negated.coefficients)
    factor = -factor;
  return negated;
}

std::optional<Polynomial> Polynomial::times(const Polynomial &other) const {
  if (!isInvariant() && !other.isInvariant())
    return std::nullopt;
  Polynomial product;
  for (const auto &[left, a] : coefficients)
    for (const auto &[right, b] : other.coefficients) {
      Term term{std::max(left.variable, right.variable), {}};
      std::merge(left.invariants.begin(), left.invariants.end(), right.invariants.begin(),
                 right.invariants.end(), std::back_inserter(term.invariants));
      int64_t factor = 0;
      if (__builtin_mul_overflow(a, b, &factor) || !isModestCoefficient(factor))
        return std::nullopt;
      product.add(term, factor);
    }
  return product.isModest() ? std::optional(product) : std::nullopt;
}

} // namespace gridsplit
