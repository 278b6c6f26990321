// The sanitizers' defaults, in every program of a sanitized build. ASAN_OPTIONS and UBSAN_OPTIONS go over
// them.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the runtimes' names.

// MLIR's allocator poisons a slab where our code inlines it, and the library, which is not instrumented,
// hands out that slab's bytes without lifting the poison. An exit of 1 would pass for a finding, and a
// worker that crashes must die by its signal.
extern "C" const char* __asan_default_options() {
  return "allow_user_poisoning=0:allocator_may_return_null=1:exitcode=70:malloc_context_size=8:"
         "quarantine_size_mb=64:check_initialization_order=1:handle_segv=0";
}

extern "C" const char* __ubsan_default_options() { return "halt_on_error=1:print_stacktrace=1:exitcode=70"; }

extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
