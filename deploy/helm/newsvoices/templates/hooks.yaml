{{- range (include "newsvoices.workloads" . | fromYaml).hooks }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .fullName }}
  labels: {{ toJson .labels }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    # A job that failed stays, for its log.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    {{- include "newsvoices.pod" (list $ . false) | nindent 4 }}
{{- end }}
