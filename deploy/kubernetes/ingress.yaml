# PLACEHOLDERS: gate.example.com is the host of SIGNOFF_GATE_PUBLIC_URL, and signoff-gate-tls its certificate.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: signoff-gate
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
