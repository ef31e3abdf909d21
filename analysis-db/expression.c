#include "analysis-db/expression.h"

#include "support/array.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum opcode {
  OP_CONSTANT,
  OP_VARIABLE,
  OP_SELECT,
  OP_OR,
  OP_AND,
  OP_EQUAL,
  OP_UNEQUAL,
  OP_AT_MOST,
  OP_AT_LEAST,
  OP_LESS,
  OP_GREATER,
  OP_ADD,
  OP_SUBTRACT,
  OP_SLACK,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_REMAINDER,
  OP_MIN,
  OP_MAX,
  OP_FLOOR_DIVIDE,
  OP_BIT_AND,
  OP_BIT_OR,
  OP_BIT_XOR,
  OP_SHIFT_LEFT,
  OP_SHIFT_RIGHT,
} opcode;

struct gs_instruction {
  opcode code;
  int64_t operand;
};

enum { HIGHEST_DEGREE = 3 };

typedef struct gs_monomial {
  int64_t factor;
  int degree;
  int variables[HIGHEST_DEGREE]; ///< The highest comes first.
} monomial;

typedef struct spelling {
  const char *text;
  opcode code;
  int precedence;
} spelling;

enum { LOWEST = 1, UNARY = 7 };

static const spelling operators[] = {
    {"||", OP_OR, 1},       {"&&", OP_AND, 2},      {"==", OP_EQUAL, 3},   {"!=", OP_UNEQUAL, 3},
    {"<=", OP_AT_MOST, 4},  {">=", OP_AT_LEAST, 4}, {"<", OP_LESS, 4},     {">", OP_GREATER, 4},
    {"+", OP_ADD, 5},       {"-", OP_SUBTRACT, 5},  {"*", OP_MULTIPLY, 6}, {"/", OP_DIVIDE, 6},
    {"%", OP_REMAINDER, 6},
};

static const spelling functions[] = {
    {"min(", OP_MIN, 0},        {"max(", OP_MAX, 0},         {"floord(", OP_FLOOR_DIVIDE, 0},
    {"and(", OP_BIT_AND, 0},    {"or(", OP_BIT_OR, 0},       {"xor(", OP_BIT_XOR, 0},
    {"shl(", OP_SHIFT_LEFT, 0}, {"shr(", OP_SHIFT_RIGHT, 0},
};

typedef struct parser {
  const char *at;
  const char *const *names;
  int name_count;
  int nesting;
  int stack_depth;
  struct gs_instruction *code;
  gs_message *error;
} parser;

static bool take(parser *p, const char *token) {
  p->at += strspn(p->at, " ");
  size_t length = strlen(token);
  if (strncmp(p->at, token, length) != 0)
    return false;
  p->at += length;
  return true;
}

static bool expect(parser *p, const char *token) {
  return take(p, token) || gs_fail(p->error, "expected '%s' before '%.20s'", token, p->at);
}

static bool too_deep(parser *p) {
  return gs_fail(p->error, "an expression nests deeper than %d", GS_EXPRESSION_MAX_DEPTH);
}

static bool emit(parser *p, opcode code, int64_t operand) {
  arrput(p->code, ((struct gs_instruction){code, operand}));
  if (code == OP_CONSTANT || code == OP_VARIABLE)
    p->stack_depth++;
  else
    p->stack_depth -= code == OP_SELECT ? 2 : 1;
  return p->stack_depth <= GS_EXPRESSION_MAX_DEPTH || too_deep(p);
}

static bool parse(parser *p, int precedence);

static bool parse_number(parser *p) {
  char *end = NULL;
  errno = 0;
  int64_t value = strtoll(p->at, &end, 10);
  if (errno)
    return gs_fail(p->error, "the number '%.24s' does not fit in 64 bits", p->at);
  p->at = end;
  return emit(p, OP_CONSTANT, value);
}

static bool parse_name(parser *p) {
  size_t length = 0;
  while (isalnum((unsigned char)p->at[length]) || p->at[length] == '_' || p->at[length] == '.')
    length++;
  for (int i = 0; length > 0 && i < p->name_count; i++)
    if (strncmp(p->names[i], p->at, length) == 0 && p->names[i][length] == '\0') {
      p->at += length;
      return emit(p, OP_VARIABLE, i);
    }
  return gs_fail(p->error, "expected a known name or a number at '%.20s'", p->at);
}

static bool parse_operand(parser *p) {
  if (take(p, "("))
    return parse(p, LOWEST) && expect(p, ")");
  if (take(p, "-"))
    return emit(p, OP_CONSTANT, 0) && parse(p, UNARY) && emit(p, OP_SUBTRACT, 0);
  for (size_t i = 0; i < GS_COUNT(functions); i++)
    if (take(p, functions[i].text))
      return parse(p, LOWEST) && expect(p, ",") && parse(p, LOWEST) && expect(p, ")") &&
             emit(p, functions[i].code, 0);
  return isdigit((unsigned char)*p->at) ? parse_number(p) : parse_name(p);
}

static const spelling *take_operator(parser *p, int precedence) {
  for (size_t i = 0; i < GS_COUNT(operators); i++)
    if (operators[i].precedence >= precedence && take(p, operators[i].text))
      return &operators[i];
  return NULL;
}

static bool parse(parser *p, int precedence) {
  if (++p->nesting > GS_EXPRESSION_MAX_DEPTH)
    return too_deep(p);
  bool ok = parse_operand(p);
  for (const spelling *next = NULL; ok && (next = take_operator(p, precedence));)
    ok = parse(p, next->precedence + 1) && emit(p, next->code, 0);
  if (ok && precedence == LOWEST && take(p, "?"))
    ok = parse(p, LOWEST) && expect(p, ":") && parse(p, LOWEST) && emit(p, OP_SELECT, 0);
  p->nesting--;
  return ok;
}

// These two read postfix code backwards, from just before `*at`.
static bool read_product(const struct gs_instruction **at, monomial *product) {
  struct gs_instruction step = *--*at;
  switch (step.code) {
  case OP_CONSTANT:
    return !__builtin_mul_overflow(product->factor, step.operand, &product->factor);
  case OP_VARIABLE:
    if (product->degree == HIGHEST_DEGREE)
      return false;
    int highest = (int)GS_MAX(product->variables[0], step.operand);
    product->variables[product->degree++] = (int)GS_MIN(product->variables[0], step.operand);
    product->variables[0] = highest;
    return true;
  case OP_MULTIPLY:
    if (!read_product(at, product))
      return false;
    return read_product(at, product);
  case OP_SUBTRACT:
    // Only a negation, which is compiled as a subtraction from 0.
    if (!read_product(at, product))
      return false;
    step = *--*at;
    return step.code == OP_CONSTANT && step.operand == 0 &&
           !__builtin_sub_overflow(0, product->factor, &product->factor);
  default:
    return false;
  }
}

static bool read_sum(const struct gs_instruction **at, int sign, monomial **sum) {
  opcode code = (*at)[-1].code;
  if (code == OP_ADD || code == OP_SUBTRACT || code == OP_SLACK) {
    --*at;
    return read_sum(at, code == OP_SUBTRACT ? -sign : sign, sum) &&
           read_sum(at, code == OP_SLACK ? -sign : sign, sum);
  }
  monomial product = {.factor = sign};
  bool ok = read_product(at, &product);
  if (product.factor != 0 || !*sum)
    arrput(*sum, product);
  return ok;
}

/// Nearly all expressions are short sums of products, which need no stack and show their factors.
static void find_monomials(gs_expression *expression) {
  const struct gs_instruction *end = expression->code + arrlen(expression->code);
  arrfree(expression->monomials);
  if (arrlen(expression->code) <= GS_EXPRESSION_MAX_DEPTH &&
      !read_sum(&end, 1, &expression->monomials))
    arrfree(expression->monomials);
}

bool gs_expression_compile(gs_expression *expression, const char *text, const char *const *names,
                           int name_count, gs_message *error) {
  parser p = {.at = text, .names = names, .name_count = name_count, .error = error};
  bool ok = parse(&p, LOWEST) && (!*p.at || gs_fail(error, "unexpected '%.20s'", p.at));
  if (!ok)
    arrfree(p.code);
  *expression = (gs_expression){ok ? text : NULL, p.code, NULL};
  if (ok)
    find_monomials(expression);
  return ok;
}

static int64_t divide(opcode code, int64_t a, int64_t b, bool *overflow) {
  bool too_large = a == INT64_MIN && b == -1;
  *overflow |= too_large;
  if (b == 0 || too_large)
    return 0;
  if (code == OP_REMAINDER)
    return a % b;
  return a / b - (code == OP_FLOOR_DIVIDE && a % b != 0 && (a < 0) != (b < 0));
}

static int64_t shift(opcode code, int64_t a, int64_t b, bool *overflow) {
  int64_t result = 0;
  if (b < 0 || b > 62)
    *overflow = true;
  else if (code == OP_SHIFT_RIGHT)
    result = a >> b;
  else
    *overflow |= __builtin_mul_overflow(a, (int64_t)1 << b, &result);
  return result;
}

static int64_t apply(opcode code, int64_t a, int64_t b, bool *overflow) {
  int64_t result = 0;
  switch (code) {
  case OP_ADD:
    *overflow |= __builtin_add_overflow(a, b, &result);
    return result;
  case OP_SUBTRACT:
    *overflow |= __builtin_sub_overflow(a, b, &result);
    return result;
  case OP_SLACK:
    return apply(OP_SUBTRACT, b, a, overflow);
  case OP_MULTIPLY:
    *overflow |= __builtin_mul_overflow(a, b, &result);
    return result;
  case OP_OR:
    return a || b;
  case OP_AND:
    return a && b;
  case OP_EQUAL:
    return a == b;
  case OP_UNEQUAL:
    return a != b;
  case OP_AT_MOST:
    return a <= b;
  case OP_AT_LEAST:
    return a >= b;
  case OP_LESS:
    return a < b;
  case OP_GREATER:
    return a > b;
  case OP_MIN:
    return a < b ? a : b;
  case OP_MAX:
    return a > b ? a : b;
  case OP_BIT_AND:
    return a & b;
  case OP_BIT_OR:
    return a | b;
  case OP_BIT_XOR:
    return a ^ b;
  case OP_SHIFT_LEFT:
  case OP_SHIFT_RIGHT:
    return shift(code, a, b, overflow);
  default:
    return divide(code, a, b, overflow);
  }
}

// Compiled code never pops more than it pushed, which the analyser cannot know.
// NOLINTBEGIN(clang-analyzer-core.*,clang-analyzer-security.ArrayBound)
static int64_t run(const gs_expression *expression, const int64_t *variables, bool *overflow) {
  int64_t stack[GS_EXPRESSION_MAX_DEPTH];
  int depth = 0;
  GS_EACH (step, expression->code) {
    if (step->code == OP_CONSTANT) {
      stack[depth++] = step->operand;
    } else if (step->code == OP_VARIABLE) {
      stack[depth++] = variables[step->operand];
    } else if (step->code == OP_SELECT) {
      depth -= 2;
      stack[depth - 1] = stack[depth - 1] ? stack[depth] : stack[depth + 1];
    } else {
      depth--;
      stack[depth - 1] = apply(step->code, stack[depth - 1], stack[depth], overflow);
    }
  }
  return depth ? stack[0] : 0;
}
// NOLINTEND(clang-analyzer-core.*,clang-analyzer-security.ArrayBound)

/// Adds the monomial to `*sum`, without its variables before `first`. False if that overflows.
static inline bool add_monomial(int64_t *sum, const monomial *term, int first,
                                const int64_t *variables) {
  int64_t product = term->factor;
  for (int i = first; i < term->degree; i++)
    if (__builtin_mul_overflow(product, variables[term->variables[i]], &product))
      return false;
  return !__builtin_add_overflow(*sum, product, sum);
}

int64_t gs_expression_value(const gs_expression *expression, const int64_t *variables,
                            bool *overflow) {
  int64_t sum = 0;
  GS_EACH (term, expression->monomials)
    if (!add_monomial(&sum, term, 0, variables))
      return run(expression, variables, overflow);
  return expression->monomials ? sum : run(expression, variables, overflow);
}

static bool probe_factors(const gs_expression *expression, int64_t *variables, int first, int count,
                          int64_t *factors, int64_t *constant) {
  bool overflow = false;
  *constant = run(expression, variables, &overflow);
  for (int i = 0; i < count; i++) {
    variables[first + i] = 1;
    factors[i] = apply(OP_SUBTRACT, run(expression, variables, &overflow), *constant, &overflow);
    variables[first + i] = 0;
  }
  return !overflow;
}

bool gs_expression_factors(const gs_expression *expression, int64_t *variables, int first,
                           int count, int64_t *factors, int64_t *constant) {
  int64_t sum = 0;
  GS_EACH (term, expression->monomials) {
    int index = term->variables[0] - first;
    if (index < 0 ? !add_monomial(&sum, term, 0, variables)
                  : !add_monomial(&factors[index], term, 1, variables))
      return probe_factors(expression, variables, first, count, factors, constant);
  }
  *constant = sum;
  return expression->monomials ||
         probe_factors(expression, variables, first, count, factors, constant);
}

uint64_t gs_expression_uses(const gs_expression *expression) {
  uint64_t used = 0;
  GS_EACH (step, expression->code)
    if (step->code == OP_VARIABLE && step->operand < 64)
      used |= (uint64_t)1 << step->operand;
  return used;
}

bool gs_expression_make_slack(gs_expression *expression) {
  struct gs_instruction *last = &arrlast(expression->code);
  last->code = last->code == OP_AT_MOST ? OP_SLACK : last->code;
  find_monomials(expression);
  return last->code == OP_SLACK;
}

void gs_expression_free(gs_expression *expression) {
  arrfree(expression->code);
  arrfree(expression->monomials);
}
