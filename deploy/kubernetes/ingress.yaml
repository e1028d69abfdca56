# PLACEHOLDERS: gate.example.com is the host of SIGNOFF_GATE_PUBLIC_URL, and signoff-gate-tls its certificate.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: signoff-gate
  # GitHub sends webhooks of up to 25 MB, and nginx refuses bodies over 1 MB by default. Traefik, HAProxy and Envoy
  # have no such default.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 25m
    nginx.org/client-max-body-size: 25m
spec:
  tls:
    - hosts: [gate.example.com]
      secretName: signoff-gate-tls
  rules:
    - host: gate.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: signoff-gate
                port:
                  name: http
