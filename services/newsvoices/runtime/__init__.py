"""The two hosts of the services, local and Kafka, and the failure policy that they share."""
