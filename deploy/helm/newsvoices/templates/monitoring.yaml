{{- $name := include "newsvoices.name" . }}
{{- $labels := include "newsvoices.labels" . | fromYaml }}
{{- $selected := merge (dict) $labels .Values.monitoring.labels }}
{{- /* The `job` label tells one release's metrics from another's. */}}
{{- $job := printf "%s/%s" .Release.Namespace $name }}
{{- if .Values.monitoring.serviceMonitor }}
{{- $component := dict "app.kubernetes.io/component" "metrics" }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  labels: {{ merge (dict) $labels $component | toJson }}
spec:
  clusterIP: None
  # A pod that is not ready has the metrics that say why.
  publishNotReadyAddresses: true
  selector:
    {{- include "newsvoices.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{ toJson $selected }}
spec:
  selector:
    matchLabels: {{ merge (include "newsvoices.selector" . | fromYaml) $component | toJson }}
  endpoints:
    - port: http
      path: /metrics
      relabelings:
        - {targetLabel: job, replacement: {{ quote $job }}}
        - {targetLabel: component, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]}
{{- end }}
{{- if .Values.monitoring.alerts }}
{{- $alerts := .Files.Get "files/alerts.yml" | replace `job="newsvoices"` (printf "job=%q" $job) | fromYaml }}
{{- range (first $alerts.groups).rules }}
  {{- $_ := merge .labels (dict "job" $job "namespace" $.Release.Namespace) }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{ toJson $selected }}
spec:
  {{- toYaml $alerts | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  newsvoices.json: {{ .Files.Get "files/dashboard.json" | toJson }}
{{- end }}
