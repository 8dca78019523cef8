/* A test program is a list of TF_TEST functions. Its arguments, if any, name the ones to run. */
#pragma once

#include <stdbool.h>

void tf_test_register(const char *name, void (*run)(void));

#define TF_TEST(name)                                                                              \
   static void name(void);                                                                         \
   __attribute__((constructor)) static void register_##name(void)                                  \
   {                                                                                               \
      tf_test_register(#name, name);                                                               \
   }                                                                                               \
   static void name(void)

/* Both end the running test, and must be called on the main thread. */
__attribute__((noreturn, format(printf, 3, 4))) void tf_test_fail(const char *file, int line,
                                                                  const char *format, ...);
__attribute__((noreturn)) void tf_test_skip(const char *reason);

/* Runs a function on the calling thread, and ends the process with its outcome. */
__attribute__((noreturn)) void tf_test_alone(void (*body)(void));

/* Runs a function in a forked child, whose failure, crash, hang or skip ends the running test. */
void tf_test_in_child(void (*body)(void));

#define TF_TEST_IN_CHILD(name)                                                                     \
   static void name##_body(void);                                                                  \
   TF_TEST(name)                                                                                   \
   {                                                                                               \
      tf_test_in_child(name##_body);                                                               \
   }                                                                                               \
   static void name##_body(void)

#define TF_CHECK_MSG(condition, ...)                                                               \
   ((condition) ? (void)0 : tf_test_fail(__FILE__, __LINE__, __VA_ARGS__))
#define TF_CHECK(condition) TF_CHECK_MSG(condition, "%s", #condition)

void tf_test_check_equal(const char *file, int line, const char *text, long long actual,
                         long long expected);
void tf_test_check_string(const char *file, int line, const char *actual, const char *expected,
                          bool whole);

/* For integers, error codes among them. */
#define TF_CHECK_EQ(actual, expected)                                                              \
   tf_test_check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define TF_CHECK_STR(actual, expected)                                                             \
   tf_test_check_string(__FILE__, __LINE__, actual, expected, true)
#define TF_CHECK_CONTAINS(text, part) tf_test_check_string(__FILE__, __LINE__, text, part, false)

#define TF_COUNT(array) (sizeof(array) / sizeof((array)[0]))
