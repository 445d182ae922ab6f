"""The second pass: segment features, a classifier per phone, and rescoring."""
