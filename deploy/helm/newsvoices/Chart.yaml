apiVersion: v2
name: newsvoices
description: Follows news feeds and measures whose voices are heard. Needs a Kafka cluster and a PostgreSQL database.
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"
