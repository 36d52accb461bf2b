// {{ name }}: a layered network of {{ plan }}.
//
// It powers up holding its network. rst is synchronous and active high, and leaves the weights.
//
// s_axis  A probe is one beat for each input: its code, from {{ network.scaling.low }} to {{ network.scaling.high }}. {{ name }}.h has the scaling.
{% if plan.carried %}
//         One more beat follows: 0 to start a sequence, 1 to go on from the state of the row before.
{% endif %}
//         tuser is ignored.
// m_axis  One signed beat for each output, then one with tlast: the count of steps in bits 29:0, and
//         in bits 31:30 the status (0 settled, 2 limit, 3 the probe was cut short by tlast).
