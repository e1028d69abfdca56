apiVersion: v1
kind: Service
metadata:
  name: signoff-gate
spec:
  selector:
    app.kubernetes.io/name: signoff-gate
  ports:
    - name: http
      port: 80
      targetPort: http
