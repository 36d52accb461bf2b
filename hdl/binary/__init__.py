"""The binary array: threshold units that spend their time on flips, not on visits."""
