"""Names and gender evidence, for sources, mentions and bylines alike."""
