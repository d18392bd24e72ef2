/* Gathers the uninitialised statics of functions, which are the __shared__ variables, into one
   range. Their mangled names start with _ZZ, and -fdata-sections puts that in the section's name. */
SECTIONS {
  .shared (NOLOAD) : {
    HIDDEN(stand_in_shared_begin = .);
    *(.bss._ZZ*)
    HIDDEN(stand_in_shared_end = .);
  }
} INSERT BEFORE .bss;
