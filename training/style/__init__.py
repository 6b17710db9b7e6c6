"""Fine-tunes a transformer to tell authors apart."""
