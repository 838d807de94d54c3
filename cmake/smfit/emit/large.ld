/* GPU code goes behind all host code and data, which must lie within 2 GiB of each other. Only
   64-bit pointers lead to it. The gap of a page gives it a segment of its own, so that .bss still
   takes no room in the file. */
SECTIONS {
  . = ALIGN(CONSTANT(MAXPAGESIZE)) + CONSTANT(MAXPAGESIZE);
  .nv_fatbin : { *(.nv_fatbin) }
  __nv_relfatbin : { *(__nv_relfatbin) }
} INSERT AFTER .bss;
