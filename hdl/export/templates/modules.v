/* verilator lint_save */
{% for warning, reason in waivers.items() %}
/* verilator lint_off {{ warning }} */  // {{ reason }}
{% endfor %}

{{ modules }}
/* verilator lint_restore */
