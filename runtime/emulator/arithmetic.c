// The arithmetic instructions that libdevice uses. Approximate ones give the exact result, and
// none flushes denormals.
#include "runtime/emulator/imports.h"

#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

#define ONE(type) (type a)
#define TWO(type) (type a, type b)
#define THREE(type) (type a, type b, type c)
// Conversions to integers saturate, and take NaN to 0.
#define SATURATE(type, min, max)                                                                   \
  (isnan(a)                           ? 0                                                          \
   : rint((double)a) <= (double)(min) ? (min)                                                      \
   : rint((double)a) >= (double)(max) ? (max)                                                      \
                                      : (type)rint((double)a))

// X(function, instruction, suffix, result, parameters, value): one form a rounding mode.
#define ROUNDED(X)                                                                                 \
  X(add_f, "add", ".f", float, TWO(float), a + b)                                                  \
  X(add_d, "add", ".d", double, TWO(double), a + b)                                                \
  X(mul_f, "mul", ".f", float, TWO(float), (a * b))                                                \
  X(mul_d, "mul", ".d", double, TWO(double), (a * b))                                              \
  X(div_f, "div", ".f", float, TWO(float), a / b)                                                  \
  X(div_d, "div", ".d", double, TWO(double), a / b)                                                \
  X(fma_f, "fma", ".f", float, THREE(float), fmaf(a, b, c))                                        \
  X(fma_d, "fma", ".d", double, THREE(double), fma(a, b, c))                                       \
  X(rcp_f, "rcp", ".f", float, ONE(float), 1 / a)                                                  \
  X(rcp_d, "rcp", ".d", double, ONE(double), 1 / a)                                                \
  X(sqrt_f, "sqrt", ".f", float, ONE(float), sqrtf(a))                                             \
  X(sqrt_d, "sqrt", ".d", double, ONE(double), sqrt(a))                                            \
  X(d2f, "d2f", "", float, ONE(double), (float)a)                                                  \
  X(i2f, "i2f", "", float, ONE(int32_t), (float)a)                                                 \
  X(ui2f, "ui2f", "", float, ONE(uint32_t), (float)a)                                              \
  X(ll2f, "ll2f", "", float, ONE(int64_t), (float)a)                                               \
  X(ull2f, "ull2f", "", float, ONE(uint64_t), (float)a)                                            \
  X(i2d, "i2d", "", double, ONE(int32_t), a)                                                       \
  X(ui2d, "ui2d", "", double, ONE(uint32_t), a)                                                    \
  X(ll2d, "ll2d", "", double, ONE(int64_t), (double)a)                                             \
  X(ull2d, "ull2d", "", double, ONE(uint64_t), (double)a)                                          \
  TO_INTEGERS(X, f, float)                                                                         \
  TO_INTEGERS(X, d, double)
#define TO_INTEGERS(X, letter, type)                                                               \
  X(letter##2i, #letter "2i", "", int32_t, ONE(type), SATURATE(int32_t, INT32_MIN, INT32_MAX))     \
  X(letter##2ui, #letter "2ui", "", uint32_t, ONE(type), SATURATE(uint32_t, 0, UINT32_MAX))        \
  X(letter##2ll, #letter "2ll", "", int64_t, ONE(type), SATURATE(int64_t, INT64_MIN, INT64_MAX))   \
  X(letter##2ull, #letter "2ull", "", uint64_t, ONE(type), SATURATE(uint64_t, 0, UINT64_MAX))

// X(function, instruction, result, parameters, value)
#define PLAIN(X)                                                                                   \
  FLOATING(X, f, float, f, "f32")                                                                  \
  FLOATING(X, d, double, , "f64")                                                                  \
  X(div_approx, "div.approx.f", float, TWO(float), a / b)                                          \
  X(div_full, "div.full", float, TWO(float), a / b)                                                \
  X(sqrt_approx, "sqrt.approx.f", float, ONE(float), sqrtf(a))                                     \
  X(sqrt_default, "sqrt.f", float, ONE(float), sqrtf(a))                                           \
  X(sin_approx, "sin.approx.f", float, ONE(float), sinf(a))                                        \
  X(cos_approx, "cos.approx.f", float, ONE(float), cosf(a))                                        \
  X(lg2_approx, "lg2.approx.f", float, ONE(float), log2f(a))                                       \
  X(ex2_approx, "ex2.approx.f32", float, ONE(float), exp2f(a))                                     \
  X(high_word, "d2i.hi", uint32_t, ONE(double), (uint32_t)(bits_of(a) >> 32))                      \
  X(low_word, "d2i.lo", uint32_t, ONE(double), (uint32_t)bits_of(a))                               \
  X(from_words, "lohi.i2d", double, TWO(uint32_t), double_of((uint64_t)b << 32 | a))               \
  X(mulhi_i, "mulhi.i", int32_t, TWO(int32_t), (int32_t)((int64_t)a * b >> 32))                    \
  X(mulhi_ui, "mulhi.ui", uint32_t, TWO(uint32_t), (uint32_t)((uint64_t)a * b >> 32))              \
  X(mulhi_ll, "mulhi.ll", int64_t, TWO(int64_t), (int64_t)((int128)a * b >> 64))                   \
  X(mulhi_ull, "mulhi.ull", uint64_t, TWO(uint64_t), (uint64_t)((uint128)a * b >> 64))             \
  X(mul24_i, "mul24.i", int32_t, TWO(uint32_t), (int32_t)(low_24(a) * low_24(b)))                  \
  X(mul24_ui, "mul24.ui", uint32_t, TWO(uint32_t), (a & 0xFFFFFF) * (b & 0xFFFFFF))                \
  X(sad_i, "sad.i", uint32_t, THREE(int32_t), (a > b ? (uint32_t)a - b : (uint32_t)b - a) + c)     \
  X(sad_ui, "sad.ui", uint32_t, THREE(uint32_t), (a > b ? a - b : b - a) + c)                      \
  X(prmt, "prmt", uint32_t, THREE(uint32_t), permute((uint64_t)b << 32 | a, c))
#define FLOATING(X, letter, type, f, name)                                                         \
  X(floor_##letter, "floor." #letter, type, ONE(type), floor##f(a))                                \
  X(ceil_##letter, "ceil." #letter, type, ONE(type), ceil##f(a))                                   \
  X(trunc_##letter, "trunc." #letter, type, ONE(type), trunc##f(a))                                \
  X(round_##letter, "round." #letter, type, ONE(type), rint##f(a))                                 \
  X(fmin_##letter, "fmin." #letter, type, TWO(type), fmin##f(a, b))                                \
  X(fmax_##letter, "fmax." #letter, type, TWO(type), fmax##f(a, b))                                \
  X(fabs_##letter, "fabs." name, type, ONE(type), fabs##f(a))                                      \
  X(saturate_##letter, "saturate." #letter, type, ONE(type), fmin##f(fmax##f(a, 0), 1))            \
  X(rcp_approx_##letter, "rcp.approx." #letter, type, ONE(type), 1 / a)                            \
  X(rsqrt_approx_##letter, "rsqrt.approx." #letter, type, ONE(type), 1 / sqrt##f(a))

static uint64_t bits_of(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static double double_of(uint64_t bits) {
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static int64_t low_24(uint32_t value) {
  return (int32_t)(value << 8) >> 8;
}

static uint32_t permute(uint64_t bytes, uint32_t selectors) {
  uint32_t result = 0;
  for (int i = 0; i < 4; i++, selectors >>= 4) {
    uint32_t byte = bytes >> 8 * (selectors & 7) & 0xFF;
    result |= (selectors & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
  }
  return result;
}

#define DEFINE_PLAIN(function, instruction, result, parameters, value)                             \
  static result function parameters {                                                              \
    return value;                                                                                  \
  }
// Compilers move arithmetic across fesetround, so the operand and the result go through memory.
#define DEFINE_MODE(function, mode, result, parameters, value)                                     \
  static result function parameters {                                                              \
    fesetround(mode);                                                                              \
    a = *(volatile __typeof__(a) *)&a;                                                             \
    volatile result rounded = value;                                                               \
    fesetround(FE_TONEAREST);                                                                      \
    return rounded;                                                                                \
  }
#define DEFINE_ROUNDED(function, instruction, suffix, result, parameters, value)                   \
  DEFINE_PLAIN(function##_rn, , result, parameters, value)                                         \
  DEFINE_MODE(function##_rz, FE_TOWARDZERO, result, parameters, value)                             \
  DEFINE_MODE(function##_rm, FE_DOWNWARD, result, parameters, value)                               \
  DEFINE_MODE(function##_rp, FE_UPWARD, result, parameters, value)

PLAIN(DEFINE_PLAIN)
ROUNDED(DEFINE_ROUNDED)

#define LIST_PLAIN(function, instruction, ...) {"llvm.nvvm." instruction, function, false},
#define LIST_ROUNDED(function, instruction, suffix, ...)                                           \
  LIST_PLAIN(function##_rn, instruction ".rn" suffix, )                                            \
  LIST_PLAIN(function##_rz, instruction ".rz" suffix, )                                            \
  LIST_PLAIN(function##_rm, instruction ".rm" suffix, )                                            \
  LIST_PLAIN(function##_rp, instruction ".rp" suffix, )

const emu_import emu_arithmetic[] = {
    PLAIN(LIST_PLAIN) ROUNDED(LIST_ROUNDED){0},
};
