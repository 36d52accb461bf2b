// {{ name }}: a layered network of {{ plan }}.
//
// rst is synchronous and active high. A probe can start every {{ plan.period }} clocks, and takes {{ plan.clocks }}.
// Values lie side by side in the beats, the first in the lowest bits of the first.
//
// s_axis  A probe is {{ plan.probe_beats }} beat(s): {{ plan.probe }}, which are the inputs' codes,
//         from {{ network.scaling.low }} to {{ network.scaling.high }}. {{ name }}.h has their scaling. tuser is ignored.
// m_axis  A result is {{ plan.beats }} beat(s): {{ plan.result }}. A threshold unit sends 1 for +1, and
//         a linear one its whole sum. Then comes one beat with tlast, which is 1; or this beat comes
//         alone, as 32'hC0000000, if tlast cut the probe short.
