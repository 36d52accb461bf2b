"""The equations of circuits: ideal, with lagging amplifiers, and with mismatched parts."""
