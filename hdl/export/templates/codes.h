/* A probe is the inputs' codes, side by side in its beats, and a result is the outputs likewise. */
#define {{ NAME }}_PROBE_BEATS {{ plan.probe_beats }}
#define {{ NAME }}_INPUTS {{ plan.probe.count }}
#define {{ NAME }}_INPUT_BITS {{ plan.probe.width }} /* {{ "signed" if plan.probe.signed else "unsigned" }} */
#define {{ NAME }}_OUTPUTS {{ plan.result.count }}
#define {{ NAME }}_OUTPUT_BITS {{ plan.result.width }} /* {{ "signed" if plan.result.signed else "unsigned" }} */

/* An input's code is (raw - offset) * gain, rounded half to even and cut to this range. */
#define {{ NAME }}_CODE_LOW ({{ network.scaling.low }})
#define {{ NAME }}_CODE_HIGH ({{ network.scaling.high }})
#define {{ NAME }}_OFFSETS { {{ network.scaling.offset.tolist() | join(", ") }} }
#define {{ NAME }}_GAINS { {{ network.scaling.gain.tolist() | join(", ") }} }
