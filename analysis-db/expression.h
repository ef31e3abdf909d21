// Integer expressions in C syntax, compiled to postfix code so that a launch needs no isl.
#pragma once

#include "support/message.h"

#include <stdint.h>

enum { GS_EXPRESSION_MAX_DEPTH = 200 };

typedef struct gs_expression {
  const char *text; ///< Borrowed. NULL for an absent expression.
  struct gs_instruction *code;
  struct gs_monomial *monomials; ///< The same as a sum of products, if it is one; or NULL.
} gs_expression;

/// Compiles `text`, in which `names[i]` stands for `variables[i]` of gs_expression_value.
bool gs_expression_compile(gs_expression *expression, const char *text, const char *const *names,
                           int name_count, gs_message *error);

/// Sets `*overflow`, and never clears it, if a step does not fit in 64 bits. Division by zero
/// gives 0: a kernel that divides only under a guard does not use that value.
int64_t gs_expression_value(const gs_expression *expression, const int64_t *variables,
                            bool *overflow);

/// Of an expression that is linear in the last `count` variables, which start at `first`: the
/// factor of each, and the rest. Those variables and `factors` must be 0. False if a step
/// overflows.
bool gs_expression_factors(const gs_expression *expression, int64_t *variables, int first,
                           int count, int64_t *factors, int64_t *constant);

/// A bit for each of the first 64 variables that it names.
uint64_t gs_expression_uses(const gs_expression *expression);

/// Makes an expression `a <= b` give b - a. False if it has another form.
bool gs_expression_make_slack(gs_expression *expression);

void gs_expression_free(gs_expression *expression);
