// libsystemc refers to sc_main even in a program that has a main of its own.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }  // NOLINT(readability-identifier-naming)
