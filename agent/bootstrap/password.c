#include "agent/bootstrap/password.h"

#include "lib/base/text.h"

/* On standard input, where other users cannot see it. */
int password_set(const Run *run, const char *name, const char *password, bool hashed, Error *error) {
    AUTO(free) char *line = xasprintf("%s:%s\n", name, password);
    return run_program_checked(run, ARGV("chpasswd", hashed ? "--encrypted" : NULL), line, error);
}
