#include <R_ext/Rdynload.h>

void R_init_sparseap_extendr(DllInfo *dll);

/* R looks for this name, and the call keeps the linker from dropping the Rust library. */
void R_init_sparseap(DllInfo *dll) { R_init_sparseap_extendr(dll); }
