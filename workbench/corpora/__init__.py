"""Finding, checking and splitting corpora, and pronouncing their words."""
