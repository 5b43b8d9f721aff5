apiVersion: apps/v1
kind: Deployment
metadata:
  name: bayes-boundary
spec:  # no replicas: the autoscaler owns that
  selector:
    matchLabels: {app: bayes-boundary}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app: bayes-boundary}
    spec:
      enableServiceLinks: false  # or the Service below injects BAYES_BOUNDARY_PORT=tcp://...
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 155  # 5 s of preStop, and up to 146 s of draining
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bayes-boundary
          image: registry.example.org/bayes-boundary:0.2.0  # wherever you pushed it
          ports:
            - {name: http, containerPort: 8000}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 6Gi}  # two workers
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:  # keep serving until the Service has stopped sending
              exec: {command: [sleep, "5"]}
---
apiVersion: v1
kind: Service
metadata:
  name: bayes-boundary
spec:
  selector: {app: bayes-boundary}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: bayes-boundary
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: bayes-boundary}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
