apiVersion: apps/v1
kind: Deployment
metadata:
  name: signoff-gate
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: signoff-gate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: signoff-gate
    spec:
      automountServiceAccountToken: false
      # Kubernetes would otherwise set variables of its own that begin with SIGNOFF_GATE_.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 50
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: signoff-gate
      containers:
        - name: gate
          image: signoff-gate
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: SIGNOFF_GATE_SETTINGS
              value: /etc/signoff-gate/signoff-gate.env
            - name: GITHUB_PRIVATE_KEY_PATH
              value: /etc/signoff-gate/signoff-gate.pem
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: signoff-gate-database
                  key: url
          volumeMounts:
            - name: settings
              mountPath: /etc/signoff-gate
              readOnly: true
          # Five minutes for migrations.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 2
            failureThreshold: 150
          # /healthz leaves the database out, so that its outage restarts nothing.
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          # Keeps taking webhooks until the Service has dropped this pod. Needs Kubernetes 1.30.
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          resources:
            requests:
              cpu: 100m
              memory: 256Mi
            # Room for the caches and for an analysis that reaches its own limit of 1 GiB.
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
      volumes:
        - name: settings
          secret:
            secretName: signoff-gate
            defaultMode: 0440
