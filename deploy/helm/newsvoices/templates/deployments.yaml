{{- range (include "newsvoices.workloads" . | fromYaml).services }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .fullName }}
  labels: {{ toJson .labels }}
spec:
  {{- if not .autoscaled }}
  replicas: {{ .replicas }}
  {{- end }}
  {{- with .strategy }}
  strategy: {{ toJson . }}
  {{- end }}
  selector:
    matchLabels: {{ toJson .selector }}
  template:
    {{- include "newsvoices.pod" (list $ . true) | nindent 4 }}
---
# Replicas leave one at a time, and a single one never blocks a node's drain.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .fullName }}
  labels: {{ toJson .labels }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{ toJson .selector }}
{{- end }}
