apiVersion: v1
kind: Service
metadata:
  name: linkfold
spec:
  selector:
    app.kubernetes.io/component: coordinator
  ports:
    - { name: grpc, port: 7070, targetPort: grpc }
    - { name: metrics, port: 9090, targetPort: metrics }
---
# A StatefulSet never runs two pods on the store, and its volume outlives it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: linkfold-coordinator
spec:
  serviceName: linkfold
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: coordinator
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: coordinator
          image: linkfold
          args:
            - coordinator
            - --state=/state
            - --access=/access/access.json
            - --listen=0.0.0.0:7070
            - --metrics=0.0.0.0:9090
          ports:
            - { name: grpc, containerPort: 7070 }
            - { name: metrics, containerPort: 9090 }
          # Kubernetes' gRPC probes speak no TLS, so these ask the plain HTTP port. It opens once
          # the unfinished runs have been read from the store.
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: access, mountPath: /access, readOnly: true }
            - { name: state, mountPath: /state }
      volumes:
        - name: access
          secret:
            secretName: linkfold-access
            defaultMode: 0440
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
