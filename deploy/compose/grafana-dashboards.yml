apiVersion: 1
providers:
  - name: newsvoices
    type: file
    options:
      path: /etc/grafana/dashboards
