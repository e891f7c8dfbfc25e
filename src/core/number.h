#ifndef HALO_CORE_NUMBER_H
#define HALO_CORE_NUMBER_H

/* Reads a finite number as people write it, whatever the locale: -1, .5, 2e-3, 1/16, or with a
 * typographic minus. Returns the text after it, or nullptr if there is no such number. */
const char *number_read(const char *text, double *number);

#endif
