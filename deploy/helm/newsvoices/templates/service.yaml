{{- with (include "newsvoices.workloads" . | fromYaml).services.api }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .fullName }}
  labels: {{ toJson .labels }}
spec:
  selector: {{ toJson .selector }}
  ports:
    - {name: http, port: 8000, targetPort: http}
{{- end }}
