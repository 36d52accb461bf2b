/* One signed word for each unit{{ ", in units of 2^-%d" % plan.formats.bias_fraction if graded and not layered else "" }}. A value beyond +-{{ largest(plan.bias_bits) }} is saturated. */
#define {{ NAME }}_BIAS(unit) (0x{{ "%X" % plan.base(Region.BIAS) }}u + 4u * (unit))

{% if stochastic %}
/* The temperature in each equal part of a run, in 1024ths of a weight. One beyond {{ plan.temperature_bits }} bits is saturated. */
#define {{ NAME }}_STAGES {{ STAGES }}
#define {{ NAME }}_TEMPERATURE(stage) {{ NAME }}_BIAS({{ NAME }}_UNITS + (stage))
/* 1 to answer with the lowest state that a run has met, 0 with its last. */
#define {{ NAME }}_BEST {{ NAME }}_TEMPERATURE({{ NAME }}_STAGES)

{% endif %}
{% if graded %}
/* One signed word for each weight{{ "" if layered else ", in units of 2^%d" % -plan.formats.weight_fraction }}. The units are taken {{ plan.lanes }} at a time, and word w
 * feeds the w-th of them. Each such group has a row for each unit that feeds it, in order.
{% else %}
/* The weights from unit `row` to {{ plan.per_word }} units, starting at unit {{ plan.per_word }} * word in the lowest bits.
 * Each is signed, in {{ plan.slot }} bits.
{% endif %}
 * A value beyond +-{{ largest(plan.bits) }} is saturated. */
#define {{ NAME }}_ROWS {{ plan.grid[0] }}
#define {{ NAME }}_ROW_WORDS {{ plan.grid[1] }}
#define {{ NAME }}_WEIGHTS(row, word) (0x{{ "%X" % plan.base(Region.WEIGHTS) }}u + 0x{{ "%X" % plan.row_stride }}u * (row) + 4u * (word))
