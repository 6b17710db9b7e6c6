# What each workload runs and needs. `uses` decides both its credentials and its network policy.
# `reads` names its topics, after the prefix. `secrets` are settings that it takes from the Secret.
services:
  crawler:
    args: [service, crawler]
    uses: [kafka, store, web]
    optionalSecrets: [proxy]
  extractor:
    args: [service, extractor]
    uses: [kafka]
    reads: [fetched.v1]
  byline:
    args: [service, byline]
    uses: [kafka]
    reads: [extracted.v1]
    optionalSecrets: [commenter_key]
  tagger:
    args: [service, tagger]
    uses: [kafka]
    reads: [bylined.v1]
  aggregator:
    args: [service, aggregator]
    uses: [kafka, store]
    reads: [tagged.v1, uncounted.v1, dead-letters.v1]
  api:
    args: [serve]
    uses: [store]
    secrets: [token]
hooks:
  migrate:
    args: [migrate]
    uses: [store]
  topics:
    args: [topics]
    uses: [kafka]
