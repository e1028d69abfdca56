# Needs a Postgres of yours, and the two Secrets that docs/install.md creates.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - ingress.yaml
  - disruption-budget.yaml
images:
  - name: signoff-gate
    # PLACEHOLDER: where you pushed the image of deploy/Dockerfile.
    newName: registry.example.com/signoff-gate
    newTag: 0.1.0
