/* The sanitizers' settings, in every program of a sanitizer build. They find these by name. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#pragma GCC visibility push(default)

/* Tests ask for more memory than there is. A compile server that grows by 256 MiB is replaced. */
const char *
__asan_default_options(void)
{
   return "allocator_may_return_null=1:quarantine_size_mb=32";
}

const char *
__ubsan_default_options(void)
{
   return "halt_on_error=1:print_stacktrace=1";
}

/* A forked child may use OpenCL, which starts threads. */
const char *
__tsan_default_options(void)
{
   return "allocator_may_return_null=1:die_after_fork=0:atexit_sleep_ms=0";
}

#pragma GCC visibility pop
/* NOLINTEND(bugprone-reserved-identifier) */
