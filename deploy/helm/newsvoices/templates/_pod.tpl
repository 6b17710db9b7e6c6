{{/* The pod template of a service or a hook. Takes a list: the root, the workload, and whether it serves HTTP. */}}
{{- define "newsvoices.pod" -}}
{{- $root := index . 0 }}{{ $workload := index . 1 }}{{ $serves := index . 2 }}
{{- $image := $root.Values.image }}
{{- $ca := and (has "kafka" $workload.uses) $root.Values.kafkaCaSecret -}}
metadata:
  labels: {{ toJson $workload.labels }}
  annotations: {{ toJson $workload.podAnnotations }}
spec:
  restartPolicy: {{ $serves | ternary "Always" "Never" }}
  # A service gives up its drain after 25 s.
  terminationGracePeriodSeconds: 30
  automountServiceAccountToken: false
  # A Service named newsvoices would otherwise set NEWSVOICES_PORT.
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    seccompProfile: {type: RuntimeDefault}
  {{- with $image.pullSecrets }}
  imagePullSecrets: {{ toJson . }}
  {{- end }}
  {{- range $field := list "nodeSelector" "tolerations" "affinity" "runtimeClassName" }}
  {{- with get $workload $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  containers:
    - name: {{ $workload.name }}
      {{- $repository := required "set image.repository to where you pushed the image" $image.repository }}
      image: {{ printf "%s:%s%s" $repository ($image.tag | default $root.Chart.AppVersion) $workload.tagSuffix | quote }}
      imagePullPolicy: {{ $image.pullPolicy }}
      args: {{ toJson $workload.args }}
      env:
        {{- include "newsvoices.env" . | trim | nindent 8 }}
        {{- if $ca }}
        - {name: NEWSVOICES_KAFKA_CA_FILE, value: /etc/kafka-ca/ca.crt}
        {{- end }}
      resources: {{ toJson $workload.resources }}
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      {{- if $serves }}
      ports:
        - {name: http, containerPort: 8000}
      # An outage of the broker or the store fails only readiness: a restart would not help.
      startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 90}
      livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 20, timeoutSeconds: 10}
      readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 10, timeoutSeconds: 5}
      {{- end }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if $ca }}
        - {name: kafka-ca, mountPath: /etc/kafka-ca, readOnly: true}
        {{- end }}
        {{- range $workload.volumeMounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    {{- if $ca }}
    - name: kafka-ca
      secret: {secretName: {{ quote $ca }}, items: [{key: ca.crt, path: ca.crt}]}
    {{- end }}
    {{- range $workload.volumes }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{/* A workload's settings, and references to those secrets that it needs. */}}
{{- define "newsvoices.env" -}}
{{- $root := index . 0 }}{{ $workload := index . 1 }}
{{- $settings := merge (dict "host" "0.0.0.0" "port" 8000) $workload.settings }}
{{- $_ := required "set settings.kafka_brokers to your brokers, as host:port" $settings.kafka_brokers }}
{{- range list "db" "token" "commenter_key" "proxy" "kafka_username" "kafka_password" }}
  {{- if hasKey $settings . }}
    {{- fail (printf "the setting %s belongs in the Secret %q, not in the values" . $root.Values.secret) }}
  {{- end }}
{{- end }}
{{- $secrets := $workload.secrets | default list }}
{{- if has "store" $workload.uses }}
  {{- $secrets = append $secrets "db" }}
{{- end }}
{{- if and (has "kafka" $workload.uses) $settings.kafka_sasl_mechanism }}
  {{- $secrets = concat $secrets (list "kafka_username" "kafka_password") }}
{{- end }}
{{- if eq $workload.name "api" }}
  {{- $inCluster := printf "%s.%s" $workload.fullName $root.Release.Namespace }}
  {{- $hosts := list $workload.fullName $inCluster (print $inCluster ".svc") (print $inCluster ".svc.cluster.local") }}
  {{- $_ = set $settings "allowed_hosts" (append $hosts $settings.allowed_hosts | compact | join ",") }}
{{- end }}
{{- range $name, $value := $settings }}
- {name: NEWSVOICES_{{ upper $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}}
{{- end }}
{{- range $name := concat $secrets ($workload.optionalSecrets | default list) }}
- name: NEWSVOICES_{{ upper $name }}
  valueFrom:
    secretKeyRef: {name: {{ quote $root.Values.secret }}, key: {{ $name }}, optional: {{ not (has $name $secrets) }}}
{{- end }}
{{- end }}
