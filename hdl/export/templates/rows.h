/* A probe is one beat for each input, which is its code. A result is one signed beat for each
 * output, with so many bits below the point. */
#define {{ NAME }}_PROBE_BEATS {{ plan.probe_beats }}
#define {{ NAME }}_INPUTS {{ plan.codes }}
#define {{ NAME }}_OUTPUTS {{ plan.beats }}
#define {{ NAME }}_OUTPUT_POINTS { {{ plan.points | join(", ") }} }
{% if plan.carried %}

/* A probe's last beat: this row starts a sequence, or goes on from the state of the row before. */
enum { {{ NAME }}_STARTS, {{ NAME }}_GOES_ON };
{% endif %}

{% include "scaling.h" %}

/* Units count from the inputs{{ ", then %d context units" % plan.carried | length if plan.carried else "" }}, through each layer. Every layer has a scale of its own, so
 * take the words below from a load image. */

