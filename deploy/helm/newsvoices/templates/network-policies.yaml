{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- range (include "newsvoices.workloads" . | fromYaml).services }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .fullName }}
  labels: {{ toJson .labels }}
spec:
  podSelector:
    matchLabels: {{ toJson .selector }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would admit everyone. */}}
  {{- with concat $policy.monitors (eq .name "api" | ternary $policy.clients list) }}
  ingress:
    - from: {{ toJson . }}
      ports: [{port: http}]
  {{- end }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range .uses }}
    {{- range get $policy.egress . }}
    - {{ toJson . }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
