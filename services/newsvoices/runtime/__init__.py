"""The two hosts of the services, `local` and `kafka`, and the failure policy that they share."""
