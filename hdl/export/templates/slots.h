#define {{ NAME }}_SLOTS {{ plan.slots }}
/* Bit 0 is 1 while the slot's pattern counts. */
#define {{ NAME }}_USED(slot) (0x{{ "%X" % plan.base(Region.USED) }}u + 4u * (slot))
/* A slot's pattern, in the words that a probe has. */
#define {{ NAME }}_PATTERN(slot, word) (0x{{ "%X" % plan.base(Region.PATTERNS) }}u + 0x{{ "%X" % plan.row_stride }}u * (slot) + 4u * (word))

/* Adds a pattern of {{ NAME }}_BEATS words. Gives its slot, or -1 if none is free. Probes may go on
 * meanwhile: the pattern counts only once it is whole. */
static inline int32_t {{ name }}_add(volatile uint32_t *core, const uint32_t *pattern) {
  uint32_t slot = 0, word;
  while (core[{{ NAME }}_USED(slot) / 4] & 1u)
    if (++slot == {{ NAME }}_SLOTS) return -1;
  for (word = 0; word < {{ NAME }}_BEATS; word++) core[{{ NAME }}_PATTERN(slot, word) / 4] = pattern[word];
  core[{{ NAME }}_USED(slot) / 4] = 1;
  return (int32_t)slot;
}

/* Frees a slot. Gives 0, or -1 if there is no such slot. */
static inline int {{ name }}_remove(volatile uint32_t *core, uint32_t slot) {
  if (slot >= {{ NAME }}_SLOTS) return -1;
  core[{{ NAME }}_USED(slot) / 4] = 0;
  return 0;
}
