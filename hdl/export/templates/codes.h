/* A probe is the inputs' codes, side by side in its beats, and a result is the outputs likewise. */
#define {{ NAME }}_PROBE_BEATS {{ plan.probe_beats }}
#define {{ NAME }}_INPUTS {{ plan.probe.count }}
#define {{ NAME }}_INPUT_BITS {{ plan.probe.width }} /* {{ "signed" if plan.probe.signed else "unsigned" }} */
#define {{ NAME }}_OUTPUTS {{ plan.result.count }}
#define {{ NAME }}_OUTPUT_BITS {{ plan.result.width }} /* {{ "signed" if plan.result.signed else "unsigned" }} */

{% include "scaling.h" %}
