// Included before every .cu file: what nvcc gives a program and clang does not.
#pragma once
#pragma clang system_header

// NVIDIA's libraries must find out that this is clang before the program is told that it is nvcc.
#include <cuda/std/__cccl/compiler.h>
#include <nv/target>
#include <type_traits>
// nvcc includes these unasked.
#include <assert.h>
#include <math.h>
#include <string.h>
#include <time.h>

#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ (GRIDSPLIT_CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (GRIDSPLIT_CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
// To clang, no lambda is special.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

// The passes know this section.
#undef __managed__
#define __managed__ __attribute__((device, section(".gridsplit_managed")))

// CUDA 13 dropped these.
extern "C" cudaError_t cudaThreadSynchronize(void);
extern "C" cudaError_t cudaThreadExit(void);

// clang lacks min and max on the host, and for mixed types. These are the most general templates,
// so that any other function of the same name is preferred to them.
namespace gridsplit_nvcc {
template <class A, class B>
using Common = typename std::enable_if<(std::is_arithmetic<A>::value || std::is_enum<A>::value) &&
                                           (std::is_arithmetic<B>::value || std::is_enum<B>::value),
                                       decltype(A() + B())>::type;
}
template <class A, class B>
__host__ __device__ inline gridsplit_nvcc::Common<A, B> min(A first, B second) {
  gridsplit_nvcc::Common<A, B> a = first, b = second;
  return b < a || a != a ? b : a;
}
template <class A, class B>
__host__ __device__ inline gridsplit_nvcc::Common<A, B> max(A first, B second) {
  gridsplit_nvcc::Common<A, B> a = first, b = second;
  return a < b || a != a ? b : a;
}

// Cache hints that clang lacks. They change no result.
template <class T> __device__ inline T __ldca(const T *from) {
  return *from;
}
template <class T> __device__ inline T __ldlu(const T *from) {
  return *from;
}
template <class T, class V> __device__ inline void __stcs(T *to, V value) {
  *to = value;
}
template <class T, class V> __device__ inline void __stcg(T *to, V value) {
  *to = value;
}
template <class T, class V> __device__ inline void __stwb(T *to, V value) {
  *to = value;
}

#define __NV_ATOMIC_RELAXED __ATOMIC_RELAXED
#define __NV_ATOMIC_CONSUME __ATOMIC_CONSUME
#define __NV_ATOMIC_ACQUIRE __ATOMIC_ACQUIRE
#define __NV_ATOMIC_RELEASE __ATOMIC_RELEASE
#define __NV_ATOMIC_ACQ_REL __ATOMIC_ACQ_REL
#define __NV_ATOMIC_SEQ_CST __ATOMIC_SEQ_CST

#if !defined(__CUDA_ARCH__) && defined(GRIDSPLIT_RUNTIME_PATH)
// See runtime/api/outside/link_stubs.S.
__asm__(".include \"gridsplit_stubs.s\"\nGRIDSPLIT_RUNTIME_STUBS \"" GRIDSPLIT_RUNTIME_PATH "\"");
#ifdef GRIDSPLIT_OPENMP_PATH
__asm__("GRIDSPLIT_OPENMP_STUBS \"" GRIDSPLIT_OPENMP_PATH "\"");
#endif
#endif
