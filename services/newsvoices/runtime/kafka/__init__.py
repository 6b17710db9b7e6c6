"""Each service as a process of its own, between Kafka topics."""
