{{- $name := include "newsvoices.name" . }}
{{- $sasl := .Values.settings.kafka_sasl_mechanism }}
{{- $ca := .Values.kafkaCaSecret }}
{{- range $service := (include "newsvoices.workloads" . | fromYaml).services }}
{{- if .autoscaled }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ .fullName }}
  labels: {{ toJson .labels }}
spec:
  scaleTargetRef: {name: {{ .fullName }}}
  minReplicaCount: {{ .replicas }}
  maxReplicaCount: {{ .maxReplicas }}
  triggers:
    {{- range $topic := .reads }}
    {{- with $service.settings }}
    - type: kafka
      metadata:
        bootstrapServers: {{ nospace .kafka_brokers | quote }}
        consumerGroup: {{ printf "%s.%s" .kafka_prefix $service.name | quote }}
        topic: {{ printf "%s.%s" .kafka_prefix $topic | quote }}
        lagThreshold: {{ int $.Values.keda.lagThreshold | quote }}
        # As the services read: a group with no offset has all of its topic before it.
        offsetResetPolicy: earliest
        tls: {{ if or .kafka_tls $ca }}enable{{ else }}disable{{ end }}
        {{- if $sasl }}
        sasl: {{ get (dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") $sasl }}
        {{- end }}
      {{- if or $sasl $ca }}
      authenticationRef: {name: {{ $name }}}
      {{- end }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
{{- if and .Values.keda.enabled (or $sasl $ca) }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ $name }}
  labels:
    {{- include "newsvoices.labels" . | nindent 4 }}
spec:
  secretTargetRef:
    {{- if $sasl }}
    - {parameter: username, name: {{ quote .Values.secret }}, key: kafka_username}
    - {parameter: password, name: {{ quote .Values.secret }}, key: kafka_password}
    {{- end }}
    {{- if $ca }}
    - {parameter: ca, name: {{ quote $ca }}, key: ca.crt}
    {{- end }}
{{- end }}
