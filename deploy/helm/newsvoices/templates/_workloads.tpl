{{/* The start of every object's name. It leaves room for the longest workload's. */}}
{{- define "newsvoices.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "newsvoices.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "newsvoices.labels" -}}
{{ include "newsvoices.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Each entry of files/workloads.yml, joined with its values, its names and its labels. */}}
{{- define "newsvoices.workloads" -}}
{{- $groups := .Files.Get "files/workloads.yml" | fromYaml }}
{{- range $group := $groups }}
  {{- range $name, $workload := $group }}
    {{- $own := get $.Values.services $name | default dict | deepCopy }}
    {{- $_ := mergeOverwrite $workload (dict "settings" (deepCopy $.Values.settings)) (deepCopy $.Values.defaults) $own }}
    {{- $component := dict "app.kubernetes.io/component" $name }}
    {{- $_ = set $workload "name" $name }}
    {{- $_ = set $workload "fullName" (printf "%s-%s" (include "newsvoices.name" $) $name) }}
    {{- $_ = set $workload "selector" (merge (include "newsvoices.selector" $ | fromYaml) $component) }}
    {{- $_ = set $workload "labels" (merge (include "newsvoices.labels" $ | fromYaml) $component) }}
    {{- /* A replica beyond the number of partitions would get none. */}}
    {{- $_ = set $workload "maxReplicas" (min $workload.maxReplicas $workload.settings.kafka_partitions) }}
    {{- $room := lt (int $workload.replicas) (int $workload.maxReplicas) }}
    {{- $_ = set $workload "autoscaled" (and $.Values.keda.enabled (hasKey $workload "reads") $room) }}
  {{- end }}
{{- end }}
{{- toYaml $groups }}
{{- end }}
