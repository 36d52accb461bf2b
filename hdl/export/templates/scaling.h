/* From a raw value to its input's code: take d = raw - offset; if the knee is not 0, replace d by
 * knee * asinh(d / knee); multiply by the gain, round half to even, and cut to this range. */
#define {{ NAME }}_CODE_LOW ({{ network.scaling.low }})
#define {{ NAME }}_CODE_HIGH ({{ network.scaling.high }})
{% for what in ("offset", "knee", "gain") %}
#define {{ NAME }}_{{ what | upper }}S { {{ network.scaling[what].tolist() | join(", ") }} }
{% endfor %}
{% if network.labels %}

{% if network.outputs > 1 %}
/* One for each output, in UTF-8. The highest output wins, or the first of equals. */
{% else %}
/* In UTF-8, for a low output and for a high one: {{ "+1" if network.layers[-1].unit == "threshold" else "from 1/2 up" if network.layers[-1].unit == "logistic" else "from 0 up" }}. */
{% endif %}
#define {{ NAME }}_LABELS { {{ network.labels | map("c_string") | join(", ") }} }
{% endif %}
