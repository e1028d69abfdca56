apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: signoff-gate
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: signoff-gate
